//! What the provider has asked for, where AWS keeps no sign of who asked.
//!
//! A tag, a route, an alias or an attached target group that is not wanted may be another owner's, or ours
//! from an earlier spec. Only those that the ledger lists are taken away.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Found, World};
use crate::resources::{Key, Kind, Lookup, Ref, Resource};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Tag keys, by resource.
    tags: BTreeMap<String, BTreeSet<String>>,
    /// The user's own load balancers and target groups, by Auto Scaling group.
    attachments: BTreeMap<String, BTreeSet<String>>,
    /// Routes and aliases, which cannot be tagged.
    untagged: BTreeSet<String>,
}

impl Ledger {
    /// The kinds that cannot be searched by tag, and so are found by their names here.
    pub const IAM: [Kind; 2] = [Kind::Role, Kind::InstanceProfile];

    pub fn of(wanted: &[Resource]) -> Self {
        Self::default().including(wanted)
    }

    /// Without what is no longer wanted, unless that still stands.
    pub fn after_pruning(&self, wanted: &[Resource], world: &World) -> Self {
        let mut ledger = Self::of(wanted);
        for found in world.all().filter(|found| found.owner.is_cluster()) {
            let key = found.resource.key().to_string();
            let tags = self.tags.get(&key).cloned();
            if tags.is_some() || Self::IAM.contains(&found.kind()) {
                ledger.tags.entry(key).or_insert(tags.unwrap_or_default());
            }
        }
        ledger
    }

    /// The resources of a kind with tags that may exist because they were asked for.
    pub fn names(&self, kind: Kind) -> Vec<String> {
        let name =
            |key: &String| Some(key.strip_prefix(kind.task())?.strip_prefix(' ')?.to_owned());
        self.tags.keys().filter_map(name).collect()
    }

    /// A group that it lacks was made by another tool, perhaps with a role. With none left, that
    /// cannot be told.
    pub fn lists_groups(&self, groups: &[Found]) -> bool {
        let is_listed = |group: &Found| self.tags.contains_key(&group.resource.key().to_string());
        !groups.is_empty() && groups.iter().all(is_listed)
    }

    pub fn has_iam_beyond(&self, wanted: &[Resource]) -> bool {
        let wanted = Self::of(wanted);
        Self::IAM.into_iter().any(|kind| self.names(kind) != wanted.names(kind))
    }

    pub fn including(&self, wanted: &[Resource]) -> Self {
        let shared: BTreeMap<Key, &Lookup> = wanted
            .iter()
            .filter_map(|resource| match resource {
                Resource::Shared(shared) => Some((resource.key(), &shared.lookup)),
                _ => None,
            })
            .collect();
        let external_id = |link: &Ref| match link {
            Ref::Id(id) => Some(id.clone()),
            Ref::Named(key) => match shared.get(key)? {
                Lookup::Id(id) => Some(id.clone()),
                _ => None,
            },
        };
        let mut ledger = self.clone();
        for resource in wanted {
            let key = resource.key();
            match resource {
                // Other clusters may rely on the same tags, and rules are too many to be worth it.
                Resource::Shared(_) | Resource::SecurityGroupRule(_) => continue,
                Resource::Route(_) | Resource::DnsAlias(_) => {
                    ledger.untagged.extend([key.to_string()])
                }
                Resource::AutoScalingGroup(group) => {
                    let attached = group.target_groups.iter().chain(&group.classic_load_balancers);
                    for id in attached.filter_map(external_id) {
                        ledger.attachments.entry(key.name.clone()).or_default().insert(id);
                    }
                }
                _ => {}
            }
            if let Some(tags) = resource.tags() {
                ledger.tags.entry(key.to_string()).or_default().extend(tags.keys().cloned());
            }
        }
        ledger
    }

    pub(super) fn lists_tag(&self, resource: &Key, tag: &str) -> bool {
        self.tags.get(&resource.to_string()).is_some_and(|tags| tags.contains(tag))
    }

    pub(super) fn lists_attachment(&self, group: &str, id: &str) -> bool {
        self.attachments.get(group).is_some_and(|ids| ids.contains(id))
    }

    pub(super) fn lists(&self, resource: &Key) -> bool {
        self.untagged.contains(&resource.to_string())
    }
}
