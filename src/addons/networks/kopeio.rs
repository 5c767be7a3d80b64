//! Kopeio's network, which routes between the pod ranges that Kubernetes assigns.

use super::*;
use crate::addons::manifest::ADDON_LABEL;

const ADDON: &str = "networking.kope.io";
const NAME: &str = "kopeio-networking-agent";
const ROLE: &str = "kopeio:networking-agent";

pub fn addon(model: &Model) -> Option<Addon> {
    model.cluster.spec.networking.kopeio.as_ref()?;
    let is_replaced = |object: &Value| object["metadata"]["labels"][ADDON_LABEL] == ADDON;
    if model.extra_objects.iter().any(is_replaced) {
        return None;
    }
    let program = container("networking-agent", model.release.networks.kopeio)
        .requests("50m", "100Mi")
        .limits("", "100Mi")
        .security(privileged())
        .mount_read_only("lib-modules", "/lib/modules")
        .env_from("NODE_NAME", field("spec.nodeName"));
    let agent = daemon_set(NAME, [("name", NAME)])
        .host_network(true)
        .pod(|pod| (pod.host_pid, pod.host_ipc) = (Some(true), Some(true)))
        .container(program)
        .service_account(NAME)
        .node_critical()
        .tolerations(["NoSchedule", "NoExecute"].map(|effect| tolerate("").effect(effect)))
        .volumes([host_path("lib-modules", "/lib/modules", "")]);
    let rules = [rule(CORE, "nodes", "get list watch patch"), rule(CORE, "nodes/status", "patch")];
    let subject = user(&format!("system:serviceaccount:{KUBE_SYSTEM}:{NAME}"));
    Some(network(ADDON, "k8s-1.12").pruned().labelled(
        [("k8s-addon", ADDON)],
        objects![
            agent,
            service_account(NAME),
            cluster_role(ROLE, rules),
            cluster_role_binding(ROLE, ROLE, subject)
        ],
    ))
}
