//! A cluster's instances, and the groups that they belong to.

use std::collections::{BTreeMap, HashMap};

use aws_sdk_autoscaling::types::{self as scaling, AutoScalingGroup};
use aws_sdk_ec2::types::{Instance, LaunchTemplate};
use futures::future::try_join_all;

use super::filters::filter;
use super::listings::Listings;
use super::{Result, Session};
use crate::spec::queries::GROUP_LABEL;

/// Holds the name of the Auto Scaling group that an instance has left, or is about to.
pub(super) const DETACHED_TAG: &str = "kops.k8s.io/detached-from-asg";

#[derive(Debug, Clone, Default)]
pub struct Fleet {
    /// By the name of the Auto Scaling group.
    pub groups: BTreeMap<String, ScalingGroup>,
    /// Instances of no Auto Scaling group, such as Karpenter's, by instance group.
    pub unscaled: BTreeMap<String, Vec<Machine>>,
    /// By instance id.
    pub footings: BTreeMap<String, Footing>,
}

/// The latest version of each launch template, by id, that this run has seen or made.
pub type TemplateVersions = BTreeMap<String, u64>;

/// What an instance was launched into, and holds for as long as it runs.
#[derive(Debug, Clone, Default)]
pub struct Footing {
    pub subnet: String,
    /// The ids of its security groups, and the name of its instance profile.
    pub from_template: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct ScalingGroup {
    pub desired: usize,
    pub machines: Vec<Machine>,
    pub target_groups: Vec<String>,
    pub classic_load_balancers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Machine {
    pub id: String,
    pub state: State,
    /// It is not of the group's launch template version, or a roll has marked it to go.
    pub outdated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Starting,
    InService,
    Warm,
    Detached,
}

impl Fleet {
    pub async fn read(session: &Session, cluster: &str, known: &TemplateVersions) -> Result<Self> {
        Self::from_listings(&Listings::new(session, cluster), known).await
    }

    pub(super) async fn from_listings(
        listings: &Listings<'_>,
        known: &TemplateVersions,
    ) -> Result<Self> {
        let Listings { session, cluster, .. } = listings;
        let (groups, instances, templates) =
            tokio::try_join!(listings.groups(), instances(session, cluster), listings.templates())?;
        // A group has a status only while it is being deleted.
        let groups: Vec<_> = groups.iter().filter(|group| group.status().is_none()).collect();
        let warm_pools = try_join_all(groups.iter().map(|group| warm_pool(session, group))).await?;
        let mut alive: BTreeMap<&str, &Instance> =
            instances.iter().filter_map(|found| Some((found.instance_id()?, found))).collect();
        let templates = templates
            .iter()
            .filter_map(|found| Some((found.launch_template_id()?, found)))
            .collect();

        let footings = alive.iter().map(|(id, found)| ((*id).to_owned(), footing(found))).collect();
        let mut fleet = Self { footings, ..Self::default() };
        for (group, warm) in groups.iter().zip(&warm_pools) {
            let current = current_version(group, &templates, known);
            let machine = |member: &scaling::Instance| {
                let instance = alive.remove(member.instance_id()?)?;
                let version = member.launch_template().and_then(|template| {
                    Some((template.launch_template_id()?, template.version()?.to_owned()))
                });
                Some(Machine {
                    id: member.instance_id()?.to_owned(),
                    state: state(member.lifecycle_state()?.as_str())?,
                    outdated: (current.is_some() && version != current)
                        || tag(instance, DETACHED_TAG).is_some(),
                })
            };
            let found = ScalingGroup {
                desired: usize::try_from(group.desired_capacity().unwrap_or(0)).unwrap_or(0),
                machines: group.instances().iter().chain(warm).filter_map(machine).collect(),
                target_groups: group.target_group_arns().to_vec(),
                classic_load_balancers: group.load_balancer_names().to_vec(),
            };
            fleet
                .groups
                .insert(group.auto_scaling_group_name().unwrap_or_default().to_owned(), found);
        }
        for (id, instance) in alive {
            let machine = |state, outdated| Machine { id: id.to_owned(), state, outdated };
            if let Some(group) =
                tag(instance, DETACHED_TAG).and_then(|name| fleet.groups.get_mut(name))
            {
                group.machines.push(machine(State::Detached, true));
            } else if let (Some(group), None) =
                (tag(instance, GROUP_LABEL), tag(instance, "aws:autoscaling:groupName"))
            {
                fleet
                    .unscaled
                    .entry(group.to_owned())
                    .or_default()
                    .push(machine(State::InService, false));
            }
        }
        fleet.groups.values_mut().for_each(|group| group.machines.sort_by(|a, b| a.id.cmp(&b.id)));
        Ok(fleet)
    }
}

/// `None` for an instance that is on its way out.
fn state(lifecycle: &str) -> Option<State> {
    match lifecycle {
        _ if lifecycle.contains("Terminat") => None,
        _ if lifecycle.starts_with("Warmed") => Some(State::Warm),
        "Detaching" | "Detached" => Some(State::Detached),
        "InService" | "Standby" | "EnteringStandby" => Some(State::InService),
        _ => Some(State::Starting),
    }
}

fn footing(instance: &Instance) -> Footing {
    let groups = instance.security_groups().iter().filter_map(|group| group.group_id());
    let profile = instance.iam_instance_profile().and_then(|it| it.arn()?.rsplit('/').next());
    Footing {
        subnet: instance.subnet_id().unwrap_or_default().to_owned(),
        from_template: groups.chain(profile).map(str::to_owned).collect(),
    }
}

fn tag<'a>(instance: &'a Instance, key: &str) -> Option<&'a str> {
    instance.tags().iter().find(|tag| tag.key() == Some(key))?.value()
}

