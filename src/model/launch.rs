//! What launch templates and Karpenter's node classes both say about a group's instances.

use super::{Model, disks};
use crate::resources::Disk;
use crate::spec::{InstanceGroup, Role, SubnetType};

impl Model {
    pub fn root_disk(&self, group: &InstanceGroup) -> Disk {
        let root = group.spec.root_volume.clone().unwrap_or_default();
        let default_size = match group.spec.role {
            Role::Bastion => 32,
            Role::ControlPlane => 64,
            Role::ApiServer | Role::Node => 128,
        };
        disks::with_defaults(Disk {
            size_gib: root.size.filter(|&size| size > 0).unwrap_or(default_size),
            volume_type: root.r#type.unwrap_or_default(),
            iops: root.iops,
            throughput: root.throughput,
            encrypted: root.encryption != Some(false),
            // kOps uses the key only when encryption is asked for in so many words.
            kms_key: root
                .encryption_key
                .filter(|key| !key.is_empty() && root.encryption == Some(true)),
        })
    }

    /// The group's first subnet decides.
    pub fn associates_public_ip(&self, group: &InstanceGroup) -> bool {
        let kind = self.cluster.subnets_of(group).first().and_then(|subnet| subnet.r#type);
        matches!(kind, Some(SubnetType::Public | SubnetType::Utility))
            && group.spec.associate_public_ip != Some(false)
    }
}
