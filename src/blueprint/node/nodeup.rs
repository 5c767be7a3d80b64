//! The two documents that nodeup reads. It ignores a key that it does not know.

use serde_json::Value;

use crate::spec::shape::{Shape, spec_structs};
use crate::spec::*;

spec_structs! {
    /// `kube_env.yaml`, carried in the user data: enough to fetch and check the [`Config`].
    pub struct BootConfig {
        api_server_ips: Vec<String> = "APIServerIPs",
        cloud_provider: String = "CloudProvider",
        cluster_name: String = "ClusterName",
        config_base: String = "ConfigBase",
        config_server: Option<ConfigServer> = "ConfigServer",
        group_name: String = "InstanceGroupName",
        role: Role = "InstanceGroupRole",
        config_hash: String = "NodeupConfigHash",
    }

    pub struct ConfigServer {
        certificates: String = "CACertificates",
        servers: Vec<String> = "servers",
        tls_server_name: String = "tlsServerName",
    }

    /// `nodeupconfig.yaml`.
    pub struct Config {
        api_server: Option<ApiServer> = "APIServerConfig",
        api_addresses: Vec<String> = "ApiserverAdditionalIPs",
        assets: Map<Vec<String>> = "Assets",
        authorities: Map<String> = "CAs" [always],
        cluster_name: String = "ClusterName",
        control_plane: Option<ControlPlane> = "ControlPlaneConfig",
        dns_zone: String = "DNSZone",
        default_machine_type: Option<String> = "DefaultMachineType",
        enable_lifecycle_hook: bool = "EnableLifecycleHook",
        etcd_cluster_names: Vec<String> = "EtcdClusterNames",
        file_assets: Vec<FileAssetSpec> = "FileAssets",
        gvisor: Option<GVisorConfig> = "GVisor",
        gossip: Option<GossipConfig> = "GossipConfig",
        /// The group's, then the cluster's.
        hooks: Vec<Option<Vec<HookSpec>>> = "Hooks",
        install_cni_assets: bool = "InstallCNIAssets",
        keypair_ids: Map<String> = "KeypairIDs" [always],
        kube_proxy: Option<KubeProxyConfig> = "KubeProxy" [always],
        kubelet: KubeletConfig = "KubeletConfig",
        kubernetes_version: String = "KubernetesVersion",
        ntp_unmanaged: bool = "NTPUnmanaged",
        networking: NetworkingSpec = "Networking",
        nvidia_gpu: Option<NvidiaGpuConfig> = "NvidiaGPU",
        service_node_port_range: String = "ServiceNodePortRange",
        sysctl_parameters: Vec<String> = "SysctlParameters",
        update_policy: String = "UpdatePolicy",
        use_cilium_etcd: bool = "UseCiliumEtcd",
        uses_kubenet: bool = "UsesKubenet",
        volume_mounts: Vec<VolumeMountSpec> = "VolumeMounts",
        channels: Vec<String> = "channels",
        channels_manifest: String = "channelsManifest",
        config_store: Option<ConfigStoreSpec> = "configStore",
        containerd: Option<ContainerdConfig> = "containerdConfig",
        disable_security_group_ingress: Option<bool> = "disableSecurityGroupIngress",
        discovery_service: Option<DiscoveryServiceOptions> = "discoveryServiceWithUniverse",
        elb_security_group: Option<String> = "elbSecurityGroup",
        etcd_manifests: Vec<String> = "etcdManifests",
        images: Map<Vec<ImageArchive>> = "images",
        nlb_security_group_mode: Option<String> = "nlbSecurityGroupMode",
        node_ip_families: Vec<String> = "nodeIPFamilies",
        packages: Vec<String> = "packages",
        static_manifests: Vec<StaticManifest> = "staticManifests",
        uses_gossip: bool = "usesLegacyGossip" [always],
        uses_none_dns: bool = "usesNoneDNS" [always],
        warm_pool_images: Vec<String> = "warmPoolImages",
    }

    pub struct ApiServer {
        api: ApiSpec = "API",
        authentication: Option<AuthenticationSpec> = "Authentication",
        cluster_dns_domain: String = "ClusterDNSDomain" [always],
        encryption_config_hash: String = "EncryptionConfigSecretHash",
        kube_api_server: Option<KubeApiServerConfig> = "KubeAPIServer" [always],
        service_account_public_keys: String = "ServiceAccountPublicKeys" [always],
    }

    pub struct ControlPlane {
        controller_manager: KubeControllerManagerConfig = "KubeControllerManager",
        scheduler: KubeSchedulerConfig = "KubeScheduler",
    }

    pub struct ImageArchive {
        hash: String = "hash",
        sources: Vec<String> = "sources",
    }

    pub struct StaticManifest {
        key: String = "key",
        path: String = "path",
    }
}

impl Config {
    pub fn document(&self) -> Value {
        let mut document = self.to_json();
        remove_hidden(&Self::SHAPE, &mut document);
        document
    }
}

fn remove_hidden(shape: &Shape, value: &mut Value) {
    match (shape, value) {
        (Shape::Optional(inner), value) => remove_hidden(inner, value),
        (Shape::Struct(fields), Value::Object(object)) => {
            for field in *fields {
                if field.hidden {
                    object.remove(field.json);
                } else if let Some(value) = object.get_mut(field.json) {
                    remove_hidden(&field.shape, value);
                }
            }
        }
        _ => {}
    }
}
