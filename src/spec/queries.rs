//! Questions that a spec can answer about itself.

use super::{Cluster, InstanceGroup};

impl Cluster {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }
}

impl InstanceGroup {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }
}
