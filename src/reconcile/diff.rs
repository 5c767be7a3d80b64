//! What to create and update, so that AWS has what is wanted.

use std::collections::BTreeSet;

use super::{Action, Change, Found, Ledger, Lifecycle, Lifecycles, Plan, World, compare};
use crate::problem::Problem;
use crate::resources::{AutoScalingGroup, Key, Kind, Lookup, Ref, Resource, Shared};

/// Tags that only kOps sets, so that one which is not wanted is stale even if no ledger lists it.
const KOPS_TAG_PREFIXES: [&str; 4] = [
    "aws-node-termination-handler/",
    "k8s.io/cluster-autoscaler/node-template/",
    "k8s.io/role/",
    "kops.k8s.io/instance-group/",
];

#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub lifecycles: Lifecycles,
    pub ledger: Ledger,
}

/// What `wanted` refers to must be in it too, or exist already.
pub fn diff(wanted: &[Resource], world: &World, policy: &Policy) -> Result<Plan, Vec<Problem>> {
    let mut plan = Plan::default();
    let mut problems = vec![];
    let mut seen = BTreeSet::new();
    let mut refusals = BTreeSet::new();
    for resource in wanted {
        let kind = resource.kind();
        let lifecycle = policy.lifecycles.of(kind);
        if lifecycle == Lifecycle::Ignore || !world.is_read(kind) {
            if let Some(Some(refusal)) = world.unread.get(&kind) {
                refusals.insert(format!("{} was skipped: {refusal}", kind.task()));
            }
            continue;
        }
        let resolved = world.resolve(resource);
        // Two names can stand for one shared group, and so two rules for one.
        if !seen.insert(resolved.key()) {
            continue;
        }
        match change(resource, &resolved, world, policy) {
            Ok(None) => {}
            Ok(Some(change)) if lifecycle.writes() => {
                problems.extend(immutable_fields(&change));
                plan.changes.push(change);
            }
            Ok(Some(change)) => {
                let message = format!("lifecycle {lifecycle:?} does not let the provider {change}");
                match lifecycle {
                    Lifecycle::ExistsAndValidates => problems.push(Problem::new(message)),
                    _ => plan.warnings.push(message),
                }
            }
            Err(message) => problems.push(Problem::new(message)),
        }
    }
    plan.warnings.extend(refusals);
    problems.extend(dangling_links(&plan, world));
    if problems.is_empty() { Ok(plan) } else { Err(problems) }
}

fn change(
    wanted: &Resource,
    resolved: &Resource,
    world: &World,
    policy: &Policy,
) -> Result<Option<Change>, String> {
    let key = wanted.key();
    let mut change = Change {
        key: key.clone(),
        action: Action::Create,
        fields: vec![],
        resource: wanted.clone(),
        found: None,
        stale_tags: vec![],
        only_begin: false,
    };
    let Some(found) = world.find(resolved) else {
        return match wanted {
            Resource::Shared(shared) => Err(not_found(shared)),
            Resource::DnsZone(zone) => Err(format!("the hosted zone {} does not exist", zone.id)),
            _ => Ok(Some(change)),
        };
    };
    if world.ambiguous.contains(&key) {
        return Err(format!("there is more than one {key}; delete the one that is not in use"));
    }
    if !found.owner.is_cluster() {
        match resolved {
            Resource::KeyPair(_) => return Ok(None),
            // Whoever puts the role in a profile has made the profile too.
            Resource::InstanceProfile(_)
                if !policy.lifecycles.of(Kind::InstanceProfileRole).writes() =>
            {
                return Ok(None);
            }
            // Our tags would make destroy revoke a rule that the group had before.
            Resource::SecurityGroupRule(rule) if !world.is_ours(&rule.group) => return Ok(None),
            Resource::Shared(_) | Resource::SecurityGroupRule(_) => {}
            _ if wanted.tags().is_some() && policy.lifecycles.of(key.kind).writes() => {
                return Err(format!(
                    "{key} exists, but is not tagged as owned by this cluster; remove it, or leave \
                     it alone with the lifecycle override {} = ExistsAndWarnIfChanges",
                    key.kind.task()
                ));
            }
            _ => {}
        }
    }
    if let (Resource::AutoScalingGroup(new), Resource::AutoScalingGroup(old)) =
        (&mut change.resource, &found.resource)
    {
        keep_what_others_added(new, old, world, &policy.ledger);
    }
    // As in kOps, an internal one keeps its address type, which nodes may have been given.
    if let (Resource::NetworkLoadBalancer(new), Resource::NetworkLoadBalancer(old)) =
        (&mut change.resource, &found.resource)
    {
        new.dual_stack &= old.dual_stack || !old.internal;
    }
    let resolved = world.resolve(&change.resource);
    change.action = Action::Update;
    change.stale_tags = stale_tags(&key, found, wanted, &policy.ledger);
    change.fields = compare::settings(found, &resolved, world);
    change.fields.extend(compare::tags(found, wanted, &change.stale_tags));
    Ok((!change.fields.is_empty()).then(|| Change { found: Some(found.clone()), ..change }))
}

