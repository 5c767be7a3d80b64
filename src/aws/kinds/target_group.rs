//! Target groups.

use std::collections::BTreeMap;

use aws_sdk_elasticloadbalancingv2::types::{self, Matcher, ProtocolEnum, TargetGroupAttribute};
use futures::future::try_join_all;

use super::observe::Scope;
use super::{Cloud, Result, elbv2, gather, made, non_empty, required, text};
use crate::memo::Memo;
use crate::reconcile::{Details, Found};
use crate::resources::{Kind, Ref, Tags, TargetGroup, TargetHealthCheck};

async fn list(cloud: &Cloud, names: Option<Vec<String>>) -> Result<Vec<types::TargetGroup>> {
    let page_size = names.is_none().then_some(elbv2::PAGE_SIZE);
    let call =
        cloud.session.elbv2().describe_target_groups().set_names(names).set_page_size(page_size);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let (cloud, names) = (scope.cloud, scope.names(Kind::TargetGroup));
    let name_of = types::TargetGroup::target_group_name;
    let listed = elbv2::candidates(scope, names, name_of, |names| list(cloud, names)).await?;
    let arns = listed.iter().map(|group| text(group.target_group_arn())).collect();
    let attributes = Attributes::default();
    let is_named = |group: &&types::TargetGroup| {
        scope.wants(Kind::TargetGroup, group.target_group_name().unwrap_or_default())
    };
    let named = listed.iter().filter(is_named).map(|group| attributes.of(cloud, group));
    let (mut tags, _) =
        tokio::try_join!(elbv2::tags_of(cloud, arns), try_join_all(named.collect::<Vec<_>>()))?;
    let mut reads = vec![];
    for group in &listed {
        let tags = tags.remove(&text(group.target_group_arn())).unwrap_or_default();
        reads.push(read(scope, group, tags, &attributes));
    }
    gather(reads).await
}

/// By ARN. Those of a group with a wanted name need not wait for its tags.
#[derive(Default)]
struct Attributes(Memo<String, BTreeMap<String, String>>);

impl Attributes {
    async fn of(
        &self,
        cloud: &Cloud,
        group: &types::TargetGroup,
    ) -> Result<BTreeMap<String, String>> {
        let arn = text(group.target_group_arn());
        let ask = async {
            let call = cloud.session.elbv2().describe_target_group_attributes();
            let reply = call.target_group_arn(&arn).send().await?;
            Ok(reply.attributes().iter().map(|one| (text(one.key()), text(one.value()))).collect())
        };
        self.0.get(arn.clone(), ask).await
    }
}

async fn read(
    scope: &Scope<'_>,
    group: &types::TargetGroup,
    tags: Tags,
    attributes: &Attributes,
) -> Result<Vec<Found>> {
    let (arn, revision) = (text(group.target_group_arn()), elbv2::revision(&tags));
    // A later revision keeps the first one's name only in its tag.
    let name = tags.get("Name").filter(|_| revision > 0).cloned();
    let name = name.unwrap_or_else(|| text(group.target_group_name()));
    let is_wanted = scope.wants(Kind::TargetGroup, &name);
    let attributes =
        if is_wanted { attributes.of(scope.cloud, group).await? } else { BTreeMap::new() };
    let protocol = group.health_check_protocol();
    let health_check = TargetHealthCheck {
        protocol: text(protocol.map(ProtocolEnum::as_str)),
        path: non_empty(group.health_check_path()).filter(|_| protocol != Some(&ProtocolEnum::Tcp)),
        interval: group.health_check_interval_seconds().unwrap_or_default(),
        healthy_threshold: group.healthy_threshold_count().unwrap_or_default(),
        unhealthy_threshold: group.unhealthy_threshold_count().unwrap_or_default(),
    };
    let resource = TargetGroup {
        name,
        vpc: Ref::id(text(group.vpc_id())),
        protocol: text(group.protocol().map(ProtocolEnum::as_str)),
        port: group.port().unwrap_or_default(),
        health_check,
        attributes,
        tags,
    };
    let found = scope.cloud.found(arn, resource).with(Details { revision, ..Details::default() });
    Ok(Vec::from_iter((is_wanted || found.owner.is_cluster()).then_some(found)))
}

/// Creating and modifying take the same members, but share no type.
macro_rules! with_health_check {
    ($call:expr, $check:expr) => {
        $call
            .health_check_protocol($check.protocol.as_str().into())
            .set_health_check_path($check.path.clone())
            .health_check_interval_seconds($check.interval)
            .healthy_threshold_count($check.healthy_threshold)
            .unhealthy_threshold_count($check.unhealthy_threshold)
    };
}

pub async fn create(cloud: &Cloud, new: &TargetGroup) -> Result<Found> {
    let call = (cloud.session.elbv2().create_target_group())
        .name(&new.name)
        .vpc_id(new.vpc.label())
        .protocol(new.protocol.as_str().into())
        .port(new.port)
        .set_tags(elbv2::tag_list(&new.tags));
    let groups = with_health_check!(call, new.health_check).send().await?.target_groups;
    let arn = required(groups.and_then(|mut all| all.pop()?.target_group_arn))?;
    Ok(made(arn, TargetGroup { attributes: BTreeMap::new(), ..new.clone() }))
}

pub async fn update(cloud: &Cloud, arn: &str, old: &TargetGroup, new: &TargetGroup) -> Result<()> {
    let client = cloud.session.elbv2();
    if old.health_check != new.health_check {
        // A check with a path needs the codes that creation would have given it.
        let matcher =
            new.health_check.path.as_ref().map(|_| Matcher::builder().http_code("200-399").build());
        let call = client.modify_target_group().target_group_arn(arn).set_matcher(matcher);
        with_health_check!(call, new.health_check).send().await?;
    }
    let changed =
        new.attributes.iter().filter(|(key, value)| old.attributes.get(*key) != Some(value));
    let changed: Vec<_> = changed
        .map(|(key, value)| TargetGroupAttribute::builder().key(key).value(value).build())
        .collect();
    if !changed.is_empty() {
        client
            .modify_target_group_attributes()
            .target_group_arn(arn)
            .set_attributes(Some(changed))
            .send()
            .await?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, arn: &str) -> Result<()> {
    cloud.session.elbv2().delete_target_group().target_group_arn(arn).send().await?;
    Ok(())
}
