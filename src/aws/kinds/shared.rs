//! The resources that users bring: found, tagged and untagged, never made or deleted.

use std::collections::BTreeMap;

use aws_sdk_ec2::types::{Filter, ResourceType, Tag};

use super::codes::if_present;
use super::ec2::{FILTER_VALUES, filter, read_tags};
use super::observe::Scope;
use super::{
    Cloud, Depth, Error, Result, address, egress_only_gateway, gather, internet_gateway, key_pair,
    nat_gateway, security_group, subnet, tags, text, vpc,
};
use crate::reconcile::{Found, Owner};
use crate::resources::{Kind, Lookup, Resource, Shared, ownership_tag};

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    if scope.depth == Depth::Everything {
        return tagged_as_shared(scope.cloud).await;
    }
    let mut by_kind: BTreeMap<Kind, BTreeMap<&str, &Shared>> = BTreeMap::new();
    for resource in scope.wanted {
        if let Resource::Shared(shared) = resource {
            by_kind.entry(shared.kind).or_default().insert(&shared.name, shared);
        }
    }
    let mut reads = vec![];
    for (kind, shared) in by_kind {
        let shared: Vec<&Shared> = shared.into_values().collect();
        reads.push(async move { scope.read(kind, || of_kind(scope.cloud, kind, &shared)).await });
    }
    gather(reads).await
}

async fn of_kind(cloud: &Cloud, kind: Kind, wanted: &[&Shared]) -> Result<Vec<Found>> {
    if matches!(kind, Kind::InstanceProfile | Kind::TargetGroup | Kind::ClassicLoadBalancer) {
        return gather(wanted.iter().map(|shared| outside_ec2(cloud, shared)).collect()).await;
    }
    let mut values: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for shared in wanted {
        values.entry(filter_name(shared)).or_default().push(value(shared));
    }
    let mut reads = vec![];
    for (name, values) in values {
        for values in values.chunks(FILTER_VALUES) {
            reads.push(in_ec2(cloud, kind, filter(name, values.iter().copied())));
        }
    }
    let candidates = gather(reads).await?;
    let mut found = vec![];
    for shared in wanted {
        let value = value(shared);
        let matches = |one: &&Candidate| one.id == value || one.alias.as_deref() == Some(value);
        if let Some(candidate) = candidates.iter().find(matches) {
            let mut present = Shared { tags: read_tags(&candidate.tags), ..(*shared).clone() };
            // A key pair is used as it is.
            if kind == Kind::KeyPair {
                present.tags.clone_from(&shared.tags);
            }
            found.push(Found::new(&candidate.id, present, Owner::Other));
        }
    }
    found.extend(candidates.into_iter().filter_map(|candidate| candidate.ipv6_block));
    Ok(found)
}

fn value(shared: &Shared) -> &str {
    let (Lookup::Id(value) | Lookup::AttachedTo(value) | Lookup::PublicIp(value)) = &shared.lookup;
    value
}

fn filter_name(shared: &Shared) -> &'static str {
    match (&shared.lookup, shared.kind) {
        (Lookup::AttachedTo(_), _) => "attachment.vpc-id",
        (Lookup::PublicIp(_), _) => "public-ip",
        (_, Kind::Vpc) => "vpc-id",
        (_, Kind::Subnet) => "subnet-id",
        (_, Kind::InternetGateway) => "internet-gateway-id",
        (_, Kind::ElasticIp) => "allocation-id",
        (_, Kind::NatGateway) => "nat-gateway-id",
        (_, Kind::KeyPair) => "key-name",
        _ => "group-id",
    }
}

struct Candidate {
    id: String,
    /// The VPC that it is attached to, or its public address.
    alias: Option<String>,
    tags: Vec<Tag>,
    /// Subnets are numbered within it.
    ipv6_block: Option<Found>,
}

impl Candidate {
    fn new(id: Option<&str>, alias: Option<&str>, tags: &[Tag]) -> Self {
        Self {
            id: text(id),
            alias: alias.map(str::to_owned),
            tags: tags.to_vec(),
            ipv6_block: None,
        }
    }
}

