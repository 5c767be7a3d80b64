//! The driver's accounts, with a role for each sidecar.

use super::*;

const STORAGE: &str = "storage.k8s.io";
const SNAPSHOT: &str = "snapshot.storage.k8s.io";
const GROUP_SNAPSHOT: &str = "groupsnapshot.storage.k8s.io";

pub fn objects() -> Vec<Value> {
    let mounted =
        |name| service_account(name).with(|it| it.automount_service_account_token = Some(true));
    let node_rules = [
        rule(STORAGE, "volumeattachments", READ),
        rule(CORE, "nodes", "get"),
        rule(CORE, "nodes", "patch list watch"),
        rule(STORAGE, "csinodes", "get"),
    ];
    let leases = rule("coordination.k8s.io", "leases", "get watch list delete update create");
    let mut objects = objects![
        mounted(CONTROLLER_ACCOUNT),
        mounted(NODE_ACCOUNT),
        cluster_role("ebs-csi-node-role", node_rules),
        cluster_role_binding(
            "ebs-csi-node-getter-binding",
            "ebs-csi-node-role",
            account(NODE_ACCOUNT)
        ),
        role("ebs-csi-leases-role", [leases]),
        role_binding(
            "ebs-csi-leases-rolebinding",
            "ebs-csi-leases-role",
            account(CONTROLLER_ACCOUNT)
        ),
    ];
    for (sidecar, rules) in sidecar_rules() {
        let (role, binding) =
            (format!("ebs-external-{sidecar}-role"), format!("ebs-csi-{sidecar}-binding"));
        objects.extend(objects![
            cluster_role(&role, rules),
            cluster_role_binding(&binding, &role, account(CONTROLLER_ACCOUNT)),
        ]);
    }
    objects
}

fn sidecar_rules() -> [(&'static str, Vec<PolicyRule>); 4] {
    let events = || rule(CORE, "events", "list watch create update patch");
    let attacher = vec![
        rule(CORE, "persistentvolumes", "get list watch patch"),
        rule(STORAGE, "csinodes", READ),
        rule(STORAGE, "volumeattachments", "get list watch patch"),
        rule(STORAGE, "volumeattachments/status", "patch"),
    ];
    let provisioner = vec![
        rule(CORE, "persistentvolumes", "get list watch create patch delete"),
        rule(CORE, "persistentvolumeclaims", "get list watch update"),
        rule(STORAGE, "storageclasses", READ),
        events(),
        rule(SNAPSHOT, "volumesnapshots", "get list watch update"),
        rule(SNAPSHOT, "volumesnapshotcontents", "get list"),
        rule(STORAGE, "csinodes", READ),
        rule(CORE, "nodes", READ),
        rule(STORAGE, "volumeattachments", READ),
        rule(STORAGE, "volumeattributesclasses", "get"),
    ];
    let resizer = vec![
        rule(CORE, "persistentvolumes", "get list watch patch"),
        rule(CORE, "persistentvolumeclaims", READ),
        rule(CORE, "pods", READ),
        rule(CORE, "persistentvolumeclaims/status", "patch"),
        events(),
        rule(STORAGE, "volumeattributesclasses", READ),
    ];
    let snapshotter = vec![
        events(),
        rule(SNAPSHOT, "volumesnapshotclasses", READ),
        rule(SNAPSHOT, "volumesnapshotcontents", "get list watch update patch"),
        rule(SNAPSHOT, "volumesnapshotcontents/status", "update patch"),
        rule(GROUP_SNAPSHOT, "volumegroupsnapshotclasses", READ),
        rule(GROUP_SNAPSHOT, "volumegroupsnapshotcontents", "get list watch update patch"),
        rule(GROUP_SNAPSHOT, "volumegroupsnapshotcontents/status", "update patch"),
    ];
    [
        ("attacher", attacher),
        ("provisioner", provisioner),
        ("resizer", resizer),
        ("snapshotter", snapshotter),
    ]
}
