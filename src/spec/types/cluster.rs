//! The cluster as a whole.

use super::*;

spec_structs! {
    /// Everything about a cluster but its instance groups.
    pub struct ClusterSpec {
        /// The kOps release channel. It is not fetched: the defaults of `stable` are built in, so
        /// with any other, set `kubernetes_version` and each group's `image`.
        channel: String = "channel",
        /// A channel of your own add-ons, which the control plane applies beside the standard ones.
        addons: Vec<AddonSpec> = "addons",
        /// Where in S3 the cluster's configuration, keys and secrets are kept.
        config_store: ConfigStoreSpec = "configStore" [always],
        /// The cloud's own add-ons and settings.
        cloud_provider: CloudProviderSpec = "cloudProvider" [always],
        /// How nodes share names in a gossip cluster, whose name ends in `.k8s.local`.
        gossip_config: Option<GossipConfig> = "gossipConfig",
        /// It can only be `containerd`.
        container_runtime: String = "containerRuntime" [hidden],
        /// The version of Kubernetes, such as `1.35.5`, or the URL of a build. A new cluster gets
        /// the release's stable version by default.
        kubernetes_version: String = "kubernetesVersion",
        /// The name or id of the Route 53 zone for the cluster's records. By default, the closest
        /// zone above the cluster's name.
        dns_zone: String = "dnsZone",
        /// How dns-controller joins the gossip in a `.k8s.local` cluster.
        dns_controller_gossip_config: Option<DnsControllerGossipConfig> = "dnsControllerGossipConfig",
        /// The domain of services and pods. Default: `cluster.local`.
        cluster_dns_domain: String = "clusterDNSDomain",
        /// The CIDRs and prefix list ids that may reach port 22 of the bastions or, without any, of
        /// all machines.
        ssh_access: Vec<String> = "sshAccess",
        /// The CIDRs and prefix list ids that may reach the nodes' NodePort range.
        node_port_access: Vec<String> = "nodePortAccess",
        /// The name of an existing EC2 key pair, in place of `admin_ssh_key`.
        ssh_key_name: Option<String> = "sshKeyName",
        /// `automatic` has machines install the operating system's security updates; `external`
        /// leaves that to you. Default: `automatic`.
        update_policy: Option<String> = "updatePolicy",
        /// The ARNs of managed policies to attach, by role: `control-plane`, `apiserver`, `node` or
        /// `bastion`. One block for each key.
        external_policies: Map<Vec<String>> = "externalPolicies" [pairs],
        /// A JSON list of more policy statements, by role: `control-plane`, `apiserver`, `node` or
        /// `bastion`.
        additional_policies: Map<String> = "additionalPolicies",
        /// A file to write on the machines.
        file_assets: Vec<FileAssetSpec> = "fileAssets",
        /// An etcd cluster. One named `main` is required, and most clusters have `events` too.
        etcd_cluster: Vec<EtcdClusterSpec> = "etcdClusters",
        /// Refused at plan: Docker. Nodes run containerd.
        docker: Option<DockerConfig> = "docker" [hidden],
        /// The container runtime on every machine.
        containerd: Option<ContainerdConfig> = "containerd",
        /// The cluster's DNS service.
        kube_dns: Option<KubeDnsConfig> = "kubeDNS",
        /// Settings of kube-apiserver.
        kube_api_server: Option<KubeApiServerConfig> = "kubeAPIServer",
        /// Settings of kube-controller-manager.
        kube_controller_manager: Option<KubeControllerManagerConfig> = "kubeControllerManager",
        /// Settings of the AWS cloud controller manager.
        external_cloud_controller_manager: Option<CloudControllerManagerConfig> = "cloudControllerManager",
        /// Settings of kube-scheduler.
        kube_scheduler: Option<KubeSchedulerConfig> = "kubeScheduler",
        /// Settings of kube-proxy.
        kube_proxy: Option<KubeProxyConfig> = "kubeProxy",
        /// Settings of the kubelet on every machine.
        kubelet: Option<KubeletConfig> = "kubelet",
        /// Settings of the kubelet on the control plane. They win over `kubelet`.
        control_plane_kubelet: Option<KubeletConfig> = "controlPlaneKubelet" [v1alpha2("masterKubelet")],
        /// Storage classes.
        cloud_config: Option<CloudConfiguration> = "cloudConfig",
        /// The controller that publishes the cluster's names in Route 53.
        external_dns: Option<ExternalDnsConfig> = "externalDNS" [v1alpha2("externalDns")],
        /// Time synchronisation on the machines.
        ntp: Option<NtpConfig> = "ntp",
        /// More packages of the operating system to install on every machine.
        packages: Vec<String> = "packages",
        /// The add-on that reports nodes' faults as conditions and events.
        node_problem_detector: Option<NodeProblemDetectorConfig> = "nodeProblemDetector",
        /// The add-on behind `kubectl top` and horizontal pod autoscaling.
        metrics_server: Option<MetricsServerConfig> = "metricsServer",
        /// The add-on that issues certificates, which several other add-ons need.
        cert_manager: Option<CertManagerConfig> = "certManager",
        /// The VPC, its subnets, and the pod network.
        networking: NetworkingSpec = "networking" [always],
        /// How clients reach the Kubernetes API.
        api: ApiSpec = "api" [always],
        /// Ways to sign in beside client certificates.
        authentication: Option<AuthenticationSpec> = "authentication",
        /// How the API server decides what a user may do. RBAC by default.
        authorization: Option<AuthorizationSpec> = "authorization",
        /// Refused at plan: bootstrap tokens. Nodes join through kops-controller.
        node_authorization: Option<NodeAuthorizationSpec> = "nodeAuthorization",
        /// Tags for the cluster's AWS resources.
        cloud_labels: Map<String> = "cloudLabels",
        /// A systemd unit or a container to run on the machines at boot.
        hooks: Vec<HookSpec> = "hooks",
        /// Mirrors for container images and files.
        assets: Option<AssetsSpec> = "assets",
        /// The IAM roles of machines and service accounts.
        iam: Option<IamSpec> = "iam",
        /// Encrypts data in etcd by the EncryptionConfiguration among the cluster's secrets.
        /// Default: `false`.
        encryption_config: Option<bool> = "encryptionConfig",
        /// No effect, as in kOps. It shapes the files of `kops update cluster --target=terraform`,
        /// and never the cluster.
        target: Option<TargetSpec> = "target",
        /// Mounts the machine's CA certificates into kops-controller and etcd-manager. Default:
        /// `false`.
        use_host_certificates: Option<bool> = "useHostCertificates",
        /// Kernel settings for every machine, each as `name=value`.
        sysctl_parameters: Vec<String> = "sysctlParameters",
        /// How fast nodes are replaced, unless their group says otherwise.
        rolling_update: Option<RollingUpdate> = "rollingUpdate",
        /// The add-on that sizes groups to fit their pods.
        cluster_autoscaler: Option<ClusterAutoscalerConfig> = "clusterAutoscaler",
        /// Publishes the keys that sign service account tokens, so that IAM and others can trust
        /// them.
        service_account_issuer_discovery: Option<ServiceAccountIssuerDiscoveryConfig> = "serviceAccountIssuerDiscovery",
        /// The add-on that takes snapshots of volumes.
        snapshot_controller: Option<SnapshotControllerConfig> = "snapshotController",
        /// The add-on that starts machines to fit pending pods, with no Auto Scaling group.
        karpenter: Option<KarpenterConfig> = "karpenter",
    }

    /// The cluster's places in S3.
    pub struct ConfigStoreSpec {
        /// The `s3://` URL under which nodes find their configuration. Default:
        /// `<state_store>/<cluster name>`.
        base: String = "base",
        /// The `s3://` URL of the CAs and their keys. Default: `<base>/pki`.
        keypairs: String = "keypairs",
        /// The `s3://` URL of the secrets. Default: `<base>/secrets`.
        secrets: String = "secrets",
    }

    /// The gossip among nodes.
    pub struct GossipConfig {
        /// The gossip protocol: `mesh` or `memberlist`.
        protocol: Option<String> = "protocol",
        /// The `address:port` on which protokube gossips.
        listen: Option<String> = "listen",
        /// The shared secret that protects the gossip.
        secret: Option<String> = "secret",
        /// A second gossip network, for moving from one protocol to the other.
        secondary: Option<GossipConfigSecondary> = "secondary",
    }

    /// The nodes' second gossip network.
    pub struct GossipConfigSecondary {
        /// The second network's protocol: `mesh` or `memberlist`. Written as
        /// `protocol { value = ... }`.
        protocol: Option<String> = "protocol" [wrapped],
        /// The `address:port` on which protokube joins the second network.
        listen: Option<String> = "listen",
        /// The shared secret that protects the second network.
        secret: Option<String> = "secret",
    }

    /// dns-controller's part in the gossip.
    pub struct DnsControllerGossipConfig {
        /// The gossip protocol, which must be the nodes': `mesh` or `memberlist`.
        protocol: Option<String> = "protocol",
        /// The `address:port` on which dns-controller gossips.
        listen: Option<String> = "listen",
        /// The shared secret, which must be the nodes'.
        secret: Option<String> = "secret",
        /// dns-controller's part in the second gossip network.
        secondary: Option<DnsControllerGossipConfigSecondary> = "secondary",
        /// The `address:port` of its first peer. Default: `127.0.0.1:3999`.
        seed: Option<String> = "seed",
    }

    /// dns-controller's part in the second gossip network.
    pub struct DnsControllerGossipConfigSecondary {
        /// The second network's protocol: `mesh` or `memberlist`. Written as
        /// `protocol { value = ... }`.
        protocol: Option<String> = "protocol" [wrapped],
        /// The `address:port` on which dns-controller joins the second network.
        listen: Option<String> = "listen",
        /// The second network's shared secret.
        secret: Option<String> = "secret",
        /// The `address:port` of its first peer there. Default: `127.0.0.1:4000`.
        seed: Option<String> = "seed",
    }

    /// Mirrors of what machines download.
    pub struct AssetsSpec {
        /// A registry that holds copies of all images, laid out as `kops get assets --copy` does.
        container_registry: Option<String> = "containerRegistry",
        /// The URL of a server that holds copies of all files, under their original paths.
        file_repository: Option<String> = "fileRepository",
        /// A pull-through cache that takes the place of each image's registry. Not with
        /// `container_registry`.
        container_proxy: Option<String> = "containerProxy",
    }

    /// Settings of the files that the kops CLI can write.
    pub struct TargetSpec {
        /// No effect, as in kOps. It shapes the kops CLI's Terraform files only.
        terraform: Option<TerraformSpec> = "terraform",
    }

    /// Settings of the kops CLI's Terraform files.
    pub struct TerraformSpec {
        /// No effect, as in kOps. It adds to the provider block in the kops CLI's Terraform files
        /// only.
        provider_extra_config: Map<String> = "providerExtraConfig",
        /// No effect, as in kOps. It adds to the state store's provider block in the kops CLI's
        /// Terraform files only.
        files_provider_extra_config: Map<String> = "filesProviderExtraConfig",
    }

    /// The pace of replacing nodes.
    pub struct RollingUpdate {
        /// With `false`, a roll only taints old nodes and adds new ones, and you remove the old.
        /// Default: `true`.
        drain_and_terminate: Option<bool> = "drainAndTerminate",
        /// How many of a group's nodes may be missing at once, as a count or a percentage. Default:
        /// `0`, or `1` if there is no surge.
        max_unavailable: Option<IntOrString> = "maxUnavailable",
        /// How many extra nodes a group may have during a roll, as a count or a percentage. The
        /// control plane never surges. Default: `1`.
        max_surge: Option<IntOrString> = "maxSurge",
    }
}
