//! The text of a preview. Like changes share a line, so that many groups fit on a screen.

use std::collections::BTreeMap;

use super::addons;
use super::text::{counted, names, section, some_of};
use crate::aws::fleet::{Machine, State};
use crate::blueprint::node::config_changes;
use crate::model::Model;
use crate::operations::UpdateOptions;
use crate::operations::inspect::Work;
use crate::operations::survey::Survey;
use crate::reconcile::{Action, Change, Field};
use crate::resources::{Kind, Resource};
use crate::rollout::Group;
use crate::spec::Role;

const MOST_REASONS: usize = 4;
const MOST_NAMES_OF_A_KIND: usize = 4;
/// Follows from the node configuration, whose own changes say more.
const USER_DATA: &str = "user_data";

/// The instances of a group that are outdated once the plan is applied.
pub(super) struct Replacement<'a> {
    pub group: &'a Group,
    pub machines: Vec<&'a Machine>,
    pub reason: String,
}

pub(super) fn of_new_cluster(model: &Model, resources: &[Resource]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for resource in resources.iter().filter(|resource| !matches!(resource, Resource::Shared(_))) {
        *counts.entry(resource.kind().task()).or_default() += 1;
    }
    let kinds: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    let size = |group: &crate::spec::InstanceGroup| {
        group.spec.min_size.map_or(String::new(), |size| format!(" ({size})"))
    };
    let groups: Vec<_> =
        model.groups.iter().map(|group| format!("{}{}", group.name(), size(group))).collect();
    let sections = [
        section(
            &format!("AWS: a new cluster of {}", counted(counts.values().sum(), "resource")),
            &[names(&kinds)],
        ),
        section(
            &format!(
                "Groups, on Kubernetes {} and kOps {}",
                model.kubernetes, model.facts.kops_version
            ),
            &[names(&groups)],
        ),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

pub(super) fn replacements<'a>(
    survey: &'a Survey,
    work: &Work,
    options: &UpdateOptions,
) -> Vec<Replacement<'a>> {
    let templates = work.plan.changes.iter().filter(|change| {
        change.key.kind == Kind::LaunchTemplate && change.action != Action::Delete
    });
    let templates: BTreeMap<_, _> =
        templates.map(|change| (change.key.name.as_str(), change)).collect();
    let is_forced = options.rolling_update.as_ref().is_some_and(|roll| roll.force);
    // Marks are on the Nodes, which such a roll never reads.
    let is_cloud_only = options.rolling_update.as_ref().is_some_and(|roll| roll.cloud_only);
    let marking = addons::marking_every_node(survey, work).filter(|_| !is_cloud_only);
    let replacement = |group: &'a Group| {
        let template = group.scaling_group.as_deref().and_then(|name| templates.get(name));
        let is_forced = is_forced && options.rolls(group);
        let marking = marking.as_ref().filter(|_| group.role != Role::Bastion);
        let is_due = |machine: &&Machine| {
            let forced = is_forced
                && (survey.record.forced.is_empty() || survey.record.forced.contains(&machine.id));
            machine.state != State::Warm
                && (template.is_some() || marking.is_some() || machine.outdated || forced)
        };
        let machines: Vec<_> = group.machines(&survey.fleet).iter().filter(is_due).collect();
        let reason = match (template, marking) {
            (Some(change), _) => reasons(change, work, group),
            (None, Some(addon)) => format!("the add-on {addon} changes"),
            _ if is_forced => "rolling_update.force is set".to_owned(),
            _ => "outdated since an earlier change".to_owned(),
        };
        (!machines.is_empty()).then_some(Replacement { group, machines, reason })
    };
    survey.groups.iter().filter_map(replacement).collect()
}

fn reasons(template: &Change, work: &Work, group: &Group) -> String {
    let config = work.desired.configs.get(&group.name).filter(|config| config.is_stale);
    let mut reasons = config
        .and_then(|config| Some(config_changes(config.stored.as_ref()?, &config.wanted)))
        .unwrap_or_default();
    let is_explained = !reasons.is_empty();
    let own = template.fields.iter().filter(|field| !(is_explained && field.name == USER_DATA));
    reasons.extend(own.map(described));
    match reasons.is_empty() {
        true => "the launch template is made anew".to_owned(),
        false => some_of(&reasons, MOST_REASONS, "; "),
    }
}

