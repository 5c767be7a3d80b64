//! Groups whose changes would not start the updater.

use super::UpdaterPlan;
use super::text::names;
use crate::operations::Message;
use crate::operations::intents::{ClusterPlan, Planned};

pub(super) fn missing(plan: &ClusterPlan, updater: &UpdaterPlan) -> Option<Message> {
    let changed = plan.changed_groups();
    match (updater.will_run, changed.is_empty()) {
        (false, false) => Some(warning(&changed)),
        _ => Some(unnamed(plan, updater)?)
            .filter(|groups| !groups.is_empty())
            .map(|groups| warning(&groups)),
    }
}

/// Keys are the user's own words, so this speaks only where the keepers are plain revisions that
/// are named after groups, and too few.
fn unnamed<'a>(plan: &'a ClusterPlan, updater: &UpdaterPlan) -> Option<Vec<&'a str>> {
    let keepers = updater.keepers.as_ref()?;
    let groups: Vec<_> = plan
        .groups
        .iter()
        .filter(|(_, planned)| !matches!(planned, Planned::Removed))
        .map(|(name, _)| name.as_str())
        .filter(|name| updater.options.rolling_update.as_ref().is_none_or(|roll| roll.covers(name)))
        .collect();
    let plain = |text: &str| text.replace('_', "-").to_lowercase();
    let (named, unnamed): (Vec<_>, Vec<_>) = groups
        .iter()
        .partition(|group| keepers.keys().any(|key| plain(key).ends_with(&plain(group))));
    let are_revisions = keepers.values().flatten().all(|value| value.parse::<u32>().is_ok());
    (are_revisions && !named.is_empty() && keepers.len() <= groups.len()).then_some(unnamed)
}

fn warning(groups: &[&str]) -> Message {
    Message::new(
        "A group is missing from keepers",
        format!(
            "The updater's keepers do not hold the revision of {}, so a change there reaches AWS only in a later apply. Add each group's revision to keepers.",
            names(groups)
        ),
    )
}

impl ClusterPlan {
    /// For a group that changes after the updater has been planned, which thus does not wait for it.
    pub fn late_group(&self, name: &str) -> Option<Message> {
        (self.updater_planned && !self.is_being_applied).then(|| warning(&[name]))
    }
}
