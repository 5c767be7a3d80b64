//! The agent on each node, and the steps that prepare the node for it.

use k8s_openapi::api::core::v1::{EnvVarSource, ResourceFieldSelector, SecurityContext};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::*;

const NAME: &str = "cilium-agent";
const HEALTH_PORT: i32 = 9879;
const RUN: &str = "/var/run/cilium";
const CLUSTER_MESH: &str = "/var/lib/cilium/clustermesh";
const UNCONFINED: [&str; 4] =
    [NAME, "clean-cilium-state", "mount-cgroup", "apply-sysctl-overwrites"];

const MOUNT_BPF: &str = "grep -q ' /sys/fs/bpf bpf ' /proc/mounts || mount -t bpf bpf /sys/fs/bpf";

/// The Amazon VPC plugin's rules would masquerade the traffic of pods on secondary interfaces.
const REMOVE_VPC_PLUGIN_RULES: &str = r#"set -euo pipefail
rules=$(iptables-save)
kept=$(sed -e /AWS-SNAT-CHAIN/d -e /AWS-CONNMARK-CHAIN/d <<<"$rules")
[[ $kept == "$rules" ]] || iptables-restore <<<"$kept"
"#;

const MONITOR: &str = "\
until [[ -S /var/run/cilium/monitor1_2.sock || $SECONDS -ge 50 ]]; do sleep 2; done
exec cilium-dbg monitor
";

pub(super) fn daemons(cilium: &Cilium) -> DaemonSet {
    let spec = cilium.spec;
    let pods = [AGENTS[0], ("kubernetes.io/cluster-service", "true")];
    let unconfined = UNCONFINED.map(|name| {
        (format!("container.apparmor.security.beta.kubernetes.io/{name}"), "unconfined")
    });
    let monitor =
        bash(cilium.container("cilium-monitor", "cilium"), MONITOR).mount("cilium-run", RUN);
    running_as(cilium.secured(daemon_set(AGENT, pods), "Unconfined"), AGENT, true)
        .labels(pods)
        .label(APP_NAME, NAME)
        .strategy("OnDelete")
        .pod_labels([PART_OF[0], (APP_NAME, NAME)])
        .when(spec.enable_prometheus_metrics, |it| {
            it.pod_annotations(scraped_on(spec.agent_prometheus_port))
        })
        .pod_annotations(unconfined)
        .pod_annotations([("kubectl.kubernetes.io/default-container", NAME)])
        .pod_annotations(&spec.agent_pod_annotations)
        .node_critical()
        .grace_period(1)
        .host_network(true)
        .require_apart(pods_in(HOSTNAME, matching(AGENTS)))
        .tolerations([tolerate("")])
        .each(preparations(cilium), Workload::init_container)
        .container(agent(cilium))
        .when(spec.debug, |it| it.container(monitor))
        .volumes(volumes(cilium))
}

fn agent(cilium: &Cilium) -> Container {
    let spec = cilium.spec;
    let health = || cilium.health(HEALTH_PORT).header("brief", "true").successes(1);
    let memory_limit = ResourceFieldSelector {
        resource: "limits.memory".into(),
        divisor: Some(Quantity("1".into())),
        container_name: None,
    };
    let metrics_port =
        i32::try_from(spec.agent_prometheus_port).ok().filter(|_| spec.enable_prometheus_metrics);
    cilium
        .daemon(NAME, "cilium")
        .startup(health().failures(300).period(2).delay(5))
        .liveness(health().header("require-k8s-connectivity", "true").period(30).failures(10).timeout(5))
        .readiness(health().period(30).failures(3).timeout(5))
        .env("CILIUM_CLUSTERMESH_CONFIG", format!("{CLUSTER_MESH}/"))
        .env_from("GOMEMLIMIT", EnvVarSource { resource_field_ref: Some(memory_limit), ..Default::default() })
        .env("KUBE_CLIENT_BACKOFF_BASE", 1)
        .env("KUBE_CLIENT_BACKOFF_DURATION", 120)
        .envs(api_server_variables(cilium.model))
        .when(!cilium.from_chart, |it| it.env_if_set("CILIUM_ENABLE_POLICY", &spec.enable_policy))
        .when(cilium.model.cluster.uses_cilium_eni(), |it| it.post_start(&["bash", "-c", REMOVE_VPC_PLUGIN_RULES]))
        .pre_stop(&["/cni-uninstall.sh"])
        .when(cilium.hubble.is_some(), |it| it.host_port("peer-service", HUBBLE_PORT, "TCP"))
        .when(cilium.hubble_metrics().is_some(), |it| it.host_port("hubble-metrics", HUBBLE_METRICS_PORT, "TCP"))
        .each(metrics_port, |it, port| it.port("prometheus", port, "TCP"))
        .security(capable_of(
            "CHOWN KILL NET_ADMIN NET_RAW IPC_LOCK SYS_MODULE SYS_ADMIN SYS_RESOURCE DAC_OVERRIDE FOWNER SETGID SETUID",
        ))
        .mounts([
            mount("host-proc-sys-net", "/host/proc/sys/net"),
            mount("host-proc-sys-kernel", "/host/proc/sys/kernel"),
            mount("bpf-maps", BPF_FILESYSTEM).propagation("HostToContainer"),
            mount("cilium-cgroup", CGROUP_ROOT),
            mount("cilium-run", RUN),
            mount("cilium-netns", &format!("{RUN}/netns")).propagation("HostToContainer"),
            mount("etc-cni-netd", &format!("/host{CNI_CONFIGS}")),
        ])
        .mounts(cilium.etcd_mounts())
        .mount_read_only("clustermesh-secrets", CLUSTER_MESH)
        .mount_read_only("lib-modules", KERNEL_MODULES)
        .mount("xtables-lock", XTABLES_LOCK)
        .when(cilium.has_ipsec_keys, |it| it.mount("cilium-ipsec-secrets", "/etc/ipsec"))
        .when(cilium.hubble.is_some(), |it| it.mount_read_only("hubble-tls", HUBBLE_TLS))
        .mount("tmp", "/tmp")
}

