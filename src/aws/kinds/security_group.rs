//! Security groups.

use std::collections::BTreeSet;

use aws_sdk_ec2::types::{self, Filter, ResourceType};

use super::ec2::{filter, owned, owned_or_shared, read_tags, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Result, gather, made, required, security_group_rule, text};
use crate::reconcile::{BALANCER_CONTROLLER_TAG, Found};
use crate::resources::{Kind, Lookup, Ref, Resource, SecurityGroup, Shared};

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::SecurityGroup>> {
    let call = cloud.session.ec2().describe_security_groups().filters(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let filters = match scope.depth {
        // Controllers also add rules to shared groups that bear the cluster's tag.
        Depth::Everything => vec![
            owned_or_shared(cloud),
            filter(&format!("tag:{BALANCER_CONTROLLER_TAG}"), [&cloud.cluster]),
        ],
        _ => vec![owned(cloud)],
    };
    let (groups, leftovers) = tokio::try_join!(
        gather(filters.into_iter().map(|filter| describe(cloud, filter)).collect()),
        scope.read(Kind::SecurityGroupRule, || security_group_rule::observe_leftovers(scope)),
    )?;
    let mut found: Vec<Found> = groups.iter().map(|group| read(cloud, group)).collect();
    let mut ids = brought_groups(scope);
    ids.extend(found.iter().map(|group| group.id.clone()));
    let rules = scope.read(Kind::SecurityGroupRule, || security_group_rule::observe(scope, &ids));
    found.extend(rules.await?);
    found.extend(leftovers);
    Ok(found)
}

fn brought_groups(scope: &Scope<'_>) -> BTreeSet<String> {
    let id = |resource: &Resource| match resource {
        Resource::Shared(Shared { kind: Kind::SecurityGroup, lookup: Lookup::Id(id), .. }) => {
            Some(id.clone())
        }
        Resource::SecurityGroupRule(rule) => {
            matches!(rule.group, Ref::Id(_)).then(|| rule.group.label().to_owned())
        }
        _ => None,
    };
    scope.wanted.iter().filter_map(id).collect()
}

fn read(cloud: &Cloud, group: &types::SecurityGroup) -> Found {
    let resource = SecurityGroup {
        name: text(group.group_name()),
        vpc: Ref::id(text(group.vpc_id())),
        description: text(group.description()),
        managed_ports: vec![],
        tags: read_tags(group.tags()),
    };
    cloud.found(text(group.group_id()), resource)
}

pub async fn create(cloud: &Cloud, new: &SecurityGroup) -> Result<Found> {
    let call = (cloud.session.ec2().create_security_group())
        .group_name(&new.name)
        .description(&new.description)
        .vpc_id(new.vpc.label())
        .tag_specifications(tagging(ResourceType::SecurityGroup, &new.tags));
    Ok(made(required(call.send().await?.group_id)?, new.clone()))
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_security_group().group_id(id).send().await?;
    Ok(())
}
