//! `channels` applies each new manifest over the old one, and prunes only where the index says.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use terraform_provider_kops::release::LINES;
use terraform_provider_kops::spec::Map;
use terraform_provider_kops::{addons, yaml};

use super::server::ApiServer;
use super::variants::{self, Channel, Variant};
use super::{identity, is_foundation};
use crate::scenario;

/// The steps from the last Kubernetes minor of each line to the first of the next.
fn crossings(variant: &Variant) -> Vec<(u64, u64)> {
    let steps = LINES.windows(2).map(|pair| *pair[0].kubernetes_minors.end());
    let minors = variant.minors();
    let possible = |last: &u64| minors.iter().any(|minor| minor <= last);
    steps.filter(possible).map(|last| (last, last + 1)).collect()
}

fn upgrade(
    variant: &Variant,
    (from, to): (u64, u64),
    vendor_files: &Map<String>,
) -> Result<(Channel, Channel)> {
    let old = Channel::of(variant.model(from)?, vendor_files)?;
    let mut model = variant.model(to)?;
    model.facts.listed_addons =
        addons::listed_in(&old.index).into_iter().map(|addon| addon.name).collect();
    Ok((old, Channel::of(model, vendor_files)?))
}

fn successor<'a>(old: &Value, new: &'a Channel) -> Option<&'a Value> {
    new.objects.iter().find(|object| identity(object) == identity(old))
}

fn is_pruned(object: &Value, index: &Value) -> bool {
    let metadata = &object["metadata"];
    let has_label = |term: &str| {
        term.split_once('=').is_some_and(|(key, value)| metadata["labels"][key] == value)
    };
    let finds = |search: &Value| {
        search["kind"] == object["kind"]
            && search["labelSelector"].as_str().is_some_and(|all| all.split(',').all(has_label))
            && search["namespaces"]
                .as_array()
                .is_none_or(|all| all.contains(&metadata["namespace"]))
    };
    let entries = index["spec"]["addons"].as_array().into_iter().flatten();
    entries.filter_map(|entry| entry["prune"]["kinds"].as_array()).flatten().any(finds)
}

#[test]
fn an_upgrade_leaves_nothing_behind() -> Result<()> {
    let (mut pruned, mut left) = (0, Vec::new());
    for variant in variants::all()? {
        let minors = variant.minors();
        for step in minors.windows(2).map(|pair| (pair[0], pair[1])).chain(crossings(&variant)) {
            let (old, new) = upgrade(&variant, step, &Map::new())?;
            let index = yaml::parse(&new.index)?;
            for object in old.objects.iter().filter(|object| successor(object, &new).is_none()) {
                match is_pruned(object, &index) {
                    true => pruned += 1,
                    false => {
                        left.push(format!("{} {step:?}: {}", variant.name(), identity(object)))
                    }
                }
            }
        }
    }
    ensure!(left.is_empty(), "left behind:\n{}", left.join("\n"));
    ensure!(pruned > 0, "no upgrade drops an object");
    Ok(())
}

#[test]
fn kubernetes_accepts_each_lines_addons_over_the_previous_lines() -> Result<()> {
    let vendor_files = scenario::vendor_files();
    if vendor_files.is_empty() {
        return Ok(());
    }
    let mut changes = BTreeMap::new();
    for variant in variants::all()? {
        for step in crossings(&variant) {
            let (old, new) = upgrade(&variant, step, &vendor_files)?;
            for old in old.objects {
                let new = successor(&old, &new).filter(|new| **new != old || is_foundation(new));
                let Some(new) = new.cloned() else { continue };
                // A webhook that nothing serves would block whatever came after it.
                let turn = (!is_foundation(&old), old.get("webhooks").is_some());
                changes.insert((turn, format!("{old}{new}")), (old, new));
            }
        }
    }

    let mut server = ApiServer::start()?;
    let mut refusals = Vec::new();
    for (old, new) in changes.values() {
        let error = replace(&mut server, old, new).err();
        refusals.extend(error.map(|error| format!("{}: {error:#}", identity(old))));
    }
    ensure!(refusals.is_empty(), "refused:\n{}", refusals.join("\n"));

    let deployment = changes.values().find(|(old, _)| old["kind"] == "Deployment");
    let (old, mut new) = deployment.context("no deployment changes")?.clone();
    new["spec"]["selector"]["matchLabels"]["generation"] = json!("2");
    new["spec"]["template"]["metadata"]["labels"]["generation"] = json!("2");
    let refusal = replace(&mut server, &old, &new).err().context("a new selector passes")?;
    ensure!(refusal.to_string().contains("immutable"), "{refusal}");
    Ok(())
}

/// Only a foundation stays afterwards, so that variants do not meet.
fn replace(server: &mut ApiServer, old: &Value, new: &Value) -> Result<()> {
    server.apply(old, false).context("the old one")?;
    let replaced = server.apply(new, false);
    if new["kind"] == "CustomResourceDefinition" {
        server.wait_until_served(new)?;
    } else if !is_foundation(new) {
        server.delete(old)?;
    }
    replaced
}
