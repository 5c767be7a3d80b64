//! Kubelet settings.

use super::*;

spec_structs! {
    /// The kubelet.
    pub struct KubeletConfig {
        /// Refused at plan: Kubernetes has dropped the flag `--api-servers`.
        api_servers: String = "apiServers",
        /// Serves requests that carry no credentials. New clusters store `false`. As in kOps,
        /// `true` counts only on a group; on the cluster it is taken as `false`. Written as
        /// `anonymous_auth { value = ... }`.
        anonymous_auth: Option<bool> = "anonymousAuth" [wrapped],
        /// How requests to the kubelet are authorized: `Webhook` or `AlwaysAllow`. Default:
        /// `Webhook`.
        authorization_mode: String = "authorizationMode",
        /// The path of a kubeconfig with a bootstrap token. Plan refuses it on the cluster, since
        /// nodes join through kops-controller. Flag: `--bootstrap-kubeconfig`.
        bootstrap_kubeconfig: String = "bootstrapKubeconfig",
        /// The path of the CA that signs clients' certificates. nodeup replaces it with its own.
        client_ca_file: String = "clientCAFile" [v1alpha2("clientCaFile")],
        /// The path of the serving certificate. nodeup replaces it with its own.
        tls_cert_file: String = "tlsCertFile",
        /// The path of the serving key. nodeup replaces it with its own.
        tls_private_key_file: String = "tlsPrivateKeyFile",
        /// The cipher suites that it accepts.
        tls_cipher_suites: Vec<String> = "tlsCipherSuites",
        /// The oldest TLS that it accepts, such as `VersionTLS12`.
        tls_min_version: String = "tlsMinVersion",
        /// The path of its kubeconfig. Default: `/var/lib/kubelet/kubeconfig`. Flag:
        /// `--kubeconfig`.
        kubeconfig_path: String = "kubeconfigPath",
        /// Refused at plan: Kubernetes has dropped the flag `--require-kubeconfig`.
        require_kubeconfig: Option<bool> = "requireKubeconfig",
        /// The form of log lines. Either `text` or `json`.
        log_format: String = "logFormat",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: Option<i32> = "logLevel",
        /// The directory of static pods. Default: `/etc/kubernetes/manifests`.
        pod_manifest_path: String = "podManifestPath",
        /// The node's name. nodeup replaces it with the instance's id. Flag: `--hostname-override`.
        hostname_override: String = "hostnameOverride",
        /// The image of each pod's pause container, on the kOps 1.31 line. Later lines refuse it:
        /// use `containerd.sandbox_image`.
        pod_infra_container_image: String = "podInfraContainerImage",
        /// Gives pods the runtime's seccomp profile unless they name another.
        seccomp_default: Option<bool> = "seccompDefault",
        /// Refused at plan: Kubernetes has dropped the flag `--seccomp-profile-root`.
        seccomp_profile_root: Option<String> = "seccompProfileRoot",
        /// No effect, as in kOps. Kubernetes has dropped the flag.
        allow_privileged: Option<bool> = "allowPrivileged",
        /// Serves logs, exec and port forwarding. On by default, except on an isolated control
        /// plane.
        enable_debugging_handlers: Option<bool> = "enableDebuggingHandlers",
        /// Has the kubelet create its own Node object. Flag: `--register-node`.
        register_node: Option<bool> = "registerNode",
        /// How often it works out the node's status.
        node_status_update_frequency: Option<Duration> = "nodeStatusUpdateFrequency",
        /// The domain that pods search. By default, `cluster_dns_domain`.
        cluster_domain: String = "clusterDomain",
        /// The resolver that pods use. By default, the node's DNS cache or else the DNS service.
        cluster_dns: String = "clusterDNS",
        /// Refused at plan: Kubernetes has dropped the flag `--network-plugin`.
        network_plugin_name: Option<String> = "networkPluginName",
        /// Who sets up the node's cloud details. Either `external` or `aws`. Default: `external`.
        /// Flag: `--cloud-provider`.
        cloud_provider: String = "cloudProvider",
        /// The cgroup that the kubelet runs in.
        kubelet_cgroups: String = "kubeletCgroups",
        /// The cgroup that the container runtime runs in. Flag: `--runtime-cgroups`.
        runtime_cgroups: String = "runtimeCgroups",
        /// A port that serves pods' details with no authentication. Off by default.
        read_only_port: Option<i32> = "readOnlyPort",
        /// The cgroup for processes that are in no other.
        system_cgroups: String = "systemCgroups",
        /// The cgroup under which pods run. Default: `/`.
        cgroup_root: String = "cgroupRoot",
        /// Refused at plan: Kubernetes has dropped the flag `--configure-cbr0`.
        configure_cbr0: Option<bool> = "configureCbr0",
        /// How a pod reaches itself through a service: `promiscuous-bridge`, `hairpin-veth` or
        /// `none`.
        hairpin_mode: String = "hairpinMode",
        /// Refused at plan: Kubernetes has dropped the flag `--babysit-daemons`.
        babysit_daemons: Option<bool> = "babysitDaemons",
        /// The most pods on a node. Where pods take VPC addresses, the default follows the machine
        /// type.
        max_pods: Option<i32> = "maxPods",
        /// Refused at plan: Kubernetes has dropped the flag `--experimental-nvidia-gpus`.
        nvidia_gp_us: i32 = "nvidiaGPUs",
        /// The pods' range for a kubelet that has no API server.
        pod_cidr: String = "podCIDR",
        /// The path of the `resolv.conf` that pods' own is built from.
        resolver_config: Option<String> = "resolvConf",
        /// Refused at plan: Kubernetes has dropped the flag `--reconcile-cidr`.
        reconcile_cidr: Option<bool> = "reconcileCIDR",
        /// Registers the node as schedulable. On by default before Kubernetes 1.34, which dropped
        /// the flag. Flag: `--register-schedulable`.
        register_schedulable: Option<bool> = "registerSchedulable",
        /// Pulls one image at a time.
        serialize_image_pulls: Option<bool> = "serializeImagePulls",
        /// Labels for the nodes, which kops-controller sets. A group's own `node_labels` win. Flag:
        /// `--node-labels`.
        node_labels: Map<String> = "nodeLabels",
        /// Refused at plan: Kubernetes has dropped the flag `--non-masquerade-cidr`.
        non_masquerade_cidr: Option<String> = "nonMasqueradeCIDR",
        /// Refused at plan: Kubernetes has dropped the flag `--enable-custom-metrics`.
        enable_custom_metrics: Option<bool> = "enableCustomMetrics",
        /// Refused at plan: Kubernetes has dropped the flag `--network-plugin-mtu`.
        network_plugin_mtu: Option<i32> = "networkPluginMTU",
        /// Refused at plan: nodeup passes it as a flag that no kubelet has.
        image_minimum_gc_age: Option<Duration> = "imageMinimumGCAge",
        /// How long an unused image is kept at most.
        image_maximum_gc_age: Option<Duration> = "imageMaximumGCAge",
        /// How many images it pulls at once, when `serialize_image_pulls` is `false`.
        max_parallel_image_pulls: Option<i32> = "maxParallelImagePulls",
        /// How full the disk is when unused images start to be deleted.
        image_gc_high_threshold_percent: Option<i32> = "imageGCHighThresholdPercent",
        /// How full the disk is when that stops.
        image_gc_low_threshold_percent: Option<i32> = "imageGCLowThresholdPercent",
        /// Refused at plan: Kubernetes has dropped the flag `--image-pull-progress-deadline`.
        image_pull_progress_deadline: Option<Duration> = "imagePullProgressDeadline",
        /// The shortages at which pods are evicted at once, with commas. Default: under `100Mi` of
        /// memory, 10% of a disk or 5% of its inodes.
        eviction_hard: Option<String> = "evictionHard",
        /// The shortages at which pods are evicted after a grace period, such as
        /// `memory.available<500Mi`.
        eviction_soft: String = "evictionSoft",
        /// How long each soft shortage may last, such as `memory.available=30s`.
        eviction_soft_grace_period: String = "evictionSoftGracePeriod",
        /// How long a node reports pressure after it has passed.
        eviction_pressure_transition_period: Option<Duration> = "evictionPressureTransitionPeriod",
        /// The most seconds that a pod gets to stop in a soft eviction.
        eviction_max_pod_grace_period: i32 = "evictionMaxPodGracePeriod",
        /// How much more an eviction frees, such as `nodefs.available=1Gi`.
        eviction_minimum_reclaim: String = "evictionMinimumReclaim",
        /// The directory of FlexVolume plugins. The default depends on the operating system.
        volume_plugin_directory: String = "volumePluginDirectory",
        /// Taints that the node registers with, each as `key=value:Effect`. The cluster's and the
        /// group's add up.
        taints: Vec<String> = "taints",
        /// Kubernetes's feature gates by name, each `"true"` or `"false"`.
        feature_gates: Map<String> = "featureGates",
        /// Has the kernel report memory shortages, so that it need not poll.
        kernel_memcg_notification: Option<bool> = "kernelMemcgNotification",
        /// What is kept from pods for Kubernetes's daemons, such as `cpu = "100m"`.
        kube_reserved: Map<String> = "kubeReserved",
        /// The cgroup in which `kube_reserved` is enforced.
        kube_reserved_cgroup: String = "kubeReservedCgroup",
        /// What is kept from pods for the operating system, such as `memory = "200Mi"`.
        system_reserved: Map<String> = "systemReserved",
        /// The cgroup in which `system_reserved` is enforced.
        system_reserved_cgroup: String = "systemReservedCgroup",
        /// The limits to enforce, with commas: `pods`, `kube-reserved`, `system-reserved`.
        enforce_node_allocatable: String = "enforceNodeAllocatable",
        /// How long a call to the container runtime may take. Flag: `--runtime-request-timeout`.
        runtime_request_timeout: Option<Duration> = "runtimeRequestTimeout",
        /// How often volumes' use is measured. Flag: `--volume-stats-agg-period`.
        volume_stats_agg_period: Option<Duration> = "volumeStatsAggPeriod",
        /// Refuses to start on a machine that has swap.
        fail_swap_on: Option<bool> = "failSwapOn",
        /// Refused at plan: the old name of `allowed_unsafe_sysctls`.
        experimental_allowed_unsafe_sysctls: Vec<String> = "experimentalAllowedUnsafeSysctls",
        /// The unsafe sysctls that pods may set, which may end in `*`.
        allowed_unsafe_sysctls: Vec<String> = "allowedUnsafeSysctls",
        /// How long a silent exec or port forward stays open. Flag:
        /// `--streaming-connection-idle-timeout`.
        streaming_connection_idle_timeout: Option<Duration> = "streamingConnectionIdleTimeout",
        /// No effect, as in kOps. It was for Docker, and is dropped.
        docker_disable_shared_pid: Option<bool> = "dockerDisableSharedPID" [hidden],
        /// The directory of the kubelet's own files. Flag: `--root-dir`.
        root_dir: String = "rootDir",
        /// Accepts bearer tokens, which the API server checks. Default: `true`.
        authentication_token_webhook: Option<bool> = "authenticationTokenWebhook",
        /// How long those checks are remembered. Flag: `--authentication-token-webhook-cache-ttl`.
        authentication_token_webhook_cache_ttl: Option<Duration> = "authenticationTokenWebhookCacheTTL" [v1alpha2("authenticationTokenWebhookCacheTtl")],
        /// Enforces containers' CPU limits. Written as `cpu_cfs_quota { value = ... }`.
        cpu_cfs_quota: Option<bool> = "cpuCFSQuota" [wrapped],
        /// The period over which CPU limits are measured. Only for a group: plan refuses it on the
        /// cluster.
        cpu_cfs_quota_period: Option<Duration> = "cpuCFSQuotaPeriod",
        /// `static` gives Guaranteed pods cores of their own; `none` does not.
        cpu_manager_policy: String = "cpuManagerPolicy",
        /// How many image pulls start each second, or `0` for no limit.
        registry_pull_qps: Option<i32> = "registryPullQPS",
        /// How many image pulls may start at once. Flag: `--registry-burst`.
        registry_burst: Option<i32> = "registryBurst",
        /// How strictly a pod's resources keep to one NUMA node. One of `none`, `best-effort`,
        /// `restricted` or `single-numa-node`.
        topology_manager_policy: String = "topologyManagerPolicy",
        /// Renews its client certificate through the API.
        rotate_certificates: Option<bool> = "rotateCertificates",
        /// Refuses to start if kernel settings differ from those it needs, and does not change
        /// them. Default: `true`.
        protect_kernel_defaults: Option<bool> = "protectKernelDefaults",
        /// How cgroups are managed: `systemd` or `cgroupfs`. Default: `systemd`.
        cgroup_driver: String = "cgroupDriver",
        /// How often containers' use is measured. Flag: `--housekeeping-interval`.
        housekeeping_interval: Option<Duration> = "housekeepingInterval",
        /// How many events it records each second, or `0` for no limit. It wins over
        /// `event_record_qps`.
        event_qps: Option<i32> = "eventQPS",
        /// How many events it may record at once. Flag: `--event-burst`.
        event_burst: Option<i32> = "eventBurst",
        /// The size at which a container's log is rotated, such as `10Mi`.
        container_log_max_size: String = "containerLogMaxSize",
        /// How many log files each container keeps.
        container_log_max_files: Option<i32> = "containerLogMaxFiles",
        /// Refused at plan: Kubernetes has dropped the flag `--enable-cadvisor-json-endpoints`.
        enable_cadvisor_json_endpoints: Option<bool> = "enableCadvisorJsonEndpoints",
        /// The most processes in one pod.
        pod_pids_limit: Option<i64> = "podPidsLimit",
        /// Leaves `eviction_hard` out of the sum of what pods may use. Flag:
        /// `--experimental-allocatable-ignore-eviction`.
        experimental_allocatable_ignore_eviction: Option<bool> = "experimentalAllocatableIgnoreEviction",
        /// How long a shutdown waits for pods. Default: `30s`, or `0s` with the Amazon VPC network.
        shutdown_grace_period: Option<Duration> = "shutdownGracePeriod",
        /// The part of that time that is kept for critical pods. `10s` when both are left to
        /// default.
        shutdown_grace_period_critical_pods: Option<Duration> = "shutdownGracePeriodCriticalPods",
        /// How pods may use swap. Either `LimitedSwap` or `UnlimitedSwap`.
        memory_swap_behavior: String = "memorySwapBehavior",
        /// The longest pause before a crashed container restarts, from `1s` to `5m`.
        crash_loop_back_off_max_container_restart_period: Option<Duration> = "crashLoopBackOffMaxContainerRestartPeriod",
        /// How many requests a second it sends to the API. Flag: `--kube-api-qps`.
        kube_api_qps: Option<i32> = "kubeAPIQPS",
        /// How many events it records each second, or `0` for no limit.
        event_record_qps: Option<i32> = "eventRecordQPS",
        /// How long the node's heartbeat lease lasts.
        node_lease_duration_seconds: Option<i32> = "nodeLeaseDurationSeconds",
    }
}
