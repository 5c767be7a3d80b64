//! The AWS resources, against the Terraform that kOps writes and the calls that it was seen to make.

mod calls;
mod expected;
mod terraform;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use terraform_provider_kops::blueprint::cloud;
use terraform_provider_kops::model::Model;
use terraform_provider_kops::problem::Problem;
use terraform_provider_kops::resources::{Ref, Resource};

use crate::compare;
use crate::scenario::Scenario;

/// A Terraform resource: its type and its attributes.
type Block = (String, Value);

pub fn check(scenario: &Scenario) -> Vec<String> {
    let resources = match resources(scenario.model()) {
        Ok(resources) => resources,
        Err(problem) => return vec![format!("refused: {problem}")],
    };
    let mut differences = dangling_references(&resources);
    let bucket = scenario.model().cluster.spec.config_store.base.split('/').nth(2).unwrap();
    differences.extend(match &scenario.aws {
        Some(aws) => compare_blocks(expected::blocks(aws, bucket), terraform::blocks(&resources)),
        None => calls::check(&scenario.folder.join("calls-create.jsonl"), &resources),
    });
    differences
}

/// User data is left empty: the node checker compares it.
fn resources(model: &Model) -> Result<Vec<Resource>, Problem> {
    let mut resources = cloud::infrastructure(model)?;
    for group in &model.groups {
        resources.extend(cloud::machines(model, group, Vec::new())?);
    }
    Ok(resources)
}

fn dangling_references(resources: &[Resource]) -> Vec<String> {
    let listed: BTreeSet<_> = resources.iter().map(Resource::key).collect();
    let dangling = resources.iter().flat_map(Resource::links).filter_map(|link| match link {
        Ref::Named(key) if !listed.contains(key) => Some(format!("{key}: named but not listed")),
        _ => None,
    });
    dangling.collect()
}

fn compare_blocks(kops: Vec<Block>, ours: Vec<Block>) -> Vec<String> {
    let [kops, ours] = [kops, ours].map(|blocks| {
        let identified = |(kind, attributes): Block| {
            let attributes = normalised("", attributes);
            let identity = name(&attributes).map_or_else(|| attributes.to_string(), str::to_owned);
            let parent = attributes["autoscaling_group_name"].as_str().unwrap_or_default();
            (format!("{kind} {parent}{identity}"), attributes)
        };
        blocks.into_iter().map(identified).collect::<BTreeMap<_, _>>()
    });
    let places: BTreeSet<_> = kops.keys().chain(ours.keys()).collect();
    let at = |place: &String| compare::entries(place, kops.get(place), ours.get(place));
    places.into_iter().flat_map(at).collect()
}

/// What references to a resource call it. An alias record's name does not tell A from AAAA.
fn name(attributes: &Value) -> Option<&str> {
    let is_key_pair = attributes["public_key"].is_string();
    let tagged = if is_key_pair { &attributes["key_name"] } else { &attributes["tags"]["Name"] };
    tagged.as_str().or(attributes["name"].as_str().filter(|_| attributes["alias"].is_null()))
}

/// Drops what is unset, and sorts the lists whose order means nothing. That of statements is kept,
/// because the kops CLI rewrites a policy that has another.
fn normalised(key: &str, value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .filter(|(_, value)| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty))
            .map(|(key, value)| (key.clone(), normalised(&key, value)))
            .collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(|item| normalised("", item)).collect();
            if !["Statement", "override"].contains(&key) {
                items.sort_by_cached_key(Value::to_string);
            }
            items.into()
        }
        scalar => scalar,
    }
}
