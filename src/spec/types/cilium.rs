//! Cilium settings.

use super::*;

spec_structs! {
    /// Cilium.
    pub struct CiliumNetworkingSpec {
        /// The registry of Cilium's images. Default: `quay.io`.
        registry: String = "registry",
        /// Another patch of the release's Cilium, with its `v`.
        version: String = "version",
        /// The memory that the agent requests. Default: `128Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the agent requests. Default: `25m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The port of the agent's metrics, with `enable_prometheus_metrics`. Default: `9090`.
        agent_prometheus_port: i64 = "agentPrometheusPort",
        /// Metrics to add (`+name`) or drop (`-name`), with `enable_prometheus_metrics`.
        metrics: Vec<String> = "metrics",
        /// The CNI plugin that Cilium is chained with, such as `portmap`.
        chaining_mode: String = "chainingMode",
        /// Logs in detail, and runs a monitor beside each agent.
        debug: bool = "debug",
        /// Creates no CiliumEndpoint objects.
        disable_endpoint_crd: bool = "disableEndpointCRD",
        /// No effect, as in kOps. Set `enable-policy` in `extra_config`. Only the kOps 1.31 line
        /// reads it.
        enable_policy: String = "enablePolicy",
        /// Runs the proxy that enforces layer 7 policies. Default: `true`. Written as
        /// `enable_l7_proxy { value = ... }`.
        enable_l7_proxy: Option<bool> = "enableL7Proxy" [wrapped],
        /// Honours CiliumLocalRedirectPolicy objects. Default: `false`.
        enable_local_redirect_policy: Option<bool> = "enableLocalRedirectPolicy",
        /// Masquerades in eBPF, not iptables. On by default when `ipam` is `eni`.
        enable_bpf_masquerade: Option<bool> = "enableBPFMasquerade",
        /// Probes the pod network between nodes. Default: `true`. Written as
        /// `enable_endpoint_health_checking { value = ... }`.
        enable_endpoint_health_checking: Option<bool> = "enableEndpointHealthChecking" [wrapped],
        /// Lets policies apply to the nodes themselves. Default: `false`.
        enable_host_firewall: Option<bool> = "enableHostFirewall",
        /// Serves metrics from the agent and the operator.
        enable_prometheus_metrics: bool = "enablePrometheusMetrics",
        /// Encrypts traffic between pods. IPsec needs the cluster's Cilium password among its
        /// secrets.
        enable_encryption: bool = "enableEncryption",
        /// How traffic is encrypted, with `enable_encryption`. Either `ipsec` or `wireguard`.
        /// Default: `ipsec`.
        encryption_type: String = "encryptionType",
        /// Encrypts the nodes' own traffic too, with `enable_encryption`.
        node_encryption: bool = "nodeEncryption",
        /// Where identities are kept: `crd`, or `kvstore` with `etcd_managed`. Default: `crd`.
        identity_allocation_mode: String = "identityAllocationMode",
        /// How long an endpoint waits before it takes a new identity. Default: `5s`.
        identity_change_grace_period: String = "identityChangeGracePeriod",
        /// Hides pods' IPv4 addresses behind the node's when traffic leaves the cluster. On by
        /// default, except with IPv6.
        masquerade: Option<bool> = "masquerade" [v1alpha2("disableMasquerade")],
        /// Annotations for the agent's pods.
        agent_pod_annotations: Map<String> = "agentPodAnnotations",
        /// Annotations for the operator's pods.
        operator_pod_annotations: Map<String> = "operatorPodAnnotations",
        /// The overlay between nodes. One of `vxlan`, `geneve` or `disabled`. Default: `vxlan`, or
        /// `disabled` with ENI addresses or IPv6.
        tunnel: String = "tunnel",
        /// How far packet events are merged. One of `low`, `medium` or `maximum`. Default:
        /// `medium`.
        monitor_aggregation: String = "monitorAggregation",
        /// No effect, as in kOps. Set `bpf-ct-global-tcp-max` in `extra_config`. Only the kOps 1.31
        /// line reads it.
        bpfct_global_tcp_max: i64 = "bpfCTGlobalTCPMax",
        /// No effect, as in kOps. Set `bpf-ct-global-any-max` in `extra_config`. Only the kOps 1.31
        /// line reads it.
        bpfct_global_any_max: i64 = "bpfCTGlobalAnyMax",
        /// No effect, as in kOps. Set `bpf-lb-algorithm` in `extra_config`. Only the kOps 1.31 line
        /// reads it.
        bpflb_algorithm: String = "bpfLBAlgorithm",
        /// No effect, as in kOps. Set `bpf-lb-maglev-table-size` in `extra_config`. Only the kOps
        /// 1.31 line reads it.
        bpflb_maglev_table_size: String = "bpfLBMaglevTableSize",
        /// No effect, as in kOps. Set `bpf-nat-global-max` in `extra_config`. Only the kOps 1.31
        /// line reads it.
        bpfnat_global_max: i64 = "bpfNATGlobalMax",
        /// No effect, as in kOps. Set `bpf-neigh-global-max` in `extra_config`. Only the kOps 1.31
        /// line reads it.
        bpf_neigh_global_max: i64 = "bpfNeighGlobalMax",
        /// No effect, as in kOps. Set `bpf-policy-map-max` in `extra_config`. Only the kOps 1.31
        /// line reads it.
        bpf_policy_map_max: i64 = "bpfPolicyMapMax",
        /// No effect, as in kOps. Set `bpf-lb-map-max` in `extra_config`. Only the kOps 1.31 line
        /// reads it.
        bpflb_map_max: i64 = "bpfLBMapMax",
        /// Balances services when a socket connects, not for each packet.
        bpflb_sock: bool = "bpfLBSock",
        /// Keeps `bpflb_sock` to the host's namespace, as service meshes need.
        bpflb_sock_host_ns_only: bool = "bpfLBSockHostNSOnly",
        /// Allocates eBPF maps in full at the start, which trades memory for latency.
        preallocate_bpf_maps: bool = "preallocateBPFMaps",
        /// No effect, as in kOps. Cilium has dropped the option. Only the kOps 1.31 line reads it.
        sidecar_istio_proxy_image: String = "sidecarIstioProxyImage",
        /// The cluster's name in a cluster mesh. Default: `default`.
        cluster_name: String = "clusterName",
        /// The cluster's number in a cluster mesh, from 1 to 255.
        cluster_id: i32 = "clusterID",
        /// The answer to a DNS query that a policy forbids: `refused` or `nameError`. Default:
        /// `refused`.
        to_fqdns_dns_reject_response_code: String = "toFQDNsDNSRejectResponseCode" [v1alpha2("toFqdnsDnsRejectResponseCode")],
        /// No effect, as in kOps. Cilium has dropped the option. Only the kOps 1.31 line reads it.
        to_fqdns_enable_poller: bool = "toFQDNsEnablePoller" [v1alpha2("toFqdnsEnablePoller")],
        /// Where pods' addresses come from; `eni` takes them from the VPC. One of `kubernetes`,
        /// `eni`, `crd` or `hostscope`. Default: `kubernetes`.
        ipam: String = "ipam",
        /// No effect, as in kOps. Set `install-iptables-rules` in `extra_config`. Only the kOps
        /// 1.31 line reads it.
        install_iptables_rules: Option<bool> = "installIptablesRules" [wrapped, v1alpha2("IPTablesRulesNoinstall")],
        /// Adds routes to the pods of nodes on the same network.
        auto_direct_node_routes: bool = "autoDirectNodeRoutes",
        /// No effect, as in kOps. Use `bpflb_sock`. Only the kOps 1.31 line reads it.
        enable_host_reachable_services: bool = "enableHostReachableServices",
        /// Has Cilium do kube-proxy's job. `kube_proxy.enabled` must then be `false`.
        enable_node_port: bool = "enableNodePort",
        /// Keeps Cilium's state in the etcd cluster named `cilium`.
        etcd_managed: bool = "etcdManaged",
        /// No effect, as in kOps. Cilium has dropped the option. Only the kOps 1.31 line reads it.
        enable_remote_node_identity: Option<bool> = "enableRemoteNodeIdentity",
        /// No effect, as in kOps. Set `enable-unreachable-routes` in `extra_config`. Only the kOps
        /// 1.31 line reads it.
        enable_unreachable_routes: Option<bool> = "enableUnreachableRoutes",
        /// Moves other CNI plugins' configuration out of the way. Default: `true`. Written as
        /// `cni_exclusive { value = ... }`.
        cni_exclusive: Option<bool> = "cniExclusive" [wrapped],
        /// Hubble, which observes the network's flows. Needs `cert_manager`.
        hubble: Option<HubbleSpec> = "hubble",
        /// No effect, as in kOps. Cilium has dropped the option. Only the kOps 1.31 line reads it.
        disable_cnp_status_updates: Option<bool> = "disableCNPStatusUpdates",
        /// Honours services' hints to prefer endpoints in the same zone.
        enable_service_topology: bool = "enableServiceTopology",
        /// Cilium's Ingress controller.
        ingress: Option<CiliumIngressSpec> = "ingress",
        /// Cilium's Gateway API controller. You install the API's CRDs.
        gateway_api: Option<CiliumGatewayApiSpec> = "gatewayAPI",
        /// Entries for the `cilium-config` ConfigMap. They win over the generated ones.
        extra_config: Map<String> = "extraConfig",
    }

    /// Cilium's flow observer.
    pub struct HubbleSpec {
        /// Runs Hubble and its relay. On by default when the block is given.
        enabled: Option<bool> = "enabled",
        /// The flow metrics to export, such as `dns` and `drop`.
        metrics: Vec<String> = "metrics",
    }

    /// Cilium's Ingress controller.
    pub struct CiliumIngressSpec {
        /// Serves the Ingress class `cilium`. On by default when the block is given.
        enabled: Option<bool> = "enabled",
        /// Redirects HTTP to HTTPS for hosts that have TLS. Written as
        /// `enforce_https { value = ... }`.
        enforce_https: Option<bool> = "enforceHttps" [wrapped],
        /// Copies Ingresses' TLS secrets to where Envoy reads them. Written as
        /// `enable_secrets_sync { value = ... }`.
        enable_secrets_sync: Option<bool> = "enableSecretsSync" [wrapped],
        /// How the annotations begin that an Ingress passes on to its service, with spaces.
        load_balancer_annotation_prefixes: String = "loadBalancerAnnotationPrefixes",
        /// Whether Ingresses share one load balancer. Either `shared` or `dedicated`.
        default_load_balancer_mode: String = "defaultLoadBalancerMode",
        /// The name of the shared service. Default: `cilium-ingress`.
        shared_load_balancer_service_name: String = "sharedLoadBalancerServiceName",
    }

    /// Cilium's Gateway API controller.
    pub struct CiliumGatewayApiSpec {
        /// Serves the Gateway class `cilium`. On by default when the block is given.
        enabled: Option<bool> = "enabled",
        /// Copies Gateways' TLS secrets to where Envoy reads them. Written as
        /// `enable_secrets_sync { value = ... }`.
        enable_secrets_sync: Option<bool> = "enableSecretsSync" [wrapped],
    }
}
