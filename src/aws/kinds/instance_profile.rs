//! Instance profiles, each with at most one role.

use super::codes::if_present;
use super::observe::Scope;
use super::role::{PAGE_SIZE, by_name, read_tags, tag_list};
use super::{Cloud, Result, made};
use crate::reconcile::Found;
use crate::resources::{InstanceProfile, InstanceProfileRole, Kind, Ref};

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let listed = async {
        let call = scope.cloud.session.iam().list_instance_profiles().max_items(PAGE_SIZE);
        let profiles = call.into_paginator().items().send().try_collect().await?;
        Ok(profiles.into_iter().map(|profile| profile.instance_profile_name).collect())
    };
    by_name(scope, Kind::InstanceProfile, listed, |name| observe_one(scope.cloud, name)).await
}

async fn observe_one(cloud: &Cloud, name: String) -> Result<Vec<Found>> {
    let call = cloud.session.iam().get_instance_profile().instance_profile_name(&name);
    let Some(profile) = if_present(call.send().await)?.and_then(|reply| reply.instance_profile)
    else {
        return Ok(vec![]);
    };
    let whole =
        cloud.found(name.clone(), InstanceProfile { name, tags: read_tags(profile.tags()) });
    let member = profile.roles().first().map(|role| {
        let role = Ref::to(Kind::Role, role.role_name());
        Found::new(
            "",
            InstanceProfileRole { profile: whole.resource.reference(), role },
            whole.owner,
        )
    });
    Ok(member.into_iter().chain([whole]).collect())
}

pub async fn create(cloud: &Cloud, new: &InstanceProfile) -> Result<Found> {
    let call = cloud.session.iam().create_instance_profile().instance_profile_name(&new.name);
    call.set_tags(tag_list(&new.tags)?).send().await?;
    Ok(made(&new.name, new.clone()))
}

pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    cloud.session.iam().delete_instance_profile().instance_profile_name(name).send().await?;
    Ok(())
}

pub async fn add_role(cloud: &Cloud, new: &InstanceProfileRole) -> Result<()> {
    let call = cloud.session.iam().add_role_to_instance_profile().role_name(new.role.label());
    call.instance_profile_name(new.profile.label()).send().await?;
    Ok(())
}

pub async fn replace_role(
    cloud: &Cloud,
    old: &InstanceProfileRole,
    new: &InstanceProfileRole,
) -> Result<()> {
    if_present(remove_role(cloud, old).await)?;
    add_role(cloud, new).await
}

pub async fn remove_role(cloud: &Cloud, old: &InstanceProfileRole) -> Result<()> {
    let call = cloud.session.iam().remove_role_from_instance_profile().role_name(old.role.label());
    call.instance_profile_name(old.profile.label()).send().await?;
    Ok(())
}
