//! What launch templates and Karpenter's node classes both say about a group's instances.

use super::Model;
use crate::spec::{InstanceGroup, Role, SubnetType};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RootVolume {
    /// In GiB.
    pub size: i32,
    pub kind: String,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: bool,
    pub key: Option<String>,
}

impl Model {
    pub fn root_volume(&self, group: &InstanceGroup) -> RootVolume {
        let given = group.spec.root_volume.clone().unwrap_or_default();
        let default_size = match group.spec.role {
            Role::Bastion => 32,
            Role::ControlPlane => 64,
            Role::ApiServer | Role::Node => 128,
        };
        let kind = given.r#type.filter(|kind| !kind.is_empty()).unwrap_or("gp3".into());
        // EC2 refuses less than these, and refuses both settings for the other types.
        let (iops, throughput) = match kind.as_str() {
            "io1" | "io2" => (given.iops.max(Some(100)), None),
            "gp3" => (given.iops.max(Some(3000)), given.throughput.max(Some(125))),
            _ => (None, None),
        };
        RootVolume {
            size: given.size.filter(|&size| size > 0).unwrap_or(default_size),
            kind,
            iops,
            throughput,
            encrypted: given.encryption != Some(false),
            key: given
                .encryption_key
                .filter(|key| given.encryption == Some(true) && !key.is_empty()),
        }
    }

    /// The group's first subnet decides.
    pub fn associates_public_ip(&self, group: &InstanceGroup) -> bool {
        let kind = self.cluster.subnets_of(group).first().and_then(|subnet| subnet.r#type);
        matches!(kind, Some(SubnetType::Public | SubnetType::Utility))
            && group.spec.associate_public_ip != Some(false)
    }
}
