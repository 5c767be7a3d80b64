//! What load balancers and target groups have in common. AWS lists them by name, or else whole.

use std::collections::BTreeMap;

use aws_sdk_elasticloadbalancingv2::types::Tag;

use super::codes::if_present;
use super::observe::Scope;
use super::{Cloud, Depth, Result, gather, text};
use crate::resources::Tags;

pub const NAMES_PER_CALL: usize = 20;
pub const PAGE_SIZE: i32 = 400;

/// Lists the wanted names alone if that is enough: the kops CLI renames what it replaces, and a call
/// that names a missing one fails. From a whole listing, keeps those whose tags are worth reading.
pub async fn candidates<T, List: Future<Output = Result<Vec<T>>>>(
    scope: &Scope<'_>,
    wanted: Vec<String>,
    name_of: fn(&T) -> Option<&str>,
    list: impl Fn(Option<Vec<String>>) -> List,
) -> Result<Vec<T>> {
    if scope.depth == Depth::Wanted
        && scope.ledger.is_some()
        && let Some(listed) = if_present(list(Some(wanted)).await)?
    {
        return Ok(listed);
    }
    // What is left of the cluster's name after the longest prefix, in a name of 32 characters.
    let stem: String = scope.cloud.cluster.replace('.', "-").chars().take(8).collect();
    let mut listed = list(None).await?;
    listed.retain(|one| {
        scope.depth == Depth::Everything || name_of(one).is_some_and(|name| name.contains(&stem))
    });
    Ok(listed)
}

/// By ARN.
pub async fn tags_of(cloud: &Cloud, arns: Vec<String>) -> Result<BTreeMap<String, Tags>> {
    let mut reads = vec![];
    for arns in arns.chunks(NAMES_PER_CALL) {
        let call = cloud.session.elbv2().describe_tags().set_resource_arns(Some(arns.to_vec()));
        reads.push(async { Ok(call.send().await?.tag_descriptions.unwrap_or_default()) });
    }
    let read = |tags: &[Tag]| tags.iter().map(|tag| (text(tag.key()), text(tag.value()))).collect();
    Ok(gather(reads)
        .await?
        .iter()
        .map(|one| (text(one.resource_arn()), read(one.tags())))
        .collect())
}

pub fn tag_list(tags: &Tags) -> Option<Vec<Tag>> {
    Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect())
}

pub fn revision(tags: &Tags) -> u64 {
    tags.get("kops.k8s.io/revision").and_then(|revision| revision.parse().ok()).unwrap_or_default()
}