fn described(field: &Field) -> String {
    if field.name == USER_DATA { format!("{USER_DATA} changed") } else { field.to_string() }
}

/// `None` where the run will change nothing.
pub(super) fn of_changes(
    survey: &Survey,
    work: &Work,
    replacements: &[Replacement],
    outside: &[String],
    options: &UpdateOptions,
) -> Option<String> {
    let count = |action| work.plan.changes.iter().filter(|change| change.action == action).count();
    let totals = format!(
        "AWS: {} to create, {} to change, {} to delete",
        count(Action::Create),
        count(Action::Update),
        count(Action::Delete)
    );
    let (rolled, left): (Vec<_>, Vec<_>) =
        replacements.iter().partition(|replacement| options.rolls(replacement.group));
    let instances = |replacements: &[&Replacement]| {
        counted(replacements.iter().map(|it| it.machines.len()).sum(), "instance")
    };
    let leaving = survey.leaving().filter(|group| options.removes(&group.name));
    let leaving: Vec<_> = leaving
        .map(|group| format!("{} ({})", group.name, group.machines(&survey.fleet).len()))
        .collect();

    let sections = [
        section(&totals, &aws_lines(survey, &work.plan.changes)),
        section("Add-ons", &addons::lines(survey, work)),
        section(
            &format!("Nodes: {} will be replaced", instances(&rolled)),
            &replacement_lines(&rolled),
        ),
        section(
            &format!("Nodes: {} will be outdated, and this updater leaves them", instances(&left)),
            &replacement_lines(&left),
        ),
        section("Groups that will be drained and deleted", &leaving),
    ];
    let mut paragraphs: Vec<_> = sections.into_iter().flatten().collect();
    let files = work
        .desired
        .other_files
        .iter()
        .chain(work.desired.configs.values())
        .filter(|file| file.is_stale);
    // The completed spec records every setting, so it says nothing that the plan has not.
    let files = files.filter(|file| file.location != survey.store.layout.completed_spec());
    let files: Vec<_> = files
        .map(|file| file.label(&survey.store))
        .filter(|label| replacements.is_empty() || !label.starts_with("igconfig/"))
        .collect();
    paragraphs.extend(section(
        "State store",
        &Vec::from_iter(
            (!files.is_empty()).then(|| some_of(&files, MOST_NAMES_OF_A_KIND * 2, ", ")),
        ),
    ));
    if paragraphs.is_empty() {
        return None;
    }
    if replacements.is_empty() && leaving.is_empty() {
        paragraphs.push("No instance is replaced.".to_owned());
    }
    if let Some(workers) = &survey.held_back {
        paragraphs.push(format!(
            "Workers stay on Kubernetes {} until every control-plane instance has been replaced.",
            workers.kubernetes
        ));
    }
    if !outside.is_empty() {
        paragraphs.push(format!(
            "Not ahead of this updater in the plan, and so taken as stored: {}.",
            names(outside)
        ));
    }
    Some(paragraphs.join("\n\n"))
}

fn aws_lines(survey: &Survey, changes: &[Change]) -> Vec<String> {
    let suffix = format!(".{}", survey.model.cluster.name());
    let mut alike = BTreeMap::<_, Vec<String>>::new();
    for change in changes {
        let fields: Vec<_> = change.fields.iter().map(described).collect();
        let sign = match change.action {
            Action::Create => "+",
            Action::Update => "~",
            Action::Delete => "-",
        };
        let key = (change.key.kind.task(), sign, some_of(&fields, MOST_REASONS, "; "));
        alike.entry(key).or_default().push(change.key.name.replace(&suffix, ""));
    }
    let line = |((kind, sign, fields), names): ((&str, &str, String), Vec<String>)| {
        let separator = if fields.is_empty() { "" } else { ": " };
        format!("{sign} {kind} {}{separator}{fields}", some_of(&names, MOST_NAMES_OF_A_KIND, ", "))
    };
    alike.into_iter().map(line).collect()
}

fn replacement_lines(replacements: &[&Replacement]) -> Vec<String> {
    let mut alike = BTreeMap::<&str, Vec<String>>::new();
    for Replacement { group, machines, reason } in replacements {
        alike.entry(reason).or_default().push(format!("{} ({})", group.name, machines.len()));
    }
    alike.into_iter().map(|(reason, groups)| format!("{}: {reason}", names(&groups))).collect()
}
