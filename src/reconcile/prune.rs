//! What to delete: that which is no longer wanted, or everything that the cluster owns.

use std::collections::{BTreeMap, BTreeSet};

use super::world::identity;
use super::{Action, Change, Found, Owner, Plan, Policy, World};
use crate::resources::{
    Direction, Key, Kind, Peer, Ports, Ref, Resource, SecurityGroupRule, is_within,
};

/// `wanted` is all that the cluster should have. An Auto Scaling group that is not in it goes only
/// if `removed_groups` names it. `held` has the ids of what running instances are launched into.
pub fn prune(
    wanted: &[Resource],
    world: &World,
    policy: &Policy,
    removed_groups: &BTreeSet<String>,
    held: &BTreeSet<&str>,
) -> Plan {
    let wanted = Wanted::new(wanted, world);
    let unknown_groups: Vec<&Found> = world
        .all()
        .filter(|found| found.kind() == Kind::AutoScalingGroup && found.owner.is_cluster())
        .filter(|found| !wanted.contains(found) && !removed_groups.contains(&found.id))
        .collect();
    let still_held: Vec<&Found> = world
        .all()
        .filter(|found| {
            matches!(found.kind(), Kind::Subnet | Kind::SecurityGroup | Kind::InstanceProfile)
        })
        .filter(|found| held.contains(found.id.as_str()) && !wanted.contains(found))
        .filter(|found| is_prunable_whole(found, &world.cluster) && !wanted.names(found))
        .collect();
    let still_used = wanted.still_used(&[&unknown_groups[..], &still_held].concat());

    let may_go = |found: &Found| {
        !wanted.contains(found)
            && !still_used.contains(&identity(&found.resource))
            && policy.lifecycles.of(found.kind()).writes()
    };
    let spare_copies = world.surplus.iter().filter(|found| {
        !world.ambiguous.contains(&found.resource.key())
            && policy.lifecycles.of(found.kind()).writes()
    });
    let doomed = world.all().filter(|found| may_go(found)).chain(spare_copies);
    let doomed = Doomed::new(doomed.filter(|found| is_prunable_whole(found, &world.cluster)));
    let parts = world.all().filter(|found| is_part(found) && may_go(found)).filter(|part| {
        match doomed.has_holder_of(part) {
            true => must_go_first(part),
            false => is_prunable_part(part, &wanted, &doomed, policy),
        }
    });
    let warn = |group: &&Found| {
        format!(
            "the Auto Scaling group {} has no instance group; it and what it uses are left as they are",
            group.id
        )
    };
    let postponed = |found: &&Found| {
        let key = found.resource.key();
        format!("{key} is no longer wanted, and stays until the instances that use it are replaced")
    };
    Plan {
        changes: deletions(parts.chain(doomed.all.iter().copied()), world),
        warnings: unknown_groups.iter().map(warn).chain(still_held.iter().map(postponed)).collect(),
    }
}

/// Deletes what the cluster owns, and takes its tags and rules off what it shares.
pub fn teardown(world: &World) -> Plan {
    let all = || world.all().chain(&world.surplus);
    let owned = all().filter(|found| found.owner.is_cluster());
    let doomed = Doomed::new(owned.filter(|found| !is_part(found)));
    let parts = all().filter(|found| is_part(found)).filter(|part| {
        match (&part.resource, doomed.has_holder_of(part)) {
            (_, true) => must_go_first(part),
            (Resource::SecurityGroupRule(rule), _) => {
                part.owner.is_cluster() || doomed.has_peer_of(rule)
            }
            (Resource::DnsAlias(_), _) => part.owner.is_cluster(),
            _ => false,
        }
    });
    let all = parts.chain(doomed.all.iter().copied()).chain(world.all_shared());
    Plan { changes: deletions(all, world), warnings: vec![] }
}

fn deletions<'a>(doomed: impl Iterator<Item = &'a Found>, world: &World) -> Vec<Change> {
    let delete = |found: &Found| Change {
        key: world.display_key(found),
        action: Action::Delete,
        fields: vec![],
        resource: found.resource.clone(),
        found: Some(found.clone()),
        stale_tags: vec![],
        only_begin: false,
    };
    doomed.map(delete).collect()
}

fn is_part(found: &Found) -> bool {
    found.kind().parent().is_some() || found.kind() == Kind::DnsAlias
}

/// Whether a part keeps what it joins from being deleted. The others go with their parent.
fn must_go_first(part: &Found) -> bool {
    match &part.resource {
        Resource::SecurityGroupRule(rule) => {
            matches!(&rule.peer, Peer::Group(peer) if *peer != rule.group)
        }
        Resource::RolePolicy(_)
        | Resource::RolePolicyAttachment(_)
        | Resource::InstanceProfileRole(_)
        | Resource::RouteTableAssociation(_)
        | Resource::DnsAlias(_) => true,
        _ => false,
    }
}

fn is_prunable_whole(found: &Found, cluster: &str) -> bool {
    found.owner == Owner::Provider
        && !is_part(found)
        && match found.kind() {
            // It holds the cluster's data.
            Kind::Volume => false,
            Kind::KeyPair
            | Kind::Role
            | Kind::InstanceProfile
            | Kind::OidcProvider
            | Kind::TargetGroup
            | Kind::Queue
            | Kind::EventRule => true,
            // People give their own resources the cluster's tags, so that controllers find them.
            _ => is_within(&found.resource.key().name, cluster),
        }
}

