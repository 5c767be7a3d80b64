//! Kindnet, which routes pods' packets without an overlay.

use super::*;
use crate::spec::KindnetNetworkingSpec;

const NAME: &str = "kindnet";
const LABELS: [(&str, &str); 3] = [("app", NAME), ("k8s-app", NAME), ("tier", "node")];

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.networking.kindnet.as_ref()?;
    // As in kOps, `false` counts too: the kinds stay installed while their policies are off.
    let admin = config.admin_network_policies.is_some();
    let baseline = config.baseline_admin_network_policies.is_some();
    let policies = [(admin, "adminnetworkpolicies"), (baseline, "baselineadminnetworkpolicies")];
    let policies = Vec::from_iter(policies.iter().filter(|(set, _)| *set).map(|(_, name)| *name));
    let watch = "list watch";
    let rules = [
        rule(CORE, "nodes", "list watch patch"),
        rule(CORE, "nodes/proxy nodes/configz", "get"),
        rule(CORE, "configmaps", "get"),
        rule(CORE, "pods namespaces", watch),
        rule("networking.k8s.io", "networkpolicies", watch),
    ];
    let policy_rule = rule("policy.networking.k8s.io", &policies.join(" "), watch);
    let both = &model.release.networks.kindnet_crds;
    let crds = match (admin, baseline) {
        (true, true) => &both[..],
        (true, false) => &both[..1],
        (false, true) => &both[1..],
        (false, false) => &[],
    };
    let addon = network("networking.kindnet", "k8s-1.32").rolls(Roll::All).crds(crds);
    Some(addon.objects(objects![
        cluster_role(NAME, rules).rules_if(admin || baseline, [policy_rule]),
        cluster_role_binding(NAME, NAME, account(NAME)),
        service_account(NAME),
        agent(config),
    ]))
}

fn agent(config: &KindnetNetworkingSpec) -> DaemonSet {
    let image = format!("registry.k8s.io/networking/kindnet:{}", config.version);
    let script = "cat /opt/cni/bin/cni-kindnet >/cni/cni-kindnet && chmod 755 /cni/cni-kindnet";
    let installer =
        container("install-cni-bin", &image).command(["sh", "-c", script]).mount("cni-bin", "/cni");
    let daemon = container("kindnet-cni", &image)
        .command(["/bin/kindnetd", "--hostname-override=$(NODE_NAME)"])
        .command_flag("v", config.log_level)
        .command_flag("network-policy", config.network_policies)
        .command_flag("admin-network-policy", config.admin_network_policies)
        .command_flag("baseline-admin-network-policy", config.baseline_admin_network_policies)
        .command_flag("dns-caching", config.dns_caching != Some(false))
        .command_flag("nat64", config.nat64 == Some(true))
        .command_flag("fastpath-threshold", config.fast_path_threshold)
        .each(&config.masquerade, |it, masquerade| {
            it.command_flag("masquerading", masquerade.enabled != Some(false))
                .command_flag("no-masquerade-cidr", &masquerade.non_masquerade_cidrs)
        })
        .env_from("HOST_IP", field("status.hostIP"))
        .env_from("POD_IP", field("status.podIP"))
        .env_from("NODE_NAME", field("spec.nodeName"))
        .mount("cni-cfg", "/etc/cni/net.d")
        .mount("var-lib-kindnet", "/var/lib/cni-kindnet")
        .requests("100m", "50Mi")
        .security(privileged());
    let folders = [
        ("cni-bin", "/opt/cni/bin"),
        ("cni-cfg", "/etc/cni/net.d"),
        ("var-lib-kindnet", "/var/lib/cni-kindnet"),
    ];
    daemon_set(NAME, [("app", NAME)])
        .labels(LABELS)
        .pod_labels(LABELS)
        .host_network(true)
        .tolerations([tolerate("").effect("NoSchedule")])
        .service_account(NAME)
        .init_container(installer)
        .container(daemon)
        .volumes(folders.map(|(name, path)| host_path(name, path, "DirectoryOrCreate")))
}
