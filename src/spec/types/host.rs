//! What is installed on each machine.

use super::*;

spec_structs! {
    pub struct FileAssetSpec {
        name: String = "name",
        path: String = "path",
        roles: Vec<Role> = "roles",
        content: String = "content",
        is_base64: bool = "isBase64",
        mode: String = "mode",
    }

    pub struct DockerConfig {
        authorization_plugins: Vec<String> = "authorizationPlugins",
        bridge: Option<String> = "bridge",
        bridge_ip: Option<String> = "bridgeIP",
        data_root: Option<String> = "dataRoot",
        default_ulimit: Vec<String> = "defaultUlimit",
        default_runtime: Option<String> = "defaultRuntime",
        dns: Vec<String> = "dns",
        exec_opt: Vec<String> = "execOpt",
        exec_root: Option<String> = "execRoot",
        experimental: Option<bool> = "experimental",
        health_check: bool = "healthCheck",
        hosts: Vec<String> = "hosts",
        ip_masq: Option<bool> = "ipMasq",
        ip_tables: Option<bool> = "ipTables",
        insecure_registry: Option<String> = "insecureRegistry",
        insecure_registries: Vec<String> = "insecureRegistries",
        live_restore: Option<bool> = "liveRestore",
        log_driver: Option<String> = "logDriver",
        log_level: Option<String> = "logLevel",
        log_opt: Vec<String> = "logOpt",
        max_concurrent_downloads: Option<i32> = "maxConcurrentDownloads",
        max_concurrent_uploads: Option<i32> = "maxConcurrentUploads",
        max_download_attempts: Option<i32> = "maxDownloadAttempts",
        metrics_address: Option<String> = "metricsAddress",
        mtu: Option<i32> = "mtu",
        packages: Option<PackagesConfig> = "packages",
        registry_mirrors: Vec<String> = "registryMirrors",
        runtimes: Vec<String> = "runtimes",
        selinux_enabled: Option<bool> = "selinuxEnabled",
        skip_install: bool = "skipInstall",
        storage: Option<String> = "storage",
        storage_opts: Vec<String> = "storageOpts",
        user_namespace_remap: String = "userNamespaceRemap",
        version: Option<String> = "version",
    }

    pub struct PackagesConfig {
        hash_amd64: Option<String> = "hashAmd64",
        hash_arm64: Option<String> = "hashArm64",
        url_amd64: Option<String> = "urlAmd64",
        url_arm64: Option<String> = "urlArm64",
    }

    pub struct ContainerdConfig {
        address: Option<String> = "address",
        config_additions: Map<IntOrString> = "configAdditions" [pairs],
        config_override: Option<String> = "configOverride",
        log_level: Option<String> = "logLevel",
        packages: Option<PackagesConfig> = "packages",
        registry_mirrors: Map<Vec<String>> = "registryMirrors" [pairs],
        root: Option<String> = "root",
        skip_install: bool = "skipInstall",
        state: Option<String> = "state",
        version: Option<String> = "version",
        nvidia_gpu: Option<NvidiaGpuConfig> = "nvidiaGPU",
        g_visor: Option<GVisorConfig> = "gvisor",
        runc: Option<Runc> = "runc",
        se_linux_enabled: bool = "selinuxEnabled",
        nri: Option<NriConfig> = "nri",
        use_ecr_credentials_for_mirrors: bool = "useECRCredentialsForMirrors",
        install_cri_ctl: bool = "installCriCtl",
        install_nerd_ctl: bool = "installNerdCtl",
        sandbox_image: Option<String> = "sandboxImage",
    }

    pub struct NvidiaGpuConfig {
        driver_package: String = "package",
        enabled: Option<bool> = "enabled",
        device_plugin_image: String = "image",
        dcgm_exporter: Option<DcgmExporterConfig> = "dcgmExporter",
    }

    pub struct DcgmExporterConfig {
        enabled: bool = "enabled",
    }

    pub struct GVisorConfig {
        enabled: Option<bool> = "enabled",
        platform: String = "platform",
    }

    pub struct Runc {
        version: Option<String> = "version",
        packages: Option<PackagesConfig> = "packages",
    }

    pub struct NriConfig {
        enabled: Option<bool> = "enabled",
        plugin_registration_timeout: Option<Duration> = "pluginRegistrationTimeout",
        plugin_request_timeout: Option<Duration> = "pluginRequestTimeout",
    }

    pub struct NtpConfig {
        managed: Option<bool> = "managed",
    }

    pub struct HookSpec {
        name: String = "name",
        enabled: Option<bool> = "enabled" [v1alpha2("disabled")],
        roles: Vec<Role> = "roles",
        requires: Vec<String> = "requires",
        before: Vec<String> = "before",
        exec_container: Option<ExecContainerAction> = "execContainer",
        manifest: String = "manifest",
        use_raw_manifest: bool = "useRawManifest",
    }

    pub struct ExecContainerAction {
        image: String = "image",
        command: Vec<String> = "command",
        environment: Map<String> = "environment",
    }
}
