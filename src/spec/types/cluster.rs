//! The cluster as a whole.

use super::*;

spec_structs! {
    pub struct ClusterSpec {
        channel: String = "channel",
        addons: Vec<AddonSpec> = "addons",
        config_store: ConfigStoreSpec = "configStore" [always],
        cloud_provider: CloudProviderSpec = "cloudProvider" [always],
        gossip_config: Option<GossipConfig> = "gossipConfig",
        container_runtime: String = "containerRuntime" [hidden],
        kubernetes_version: String = "kubernetesVersion",
        dns_zone: String = "dnsZone",
        dns_controller_gossip_config: Option<DnsControllerGossipConfig> = "dnsControllerGossipConfig",
        cluster_dns_domain: String = "clusterDNSDomain",
        ssh_access: Vec<String> = "sshAccess",
        node_port_access: Vec<String> = "nodePortAccess",
        ssh_key_name: Option<String> = "sshKeyName",
        update_policy: Option<String> = "updatePolicy",
        external_policies: Map<Vec<String>> = "externalPolicies" [pairs],
        additional_policies: Map<String> = "additionalPolicies",
        file_assets: Vec<FileAssetSpec> = "fileAssets",
        etcd_cluster: Vec<EtcdClusterSpec> = "etcdClusters",
        docker: Option<DockerConfig> = "docker" [hidden],
        containerd: Option<ContainerdConfig> = "containerd",
        kube_dns: Option<KubeDnsConfig> = "kubeDNS",
        kube_api_server: Option<KubeApiServerConfig> = "kubeAPIServer",
        kube_controller_manager: Option<KubeControllerManagerConfig> = "kubeControllerManager",
        external_cloud_controller_manager: Option<CloudControllerManagerConfig> = "cloudControllerManager",
        kube_scheduler: Option<KubeSchedulerConfig> = "kubeScheduler",
        kube_proxy: Option<KubeProxyConfig> = "kubeProxy",
        kubelet: Option<KubeletConfig> = "kubelet",
        control_plane_kubelet: Option<KubeletConfig> = "controlPlaneKubelet" [v1alpha2("masterKubelet")],
        cloud_config: Option<CloudConfiguration> = "cloudConfig",
        external_dns: Option<ExternalDnsConfig> = "externalDNS" [v1alpha2("externalDns")],
        ntp: Option<NtpConfig> = "ntp",
        packages: Vec<String> = "packages",
        node_problem_detector: Option<NodeProblemDetectorConfig> = "nodeProblemDetector",
        metrics_server: Option<MetricsServerConfig> = "metricsServer",
        cert_manager: Option<CertManagerConfig> = "certManager",
        networking: NetworkingSpec = "networking" [always],
        api: ApiSpec = "api" [always],
        authentication: Option<AuthenticationSpec> = "authentication",
        authorization: Option<AuthorizationSpec> = "authorization",
        node_authorization: Option<NodeAuthorizationSpec> = "nodeAuthorization",
        cloud_labels: Map<String> = "cloudLabels",
        hooks: Vec<HookSpec> = "hooks",
        assets: Option<AssetsSpec> = "assets",
        iam: Option<IamSpec> = "iam",
        encryption_config: Option<bool> = "encryptionConfig",
        target: Option<TargetSpec> = "target",
        use_host_certificates: Option<bool> = "useHostCertificates",
        sysctl_parameters: Vec<String> = "sysctlParameters",
        rolling_update: Option<RollingUpdate> = "rollingUpdate",
        cluster_autoscaler: Option<ClusterAutoscalerConfig> = "clusterAutoscaler",
        service_account_issuer_discovery: Option<ServiceAccountIssuerDiscoveryConfig> = "serviceAccountIssuerDiscovery",
        snapshot_controller: Option<SnapshotControllerConfig> = "snapshotController",
        karpenter: Option<KarpenterConfig> = "karpenter",
    }

    pub struct ConfigStoreSpec {
        base: String = "base",
        keypairs: String = "keypairs",
        secrets: String = "secrets",
    }

    pub struct GossipConfig {
        protocol: Option<String> = "protocol",
        listen: Option<String> = "listen",
        secret: Option<String> = "secret",
        secondary: Option<GossipConfigSecondary> = "secondary",
    }

    pub struct GossipConfigSecondary {
        protocol: Option<String> = "protocol" [wrapped],
        listen: Option<String> = "listen",
        secret: Option<String> = "secret",
    }

    pub struct DnsControllerGossipConfig {
        protocol: Option<String> = "protocol",
        listen: Option<String> = "listen",
        secret: Option<String> = "secret",
        secondary: Option<DnsControllerGossipConfigSecondary> = "secondary",
        seed: Option<String> = "seed",
    }

    pub struct DnsControllerGossipConfigSecondary {
        protocol: Option<String> = "protocol" [wrapped],
        listen: Option<String> = "listen",
        secret: Option<String> = "secret",
        seed: Option<String> = "seed",
    }

    pub struct AssetsSpec {
        container_registry: Option<String> = "containerRegistry",
        file_repository: Option<String> = "fileRepository",
        container_proxy: Option<String> = "containerProxy",
    }

    pub struct TargetSpec {
        terraform: Option<TerraformSpec> = "terraform",
    }

    pub struct TerraformSpec {
        provider_extra_config: Map<String> = "providerExtraConfig",
        files_provider_extra_config: Map<String> = "filesProviderExtraConfig",
    }

    pub struct RollingUpdate {
        drain_and_terminate: Option<bool> = "drainAndTerminate",
        max_unavailable: Option<IntOrString> = "maxUnavailable",
        max_surge: Option<IntOrString> = "maxSurge",
    }
}
