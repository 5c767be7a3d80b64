//! Settings of add-ons.

use super::*;

spec_structs! {
    /// A channel of the user's own add-ons.
    pub struct AddonSpec {
        /// The URL of an add-on channel that the control plane can read, such as
        /// `s3://bucket/addons.yaml`.
        manifest: String = "manifest",
    }

    /// The cluster's DNS service.
    pub struct KubeDnsConfig {
        /// How many names dnsmasq caches. Only for the `KubeDNS` provider. Default: `1000`.
        cache_max_size: i64 = "cacheMaxSize",
        /// How many queries dnsmasq forwards at once. Only for the `KubeDNS` provider. Default:
        /// `150`.
        cache_max_concurrent: i64 = "cacheMaxConcurrent",
        /// Tolerations of the CoreDNS pods, in place of the standard one.
        tolerations: Vec<Toleration> = "tolerations",
        /// Where the CoreDNS pods may run.
        affinity: Option<Affinity> = "affinity",
        /// The container image of CoreDNS, in place of the release's.
        core_dns_image: String = "coreDNSImage",
        /// The container image of the autoscaler that sizes the DNS deployment.
        cpa_image: String = "cpaImage",
        /// The zone that it answers for. By default, `cluster_dns_domain`.
        domain: String = "domain",
        /// A whole Corefile, in place of the generated one.
        external_core_file: String = "externalCoreFile",
        /// The DNS server to run. Either `CoreDNS` or `KubeDNS`. Default: `CoreDNS`.
        provider: String = "provider",
        /// The DNS service's address. By default, the tenth of
        /// `networking.service_cluster_ip_range`.
        server_ip: String = "serverIP",
        /// The addresses of name servers, by the domain that they answer for. Only for the
        /// `KubeDNS` provider. One block for each key.
        stub_domains: Map<Vec<String>> = "stubDomains" [pairs],
        /// The addresses that other queries go to. By default, the node's resolvers.
        upstream_nameservers: Vec<String> = "upstreamNameservers",
        /// The memory that each DNS server requests. Default: `70Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that each DNS server requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most memory that each DNS server may use. Default: `170Mi`.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// A DNS cache on every node.
        node_local_dns: Option<NodeLocalDnsConfig> = "nodeLocalDNS",
        /// Annotations for the CoreDNS pods.
        pod_annotations: Map<String> = "podAnnotations",
    }

    /// The DNS cache on each node.
    pub struct NodeLocalDnsConfig {
        /// Runs the cache, and points pods at it. Default: `false`.
        enabled: Option<bool> = "enabled",
        /// A whole Corefile for the cache, in place of the generated one.
        external_core_file: String = "externalCoreFile",
        /// Text to append to the generated Corefile.
        additional_config: String = "additionalConfig",
        /// The container image of the cache, in place of the release's.
        image: Option<String> = "image",
        /// The address on which it listens on each node. Default: `169.254.20.10`, or
        /// `fd00:90de:d95::1` with IPv6.
        local_ip: String = "localIP",
        /// Sends queries for outside names to the cluster's DNS too, not to the node's resolvers.
        /// Default: `false`.
        forward_to_kube_dns: Option<bool> = "forwardToKubeDNS",
        /// The memory that the cache requests. Default: `5Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the cache requests. Default: `25m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// Annotations for the cache's pods.
        pod_annotations: Map<String> = "podAnnotations",
    }

    /// The controller that publishes the cluster's names in Route 53.
    pub struct ExternalDnsConfig {
        /// Publishes records for Ingresses too. Off by default for dns-controller, and on for
        /// external-dns.
        watch_ingress: Option<bool> = "watchIngress",
        /// Limits the controller to one namespace, which can only be `kube-system`.
        watch_namespace: String = "watchNamespace",
        /// The controller to run. One of `dns-controller`, `external-dns` or `none`. Default:
        /// `dns-controller`.
        provider: String = "provider",
        /// The priority class of dns-controller's pod. Default: `system-cluster-critical`.
        priority_class_name: Option<String> = "priorityClassName",
    }

    /// node-problem-detector.
    pub struct NodeProblemDetectorConfig {
        /// Runs the detector on every node. Default: `false`.
        enabled: Option<bool> = "enabled",
        /// The container image of the detector, in place of the release's.
        image: Option<String> = "image",
        /// The memory that the detector requests. Default: `100Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the detector requests. Default: `20m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most memory that the detector may use. Default: `100Mi`.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// The most CPU that the detector may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
    }

    /// metrics-server.
    pub struct MetricsServerConfig {
        /// Runs metrics-server. Needs `cert_manager` unless it is `insecure`. Default: `false`.
        enabled: Option<bool> = "enabled",
        /// The container image of metrics-server, in place of the release's.
        image: Option<String> = "image",
        /// `true` does without cert-manager and checks no certificates. `false` has the API server
        /// and metrics-server check them.
        insecure: Option<bool> = "insecure",
    }

    /// cert-manager.
    pub struct CertManagerConfig {
        /// Says that the cluster has cert-manager, which several add-ons need. Default: `false`.
        enabled: Option<bool> = "enabled",
        /// Set it to `false` if you install cert-manager yourself. Default: `true`.
        managed: Option<bool> = "managed",
        /// No effect, as in kOps. The manifest always names the release's images.
        image: Option<String> = "image",
        /// The ClusterIssuer for Ingresses that name none.
        default_issuer: Option<String> = "defaultIssuer",
        /// The `host:port` of each resolver that checks DNS-01 challenges.
        nameservers: Vec<String> = "nameservers",
        /// The Route 53 zones in which it may answer DNS-01 challenges. Needs
        /// `iam.use_service_account_external_permissions`.
        hosted_zone_ids: Vec<String> = "hostedZoneIDs",
        /// cert-manager's feature gates, by name.
        feature_gates: Map<bool> = "featureGates",
    }

    /// cluster-autoscaler.
    pub struct ClusterAutoscalerConfig {
        /// Runs the autoscaler, which sizes Node groups between their `min_size` and `max_size`.
        /// Default: `false`.
        enabled: Option<bool> = "enabled",
        /// How it chooses the group to grow. One of `random`, `least-waste`, `most-pods` or
        /// `priority`. Default: `random`.
        expander: String = "expander",
        /// Keeps groups with like machines and labels at like sizes. Default: `false`.
        balance_similar_node_groups: Option<bool> = "balanceSimilarNodeGroups",
        /// Exports metrics for each group. Default: `false`.
        emit_per_nodegroup_metrics: Option<bool> = "emitPerNodegroupMetrics",
        /// Uses its built-in list of machine types and does not ask EC2. Default: `false`.
        aws_use_static_instance_list: Option<bool> = "awsUseStaticInstanceList",
        /// Leaves DaemonSets' pods out when it judges how full a node is. Default: `false`.
        ignore_daemon_sets_utilization: Option<bool> = "ignoreDaemonSetsUtilization",
        /// The share of a node's capacity below which it may be removed. Default: `0.5`.
        scale_down_utilization_threshold: Option<String> = "scaleDownUtilizationThreshold",
        /// Keeps nodes that run pods of custom controllers. Default: `true`. Written as
        /// `skip_nodes_with_custom_controller_pods { value = ... }`.
        skip_nodes_with_custom_controller_pods: Option<bool> = "skipNodesWithCustomControllerPods" [wrapped],
        /// Keeps nodes that run `kube-system` pods other than DaemonSets'. Default: `true`.
        skip_nodes_with_system_pods: Option<bool> = "skipNodesWithSystemPods",
        /// Keeps nodes whose pods use `emptyDir` or `hostPath` volumes. Default: `true`.
        skip_nodes_with_local_storage: Option<bool> = "skipNodesWithLocalStorage",
        /// How old a pending pod must be before a node is added for it. Default: `0s`.
        new_pod_scale_up_delay: Option<String> = "newPodScaleUpDelay",
        /// How long it removes no node after adding one. Default: `10m0s`.
        scale_down_delay_after_add: Option<String> = "scaleDownDelayAfterAdd",
        /// How long a node must be unneeded before it is removed. Default: `10m0s`.
        scale_down_unneeded_time: Option<String> = "scaleDownUnneededTime",
        /// The same, for a node that is not ready. Default: `20m0s`.
        scale_down_unready_time: Option<String> = "scaleDownUnreadyTime",
        /// Cordons a node before removing it. Default: `true`.
        cordon_node_before_terminating: Option<bool> = "cordonNodeBeforeTerminating",
        /// The autoscaler's container image. By default, the one for the cluster's Kubernetes
        /// minor.
        image: Option<String> = "image",
        /// The memory that the autoscaler requests. Default: `300Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the autoscaler requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// How long it waits for a new node to join. Default: `15m0s`.
        max_node_provision_time: String = "maxNodeProvisionTime",
        /// Annotations for the autoscaler's pods.
        pod_annotations: Map<String> = "podAnnotations",
        /// Writes the ConfigMap that the `priority` expander reads. Default: `true`. Written as
        /// `create_priority_expender_config { value = ... }`.
        create_priority_expender_config: Option<bool> = "createPriorityExpanderConfig" [wrapped],
        /// Patterns of Auto Scaling group names by priority, in place of the groups'
        /// `autoscale_priority`. One block for each key.
        custom_priority_expander_config: Map<Vec<String>> = "customPriorityExpanderConfig" [pairs],
    }

    /// The controller of volume snapshots.
    pub struct SnapshotControllerConfig {
        /// Runs the controller, and lets the EBS driver take snapshots. Needs `cert_manager`.
        /// Default: `false`.
        enabled: Option<bool> = "enabled",
        /// Creates a default VolumeSnapshotClass for EBS.
        install_default_class: bool = "installDefaultClass",
    }

    /// Karpenter.
    pub struct KarpenterConfig {
        /// Runs Karpenter, for groups whose `manager` is `Karpenter`. Needs
        /// `iam.use_service_account_external_permissions`.
        enabled: bool = "enabled",
        /// No effect, as in kOps. Karpenter's manifest has no such setting.
        log_encoding: String = "logFormat" [v1alpha2("logEncoding")],
        /// How much Karpenter logs: `debug`, `info` or `error`. Default: `debug`.
        log_level: String = "logLevel",
        /// The container image of Karpenter, in place of the release's.
        image: String = "image",
        /// Karpenter's feature gates, as `Name=true,Other=false`, in place of the release's.
        feature_gates: String = "featureGates",
        /// The most memory that Karpenter may use. Default: `1Gi`.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// The memory that Karpenter requests. Default: `1Gi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that Karpenter requests. Default: `500m`.
        cpu_request: Option<Quantity> = "cpuRequest",
    }
}