/// For a part whose parent stays.
fn is_prunable_part(part: &Found, wanted: &Wanted, doomed: &Doomed, policy: &Policy) -> bool {
    let world = wanted.world;

    match &part.resource {
        Resource::SecurityGroupRule(rule) => {
            part.owner == Owner::Provider
                || (part.owner == Owner::Unknown && wanted.manages_ports_of(rule))
                || (world.is_ours(&rule.group) && doomed.has_peer_of(rule))
        }
        Resource::Route(route) => {
            policy.ledger.lists(&world.display_key(part))
                || doomed.ids.contains(route.target.link().label())
        }
        Resource::RouteTableAssociation(association) => world.is_ours(&association.subnet),
        Resource::Listener(listener) => {
            world.is_ours(&listener.target_group)
                || doomed.ids.contains(listener.target_group.label())
        }
        Resource::DnsAlias(_) => {
            part.owner == Owner::Provider && policy.ledger.lists(&part.resource.key())
        }
        Resource::VpcIpv6Block(_) | Resource::DhcpOptionsAssociation(_) => false,
        _ => part.owner == Owner::Provider,
    }
}

struct Doomed<'a> {
    all: Vec<&'a Found>,
    ids: BTreeSet<&'a str>,
    keys: BTreeSet<Key>,
}

impl<'a> Doomed<'a> {
    fn new(doomed: impl Iterator<Item = &'a Found>) -> Self {
        let all: Vec<_> = doomed.collect();
        let ids = all.iter().map(|found| found.id.as_str()).collect();
        let keys = all.iter().map(|found| found.resource.key()).collect();
        Self { all, ids, keys }
    }

    fn has(&self, link: &Ref) -> bool {
        match link {
            Ref::Named(key) => self.keys.contains(key),
            Ref::Id(id) => self.ids.contains(id.as_str()),
        }
    }

    fn has_holder_of(&self, part: &Found) -> bool {
        let links = part.resource.links();
        match part.kind() {
            Kind::RouteTableAssociation | Kind::InstanceProfileRole => {
                links.iter().any(|link| self.has(link))
            }
            _ => links.first().is_some_and(|link| self.has(link)),
        }
    }

    fn has_peer_of(&self, rule: &SecurityGroupRule) -> bool {
        matches!(&rule.peer, Peer::Group(peer) if self.has(peer))
    }
}

/// The wanted resources with their references resolved, by identity.
struct Wanted<'a> {
    world: &'a World,
    resolved: BTreeMap<Key, Resource>,
    /// Resources that the cluster made, and that its spec now names by id.
    named_by_id: Vec<&'a Found>,
}

impl<'a> Wanted<'a> {
    fn new(wanted: &[Resource], world: &'a World) -> Self {
        let (shared, own): (Vec<_>, Vec<_>) =
            wanted.iter().partition(|resource| matches!(resource, Resource::Shared(_)));
        let named_by_id = shared.into_iter().filter_map(|shared| {
            let found = world.find(shared)?;
            match found.kind().is_addressed_by_name() {
                true => world.all().find(|own| own.kind() == found.kind() && own.id == found.id),
                false => world.target(&Ref::id(&found.id)),
            }
        });
        let resolved = own.into_iter().map(|resource| world.resolve(resource));
        Self {
            world,
            resolved: resolved.map(|resource| (identity(&resource), resource)).collect(),
            named_by_id: named_by_id.collect(),
        }
    }

    fn contains(&self, found: &Found) -> bool {
        self.resolved.contains_key(&identity(&found.resource))
    }

    fn names(&self, found: &Found) -> bool {
        self.named_by_id.iter().any(|named| named.id == found.id)
    }

    fn manages_ports_of(&self, rule: &SecurityGroupRule) -> bool {
        let group = self.world.target(&rule.group);
        let Some(Resource::SecurityGroup(group)) =
            group.and_then(|group| self.resolved.get(&group.resource.key()))
        else {
            return false;
        };
        // EC2 reports the same range for all traffic, which is what the cloud controller allows.
        let has_ports = rule.ports != Ports::ANY || rule.protocol == "icmpv6";
        rule.direction == Direction::Ingress
            && has_ports
            && group.managed_ports.contains(&rule.ports)
    }

    /// What is not wanted, but is used by something that is or by one of `roots`, with all its parts.
    fn still_used(&self, roots: &[&'a Found]) -> BTreeSet<Key> {
        let world = self.world;
        let mut parts: BTreeMap<Key, Vec<&Found>> = BTreeMap::new();
        for part in world.all().filter(|found| is_part(found)) {
            // Traffic to a group's instances needs the rules that name them and their listeners.
            let holders = match part.kind() {
                Kind::SecurityGroupRule | Kind::Listener => 2,
                _ => 1,
            };
            let holders = part.resource.links().into_iter().take(holders);
            for holder in holders.filter_map(|link| world.target(link)) {
                parts.entry(holder.resource.key()).or_default().push(part);
            }
        }
        let linked = self.resolved.values().flat_map(Resource::links);
        let mut pending: Vec<&Found> = linked.filter_map(|link| world.target(link)).collect();
        pending.extend(roots.iter().chain(&self.named_by_id));
        let mut used = BTreeSet::new();
        while let Some(found) = pending.pop() {
            let key = identity(&found.resource);
            if !self.contains(found) && used.insert(key.clone()) && found.owner.is_cluster() {
                pending.extend(
                    found.resource.links().into_iter().filter_map(|link| world.target(link)),
                );
                pending.extend(parts.get(&key).into_iter().flatten());
            }
        }
        used
    }
}
