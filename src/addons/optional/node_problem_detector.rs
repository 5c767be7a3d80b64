//! The node problem detector, which reports faults of the kernel and of systemd as node conditions.

use super::*;

const NAME: &str = "node-problem-detector";
const PODS: [(&str, &str); 1] = [("app", NAME)];

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.node_problem_detector.as_ref();
    let config = config.filter(|config| config.enabled == Some(true))?;
    let files =
        |names| Vec::from_iter(words(names).iter().map(|name| format!("/config/{name}.json")));
    let detector = container(NAME, config.image.text_or(""))
        .command(["/node-problem-detector", "--logtostderr"])
        .command_flag("config.system-log-monitor", files("kernel-monitor systemd-monitor"))
        .command_flag(
            "config.custom-plugin-monitor",
            files("kernel-monitor-counter systemd-monitor-counter"),
        )
        .command_flag("config.system-stats-monitor", files("system-stats-monitor"))
        .security(privileged())
        .requests(&config.cpu_request, &config.memory_request)
        .limits(&config.cpu_limit, &config.memory_limit)
        .env_from("NODE_NAME", field("spec.nodeName"))
        .mount_read_only("log", "/var/log")
        .mount_read_only("kmsg", "/dev/kmsg")
        .mount_read_only("localtime", "/etc/localtime")
        .mount_read_only("machine-id", "/etc/machine-id")
        .mount("systemd", "/run/systemd/system")
        .mounts([mount("dbus", "/var/run/dbus/").propagation("Bidirectional")]);
    let agent = daemon_set(NAME, PODS)
        .require_nodes([nodes(OS, "In", "linux")])
        .container(detector)
        .node_critical()
        .service_account(NAME)
        .volumes([
            host_path("log", "/var/log/", ""),
            host_path("kmsg", "/dev/kmsg", ""),
            host_path("localtime", "/etc/localtime", "FileOrCreate"),
            host_path("machine-id", "/etc/machine-id", "File"),
            unchecked_host_path("systemd", "/run/systemd/system/"),
            unchecked_host_path("dbus", "/var/run/dbus/"),
        ])
        .tolerations(["NoExecute", "NoSchedule"].map(|effect| tolerate("").effect(effect)))
        .tolerations([tolerate(CRITICAL_ADDONS_ONLY)]);
    let binding = cluster_role_binding(NAME, "system:node-problem-detector", account(NAME));
    let addon = Addon::new("node-problem-detector.addons.k8s.io", "k8s-1.17").pruned();
    Some(addon.labelled(PODS, objects![service_account(NAME), binding, agent]))
}
