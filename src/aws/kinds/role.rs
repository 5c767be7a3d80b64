//! IAM roles, and what IAM's kinds have in common.

use aws_sdk_iam::types::Tag;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::codes::if_present;
use super::observe::Scope;
use super::{Cloud, Depth, Result, gather, made, non_empty, role_policy};
use crate::reconcile::Found;
use crate::resources::{Kind, Role, Tags};

pub const PAGE_SIZE: i32 = 1000;

pub fn read_tags(tags: &[Tag]) -> Tags {
    tags.iter().map(|tag| (tag.key.clone(), tag.value.clone())).collect()
}

pub fn tag_list(tags: &Tags) -> Result<Option<Vec<Tag>>> {
    let tags = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build());
    Ok(Some(tags.collect::<Result<_, _>>()?))
}

/// IAM returns policies percent-encoded.
pub fn read_document(encoded: &str) -> Value {
    serde_json::from_str(&percent_decode_str(encoded).decode_utf8_lossy()).unwrap_or_default()
}

/// IAM lists neither by tag nor with tags, so names pick the few whose tags are worth reading:
/// those that end in the cluster's, and those cut to IAM's limit and given a hash.
pub fn may_be_leftover(scope: &Scope<'_>, kind: Kind, name: &str) -> bool {
    const LONGEST: usize = 64;
    const HASH: usize = 6;
    let is_shortened = name.len() == LONGEST && name.rfind('-') == Some(LONGEST - HASH - 1);
    let is_qualified =
        name.strip_suffix(&scope.cloud.cluster).is_some_and(|rest| rest.ends_with('.'));
    (is_shortened || is_qualified) && !scope.wants(kind, name)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let by_name = |names: Vec<String>| {
        gather(names.into_iter().map(|name| observe_one(scope, name)).collect())
    };
    let leftovers = async {
        if scope.depth == Depth::Wanted {
            return Ok(vec![]);
        }
        let call = scope.cloud.session.iam().list_roles().max_items(PAGE_SIZE);
        let roles = call.into_paginator().items().send().try_collect().await?;
        let mut names: Vec<String> = roles.into_iter().map(|role| role.role_name).collect();
        names.retain(|name| may_be_leftover(scope, Kind::Role, name));
        by_name(names).await
    };
    let (wanted, leftovers) = tokio::try_join!(by_name(scope.names(Kind::Role)), leftovers)?;
    Ok([wanted, leftovers].concat())
}

async fn observe_one(scope: &Scope<'_>, name: String) -> Result<Vec<Found>> {
    let reply = if_present(scope.cloud.session.iam().get_role().role_name(&name).send().await)?;
    let Some(role) = reply.and_then(|reply| reply.role) else { return Ok(vec![]) };
    let boundary =
        role.permissions_boundary().and_then(|boundary| boundary.permissions_boundary_arn());
    let resource = Role {
        name: name.clone(),
        trust_policy: read_document(role.assume_role_policy_document().unwrap_or_default()),
        permissions_boundary: non_empty(boundary),
        tags: read_tags(role.tags()),
    };
    let role = scope.cloud.found(&name, resource);
    if !role.owner.is_cluster() && !scope.wants(Kind::Role, &name) {
        return Ok(vec![]);
    }
    let (inline, attached) = tokio::try_join!(
        scope.read(Kind::RolePolicy, || role_policy::observe_inline(scope, &role)),
        scope
            .read(Kind::RolePolicyAttachment, || role_policy::observe_attached(scope.cloud, &role)),
    )?;
    Ok([inline, attached, vec![role]].concat())
}

pub async fn create(cloud: &Cloud, new: &Role) -> Result<Found> {
    let call = (cloud.session.iam().create_role())
        .role_name(&new.name)
        .assume_role_policy_document(new.trust_policy.to_string())
        .set_permissions_boundary(new.permissions_boundary.clone())
        .set_tags(tag_list(&new.tags)?);
    call.send().await?;
    Ok(made(&new.name, new.clone()))
}

pub async fn update(cloud: &Cloud, old: &Role, new: &Role) -> Result<()> {
    let (iam, name) = (cloud.session.iam(), &new.name);
    if old.trust_policy != new.trust_policy {
        let call = iam.update_assume_role_policy().role_name(name);
        call.policy_document(new.trust_policy.to_string()).send().await?;
    }
    match &new.permissions_boundary {
        boundary if *boundary == old.permissions_boundary => {}
        Some(arn) => {
            iam.put_role_permissions_boundary()
                .role_name(name)
                .permissions_boundary(arn)
                .send()
                .await?;
        }
        None => {
            if_present(iam.delete_role_permissions_boundary().role_name(name).send().await)?;
        }
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    cloud.session.iam().delete_role().role_name(name).send().await?;
    Ok(())
}
