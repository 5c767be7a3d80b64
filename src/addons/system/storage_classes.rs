//! Storage classes for EBS volumes. The default is encrypted gp3.

use k8s_openapi::api::storage::v1::StorageClass;

use crate::addons::kit::*;

const IN_TREE: &str = "kubernetes.io/aws-ebs";
const IS_DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";
const ROLE: &str = "system:aws-cloud-provider";

pub fn addon(model: &Model) -> Option<Addon> {
    let managed = model.cluster.spec.cloud_config.as_ref()?.manage_storage_classes?;
    let rules =
        [rule(CORE, "nodes", "get list patch"), rule(CORE, "events", "create patch update")];
    managed.then(|| {
        Addon::new("storage-aws.addons.k8s.io", "v1.15.0").objects(objects![
            class("default", IN_TREE, "gp2"),
            class("gp2", IN_TREE, "gp2").annotation(IS_DEFAULT, "false"),
            encrypted_class("kops-ssd-1-17", IN_TREE, "gp2").annotation(IS_DEFAULT, "false"),
            encrypted_class("kops-csi-1-21", "ebs.csi.aws.com", "gp3")
                .annotation(IS_DEFAULT, "true"),
            cluster_role(ROLE, rules),
            cluster_role_binding(ROLE, ROLE, account("aws-cloud-provider")),
        ])
    })
}

fn class(name: &str, provisioner: &str, volume_type: &str) -> StorageClass {
    let parameters = Some([("type", volume_type)].into_map());
    StorageClass { provisioner: provisioner.into(), parameters, ..named(name) }
}

/// Its volumes can grow, and are made in the zone of their first pod.
fn encrypted_class(name: &str, provisioner: &str, volume_type: &str) -> StorageClass {
    class(name, provisioner, volume_type).with(|class| {
        append(&mut class.parameters, [("encrypted", true)].into_map());
        class.allow_volume_expansion = Some(true);
        class.volume_binding_mode = "WaitForFirstConsumer".text();
    })
}
