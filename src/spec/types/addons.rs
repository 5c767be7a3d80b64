//! Settings of add-ons.

use super::*;

spec_structs! {
    pub struct AddonSpec {
        manifest: String = "manifest",
    }

    pub struct KubeDnsConfig {
        cache_max_size: i64 = "cacheMaxSize",
        cache_max_concurrent: i64 = "cacheMaxConcurrent",
        tolerations: Vec<Toleration> = "tolerations",
        affinity: Option<Affinity> = "affinity",
        core_dns_image: String = "coreDNSImage",
        cpa_image: String = "cpaImage",
        domain: String = "domain",
        external_core_file: String = "externalCoreFile",
        provider: String = "provider",
        server_ip: String = "serverIP",
        stub_domains: Map<Vec<String>> = "stubDomains" [pairs],
        upstream_nameservers: Vec<String> = "upstreamNameservers",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        memory_limit: Option<Quantity> = "memoryLimit",
        node_local_dns: Option<NodeLocalDnsConfig> = "nodeLocalDNS",
        pod_annotations: Map<String> = "podAnnotations",
    }

    pub struct NodeLocalDnsConfig {
        enabled: Option<bool> = "enabled",
        external_core_file: String = "externalCoreFile",
        additional_config: String = "additionalConfig",
        image: Option<String> = "image",
        local_ip: String = "localIP",
        forward_to_kube_dns: Option<bool> = "forwardToKubeDNS",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        pod_annotations: Map<String> = "podAnnotations",
    }

    pub struct ExternalDnsConfig {
        watch_ingress: Option<bool> = "watchIngress",
        watch_namespace: String = "watchNamespace",
        provider: String = "provider",
        priority_class_name: Option<String> = "priorityClassName",
    }

    pub struct NodeProblemDetectorConfig {
        enabled: Option<bool> = "enabled",
        image: Option<String> = "image",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        memory_limit: Option<Quantity> = "memoryLimit",
        cpu_limit: Option<Quantity> = "cpuLimit",
    }

    pub struct MetricsServerConfig {
        enabled: Option<bool> = "enabled",
        image: Option<String> = "image",
        insecure: Option<bool> = "insecure",
    }

    pub struct CertManagerConfig {
        enabled: Option<bool> = "enabled",
        managed: Option<bool> = "managed",
        image: Option<String> = "image",
        default_issuer: Option<String> = "defaultIssuer",
        nameservers: Vec<String> = "nameservers",
        hosted_zone_ids: Vec<String> = "hostedZoneIDs",
        feature_gates: Map<bool> = "featureGates",
    }

    pub struct ClusterAutoscalerConfig {
        enabled: Option<bool> = "enabled",
        expander: String = "expander",
        balance_similar_node_groups: Option<bool> = "balanceSimilarNodeGroups",
        emit_per_nodegroup_metrics: Option<bool> = "emitPerNodegroupMetrics",
        aws_use_static_instance_list: Option<bool> = "awsUseStaticInstanceList",
        ignore_daemon_sets_utilization: Option<bool> = "ignoreDaemonSetsUtilization",
        scale_down_utilization_threshold: Option<String> = "scaleDownUtilizationThreshold",
        skip_nodes_with_custom_controller_pods: Option<bool> = "skipNodesWithCustomControllerPods" [wrapped],
        skip_nodes_with_system_pods: Option<bool> = "skipNodesWithSystemPods",
        skip_nodes_with_local_storage: Option<bool> = "skipNodesWithLocalStorage",
        new_pod_scale_up_delay: Option<String> = "newPodScaleUpDelay",
        scale_down_delay_after_add: Option<String> = "scaleDownDelayAfterAdd",
        scale_down_unneeded_time: Option<String> = "scaleDownUnneededTime",
        scale_down_unready_time: Option<String> = "scaleDownUnreadyTime",
        cordon_node_before_terminating: Option<bool> = "cordonNodeBeforeTerminating",
        image: Option<String> = "image",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        max_node_provision_time: String = "maxNodeProvisionTime",
        pod_annotations: Map<String> = "podAnnotations",
        create_priority_expender_config: Option<bool> = "createPriorityExpanderConfig" [wrapped],
        custom_priority_expander_config: Map<Vec<String>> = "customPriorityExpanderConfig" [pairs],
    }

    pub struct SnapshotControllerConfig {
        enabled: Option<bool> = "enabled",
        install_default_class: bool = "installDefaultClass",
    }

    pub struct KarpenterConfig {
        enabled: bool = "enabled",
        log_encoding: String = "logFormat" [v1alpha2("logEncoding")],
        log_level: String = "logLevel",
        image: String = "image",
        feature_gates: String = "featureGates",
        memory_limit: Option<Quantity> = "memoryLimit",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
    }
}