/// The launch template id and version number that the group starts instances from.
fn current_version<'a>(
    group: &'a AutoScalingGroup,
    templates: &HashMap<&str, &LaunchTemplate>,
    known: &TemplateVersions,
) -> Option<(&'a str, String)> {
    let mixed =
        || group.mixed_instances_policy()?.launch_template()?.launch_template_specification();
    let chosen = group.launch_template().or_else(mixed)?;
    let id = chosen.launch_template_id()?;
    let version = match chosen.version() {
        // EC2 can go on listing the version before one that was just made.
        Some("$Latest") => {
            let listed = templates.get(id).and_then(|template| template.latest_version_number());
            listed.map(i64::unsigned_abs).max(known.get(id).copied())?.to_string()
        }
        Some("$Default") | None => templates.get(id)?.default_version_number()?.to_string(),
        Some(number) => number.to_owned(),
    };
    Some((id, version))
}

async fn instances(session: &Session, cluster: &str) -> Result<Vec<Instance>> {
    let alive = filter("instance-state-name", ["pending", "running", "stopping", "stopped"]);
    let ours = filter("tag:KubernetesCluster", [cluster]);
    let request = session.ec2().describe_instances().filters(ours).filters(alive);
    let reservations =
        request.max_results(1000).into_paginator().items().send().try_collect().await?;
    Ok(reservations.into_iter().flat_map(|found| found.instances.unwrap_or_default()).collect())
}

async fn warm_pool(session: &Session, group: &AutoScalingGroup) -> Result<Vec<scaling::Instance>> {
    if group.warm_pool_configuration().is_none() {
        return Ok(Vec::new());
    }
    let request = session.autoscaling().describe_warm_pool();
    let request = request.set_auto_scaling_group_name(group.auto_scaling_group_name.clone());
    Ok(request.into_paginator().items().send().try_collect().await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_that_was_just_made_counts_before_it_is_listed() {
        let latest = scaling::LaunchTemplateSpecification::builder().version("$Latest");
        let group = AutoScalingGroup::builder()
            .launch_template(latest.launch_template_id("lt").build())
            .build();
        let listed = LaunchTemplate::builder().latest_version_number(2).build();
        let current = |known| {
            current_version(&group, &[("lt", &listed)].into(), &[("lt".to_owned(), known)].into())
        };
        assert_eq!(current(3), Some(("lt", "3".to_owned())));
        assert_eq!(current(1), Some(("lt", "2".to_owned())));
    }
}
