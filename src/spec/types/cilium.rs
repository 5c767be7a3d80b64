//! Cilium settings.

use super::*;

spec_structs! {
    pub struct CiliumNetworkingSpec {
        registry: String = "registry",
        version: String = "version",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        agent_prometheus_port: i64 = "agentPrometheusPort",
        metrics: Vec<String> = "metrics",
        chaining_mode: String = "chainingMode",
        debug: bool = "debug",
        disable_endpoint_crd: bool = "disableEndpointCRD",
        enable_policy: String = "enablePolicy",
        enable_l7_proxy: Option<bool> = "enableL7Proxy" [wrapped],
        enable_local_redirect_policy: Option<bool> = "enableLocalRedirectPolicy",
        enable_bpf_masquerade: Option<bool> = "enableBPFMasquerade",
        enable_endpoint_health_checking: Option<bool> = "enableEndpointHealthChecking" [wrapped],
        enable_host_firewall: Option<bool> = "enableHostFirewall",
        enable_prometheus_metrics: bool = "enablePrometheusMetrics",
        enable_encryption: bool = "enableEncryption",
        encryption_type: String = "encryptionType",
        node_encryption: bool = "nodeEncryption",
        identity_allocation_mode: String = "identityAllocationMode",
        identity_change_grace_period: String = "identityChangeGracePeriod",
        masquerade: Option<bool> = "masquerade" [v1alpha2("disableMasquerade")],
        agent_pod_annotations: Map<String> = "agentPodAnnotations",
        operator_pod_annotations: Map<String> = "operatorPodAnnotations",
        tunnel: String = "tunnel",
        monitor_aggregation: String = "monitorAggregation",
        bpfct_global_tcp_max: i64 = "bpfCTGlobalTCPMax",
        bpfct_global_any_max: i64 = "bpfCTGlobalAnyMax",
        bpflb_algorithm: String = "bpfLBAlgorithm",
        bpflb_maglev_table_size: String = "bpfLBMaglevTableSize",
        bpfnat_global_max: i64 = "bpfNATGlobalMax",
        bpf_neigh_global_max: i64 = "bpfNeighGlobalMax",
        bpf_policy_map_max: i64 = "bpfPolicyMapMax",
        bpflb_map_max: i64 = "bpfLBMapMax",
        bpflb_sock: bool = "bpfLBSock",
        bpflb_sock_host_ns_only: bool = "bpfLBSockHostNSOnly",
        preallocate_bpf_maps: bool = "preallocateBPFMaps",
        sidecar_istio_proxy_image: String = "sidecarIstioProxyImage",
        cluster_name: String = "clusterName",
        cluster_id: i32 = "clusterID",
        to_fqdns_dns_reject_response_code: String = "toFQDNsDNSRejectResponseCode" [v1alpha2("toFqdnsDnsRejectResponseCode")],
        to_fqdns_enable_poller: bool = "toFQDNsEnablePoller" [v1alpha2("toFqdnsEnablePoller")],
        ipam: String = "ipam",
        install_iptables_rules: Option<bool> = "installIptablesRules" [wrapped, v1alpha2("IPTablesRulesNoinstall")],
        auto_direct_node_routes: bool = "autoDirectNodeRoutes",
        enable_host_reachable_services: bool = "enableHostReachableServices",
        enable_node_port: bool = "enableNodePort",
        etcd_managed: bool = "etcdManaged",
        enable_remote_node_identity: Option<bool> = "enableRemoteNodeIdentity",
        enable_unreachable_routes: Option<bool> = "enableUnreachableRoutes",
        cni_exclusive: Option<bool> = "cniExclusive" [wrapped],
        hubble: Option<HubbleSpec> = "hubble",
        disable_cnp_status_updates: Option<bool> = "disableCNPStatusUpdates",
        enable_service_topology: bool = "enableServiceTopology",
        ingress: Option<CiliumIngressSpec> = "ingress",
        gateway_api: Option<CiliumGatewayApiSpec> = "gatewayAPI",
        extra_config: Map<String> = "extraConfig",
    }

    pub struct HubbleSpec {
        enabled: Option<bool> = "enabled",
        metrics: Vec<String> = "metrics",
    }

    pub struct CiliumIngressSpec {
        enabled: Option<bool> = "enabled",
        enforce_https: Option<bool> = "enforceHttps" [wrapped],
        enable_secrets_sync: Option<bool> = "enableSecretsSync" [wrapped],
        load_balancer_annotation_prefixes: String = "loadBalancerAnnotationPrefixes",
        default_load_balancer_mode: String = "defaultLoadBalancerMode",
        shared_load_balancer_service_name: String = "sharedLoadBalancerServiceName",
    }

    pub struct CiliumGatewayApiSpec {
        enabled: Option<bool> = "enabled",
        enable_secrets_sync: Option<bool> = "enableSecretsSync" [wrapped],
    }
}
