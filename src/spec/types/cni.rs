//! Pod networks other than Cilium.

use super::*;

spec_structs! {
    /// A retired pod network.
    pub struct ClassicNetworkingSpec {}

    /// The pod network that uses the VPC's route table.
    pub struct KubenetNetworkingSpec {}

    /// A retired pod network.
    pub struct ExternalNetworkingSpec {}

    /// A pod network that the user installs.
    pub struct CniNetworkingSpec {
        /// Says that the plugin adds addresses to the machine, so the kubelet is told which one is
        /// the node's.
        uses_secondary_ip: bool = "usesSecondaryIP",
    }

    /// The kopeio VXLAN network.
    pub struct KopeioNetworkingSpec {}

    /// A retired pod network.
    pub struct WeaveNetworkingSpec {
        /// Refused at plan: Weave's packet size.
        mtu: Option<i32> = "mtu",
        /// Refused at plan: how many peers Weave connected to.
        conn_limit: Option<i32> = "connLimit",
        /// Refused at plan: whether Weave kept clients' addresses.
        no_masq_local: Option<i32> = "noMasqLocal",
        /// Refused at plan: the memory that Weave requested.
        memory_request: Option<Quantity> = "memoryRequest",
        /// Refused at plan: the CPU that Weave requested.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// Refused at plan: Weave's memory limit.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// Refused at plan: Weave's CPU limit.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// Refused at plan: more arguments for Weave.
        net_extra_args: String = "netExtraArgs",
        /// Refused at plan: the memory that Weave's policy controller requested.
        npc_memory_request: Option<Quantity> = "npcMemoryRequest",
        /// Refused at plan: the CPU that Weave's policy controller requested.
        npc_cpu_request: Option<Quantity> = "npcCPURequest",
        /// Refused at plan: the memory limit of Weave's policy controller.
        npc_memory_limit: Option<Quantity> = "npcMemoryLimit",
        /// Refused at plan: the CPU limit of Weave's policy controller.
        npc_cpu_limit: Option<Quantity> = "npcCPULimit",
        /// Refused at plan: more arguments for Weave's policy controller.
        npc_extra_args: String = "npcExtraArgs",
        /// Refused at plan: Weave's version.
        version: String = "version",
    }

    /// flannel.
    pub struct FlannelNetworkingSpec {
        /// How packets travel between nodes. Either `udp` or `vxlan`. Default: `udp`.
        backend: String = "backend",
        /// How often flannel restores its iptables rules. Default: `5`.
        iptables_resync_seconds: Option<i32> = "iptablesResyncSeconds",
    }

    /// Calico.
    pub struct CalicoNetworkingSpec {
        /// The registry of Calico's images. Default: `docker.io`.
        registry: String = "registry",
        /// The tag of Calico's images, in place of the release's.
        version: String = "version",
        /// Lets pods forward packets.
        allow_ip_forwarding: bool = "allowIPForwarding",
        /// What Calico does to each instance's source and destination check. One of `Enable`,
        /// `Disable` or `DoNothing`. Default: `Disable`, or `DoNothing` with IPv6.
        aws_src_dst_check: String = "awsSrcDstCheck",
        /// Uses the eBPF data plane. `kube_proxy.enabled` must then be `false`.
        bpf_enabled: bool = "bpfEnabled",
        /// How replies to outside clients return under eBPF. Either `Tunnel` or `DSR`. Default:
        /// `Tunnel`.
        bpf_external_service_mode: String = "bpfExternalServiceMode",
        /// Removes kube-proxy's iptables rules under eBPF.
        bpf_kube_proxy_iptables_cleanup_enabled: bool = "bpfKubeProxyIptablesCleanupEnabled",
        /// How much the eBPF programs log. One of `Off`, `Info` or `Debug`. Default: `Off`.
        bpf_log_level: String = "bpfLogLevel",
        /// Whether Calico's iptables rules come first or last. Either `insert` or `append`.
        /// Default: `insert`.
        chain_insert_mode: String = "chainInsertMode",
        /// The CPU that calico-node requests. Default: `250m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// No effect, as in kOps. Set `ip_ip_mode` or `vxlan_mode`.
        cross_subnet: Option<bool> = "crossSubnet",
        /// The overlay between nodes: `ipip` or `vxlan`, and `none` with IPv6. Default: `ipip`.
        encapsulation_mode: String = "encapsulationMode",
        /// When packets are wrapped in IP-in-IP. One of `Always`, `CrossSubnet` or `Never`.
        /// Default: `CrossSubnet`.
        ip_ip_mode: String = "ipipMode",
        /// How a node's IPv4 address is found: `first-found`, `can-reach=<address>`,
        /// `interface=<patterns>` or `skip-interface=<patterns>`. Default: `first-found`.
        ipv4_auto_detection_method: String = "ipv4AutoDetectionMethod",
        /// The same for its IPv6 address.
        ipv6_auto_detection_method: String = "ipv6AutoDetectionMethod",
        /// The kind of iptables on the machines. One of `Auto`, `Legacy` or `NFT`. Default: `Auto`.
        iptables_backend: String = "iptablesBackend",
        /// How much Felix logs, such as `debug` or `warning`. Default: `info`.
        log_severity_screen: String = "logSeverityScreen",
        /// The packet size of pods' interfaces. By default, Calico detects it.
        mtu: Option<i32> = "mtu",
        /// Whether Felix programs nftables: `Enabled` or `Disabled`.
        nf_tables_mode: String = "nftablesMode",
        /// Serves Felix's metrics.
        prometheus_metrics_enabled: bool = "prometheusMetricsEnabled",
        /// The port of Felix's metrics. Default: `9091`.
        prometheus_metrics_port: i32 = "prometheusMetricsPort",
        /// Adds the Go runtime's metrics to Felix's.
        prometheus_go_metrics_enabled: bool = "prometheusGoMetricsEnabled",
        /// Adds the process's metrics to Felix's.
        prometheus_process_metrics_enabled: bool = "prometheusProcessMetricsEnabled",
        /// Serves Typha's metrics.
        typha_prometheus_metrics_enabled: bool = "typhaPrometheusMetricsEnabled",
        /// The port of Typha's metrics. Default: `9093`.
        typha_prometheus_metrics_port: i32 = "typhaPrometheusMetricsPort",
        /// How many copies of Typha stand between the nodes and the API, for large clusters.
        /// Default: `0`.
        typha_replicas: i32 = "typhaReplicas",
        /// When packets are wrapped, if `encapsulation_mode` is `vxlan`. One of `Always`,
        /// `CrossSubnet` or `Never`. Default: `CrossSubnet`.
        vxlan_mode: String = "vxlanMode",
        /// Encrypts traffic between pods with WireGuard. Default: `false`.
        wireguard_enabled: Option<bool> = "wireguardEnabled",
    }

    /// A retired pod network.
    pub struct CanalNetworkingSpec {
        /// Refused at plan: whether Canal's iptables rules came first.
        chain_insert_mode: String = "chainInsertMode",
        /// Refused at plan: the CPU that Canal requested.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// Refused at plan: what Canal did with traffic from a pod to its node.
        default_endpoint_to_host_action: String = "defaultEndpointToHostAction",
        /// Refused at plan: whether Canal's flannel accepted forwarded traffic.
        flanneld_iptables_forward_rules: Option<bool> = "flanneldIptablesForwardRules" [v1alpha2("disableFlannelForwardRules")],
        /// Refused at plan: the kind of iptables that Canal used.
        iptables_backend: String = "iptablesBackend",
        /// Refused at plan: how much Canal sent to syslog.
        log_severity_sys: String = "logSeveritySys",
        /// Refused at plan: Canal's packet size.
        mtu: Option<i32> = "mtu",
        /// Refused at plan: Canal's Go runtime metrics.
        prometheus_go_metrics_enabled: bool = "prometheusGoMetricsEnabled",
        /// Refused at plan: Canal's metrics.
        prometheus_metrics_enabled: bool = "prometheusMetricsEnabled",
        /// Refused at plan: the port of Canal's metrics.
        prometheus_metrics_port: i32 = "prometheusMetricsPort",
        /// Refused at plan: Canal's process metrics.
        prometheus_process_metrics_enabled: bool = "prometheusProcessMetricsEnabled",
        /// Refused at plan: the metrics of Canal's Typha.
        typha_prometheus_metrics_enabled: bool = "typhaPrometheusMetricsEnabled",
        /// Refused at plan: the metrics port of Canal's Typha.
        typha_prometheus_metrics_port: i32 = "typhaPrometheusMetricsPort",
        /// Refused at plan: how many copies of Typha Canal ran.
        typha_replicas: i32 = "typhaReplicas",
    }

    /// kube-router.
    pub struct KuberouterNetworkingSpec {}

    /// A retired pod network.
    pub struct RomanaNetworkingSpec {
        /// Refused at plan: the address of Romana's service.
        daemon_service_ip: String = "daemonServiceIP",
        /// Refused at plan: the address of Romana's etcd.
        etcd_service_ip: String = "etcdServiceIP",
    }

    /// The Amazon VPC CNI plugin.
    pub struct AmazonVpcNetworkingSpec {
        /// The container image of the plugin, in place of the release's.
        image: String = "image" [v1alpha2("imageName")],
        /// The image of its init container, in place of the release's.
        init_image: String = "initImage" [v1alpha2("initImageName")],
        /// The image of its network policy agent, in place of the release's.
        network_policy_agent_image: String = "networkPolicyAgentImage",
        /// An environment variable of the plugin, such as `ENABLE_PREFIX_DELEGATION`. It wins over
        /// the standard ones.
        env: Vec<EnvVar> = "env",
    }

    /// A retired pod network.
    pub struct LyftVpcNetworkingSpec {
        /// Refused at plan: the tags of the subnets that Lyft's plugin used.
        subnet_tags: Map<String> = "subnetTags",
    }

    /// Google Cloud's pod network.
    pub struct GcpNetworkingSpec {}

    /// kindnet.
    pub struct KindnetNetworkingSpec {
        /// The tag of kindnet's image, in place of the release's.
        version: String = "version",
        /// Enforces NetworkPolicy objects.
        network_policies: Option<bool> = "networkPolicies",
        /// Installs and enforces the AdminNetworkPolicy API.
        admin_network_policies: Option<bool> = "adminNetworkPolicies",
        /// Installs and enforces the BaselineAdminNetworkPolicy API.
        baseline_admin_network_policies: Option<bool> = "baselineAdminNetworkPolicies",
        /// Caches pods' DNS queries on each node. Default: `true`.
        dns_caching: Option<bool> = "dnsCaching",
        /// Translates IPv6 pods' traffic to IPv4 destinations. Default: `false`.
        nat64: Option<bool> = "nat64",
        /// After how many packets a connection takes the kernel's fast path, or `0` for never.
        /// Default: `0`.
        fast_path_threshold: Option<i32> = "fastPathThreshold",
        /// Hides pods' addresses behind the node's. On by default with IPv4, for all but the VPC,
        /// pods and services.
        masquerade: Option<KindnetMasqueradeSpec> = "masquerade",
        /// How much kindnet logs. Default: `2`.
        log_level: Option<i32> = "logLevel",
    }

    /// kindnet's masquerading.
    pub struct KindnetMasqueradeSpec {
        /// Masquerades traffic that leaves the cluster.
        enabled: Option<bool> = "enabled",
        /// The destinations that see pods' own addresses.
        non_masquerade_cidrs: Vec<String> = "nonMasqueradeCIDRs",
    }
}
