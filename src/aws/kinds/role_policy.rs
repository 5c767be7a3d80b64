//! The inline and attached policies of roles.

use serde_json::Value;

use super::codes::if_present;
use super::observe::Scope;
use super::role::read_document;
use super::{Cloud, Depth, Result, gather, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{Resource, RolePolicy, RolePolicyAttachment};

/// Reads the documents of the wanted policies, and only the names of any others.
pub async fn observe_inline(scope: &Scope<'_>, role: &Found) -> Result<Vec<Found>> {
    let iam = scope.cloud.session.iam();
    let found = |name: &str, document| {
        let is_kops_name = name.strip_prefix("additional.").unwrap_or(name) == role.id;
        let resource =
            RolePolicy { role: role.resource.reference(), name: name.to_owned(), document };
        Found::new("", resource, if is_kops_name { role.owner } else { Owner::Other })
    };
    let (mut wanted, mut reads) = (vec![], vec![]);
    for resource in scope.wanted {
        if let Resource::RolePolicy(policy) = resource
            && policy.role.label() == role.id
        {
            wanted.push(&policy.name);
            reads.push(async move {
                let call = iam.get_role_policy().role_name(&role.id).policy_name(&policy.name);
                let reply = if_present(call.send().await)?;
                Ok(Vec::from_iter(
                    reply.map(|reply| found(&policy.name, read_document(&reply.policy_document))),
                ))
            });
        }
    }
    let others = async {
        if scope.depth == Depth::Wanted {
            return Ok(vec![]);
        }
        let call = iam.list_role_policies().role_name(&role.id);
        let names = call.into_paginator().items().send().try_collect().await?;
        let others = names.iter().filter(|name| !wanted.contains(name));
        Ok(others.map(|name| found(name, Value::Null)).collect())
    };
    let (wanted, others) = tokio::try_join!(gather(reads), others)?;
    Ok([wanted, others].concat())
}

pub async fn observe_attached(cloud: &Cloud, role: &Found) -> Result<Vec<Found>> {
    let call = cloud.session.iam().list_attached_role_policies().role_name(&role.id);
    let policies = call.into_paginator().items().send().try_collect().await?;
    let found = policies.iter().map(|policy| {
        let resource = RolePolicyAttachment {
            role: role.resource.reference(),
            policy_arn: text(policy.policy_arn()),
        };
        Found::new("", resource, role.owner)
    });
    Ok(found.collect())
}

pub async fn put(cloud: &Cloud, new: &RolePolicy) -> Result<()> {
    let call = cloud.session.iam().put_role_policy().role_name(new.role.label());
    call.policy_name(&new.name).policy_document(new.document.to_string()).send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, old: &RolePolicy) -> Result<()> {
    let call = cloud.session.iam().delete_role_policy().role_name(old.role.label());
    call.policy_name(&old.name).send().await?;
    Ok(())
}

pub async fn attach(cloud: &Cloud, new: &RolePolicyAttachment) -> Result<()> {
    let call = cloud.session.iam().attach_role_policy().role_name(new.role.label());
    call.policy_arn(&new.policy_arn).send().await?;
    Ok(())
}

pub async fn detach(cloud: &Cloud, old: &RolePolicyAttachment) -> Result<()> {
    let call = cloud.session.iam().detach_role_policy().role_name(old.role.label());
    call.policy_arn(&old.policy_arn).send().await?;
    Ok(())
}