fn not_found(shared: &Shared) -> String {
    let task = shared.kind.task();
    match &shared.lookup {
        Lookup::Id(id) | Lookup::PublicIp(id) => {
            format!("the {task} {id} does not exist in this account and region")
        }
        Lookup::AttachedTo(vpc) => format!("the VPC {vpc} has no {task}; attach one to it"),
    }
}

fn keep_what_others_added(
    new: &mut AutoScalingGroup,
    old: &AutoScalingGroup,
    world: &World,
    ledger: &Ledger,
) {
    let was_ours = |link: &Ref| {
        world.is_ours(link)
            || world.surplus.iter().any(|found| found.id == link.label())
            || ledger.lists_attachment(&old.name, link.label())
    };
    let of_others = |links: &[Ref]| links.iter().filter(|link| !was_ours(link)).cloned().collect();
    new.target_groups.append(&mut of_others(&old.target_groups));
    new.classic_load_balancers.append(&mut of_others(&old.classic_load_balancers));
    new.metrics.extend(old.metrics.iter().cloned());
}

fn stale_tags(key: &Key, found: &Found, wanted: &Resource, ledger: &Ledger) -> Vec<String> {
    let (Some(present), Some(wanted)) = (found.resource.tags(), wanted.tags()) else {
        return vec![];
    };
    let was_ours = |tag: &str| {
        ledger.lists_tag(key, tag) || KOPS_TAG_PREFIXES.iter().any(|prefix| tag.starts_with(prefix))
    };
    let is_stale =
        |tag: &&String| found.owner.is_cluster() && !wanted.contains_key(*tag) && was_ours(tag);
    present.keys().filter(is_stale).cloned().collect()
}

fn immutable_fields(change: &Change) -> impl Iterator<Item = Problem> {
    change.fields.iter().filter(|field| field.immutable).map(|field| {
        Problem::new(format!(
            "AWS cannot change {} of {} from {} to {}; restore the old value",
            field.name, change.key, field.old, field.new
        ))
    })
}

/// A change cannot use what neither exists nor is about to.
fn dangling_links(plan: &Plan, world: &World) -> Vec<Problem> {
    let planned: BTreeSet<&Key> = plan.changes.iter().map(|change| &change.key).collect();
    let mut missing = BTreeSet::new();
    for link in plan.changes.iter().flat_map(|change| change.resource.links()) {
        if let Ref::Named(key) = link
            && !key.kind.is_addressed_by_name()
            && !planned.contains(key)
            && world.target(link).is_none()
        {
            missing.insert(key);
        }
    }
    let why = |kind: Kind| match world.is_read(kind) {
        true => "was not found and will not be created",
        false => "its lifecycle override keeps it from being read",
    };
    let problem = |key: &Key| Problem::new(format!("{key} is needed, but {}", why(key.kind)));
    missing.into_iter().map(problem).collect()
}
