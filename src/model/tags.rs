//! The tags by which node programs, controllers and deletion find a cluster's resources.

use super::Model;
pub use crate::resources::{CLUSTER_TAG as CLUSTER, ownership_tag as ownership_key};
use crate::spec::queries::GROUP_LABEL;
use crate::spec::{InstanceGroup, Map, Role};

pub const NAME: &str = "Name";
const NODE_TEMPLATE: &str = "k8s.io/cluster-autoscaler/node-template";

/// The key that marks a subnet for a Karpenter group.
pub fn karpenter_subnet_key(group: &InstanceGroup) -> String {
    format!("kops.k8s.io/instance-group/{}", group.name())
}

pub fn role_tags(role: Role) -> impl Iterator<Item = (String, String)> {
    let old_word = (role == Role::ControlPlane).then_some("master");
    old_word
        .into_iter()
        .chain([role.lowercase()])
        .map(|word| (format!("k8s.io/role/{word}"), "1".to_owned()))
}

impl Model {
    /// The tags of a resource that the cluster owns.
    pub fn tags(&self, name: &str) -> Map<String> {
        let mut tags = self.cluster.spec.cloud_labels.clone();
        tags.insert(NAME.to_owned(), name.to_owned());
        tags.insert(CLUSTER.to_owned(), self.cluster.name().to_owned());
        tags.insert(ownership_key(self.cluster.name()), "owned".to_owned());
        tags
    }

    /// The tags of a resource that the cluster uses and must leave behind.
    pub fn shared_tags(&self) -> Map<String> {
        Map::from([(ownership_key(self.cluster.name()), "shared".to_owned())])
    }

    /// The tags of a group's instances.
    pub fn group_tags(&self, group: &InstanceGroup) -> Map<String> {
        let mut tags = self.tags(&self.auto_scaling_group_name(group));
        tags.extend(group.spec.cloud_labels.clone());
        if let Some(key) = self.termination_handler_tag() {
            tags.entry(key.to_owned()).or_default();
        }
        let labels = self.node_labels(group).into_iter();
        tags.extend(labels.map(|(key, value)| (format!("{NODE_TEMPLATE}/label/{key}"), value)));
        let all = self.release.capabilities.full_instance_tags;
        let taints = group.spec.taints.iter().filter(|taint| all || taint.contains('='));
        tags.extend(taints.filter_map(|taint| taint_tag(taint)));
        tags.extend(role_tags(group.spec.role));
        tags.insert(GROUP_LABEL.to_owned(), group.name().to_owned());
        tags
    }

    fn termination_handler_tag(&self) -> Option<&str> {
        self.cluster.termination_queue()?.managed_asg_tag.as_deref().filter(|key| !key.is_empty())
    }
}

/// Tells the autoscaler of a `key=value:effect` taint before the group has a node.
fn taint_tag(taint: &str) -> Option<(String, String)> {
    let (pair, effect) = taint.split_once(':').filter(|(_, effect)| !effect.is_empty())?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Some((format!("{NODE_TEMPLATE}/taint/{key}"), format!("{value}:{effect}")))
}
