//! What is allowed, but will hurt.

use std::collections::BTreeSet;
use std::time::Duration;

use super::summary::Replacement;
use super::text::{names, section};
use crate::aws::fleet::State;
use crate::operations::inspect::Work;
use crate::operations::survey::Survey;
use crate::operations::{Message, UpdateOptions};
use crate::spec::Role;

/// A plan may run where the API cannot be reached, and must not wait long to find that out.
const API_PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn scale_downs(survey: &Survey) -> Option<Message> {
    let shrinking = survey
        .groups
        .iter()
        .zip(&survey.model.groups)
        .filter(|(group, _)| group.scaling_group.is_some())
        .filter_map(|(group, spec)| {
            let attached = group
                .machines(&survey.fleet)
                .iter()
                .filter(|machine| matches!(machine.state, State::Starting | State::InService));
            let (running, limit) = (attached.count(), usize::try_from(spec.spec.max_size?).ok()?);
            (running > limit)
                .then(|| format!("{}: max_size is {limit}, and {running} are running", group.name))
        });
    let heading = "AWS will end the surplus instances without draining them. Drain and remove them first, or keep max_size at the running count.";
    section(heading, &shrinking.collect::<Vec<_>>())
        .map(|text| Message::new("A group will shrink undrained", text))
}

/// nodeup copies the static pods at boot, and no launch template shows that they have changed.
pub(super) fn unread_until_boot(
    survey: &Survey,
    work: &Work,
    replacements: &[Replacement],
) -> Option<Message> {
    let changed = work.desired.other_files.iter().filter(|it| it.is_stale && it.stored.is_some());
    let mut pods = Vec::from_iter(changed.map(|file| file.label(&survey.store)));
    pods.retain(|path| path.starts_with("manifests/"));
    let staying = survey.groups.iter().filter(|group| {
        group.role == Role::ControlPlane
            && replacements.iter().all(|it| it.group.name != group.name)
    });
    let staying = Vec::from_iter(staying.map(|group| group.name.clone()));
    let detail = format!(
        "The control plane reads {} only when it boots. To replace it now, apply with \
         rolling_update {{ force = true, instance_groups = {staying:?} }}.",
        names(&pods)
    );
    (!pods.is_empty() && !staying.is_empty())
        .then(|| Message::new("A change waits for a new control plane", detail))
}

pub(super) async fn blocking_budgets(
    survey: &Survey,
    replacements: &[Replacement<'_>],
    options: &UpdateOptions,
) -> Option<Message> {
    options.rolling_update.as_ref().filter(|roll| !roll.cloud_only)?;
    let rolled = replacements
        .iter()
        .filter(|replacement| options.rolls(replacement.group))
        .flat_map(|replacement| replacement.machines.clone());
    let leaving = survey
        .leaving()
        .filter(|group| options.removes(&group.name))
        .flat_map(|group| group.machines(&survey.fleet));
    // A node is named after its instance.
    let nodes: BTreeSet<_> = rolled.chain(leaving).map(|machine| machine.id.as_str()).collect();
    let api = survey.api(options).ok().filter(|_| !nodes.is_empty())?;
    let budgets =
        tokio::time::timeout(API_PATIENCE, api.blocking_budgets(&nodes)).await.ok()?.ok()?;
    let detail = format!(
        "These allow no eviction now, and cover pods on nodes that are to be drained: {}. Add replicas or relax the budgets before you apply.",
        names(&budgets)
    );
    (!budgets.is_empty()).then(|| Message::new("A disruption budget will block the roll", detail))
}
