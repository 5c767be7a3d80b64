//! The lease by which the controller manager hands its AWS loops to the cloud controller.

use crate::addons::kit::*;

const ADDON: &str = "leader-migration.rbac.addons.k8s.io";
const ROLE: &str = "system::leader-locking-migration";
/// The last Kubernetes minor in which the handover may still be under way.
const LAST_MINOR: u64 = 25;

pub fn addon(model: &Model) -> Option<Addon> {
    let addon = Addon::new(ADDON, "k8s-1.23");
    if model.kubernetes.minor() <= LAST_MINOR {
        return Some(addon.objects(permissions()));
    }
    // Leaving the index would uninstall nothing. An empty manifest does.
    model.facts.listed_addons.contains(ADDON).then(|| addon.pruned())
}

fn permissions() -> Vec<Value> {
    let lease = rule("coordination.k8s.io", "leases", "create list get update")
        .only("cloud-provider-extraction-migration");
    let accounts =
        ["kube-controller-manager", "aws-cloud-controller-manager", "cloud-controller-manager"];
    objects![
        role(ROLE, [lease]),
        role_binding(ROLE, ROLE, user("system:kube-controller-manager"))
            .with(|it| append(&mut it.subjects, accounts.map(account))),
    ]
}
