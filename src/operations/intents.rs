//! What this process has seen planned. It may be incomplete, so it feeds diagnostics and never values.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use super::ClusterDefinition;
use crate::spec::InstanceGroup;

#[derive(Clone)]
pub(super) enum Planned<T> {
    Unchanged,
    /// As it will be stored.
    Written(T),
    Unknown,
    Removed,
}

#[derive(Clone, Default)]
pub(super) struct ClusterPlan {
    pub cluster: Option<Planned<ClusterDefinition>>,
    pub groups: BTreeMap<String, Planned<InstanceGroup>>,
}

#[derive(Default)]
pub(super) struct Intents(Mutex<HashMap<String, ClusterPlan>>);

impl Intents {
    pub fn with<T>(&self, cluster: &str, visit: impl FnOnce(&mut ClusterPlan) -> T) -> T {
        visit(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(cluster.to_owned())
                .or_default(),
        )
    }
}