async fn in_ec2(cloud: &Cloud, kind: Kind, filter: Filter) -> Result<Vec<Candidate>> {
    Ok(match kind {
        Kind::Vpc => (vpc::describe(cloud, filter).await?.iter())
            .map(|vpc| Candidate {
                ipv6_block: vpc::ipv6_block(vpc, Owner::Other),
                ..Candidate::new(vpc.vpc_id(), None, vpc.tags())
            })
            .collect(),
        Kind::Subnet => (subnet::describe(cloud, filter).await?.iter())
            .map(|subnet| Candidate::new(subnet.subnet_id(), None, subnet.tags()))
            .collect(),
        Kind::InternetGateway => (internet_gateway::describe(cloud, filter).await?.iter())
            .map(|gateway| {
                let vpc = internet_gateway::attached_vpc(gateway.attachments());
                Candidate::new(gateway.internet_gateway_id(), vpc, gateway.tags())
            })
            .collect(),
        // These can be filtered only by tag, and a VPC has at most one.
        Kind::EgressOnlyGateway => (egress_only_gateway::describe(cloud, None).await?.iter())
            .map(|gateway| {
                let vpc = internet_gateway::attached_vpc(gateway.attachments());
                Candidate::new(gateway.egress_only_internet_gateway_id(), vpc, gateway.tags())
            })
            .collect(),
        Kind::ElasticIp => (address::describe(cloud, filter).await?.iter())
            .map(|address| {
                Candidate::new(address.allocation_id(), address.public_ip(), address.tags())
            })
            .collect(),
        Kind::NatGateway => (nat_gateway::describe(cloud, filter).await?.iter())
            .filter(|gateway| nat_gateway::is_live(gateway))
            .map(|gateway| Candidate::new(gateway.nat_gateway_id(), None, gateway.tags()))
            .collect(),
        Kind::SecurityGroup => (security_group::describe(cloud, filter).await?.iter())
            .map(|group| Candidate::new(group.group_id(), None, group.tags()))
            .collect(),
        Kind::KeyPair => (key_pair::describe(cloud, filter).await?.iter())
            .map(|key| Candidate::new(key.key_name(), None, key.tags()))
            .collect(),
        _ => return Err(Error::other(format!("a {} cannot be shared", kind.task()))),
    })
}

/// These are used as they are, and gain no tags.
async fn outside_ec2(cloud: &Cloud, shared: &Shared) -> Result<Vec<Found>> {
    let (session, id) = (&cloud.session, value(shared));
    let exists = match shared.kind {
        Kind::InstanceProfile => {
            let call = session.iam().get_instance_profile().instance_profile_name(id);
            if_present(call.send().await)?.is_some()
        }
        Kind::TargetGroup => {
            let call = session.elbv2().describe_target_groups().target_group_arns(id);
            if_present(call.send().await)?.is_some()
        }
        _ => {
            let call = session.elb().describe_load_balancers().load_balancer_names(id);
            if_present(call.send().await)?.is_some()
        }
    };
    Ok(exists.then(|| Found::new(id, shared.clone(), Owner::Other)).into_iter().collect())
}

async fn tagged_as_shared(cloud: &Cloud) -> Result<Vec<Found>> {
    let call = (cloud.session.ec2().describe_tags())
        .filters(filter("key", [ownership_tag(&cloud.cluster)]))
        .filters(filter("value", ["shared"]));
    let tags = call.into_paginator().items().send().try_collect().await?;
    let found = tags.iter().filter_map(|tag| {
        let kind = match tag.resource_type()? {
            ResourceType::Vpc => Kind::Vpc,
            ResourceType::Subnet => Kind::Subnet,
            ResourceType::InternetGateway => Kind::InternetGateway,
            ResourceType::EgressOnlyInternetGateway => Kind::EgressOnlyGateway,
            ResourceType::RouteTable => Kind::RouteTable,
            ResourceType::ElasticIp => Kind::ElasticIp,
            ResourceType::Natgateway => Kind::NatGateway,
            ResourceType::SecurityGroup => Kind::SecurityGroup,
            _ => return None,
        };
        let id = text(tag.resource_id());
        let tags = [(text(tag.key()), text(tag.value()))].into();
        let shared = Shared { kind, name: id.clone(), lookup: Lookup::Id(id.clone()), tags };
        Some(Found::new(id, shared, Owner::Other))
    });
    Ok(found.collect())
}

/// Takes off the tag that names the cluster. Role and type tags stay, as other clusters read them too.
pub async fn release(cloud: &Cloud, id: &str) -> Result<()> {
    tags::remove_in_ec2(cloud, id, vec![ownership_tag(&cloud.cluster)]).await
}
