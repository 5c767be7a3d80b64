//! The kopeio network agent.

use super::*;

const NAME: &str = "kopeio-networking-agent";
const ROLE: &str = "kopeio:networking-agent";
const ADDON: &str = "networking.kope.io";

pub fn addon(model: &Model) -> Addon {
    let agent = container("networking-agent", model.release.networks.kopeio)
        .requests("50m", "100Mi")
        .limits("", "100Mi")
        .security(privileged())
        .mount_read_only("lib-modules", KERNEL_MODULES)
        .env_from("NODE_NAME", field("spec.nodeName"));
    let daemon_set = daemon_set(NAME, [("name", NAME)])
        .pod(|pod| (pod.host_pid, pod.host_ipc) = (Some(true), Some(true)))
        .host_network(true)
        .service_account(NAME)
        .node_critical()
        .tolerations(["NoSchedule", "NoExecute"].map(|effect| tolerate("").effect(effect)))
        .container(agent)
        .volumes([kernel_modules()]);
    let rules = [rule(CORE, "nodes", "get list watch patch"), rule(CORE, "nodes/status", "patch")];
    Addon::network(ADDON, "k8s-1.12").pruned().labelled(
        [("k8s-addon", ADDON)],
        objects![
            daemon_set,
            service_account(NAME),
            cluster_role(ROLE, rules),
            cluster_role_binding(ROLE, ROLE, account_as_user(NAME)),
        ],
    )
}