fn preparations(cilium: &Cilium) -> [Container; 6] {
    let step = |name| cilium.container(name, "cilium");
    let build_config = knowing_its_place(step("config"))
        .command(["cilium-dbg", "build-config"])
        .envs(api_server_variables(cilium.model))
        .mount("tmp", "/tmp");
    let mount_cgroups = step("mount-cgroup").env("CGROUP_ROOT", CGROUP_ROOT);
    let mount_bpf = bash(step("mount-bpf-fs"), MOUNT_BPF).security(privileged()).mounts([mount(
        "bpf-maps",
        BPF_FILESYSTEM,
    )
    .propagation("Bidirectional")]);
    let clean_state = step("clean-cilium-state")
        .command(["/init-container.sh"])
        .env_from("CILIUM_ALL_STATE", optional_config_map_key(CONFIG, "clean-cilium-state"))
        .env_from("CILIUM_BPF_STATE", optional_config_map_key(CONFIG, "clean-cilium-bpf-state"))
        .env_from(
            "WRITE_CNI_CONF_WHEN_READY",
            optional_config_map_key(CONFIG, "write-cni-conf-when-ready"),
        )
        .envs(api_server_variables(cilium.model))
        .security(capable_of("NET_ADMIN SYS_MODULE SYS_ADMIN SYS_RESOURCE"))
        .mount("bpf-maps", BPF_FILESYSTEM)
        .mounts([mount("cilium-cgroup", CGROUP_ROOT).propagation("HostToContainer")])
        .mount("cilium-run", RUN);
    let install_plugin = step("install-cni-binaries")
        .command(["/install-plugin.sh"])
        .requests("100m", "10Mi")
        .security(security().super_privileged(true).drop_capabilities("ALL"))
        .mount("cni-path", &format!("/host{CNI_PROGRAMS}"));
    [
        build_config,
        on_host(
            mount_cgroups,
            "--cgroup=/hostproc/1/ns/cgroup ",
            "cilium-mount",
            " \"$CGROUP_ROOT\"",
        ),
        on_host(step("apply-sysctl-overwrites"), "", "cilium-sysctlfix", ""),
        mount_bpf,
        clean_state,
        install_plugin,
    ]
}

/// Lends the host one of the image's programs, and runs it in the host's namespaces.
fn on_host(step: Container, more_namespaces: &str, program: &str, arguments: &str) -> Container {
    let script = format!(
        "cp /usr/bin/{program} /hostbin/\n\
         nsenter {more_namespaces}--mount=/hostproc/1/ns/mnt \"$BIN_PATH/{program}\"{arguments}\n\
         rm /hostbin/{program}\n"
    );
    step.command(["sh", "-ec", &script])
        .env("BIN_PATH", CNI_PROGRAMS)
        .mount("hostproc", "/hostproc")
        .mount("cni-path", "/hostbin")
        .security(capable_of("SYS_ADMIN SYS_CHROOT SYS_PTRACE"))
}

fn bash(container: Container, script: &str) -> Container {
    container.command(["/bin/bash", "-c", "--"]).args([script])
}

fn capable_of(capabilities: &str) -> SecurityContext {
    security().super_privileged(true).add_capabilities(capabilities).drop_capabilities("ALL")
}

fn volumes(cilium: &Cilium) -> Vec<Volume> {
    let mut volumes = vec![
        empty_dir("tmp"),
        host_path("cilium-run", RUN, "DirectoryOrCreate"),
        host_path("cilium-netns", "/var/run/netns", "DirectoryOrCreate"),
        host_path("bpf-maps", BPF_FILESYSTEM, "DirectoryOrCreate"),
        host_path("hostproc", "/proc", "Directory"),
        host_path("cilium-cgroup", CGROUP_ROOT, "DirectoryOrCreate"),
        host_path("cni-path", CNI_PROGRAMS, "DirectoryOrCreate"),
        host_path("etc-cni-netd", CNI_CONFIGS, "DirectoryOrCreate"),
        kernel_modules(),
        xtables_lock(),
    ];
    volumes.extend(cilium.etcd_volumes());
    let mesh_certificate = |secret, name: &str| {
        let [key, certificate, authority] =
            [".key", ".crt", "-ca.crt"].map(|end| format!("{name}-etcd-client{end}"));
        secret_files(
            secret,
            true,
            &[("tls.key", &key), ("tls.crt", &certificate), ("ca.crt", &authority)],
        )
    };
    volumes.push(projected(
        "clustermesh-secrets",
        0o400,
        [
            secret_files("cilium-clustermesh", true, &[]),
            mesh_certificate("clustermesh-apiserver-remote-cert", "common"),
            mesh_certificate("clustermesh-apiserver-local-cert", "local"),
        ],
    ));
    volumes
        .extend(cilium.has_ipsec_keys.then(|| secret_volume("cilium-ipsec-secrets", IPSEC_KEYS)));
    volumes.push(host_path("host-proc-sys-net", "/proc/sys/net", "Directory"));
    volumes.push(host_path("host-proc-sys-kernel", "/proc/sys/kernel", "Directory"));
    volumes.extend(cilium.hubble.map(|_| hubble::server_certificate()));
    volumes
}
