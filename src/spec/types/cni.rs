//! Pod networks other than Cilium.

use super::*;

spec_structs! {
    pub struct ClassicNetworkingSpec {}

    pub struct KubenetNetworkingSpec {}

    pub struct ExternalNetworkingSpec {}

    pub struct CniNetworkingSpec {
        uses_secondary_ip: bool = "usesSecondaryIP",
    }

    pub struct KopeioNetworkingSpec {}

    pub struct WeaveNetworkingSpec {
        mtu: Option<i32> = "mtu",
        conn_limit: Option<i32> = "connLimit",
        no_masq_local: Option<i32> = "noMasqLocal",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        memory_limit: Option<Quantity> = "memoryLimit",
        cpu_limit: Option<Quantity> = "cpuLimit",
        net_extra_args: String = "netExtraArgs",
        npc_memory_request: Option<Quantity> = "npcMemoryRequest",
        npc_cpu_request: Option<Quantity> = "npcCPURequest",
        npc_memory_limit: Option<Quantity> = "npcMemoryLimit",
        npc_cpu_limit: Option<Quantity> = "npcCPULimit",
        npc_extra_args: String = "npcExtraArgs",
        version: String = "version",
    }

    pub struct FlannelNetworkingSpec {
        backend: String = "backend",
        iptables_resync_seconds: Option<i32> = "iptablesResyncSeconds",
    }

    pub struct CalicoNetworkingSpec {
        registry: String = "registry",
        version: String = "version",
        allow_ip_forwarding: bool = "allowIPForwarding",
        aws_src_dst_check: String = "awsSrcDstCheck",
        bpf_enabled: bool = "bpfEnabled",
        bpf_external_service_mode: String = "bpfExternalServiceMode",
        bpf_kube_proxy_iptables_cleanup_enabled: bool = "bpfKubeProxyIptablesCleanupEnabled",
        bpf_log_level: String = "bpfLogLevel",
        chain_insert_mode: String = "chainInsertMode",
        cpu_request: Option<Quantity> = "cpuRequest",
        cross_subnet: Option<bool> = "crossSubnet",
        encapsulation_mode: String = "encapsulationMode",
        ip_ip_mode: String = "ipipMode",
        ipv4_auto_detection_method: String = "ipv4AutoDetectionMethod",
        ipv6_auto_detection_method: String = "ipv6AutoDetectionMethod",
        iptables_backend: String = "iptablesBackend",
        log_severity_screen: String = "logSeverityScreen",
        mtu: Option<i32> = "mtu",
        nf_tables_mode: String = "nftablesMode",
        prometheus_metrics_enabled: bool = "prometheusMetricsEnabled",
        prometheus_metrics_port: i32 = "prometheusMetricsPort",
        prometheus_go_metrics_enabled: bool = "prometheusGoMetricsEnabled",
        prometheus_process_metrics_enabled: bool = "prometheusProcessMetricsEnabled",
        typha_prometheus_metrics_enabled: bool = "typhaPrometheusMetricsEnabled",
        typha_prometheus_metrics_port: i32 = "typhaPrometheusMetricsPort",
        typha_replicas: i32 = "typhaReplicas",
        vxlan_mode: String = "vxlanMode",
        wireguard_enabled: Option<bool> = "wireguardEnabled",
    }

    pub struct CanalNetworkingSpec {
        chain_insert_mode: String = "chainInsertMode",
        cpu_request: Option<Quantity> = "cpuRequest",
        default_endpoint_to_host_action: String = "defaultEndpointToHostAction",
        flanneld_iptables_forward_rules: Option<bool> = "flanneldIptablesForwardRules" [v1alpha2("disableFlannelForwardRules")],
        iptables_backend: String = "iptablesBackend",
        log_severity_sys: String = "logSeveritySys",
        mtu: Option<i32> = "mtu",
        prometheus_go_metrics_enabled: bool = "prometheusGoMetricsEnabled",
        prometheus_metrics_enabled: bool = "prometheusMetricsEnabled",
        prometheus_metrics_port: i32 = "prometheusMetricsPort",
        prometheus_process_metrics_enabled: bool = "prometheusProcessMetricsEnabled",
        typha_prometheus_metrics_enabled: bool = "typhaPrometheusMetricsEnabled",
        typha_prometheus_metrics_port: i32 = "typhaPrometheusMetricsPort",
        typha_replicas: i32 = "typhaReplicas",
    }

    pub struct KuberouterNetworkingSpec {}

    pub struct RomanaNetworkingSpec {
        daemon_service_ip: String = "daemonServiceIP",
        etcd_service_ip: String = "etcdServiceIP",
    }

    pub struct AmazonVpcNetworkingSpec {
        image: String = "image" [v1alpha2("imageName")],
        init_image: String = "initImage" [v1alpha2("initImageName")],
        network_policy_agent_image: String = "networkPolicyAgentImage",
        env: Vec<EnvVar> = "env",
    }

    pub struct LyftVpcNetworkingSpec {
        subnet_tags: Map<String> = "subnetTags",
    }

    pub struct GcpNetworkingSpec {}

    pub struct KindnetNetworkingSpec {
        version: String = "version",
        network_policies: Option<bool> = "networkPolicies",
        admin_network_policies: Option<bool> = "adminNetworkPolicies",
        baseline_admin_network_policies: Option<bool> = "baselineAdminNetworkPolicies",
        dns_caching: Option<bool> = "dnsCaching",
        nat64: Option<bool> = "nat64",
        fast_path_threshold: Option<i32> = "fastPathThreshold",
        masquerade: Option<KindnetMasqueradeSpec> = "masquerade",
        log_level: Option<i32> = "logLevel",
    }

    pub struct KindnetMasqueradeSpec {
        enabled: Option<bool> = "enabled",
        non_masquerade_cidrs: Vec<String> = "nonMasqueradeCIDRs",
    }
}
