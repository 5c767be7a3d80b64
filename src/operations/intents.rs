//! What this process has seen planned and done. It may be incomplete, so it never decides a value.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use super::ClusterDefinition;
use crate::lock::locked;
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
    /// Whether the cluster's configuration sets these, or did until now.
    pub manages_ssh_key: bool,
    pub manages_extra_objects: bool,
    pub updater_planned: bool,
    /// This process has written a spec, so it is an apply's and not a plan's.
    pub is_being_applied: bool,
    pub updater_deleted: bool,
    pub groups_removed: usize,
}

/// How many resources Terraform works on at once, by default.
const PARALLELISM: usize = 10;

impl ClusterPlan {
    /// It has lost its updater, and so many groups that more are likely to be waiting their turn.
    pub fn is_being_dismantled(&self) -> bool {
        self.updater_deleted && self.groups_removed >= PARALLELISM
    }

    pub fn changes_cluster(&self) -> bool {
        matches!(self.cluster, Some(Planned::Written(_)))
    }

    pub fn changed_groups(&self) -> Vec<&str> {
        let changed =
            self.groups.iter().filter(|(_, planned)| matches!(planned, Planned::Written(_)));
        changed.map(|(name, _)| name.as_str()).collect()
    }

    /// What has inputs that are not known yet.
    pub fn unknown(&self) -> Vec<String> {
        let cluster =
            matches!(self.cluster, Some(Planned::Unknown)).then(|| "the cluster".to_owned());
        let groups = self.groups.iter().filter(|(_, planned)| matches!(planned, Planned::Unknown));
        cluster.into_iter().chain(groups.map(|(name, _)| format!("group {name}"))).collect()
    }
}

#[derive(Default)]
pub(super) struct Intents(Mutex<HashMap<String, ClusterPlan>>);

impl Intents {
    pub fn note_write(&self, cluster: &str) {
        self.with(cluster, |plan| plan.is_being_applied = true);
    }

    pub fn with<T>(&self, cluster: &str, visit: impl FnOnce(&mut ClusterPlan) -> T) -> T {
        visit(locked(&self.0).entry(cluster.to_owned()).or_default())
    }
}
