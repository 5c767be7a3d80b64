//! The rules of security groups.

use std::collections::BTreeSet;

use aws_sdk_ec2::types::{
    self, Filter, IpPermission, IpRange, Ipv6Range, PrefixListId, ResourceType, UserIdGroupPair,
};

use super::ec2::{FILTER_VALUES, filter, owned_or_shared, read_tags, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, codes, gather, made, non_empty, required, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{
    Direction, Peer, Ports, Ref, SecurityGroupRule, canonical_cidr, ownership_tag,
};

pub async fn observe(scope: &Scope<'_>, groups: &BTreeSet<String>) -> Result<Vec<Found>> {
    let groups: Vec<_> = groups.iter().collect();
    let filters = groups.chunks(FILTER_VALUES).map(|ids| filter("group-id", ids.iter().copied()));
    gather(filters.map(|filter| describe(scope.cloud, filter)).collect()).await
}

/// Ours, in groups that the spec no longer names.
pub async fn observe_leftovers(scope: &Scope<'_>) -> Result<Vec<Found>> {
    match scope.depth {
        Depth::Wanted => Ok(vec![]),
        _ => describe(scope.cloud, owned_or_shared(scope.cloud)).await,
    }
}

async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<Found>> {
    let call = cloud.session.ec2().describe_security_group_rules().filters(filter);
    let rules = call.into_paginator().items().send().try_collect().await?;
    Ok(rules.iter().filter_map(|rule| read(cloud, rule)).collect())
}

fn read(cloud: &Cloud, rule: &types::SecurityGroupRule) -> Option<Found> {
    let group = rule.referenced_group_info().and_then(|peer| peer.group_id());
    let peer = (non_empty(rule.cidr_ipv4()).or(non_empty(rule.cidr_ipv6())).map(Peer::Cidr))
        .or(non_empty(rule.prefix_list_id()).map(Peer::PrefixList))
        .or(group.map(|id| Peer::Group(Ref::id(id))))?;
    let protocol = match rule.ip_protocol()? {
        "58" => "icmpv6",
        protocol => protocol,
    };
    let tags = read_tags(rule.tags());
    // kOps describes no rule, and leaves some of its own untagged.
    let owner = match (non_empty(rule.description()), tags.is_empty()) {
        (None, true) => Owner::Unknown,
        _ if !tags.contains_key(&ownership_tag(&cloud.cluster)) => Owner::Other,
        (None, false) => Owner::Provider,
        (Some(_), _) => Owner::Controller,
    };
    let resource = SecurityGroupRule {
        group: Ref::id(rule.group_id()?),
        direction: if rule.is_egress() == Some(true) {
            Direction::Egress
        } else {
            Direction::Ingress
        },
        protocol: protocol.to_owned(),
        ports: Ports { from: rule.from_port().unwrap_or(-1), to: rule.to_port().unwrap_or(-1) },
        peer,
        tags,
    };
    Some(Found::new(text(rule.security_group_rule_id()), resource, owner))
}

fn permission(rule: &SecurityGroupRule) -> IpPermission {
    let mut permission = IpPermission::builder().ip_protocol(&rule.protocol);
    if rule.protocol != SecurityGroupRule::ALL_PROTOCOLS {
        permission = permission.from_port(rule.ports.from).to_port(rule.ports.to);
    }
    let permission = match &rule.peer {
        Peer::Cidr(cidr) if cidr.contains(':') => {
            permission.ipv6_ranges(Ipv6Range::builder().cidr_ipv6(canonical_cidr(cidr)).build())
        }
        Peer::Cidr(cidr) => {
            permission.ip_ranges(IpRange::builder().cidr_ip(canonical_cidr(cidr)).build())
        }
        Peer::PrefixList(id) => {
            permission.prefix_list_ids(PrefixListId::builder().prefix_list_id(id).build())
        }
        Peer::Group(peer) => permission
            .user_id_group_pairs(UserIdGroupPair::builder().group_id(peer.label()).build()),
    };
    permission.build()
}

/// A new group already lets all traffic out; that rule is returned, to be tagged.
pub async fn create(cloud: &Cloud, new: &SecurityGroupRule, linked: &[Found]) -> Result<Found> {
    let group = linked.iter().find(|group| group.id == new.group.label());
    let find = async || {
        let rules = describe(cloud, filter("group-id", [new.group.label()])).await?;
        Ok::<_, Error>(rules.into_iter().find(|found| found.is(&new.clone().into())))
    };
    let is_default = new.direction == Direction::Egress
        && new.protocol == SecurityGroupRule::ALL_PROTOCOLS
        && matches!(&new.peer, Peer::Cidr(cidr) if cidr.ends_with("/0"));
    if is_default
        && group.is_some_and(|group| group.details.fresh)
        && let Some(existing) = find().await?
    {
        return Ok(existing);
    }
    if let Some(created) = codes::unless(codes::is_taken, authorize(cloud, new).await)? {
        let id = created.into_iter().flatten().next().and_then(|rule| rule.security_group_rule_id);
        return Ok(made(required(id)?, new.clone()));
    }
    let existing = required(find().await?)?;
    let group_is_ours = group.is_some_and(|group| group.owner.is_cluster());
    // In the user's group it may be the user's rule, which must not gain our tags.
    Ok(if group_is_ours { existing } else { Found { resource: new.clone().into(), ..existing } })
}

async fn authorize(
    cloud: &Cloud,
    new: &SecurityGroupRule,
) -> Result<Option<Vec<types::SecurityGroupRule>>> {
    let (ec2, group) = (cloud.session.ec2(), new.group.label());
    let tags = tagging(ResourceType::SecurityGroupRule, &new.tags);
    Ok(match new.direction {
        Direction::Ingress => {
            let call =
                ec2.authorize_security_group_ingress().group_id(group).tag_specifications(tags);
            call.ip_permissions(permission(new)).send().await?.security_group_rules
        }
        Direction::Egress => {
            let call =
                ec2.authorize_security_group_egress().group_id(group).tag_specifications(tags);
            call.ip_permissions(permission(new)).send().await?.security_group_rules
        }
    })
}

pub async fn delete(cloud: &Cloud, id: &str, old: &SecurityGroupRule) -> Result<()> {
    let (ec2, group) = (cloud.session.ec2(), old.group.label());
    let revoke = |ids| async {
        match old.direction {
            Direction::Ingress => {
                let call = ec2.revoke_security_group_ingress().group_id(group);
                call.set_security_group_rule_ids(Some(ids)).send().await?;
            }
            Direction::Egress => {
                let call = ec2.revoke_security_group_egress().group_id(group);
                call.set_security_group_rule_ids(Some(ids)).send().await?;
            }
        }
        Ok(())
    };
    let key = format!("{group} {:?}", old.direction);
    cloud.revocations.send(&key, id.to_owned(), codes::is_absent, revoke).await
}
