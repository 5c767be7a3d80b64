//! IAM roles, and what IAM's kinds have in common.

use aws_sdk_iam::types::Tag;
use futures::FutureExt;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::codes::{if_present, unless_denied};
use super::observe::Scope;
use super::{Cloud, Result, gather, made, non_empty, role_policy};
use crate::reconcile::Found;
use crate::resources::{Kind, Role, Tags, is_within};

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
fn may_be_leftover(name: &str, cluster: &str) -> bool {
    const LONGEST: usize = 64;
    const HASH: usize = 6;
    is_within(name, cluster)
        || (name.len() == LONGEST && name.rfind('-') == Some(LONGEST - HASH - 1))
}

/// Reads the wanted names at once, and then any leftovers among those in the ledger, or `listed`.
pub async fn by_name<Read: Future<Output = Result<Vec<Found>>>>(
    scope: &Scope<'_>,
    kind: Kind,
    listed: impl Future<Output = Result<Vec<String>>>,
    read: impl Fn(String) -> Read,
) -> Result<Vec<Found>> {
    let leftovers = async {
        let mut names = match scope.ledger {
            _ if !scope.seeks_leftovers(kind) => vec![],
            Some(ledger) => ledger.names(kind),
            None => {
                let listed = listed.await?.into_iter();
                listed.filter(|name| may_be_leftover(name, &scope.cloud.cluster)).collect()
            }
        };
        names.retain(|name| !scope.wants(kind, name));
        gather(names.into_iter().map(|name| read(name).map(unless_denied)).collect()).await
    };
    let wanted = gather(scope.names(kind).into_iter().map(&read).collect());
    let (wanted, leftovers) = tokio::try_join!(wanted, leftovers)?;
    Ok([wanted, leftovers].concat())
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let listed = async {
        let call = scope.cloud.session.iam().list_roles().max_items(PAGE_SIZE);
        let roles = call.into_paginator().items().send().try_collect().await?;
        Ok(roles.into_iter().map(|role| role.role_name).collect())
    };
    by_name(scope, Kind::Role, listed, |name| observe_one(scope, name)).await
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
