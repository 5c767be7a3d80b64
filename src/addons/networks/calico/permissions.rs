//! Calico's accounts and roles.

use super::*;

const CALICO: &str = "crd.projectcalico.org";
const PLUGIN: &str = "calico-cni-plugin";
const TIER_GETTER: &str = "calico-tier-getter";
const ALLOCATIONS: &str = "blockaffinities ipamblocks ipamhandles";
const CHANGE: &str = "get list create update delete";

pub fn objects() -> Vec<Value> {
    let mut objects = objects![
        // Garbage collection in the controller manager has to read tiers.
        cluster_role(TIER_GETTER, [rule("projectcalico.org", "tiers", "get")]),
        cluster_role_binding(TIER_GETTER, TIER_GETTER, user("system:kube-controller-manager")),
    ];
    for (name, rules) in [(CONTROLLERS, controllers()), (NODE, node()), (PLUGIN, plugin())] {
        objects.extend(objects![
            service_account(name),
            cluster_role(name, rules),
            cluster_role_binding(name, name, account(name))
        ]);
    }
    objects
}

fn controllers() -> Vec<PolicyRule> {
    let manage = format!("{CHANGE} watch");
    vec![
        rule(CORE, "nodes", "watch list get"),
        rule(CORE, "pods", READ),
        rule(CORE, "namespaces", READ),
        rule(CORE, "services services/status", "get list update watch"),
        rule(CALICO, "ipreservations", "list"),
        rule(CALICO, &format!("{ALLOCATIONS} ipamconfigs tiers"), &manage),
        rule(CALICO, "ippools", "list watch"),
        rule(CALICO, "hostendpoints", &manage),
        rule(CALICO, "clusterinformations", "get list create update watch"),
        rule(CALICO, "kubecontrollersconfigurations", "get list create update watch"),
    ]
}

fn node() -> Vec<PolicyRule> {
    const WATCHED: &str = "globalfelixconfigs felixconfigurations bgppeers bgpfilters \
        globalbgpconfigs bgpconfigurations ippools ipreservations ipamblocks globalnetworkpolicies \
        stagedglobalnetworkpolicies networkpolicies stagednetworkpolicies \
        stagedkubernetesnetworkpolicies globalnetworksets networksets clusterinformations \
        hostendpoints blockaffinities caliconodestatuses tiers";
    vec![
        rule(CORE, "serviceaccounts/token", "create").only(PLUGIN),
        rule(CORE, "pods nodes namespaces", "get"),
        rule("discovery.k8s.io", "endpointslices", "watch list"),
        rule(CORE, "endpoints services", "watch list get"),
        rule(CORE, "configmaps", "get"),
        rule(CORE, "nodes/status", "patch update"),
        rule("networking.k8s.io", "networkpolicies", "watch list"),
        rule(
            "policy.networking.k8s.io",
            "adminnetworkpolicies baselineadminnetworkpolicies",
            "watch list",
        ),
        rule(CORE, "pods namespaces serviceaccounts", "list watch"),
        rule(CORE, "pods/status", "patch"),
        rule(CALICO, WATCHED, READ),
        rule(CALICO, "tiers", "create"),
        rule(CALICO, "ippools felixconfigurations clusterinformations", "create update"),
        rule(CALICO, "caliconodestatuses", "update"),
        rule(CORE, "nodes", READ),
        rule(CALICO, "bgpconfigurations bgppeers", "create update"),
        rule(CALICO, ALLOCATIONS, CHANGE),
        rule(CALICO, "ipamconfigs", "get create"),
        rule(CALICO, "blockaffinities", "watch"),
        rule("apps", "daemonsets", "get"),
    ]
}

fn plugin() -> Vec<PolicyRule> {
    vec![
        rule(CORE, "pods nodes namespaces", "get"),
        rule(CORE, "pods/status", "patch"),
        rule(
            CALICO,
            &format!("{ALLOCATIONS} clusterinformations ippools ipreservations ipamconfigs"),
            CHANGE,
        ),
    ]
}
