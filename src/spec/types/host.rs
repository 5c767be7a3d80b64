//! What is installed on each machine.

use super::*;

spec_structs! {
    /// A file that nodeup writes.
    pub struct FileAssetSpec {
        /// A name for the file, and its file name if `path` is unset. Required.
        name: String = "name",
        /// The file's full path. Default: `/srv/kubernetes/assets/<name>`.
        path: String = "path",
        /// The roles whose machines get it: `ControlPlane`, `APIServer`, `Node`. All by default.
        roles: Vec<Role> = "roles",
        /// The file's text. Required.
        content: String = "content",
        /// Says that `content` is in base64, and is decoded before it is written.
        is_base64: bool = "isBase64",
        /// The file's permissions, in octal. Default: `0440`.
        mode: String = "mode",
    }

    /// The retired container runtime.
    pub struct DockerConfig {
        /// Refused at plan: Docker's authorization plugins.
        authorization_plugins: Vec<String> = "authorizationPlugins",
        /// Refused at plan: Docker's bridge.
        bridge: Option<String> = "bridge",
        /// Refused at plan: the address of Docker's bridge.
        bridge_ip: Option<String> = "bridgeIP",
        /// Refused at plan: Docker's data directory. See `containerd.root`.
        data_root: Option<String> = "dataRoot",
        /// Refused at plan: the limits of Docker's containers.
        default_ulimit: Vec<String> = "defaultUlimit",
        /// Refused at plan: Docker's default runtime.
        default_runtime: Option<String> = "defaultRuntime",
        /// Refused at plan: the resolvers of Docker's containers.
        dns: Vec<String> = "dns",
        /// Refused at plan: Docker's runtime options.
        exec_opt: Vec<String> = "execOpt",
        /// Refused at plan: Docker's state directory. See `containerd.state`.
        exec_root: Option<String> = "execRoot",
        /// Refused at plan: Docker's experimental features.
        experimental: Option<bool> = "experimental",
        /// Refused at plan: the watchdog that restarted Docker.
        health_check: bool = "healthCheck",
        /// Refused at plan: Docker's sockets. See `containerd.address`.
        hosts: Vec<String> = "hosts",
        /// Refused at plan: Docker's masquerading.
        ip_masq: Option<bool> = "ipMasq",
        /// Refused at plan: Docker's iptables rules.
        ip_tables: Option<bool> = "ipTables",
        /// Refused at plan: a registry that Docker used without TLS.
        insecure_registry: Option<String> = "insecureRegistry",
        /// Refused at plan: registries that Docker used without TLS.
        insecure_registries: Vec<String> = "insecureRegistries",
        /// Refused at plan: whether containers outlived Docker's daemon.
        live_restore: Option<bool> = "liveRestore",
        /// Refused at plan: where Docker sent containers' logs.
        log_driver: Option<String> = "logDriver",
        /// Refused at plan: how much Docker logged. See `containerd.log_level`.
        log_level: Option<String> = "logLevel",
        /// Refused at plan: the options of Docker's log driver.
        log_opt: Vec<String> = "logOpt",
        /// Refused at plan: how many layers Docker pulled at once.
        max_concurrent_downloads: Option<i32> = "maxConcurrentDownloads",
        /// Refused at plan: how many layers Docker pushed at once.
        max_concurrent_uploads: Option<i32> = "maxConcurrentUploads",
        /// Refused at plan: how often Docker tried a pull.
        max_download_attempts: Option<i32> = "maxDownloadAttempts",
        /// Refused at plan: the address of Docker's metrics.
        metrics_address: Option<String> = "metricsAddress",
        /// Refused at plan: the packet size of Docker's bridge.
        mtu: Option<i32> = "mtu",
        /// Refused at plan: where Docker was downloaded. See `containerd.packages`.
        packages: Option<PackagesConfig> = "packages",
        /// Refused at plan: Docker's mirrors. See `containerd.registry_mirrors`.
        registry_mirrors: Vec<String> = "registryMirrors",
        /// Refused at plan: Docker's other runtimes.
        runtimes: Vec<String> = "runtimes",
        /// Refused at plan: Docker's SELinux support. See `containerd.se_linux_enabled`.
        selinux_enabled: Option<bool> = "selinuxEnabled",
        /// Refused at plan: using the image's own Docker. See `containerd.skip_install`.
        skip_install: bool = "skipInstall",
        /// Refused at plan: Docker's storage driver.
        storage: Option<String> = "storage",
        /// Refused at plan: the options of Docker's storage driver.
        storage_opts: Vec<String> = "storageOpts",
        /// Refused at plan: Docker's user namespaces.
        user_namespace_remap: String = "userNamespaceRemap",
        /// Refused at plan: Docker's version.
        version: Option<String> = "version",
    }

    /// A program's downloads, in place of the official ones.
    pub struct PackagesConfig {
        /// The SHA-256 of the file at `url_amd64`, in hex.
        hash_amd64: Option<String> = "hashAmd64",
        /// The SHA-256 of the file at `url_arm64`, in hex.
        hash_arm64: Option<String> = "hashArm64",
        /// The URL of the download for amd64 machines. Needs `hash_amd64`.
        url_amd64: Option<String> = "urlAmd64",
        /// The URL of the download for arm64 machines. Needs `hash_arm64`.
        url_arm64: Option<String> = "urlArm64",
    }

    /// containerd.
    pub struct ContainerdConfig {
        /// The path of containerd's socket. Default: `/run/containerd/containerd.sock`.
        address: Option<String> = "address",
        /// Values to set in the generated `config.toml`, by their dotted TOML path. One block for
        /// each key.
        config_additions: Map<IntOrString> = "configAdditions" [pairs],
        /// A whole `config.toml`, in place of the generated one.
        config_override: Option<String> = "configOverride",
        /// How much containerd logs, such as `debug` or `warn`. Default: `info`.
        log_level: Option<String> = "logLevel",
        /// Where to download containerd, in place of its official release.
        packages: Option<PackagesConfig> = "packages",
        /// The URLs of mirrors, by the registry that they stand for. One block for each key.
        registry_mirrors: Map<Vec<String>> = "registryMirrors" [pairs],
        /// The directory of images and containers' data.
        root: Option<String> = "root",
        /// Uses the containerd that the machine's image has, and leaves it as it is.
        skip_install: bool = "skipInstall",
        /// The directory of state that does not outlast a reboot.
        state: Option<String> = "state",
        /// The version of containerd, in place of the release's. Set `runc.version` with it.
        version: Option<String> = "version",
        /// NVIDIA's driver and runtime, on machine types that have a GPU.
        nvidia_gpu: Option<NvidiaGpuConfig> = "nvidiaGPU",
        /// The gVisor sandbox. Only for a group whose role is `Node`, and refused on the cluster.
        g_visor: Option<GVisorConfig> = "gvisor",
        /// The program that starts containers.
        runc: Option<Runc> = "runc",
        /// Labels containers for SELinux, and adapts the add-ons to it.
        se_linux_enabled: bool = "selinuxEnabled",
        /// The Node Resource Interface, through which plugins adjust containers.
        nri: Option<NriConfig> = "nri",
        /// Signs in to `registry_mirrors` with the machine's ECR credentials.
        use_ecr_credentials_for_mirrors: bool = "useECRCredentialsForMirrors",
        /// Installs `crictl` on the machines.
        install_cri_ctl: bool = "installCriCtl",
        /// Installs `nerdctl` on the machines.
        install_nerd_ctl: bool = "installNerdCtl",
        /// The image of each pod's pause container, in place of the release's.
        sandbox_image: Option<String> = "sandboxImage",
    }

    /// NVIDIA GPUs.
    pub struct NvidiaGpuConfig {
        /// The operating system's package of the driver, in place of the release's.
        driver_package: String = "package",
        /// Installs the driver and device plugin, and labels and taints the nodes that have a GPU.
        /// Default: `false`.
        enabled: Option<bool> = "enabled",
        /// The container image of the device plugin, in place of the release's.
        device_plugin_image: String = "image",
        /// The exporter of GPU metrics.
        dcgm_exporter: Option<DcgmExporterConfig> = "dcgmExporter",
    }

    /// The exporter of GPU metrics.
    pub struct DcgmExporterConfig {
        /// Runs the exporter on the nodes that have a GPU.
        enabled: bool = "enabled",
    }

    /// The gVisor sandbox.
    pub struct GVisorConfig {
        /// Installs gVisor, labels the nodes, and creates the RuntimeClass `gvisor`. Default:
        /// `false`.
        enabled: Option<bool> = "enabled",
        /// How gVisor intercepts system calls: `systrap`, or `kvm` on bare metal. Default:
        /// `systrap`.
        platform: String = "platform",
    }

    /// runc.
    pub struct Runc {
        /// The version of runc, in place of the release's.
        version: Option<String> = "version",
        /// Where to download runc, in place of its official release.
        packages: Option<PackagesConfig> = "packages",
    }

    /// containerd's Node Resource Interface.
    pub struct NriConfig {
        /// Lets NRI plugins connect. Needs containerd 1.7 or later.
        enabled: Option<bool> = "enabled",
        /// How long a plugin has to register once it connects.
        plugin_registration_timeout: Option<Duration> = "pluginRegistrationTimeout",
        /// How long a plugin has to answer a request.
        plugin_request_timeout: Option<Duration> = "pluginRequestTimeout",
    }

    /// Time synchronisation.
    pub struct NtpConfig {
        /// Points the machines at Amazon's time service. Set it to `false` to keep the image's own
        /// setup. Default: `true`.
        managed: Option<bool> = "managed",
    }

    /// A systemd unit that nodeup installs.
    pub struct HookSpec {
        /// The unit's name. `.service` is added unless it has a unit's suffix.
        name: String = "name",
        /// With `false`, the unit of this name is stopped and disabled instead. Default: `true`.
        enabled: Option<bool> = "enabled" [v1alpha2("disabled")],
        /// The roles whose machines get it: `ControlPlane`, `APIServer`, `Node`. All by default.
        roles: Vec<Role> = "roles",
        /// The units that this one needs.
        requires: Vec<String> = "requires",
        /// The units that must wait for this one, such as `kubelet.service`.
        before: Vec<String> = "before",
        /// A privileged container that the unit runs once, in place of `manifest`.
        exec_container: Option<ExecContainerAction> = "execContainer",
        /// The lines of the unit's `[Service]` section.
        manifest: String = "manifest",
        /// Takes `manifest` as the whole unit file.
        use_raw_manifest: bool = "useRawManifest",
    }

    /// The container that a hook runs.
    pub struct ExecContainerAction {
        /// The container's image. Required.
        image: String = "image",
        /// The command and its arguments.
        command: Vec<String> = "command",
        /// The container's environment variables.
        environment: Map<String> = "environment",
    }
}
