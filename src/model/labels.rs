//! The Kubernetes labels of a group's nodes.

use super::Model;
use crate::spec::{InstanceGroup, Map, Role};

impl Model {
    pub fn node_labels(&self, group: &InstanceGroup) -> Map<String> {
        self.cluster.spec.node_labels(group, self.has_api_server_groups())
    }

    /// Stands in for kOps's `APIServerNodes` feature flag, which such groups need there.
    pub fn has_api_server_groups(&self) -> bool {
        self.groups.iter().any(|group| group.spec.role == Role::ApiServer)
    }
}
