//! Controller managers, the scheduler and kube-proxy.

use super::*;

spec_structs! {
    /// kube-controller-manager.
    pub struct KubeControllerManagerConfig {
        /// The API server's URL, in place of the one in its kubeconfig. Flag: `--master`.
        master: String = "master",
        /// The form of log lines: `text` or `json`. Flag: `--logging-format`.
        log_format: String = "logFormat",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: i32 = "logLevel",
        /// The path of the key that signs service account tokens. nodeup replaces it with its own.
        service_account_private_key_file: String = "serviceAccountPrivateKeyFile",
        /// The controller manager's container image. By default, that of `kubernetes_version`.
        image: String = "image",
        /// Who runs the cloud's controllers. Either `external` or `aws`. Default: `external`. Flag:
        /// `--cloud-provider`.
        cloud_provider: String = "cloudProvider",
        /// Sets `--cluster-name`. By default, the cluster's name.
        cluster_name: String = "clusterName",
        /// The range that nodes' pod ranges are cut from. By default, `networking.pod_cidr`. Flag:
        /// `--cluster-cidr`.
        cluster_cidr: String = "clusterCIDR",
        /// Gives each node a range for its pods. On by default, except with IPv6. Flag:
        /// `--allocate-node-cidrs`.
        allocate_node_cidrs: Option<bool> = "allocateNodeCIDRs",
        /// The prefix length of each node's pod range. Flag: `--node-cidr-mask-size`.
        node_cidr_mask_size: Option<i32> = "nodeCIDRMaskSize",
        /// Routes each node's pod range in the VPC. On by default with kubenet. Flag:
        /// `--configure-cloud-routes`.
        configure_cloud_routes: Option<bool> = "configureCloudRoutes",
        /// The controllers to run: `*` for the usual ones, `name` to add one, `-name` to drop one.
        /// Flag: `--controllers`.
        controllers: Vec<String> = "controllers",
        /// How pod ranges are handed out, such as `RangeAllocator`. Flag: `--cidr-allocator-type`.
        cidr_allocator_type: Option<String> = "cidrAllocatorType",
        /// The path of the CA that pods are given for the API. nodeup replaces it with its own.
        root_ca_file: String = "rootCAFile",
        /// How its copies choose the one that acts. They do so by default.
        leader_election: Option<LeaderElectionConfiguration> = "leaderElection",
        /// How often attached volumes are checked, at least `1s`. Default: `1m`. Flag:
        /// `--attach-detach-reconcile-sync-period`.
        attach_detach_reconcile_sync_period: Option<Duration> = "attachDetachReconcileSyncPeriod",
        /// Turns that check off. Flag: `--disable-attach-detach-reconcile-sync`.
        disable_attach_detach_reconcile_sync: Option<bool> = "disableAttachDetachReconcileSync",
        /// How many finished pods may pile up before they are deleted. Flag:
        /// `--terminated-pod-gc-threshold`.
        terminated_pod_gc_threshold: Option<i32> = "terminatedPodGCThreshold",
        /// How often nodes' health is checked. Flag: `--node-monitor-period`.
        node_monitor_period: Option<Duration> = "nodeMonitorPeriod",
        /// How long a node may be silent before it counts as unhealthy. Flag:
        /// `--node-monitor-grace-period`.
        node_monitor_grace_period: Option<Duration> = "nodeMonitorGracePeriod",
        /// Sets `--pod-eviction-timeout`. Kubernetes 1.27 dropped the flag, and plan refuses it
        /// from then on.
        pod_eviction_timeout: Option<Duration> = "podEvictionTimeout",
        /// Gives each controller its own service account. Default: `true`. Flag:
        /// `--use-service-account-credentials`.
        use_service_account_credentials: Option<bool> = "useServiceAccountCredentials",
        /// How often horizontal pod autoscalers are worked out. Flag:
        /// `--horizontal-pod-autoscaler-sync-period`.
        horizontal_pod_autoscaler_sync_period: Option<Duration> = "horizontalPodAutoscalerSyncPeriod",
        /// Sets `--horizontal-pod-autoscaler-downscale-delay`, which Kubernetes has dropped. Leave
        /// it unset.
        horizontal_pod_autoscaler_downscale_delay: Option<Duration> = "horizontalPodAutoscalerDownscaleDelay",
        /// How far back an autoscaler looks before it removes pods. Flag:
        /// `--horizontal-pod-autoscaler-downscale-stabilization`.
        horizontal_pod_autoscaler_downscale_stabilization: Option<Duration> = "horizontalPodAutoscalerDownscaleStabilization",
        /// Sets `--horizontal-pod-autoscaler-upscale-delay`, which Kubernetes has dropped. Leave it
        /// unset.
        horizontal_pod_autoscaler_upscale_delay: Option<Duration> = "horizontalPodAutoscalerUpscaleDelay",
        /// How long after its start a pod's readiness counts as settling. Flag:
        /// `--horizontal-pod-autoscaler-initial-readiness-delay`.
        horizontal_pod_autoscaler_initial_readiness_delay: Option<Duration> = "horizontalPodAutoscalerInitialReadinessDelay",
        /// How long after its start a pod's CPU use may be passed over. Flag:
        /// `--horizontal-pod-autoscaler-cpu-initialization-period`.
        horizontal_pod_autoscaler_cpu_initialization_period: Option<Duration> = "horizontalPodAutoscalerCpuInitializationPeriod",
        /// How far a metric may stray from its target with no scaling, such as `0.1`. Flag:
        /// `--horizontal-pod-autoscaler-tolerance`.
        horizontal_pod_autoscaler_tolerance: Option<Quantity> = "horizontalPodAutoscalerTolerance",
        /// Sets `--horizontal-pod-autoscaler-use-rest-clients`, which Kubernetes has dropped. Leave
        /// it unset.
        horizontal_pod_autoscaler_use_rest_clients: Option<bool> = "horizontalPodAutoscalerUseRestClients",
        /// Refused at plan: the old name of `cluster_signing_duration`.
        experimental_cluster_signing_duration: Option<Duration> = "experimentalClusterSigningDuration",
        /// How long the certificates that it signs last at most. Flag:
        /// `--cluster-signing-duration`.
        cluster_signing_duration: Option<Duration> = "ClusterSigningDuration",
        /// Kubernetes's feature gates by name, each `"true"` or `"false"`. Flag: `--feature-gates`.
        feature_gates: Map<String> = "featureGates",
        /// The path of a serving certificate of your own. By default, nodeup issues one. Flag:
        /// `--tls-cert-file`.
        tls_cert_file: Option<String> = "tlsCertFile",
        /// The cipher suites that it accepts. Flag: `--tls-cipher-suites`.
        tls_cipher_suites: Vec<String> = "tlsCipherSuites",
        /// The oldest TLS that it accepts, such as `VersionTLS12`. Flag: `--tls-min-version`.
        tls_min_version: String = "tlsMinVersion",
        /// The path of the key of `tls_cert_file`. Flag: `--tls-private-key-file`.
        tls_private_key_file: String = "tlsPrivateKeyFile",
        /// The shortest time between full passes over its caches. Flag: `--min-resync-period`.
        min_resync_period: String = "minResyncPeriod",
        /// How many requests a second it sends to the API. Flag: `--kube-api-qps`.
        kube_api_qps: Option<Quantity> = "kubeAPIQPS",
        /// How many requests it may send to the API at once. Flag: `--kube-api-burst`.
        kube_api_burst: Option<i32> = "kubeAPIBurst",
        /// How many Deployments it works on at once. Flag: `--concurrent-deployment-syncs`.
        concurrent_deployment_syncs: Option<i32> = "concurrentDeploymentSyncs",
        /// How many Endpoints it works on at once. Flag: `--concurrent-endpoint-syncs`.
        concurrent_endpoint_syncs: Option<i32> = "concurrentEndpointSyncs",
        /// How many namespaces it works on at once. Flag: `--concurrent-namespace-syncs`.
        concurrent_namespace_syncs: Option<i32> = "concurrentNamespaceSyncs",
        /// How many ReplicaSets it works on at once. Flag: `--concurrent-replicaset-syncs`.
        concurrent_replicaset_syncs: Option<i32> = "concurrentReplicasetSyncs",
        /// How many Services it works on at once. Flag: `--concurrent-service-syncs`.
        concurrent_service_syncs: Option<i32> = "concurrentServiceSyncs",
        /// How many ResourceQuotas it works on at once. Flag: `--concurrent-resource-quota-syncs`.
        concurrent_resource_quota_syncs: Option<i32> = "concurrentResourceQuotaSyncs",
        /// How many service account tokens it works on at once. Flag:
        /// `--concurrent-serviceaccount-token-syncs`.
        concurrent_serviceaccount_token_syncs: Option<i32> = "concurrentServiceaccountTokenSyncs",
        /// How many ReplicationControllers it works on at once. Flag: `--concurrent-rc-syncs`.
        concurrent_rc_syncs: Option<i32> = "concurrentRCSyncs" [v1alpha2("concurrentRcSyncs")],
        /// How many horizontal pod autoscalers it works on at once. Flag:
        /// `--concurrent-horizontal-pod-autoscaler-syncs`.
        concurrent_horizontal_pod_austoscaler_syncs: Option<i32> = "concurrentHorizontalPodAustoscalerSyncs",
        /// How many Jobs it works on at once. Flag: `--concurrent-job-syncs`.
        concurrent_job_syncs: Option<i32> = "concurrentJobSyncs",
        /// The path of the kubeconfig with which it checks who its callers are. Flag:
        /// `--authentication-kubeconfig`.
        authentication_kubeconfig: String = "authenticationKubeconfig",
        /// The path of the kubeconfig with which it checks what its callers may do. Flag:
        /// `--authorization-kubeconfig`.
        authorization_kubeconfig: String = "authorizationKubeconfig",
        /// The HTTP paths that anyone may call, such as `/healthz`. Flag:
        /// `--authorization-always-allow-paths`.
        authorization_always_allow_paths: Vec<String> = "authorizationAlwaysAllowPaths",
        /// The built-in volume plugin to keep beside an external cloud controller. Flag:
        /// `--external-cloud-volume-plugin`.
        external_cloud_volume_plugin: String = "externalCloudVolumePlugin",
        /// How long changes to pods are gathered before Endpoints are written. Flag:
        /// `--endpoint-updates-batch-period`.
        endpoint_updates_batch_period: Option<Duration> = "endpointUpdatesBatchPeriod",
        /// How long changes to pods are gathered before EndpointSlices are written. Flag:
        /// `--endpointslice-updates-batch-period`.
        endpoint_slice_updates_batch_period: Option<Duration> = "endpointSliceUpdatesBatchPeriod",
        /// Serves Go profiles under `/debug/pprof`. Flag: `--profiling`.
        enable_profiling: Option<bool> = "enableProfiling",
        /// Adds blocking to those profiles. Flag: `--contention-profiling`.
        enable_contention_profiling: Option<bool> = "enableContentionProfiling",
        /// Hands controllers over between the two controller managers during an upgrade. Flag:
        /// `--enable-leader-migration`.
        enable_leader_migration: Option<bool> = "enableLeaderMigration",
        /// The CPU that the controller manager requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most CPU that the controller manager may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// The memory that the controller manager requests.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The most memory that the controller manager may use.
        memory_limit: Option<Quantity> = "memoryLimit",
    }

    /// How copies of a component choose the one that acts.
    pub struct LeaderElectionConfiguration {
        /// Lets only the elected copy act. Flag: `--leader-elect`.
        leader_elect: Option<bool> = "leaderElect",
        /// How long the others wait for a silent leader. Flag: `--leader-elect-lease-duration`.
        leader_elect_lease_duration: Option<Duration> = "leaderElectLeaseDuration",
        /// How long the leader tries to renew its lease before it steps down. Flag:
        /// `--leader-elect-renew-deadline`.
        leader_elect_renew_deadline_duration: Option<Duration> = "leaderElectRenewDeadlineDuration",
        /// The kind of object that holds the lock, such as `leases`. Flag:
        /// `--leader-elect-resource-lock`.
        leader_elect_resource_lock: Option<String> = "leaderElectResourceLock",
        /// The name of that object. Flag: `--leader-elect-resource-name`.
        leader_elect_resource_name: Option<String> = "leaderElectResourceName",
        /// The namespace of that object. Flag: `--leader-elect-resource-namespace`.
        leader_elect_resource_namespace: Option<String> = "leaderElectResourceNamespace",
        /// The pause between attempts to take or renew the lease. Flag:
        /// `--leader-elect-retry-period`.
        leader_elect_retry_period: Option<Duration> = "leaderElectRetryPeriod",
    }

    /// The AWS cloud controller manager.
    pub struct CloudControllerManagerConfig {
        /// The API server's URL, in place of the one in its kubeconfig. Flag: `--master`.
        master: String = "master",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: i32 = "logLevel",
        /// The container image of the cloud controller, in place of the release's.
        image: String = "image",
        /// The cloud that it serves. Default: `aws`. Flag: `--cloud-provider`.
        cloud_provider: String = "cloudProvider",
        /// Sets `--cluster-name`. By default, the cluster's name.
        cluster_name: String = "clusterName",
        /// Lets it run on instances that lack the cluster's tag. Flag: `--allow-untagged-cloud`.
        allow_untagged_cloud: Option<bool> = "allowUntaggedCloud",
        /// The range of pods' addresses. By default, `networking.pod_cidr`. Flag: `--cluster-cidr`.
        cluster_cidr: String = "clusterCIDR",
        /// Says that each node has a range for its pods. On by default, except with IPv6. Flag:
        /// `--allocate-node-cidrs`.
        allocate_node_cidrs: Option<bool> = "allocateNodeCIDRs",
        /// Routes each node's pod range in the VPC. On by default with kubenet. Flag:
        /// `--configure-cloud-routes`.
        configure_cloud_routes: Option<bool> = "configureCloudRoutes",
        /// The controllers to run: `*` for the usual ones, `name` to add one, `-name` to drop one.
        /// Flag: `--controllers`.
        controllers: Vec<String> = "controllers",
        /// How pod ranges are handed out, such as `RangeAllocator`. Flag: `--cidr-allocator-type`.
        cidr_allocator_type: Option<String> = "cidrAllocatorType",
        /// How its copies choose the one that acts. They do so by default.
        leader_election: Option<LeaderElectionConfiguration> = "leaderElection",
        /// Gives each controller its own service account. Default: `true`. Flag:
        /// `--use-service-account-credentials`.
        use_service_account_credentials: Option<bool> = "useServiceAccountCredentials",
        /// Hands controllers over between the two controller managers during an upgrade. Flag:
        /// `--enable-leader-migration`.
        enable_leader_migration: Option<bool> = "enableLeaderMigration",
        /// The CPU that the cloud controller requests. Default: `200m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// How often it refreshes nodes' addresses from EC2. Flag:
        /// `--node-status-update-frequency`.
        node_status_update_frequency: Option<Duration> = "nodeStatusUpdateFrequency",
        /// How many nodes it works on at once. Flag: `--concurrent-node-syncs`.
        concurrent_node_syncs: Option<i32> = "concurrentNodeSyncs",
        /// No effect, as in kOps. Only Azure's add-on reads it.
        azure_node_manager_image: String = "azureNodeManagerImage",
    }

    /// kube-scheduler.
    pub struct KubeSchedulerConfig {
        /// The API server's URL, in place of the one in its kubeconfig. Flag: `--master`.
        master: String = "master",
        /// The form of log lines: `text` or `json`. Flag: `--logging-format`.
        log_format: String = "logFormat",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: i32 = "logLevel",
        /// The scheduler's container image. By default, that of `kubernetes_version`.
        image: String = "image",
        /// How its copies choose the one that acts. They do so by default.
        leader_election: Option<LeaderElectionConfiguration> = "leaderElection",
        /// Refused at plan: scheduler policies. Put a KubeSchedulerConfiguration in the manifest.
        use_policy_config_map: Option<bool> = "usePolicyConfigMap",
        /// Kubernetes's feature gates by name, each `"true"` or `"false"`. Flag: `--feature-gates`.
        feature_gates: Map<String> = "featureGates",
        /// The most volumes for one node, passed as the variable `KUBE_MAX_PD_VOLS`.
        max_persistent_volumes: Option<i32> = "maxPersistentVolumes",
        /// How many requests a second it sends to the API, as set in its configuration file.
        qps: Option<Quantity> = "qps",
        /// How many requests it may send to the API at once, as set in its configuration file.
        burst: i32 = "burst",
        /// The flag's form of `qps`. Flag: `--kube-api-qps`.
        kube_api_qps: Option<Quantity> = "kubeAPIQPS",
        /// The flag's form of `burst`. Flag: `--kube-api-burst`.
        kube_api_burst: Option<i32> = "kubeAPIBurst",
        /// The path of the kubeconfig with which it checks who its callers are. Flag:
        /// `--authentication-kubeconfig`.
        authentication_kubeconfig: String = "authenticationKubeconfig",
        /// The path of the kubeconfig with which it checks what its callers may do. Flag:
        /// `--authorization-kubeconfig`.
        authorization_kubeconfig: String = "authorizationKubeconfig",
        /// The HTTP paths that anyone may call, such as `/healthz`. Flag:
        /// `--authorization-always-allow-paths`.
        authorization_always_allow_paths: Vec<String> = "authorizationAlwaysAllowPaths",
        /// Serves Go profiles under `/debug/pprof`. Flag: `--profiling`.
        enable_profiling: Option<bool> = "enableProfiling",
        /// Adds blocking to those profiles. Flag: `--contention-profiling`.
        enable_contention_profiling: Option<bool> = "enableContentionProfiling",
        /// The path of a serving certificate of your own. By default, nodeup issues one. Flag:
        /// `--tls-cert-file`.
        tls_cert_file: Option<String> = "tlsCertFile",
        /// The path of the key of `tls_cert_file`. Flag: `--tls-private-key-file`.
        tls_private_key_file: String = "tlsPrivateKeyFile",
        /// The CPU that the scheduler requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most CPU that the scheduler may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// The memory that the scheduler requests.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The most memory that the scheduler may use.
        memory_limit: Option<Quantity> = "memoryLimit",
    }

    /// kube-proxy.
    pub struct KubeProxyConfig {
        /// kube-proxy's container image. By default, that of `kubernetes_version`.
        image: String = "image",
        /// The CPU that kube-proxy requests. Default: `100m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most CPU that kube-proxy may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// The memory that kube-proxy requests.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The most memory that kube-proxy may use.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: i32 = "logLevel",
        /// The range of pods' addresses, by which it tells outside traffic. By default, the
        /// controller manager's, where pods have a range of their own. Flag: `--cluster-cidr`.
        cluster_cidr: Option<String> = "clusterCIDR",
        /// The node's name. nodeup replaces it with the instance's id. Flag: `--hostname-override`.
        hostname_override: String = "hostnameOverride",
        /// The node's address, as kube-proxy sees it. Flag: `--bind-address`.
        bind_address: String = "bindAddress",
        /// The API server's URL, in place of the one in its kubeconfig. Flag: `--master`.
        master: String = "master",
        /// The `address:port` of its metrics. Flag: `--metrics-bind-address`.
        metrics_bind_address: Option<String> = "metricsBindAddress",
        /// Set it to `false` where the pod network does kube-proxy's job. Default: `true`.
        enabled: Option<bool> = "enabled",
        /// How services are routed: `iptables`, `ipvs` or `nftables`. Flag: `--proxy-mode`.
        proxy_mode: String = "proxyMode",
        /// The ranges whose IPVS rules it leaves alone. Flag: `--ipvs-exclude-cidrs`.
        ip_vs_exclude_cidrs: Vec<String> = "ipvsExcludeCIDRs" [v1alpha2("ipvsExcludeCidrs")],
        /// The shortest time between updates of the IPVS rules. Flag: `--ipvs-min-sync-period`.
        ip_vs_min_sync_period: Option<Duration> = "ipvsMinSyncPeriod",
        /// How IPVS picks an endpoint, such as `rr` or `lc`. Flag: `--ipvs-scheduler`.
        ip_vs_scheduler: Option<String> = "ipvsScheduler",
        /// The longest time between updates of the IPVS rules. Flag: `--ipvs-sync-period`.
        ip_vs_sync_period: Option<Duration> = "ipvsSyncPeriod",
        /// Kubernetes's feature gates by name, each `"true"` or `"false"`. Flag: `--feature-gates`.
        feature_gates: Map<String> = "featureGates",
        /// How many connections are tracked for each CPU core. Default: `131072`. Flag:
        /// `--conntrack-max-per-core`.
        conntrack_max_per_core: Option<i32> = "conntrackMaxPerCore",
        /// How many connections are tracked at least, however few the cores. Flag:
        /// `--conntrack-min`.
        conntrack_min: Option<i32> = "conntrackMin",
    }
}
