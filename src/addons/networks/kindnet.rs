//! Kindnet, which routes pods' traffic without an overlay.

use super::*;
use crate::spec::KindnetNetworkingSpec as Spec;

const NAME: &str = "kindnet";
const STATE: &str = "/var/lib/cni-kindnet";

pub fn addon(model: &Model, spec: &Spec) -> Addon {
    let release = &model.release.networks;
    // A kind of policy that is turned off keeps its definition, as in kOps.
    let policy_kinds = [
        spec.admin_network_policies
            .map(|_| ("adminnetworkpolicies", release.admin_network_policy_crd)),
        spec.baseline_admin_network_policies
            .map(|_| ("baselineadminnetworkpolicies", release.baseline_admin_network_policy_crd)),
    ];
    let (policies, definitions): (Vec<_>, Vec<_>) = policy_kinds.into_iter().flatten().unzip();
    let rules = [
        rule(CORE, "nodes", "list watch patch"),
        rule(CORE, "nodes/proxy nodes/configz", "get"),
        rule(CORE, "configmaps", "get"),
        rule(CORE, "pods namespaces", "list watch"),
        rule("networking.k8s.io", "networkpolicies", "list watch"),
    ];
    let policy_rule = rule("policy.networking.k8s.io", &policies.join(" "), "list watch");
    Addon::network("networking.kindnet", "k8s-1.32").rolls(Roll::All).crds(&definitions).objects(
        objects![
            cluster_role(NAME, rules).rules_if(!policies.is_empty(), [policy_rule]),
            cluster_role_binding(NAME, NAME, account(NAME)),
            service_account(NAME),
            daemons(model, spec),
        ],
    )
}

fn daemons(model: &Model, spec: &Spec) -> DaemonSet {
    let image = format!("{}:{}", model.release.networks.kindnet, spec.version);
    let install = container("install-cni-bin", &image)
        .command([
            "sh",
            "-c",
            "cat /opt/cni/bin/cni-kindnet >/cni/cni-kindnet && chmod 755 /cni/cni-kindnet",
        ])
        .mount("cni-bin", "/cni");
    let daemon = container("kindnet-cni", &image)
        .command(["/bin/kindnetd", "--hostname-override=$(NODE_NAME)"])
        .command_flag("v", spec.log_level)
        .command_flag("network-policy", spec.network_policies)
        .command_flag("admin-network-policy", spec.admin_network_policies)
        .command_flag("baseline-admin-network-policy", spec.baseline_admin_network_policies)
        .command_flag("dns-caching", spec.dns_caching.unwrap_or(true))
        .command_flag("nat64", spec.nat64.unwrap_or(false))
        .command_flag("fastpath-threshold", spec.fast_path_threshold)
        .each(&spec.masquerade, |it, masquerade| {
            it.command_flag("masquerading", masquerade.enabled.unwrap_or(true))
                .command_flag("no-masquerade-cidr", &masquerade.non_masquerade_cidrs)
        })
        .env_from("HOST_IP", field("status.hostIP"))
        .env_from("POD_IP", field("status.podIP"))
        .env_from("NODE_NAME", field("spec.nodeName"))
        .mount("cni-cfg", CNI_CONFIGS)
        .mount("var-lib-kindnet", STATE)
        .requests("100m", "50Mi")
        .security(privileged());
    let labels = [("tier", "node"), ("app", NAME), ("k8s-app", NAME)];
    let directories =
        [("cni-bin", CNI_PROGRAMS), ("cni-cfg", CNI_CONFIGS), ("var-lib-kindnet", STATE)];
    daemon_set(NAME, [("app", NAME)])
        .labels(labels)
        .pod_labels(labels)
        .host_network(true)
        .tolerations([tolerate("").effect("NoSchedule")])
        .service_account(NAME)
        .init_container(install)
        .container(daemon)
        .volumes(directories.map(|(name, path)| host_path(name, path, "DirectoryOrCreate")))
}
