//! Three clusters that real kOps 1.36.2 has built, from the same manifests.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace, reference};
use anyhow::{Context, Result};
use serde_json::Value;
use terraform_provider_kops::yaml;

#[test]
fn small() -> Result<()> {
    live_and_end("small", "s.example.com")
}

#[test]
fn medium() -> Result<()> {
    live_and_end("medium", "m.example.com")
}

#[test]
fn large() -> Result<()> {
    live_and_end("large", "l.example.com")
}

fn live_and_end(size: &str, cluster: &str) -> Result<()> {
    let Some(recording) = reference(&format!("peer-runs/{size}")) else { return Ok(()) };
    let manifest = fs::read_to_string(recording.join("input.yaml"))?;
    let sandbox = Sandbox::start()?;
    let empty = sandbox.inventory()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.write_manifest(&manifest, WITHOUT_NODES)?;

    workspace.apply()?;
    if recording.join("store").exists() {
        expect_same_store(&sandbox, cluster, &recording)?;
    }
    sandbox.take_calls()?;
    workspace.expect_empty_plan()?;
    assert!(!sandbox.take_calls()?.iter().any(|call| call.write), "a plan wrote");

    // The last group is one of workers.
    let (before, after) = manifest.rsplit_once("maxSize: ").context("no group")?;
    workspace.write("cluster.yaml", &format!("{before}maxSize: 1{after}"))?;
    workspace.apply()?;
    let calls = sandbox.take_calls()?;
    let writes = calls.iter().filter(|call| call.writes_outside_store()).map(ToString::to_string);
    assert_eq!(Vec::from_iter(writes), ["autoscaling:UpdateAutoScalingGroup"]);

    workspace.destroy()?;
    sandbox.expect_inventory(&empty)
}

fn expect_same_store(sandbox: &Sandbox, cluster: &str, recording: &Path) -> Result<()> {
    let store = sandbox.store(cluster)?;
    let listing = fs::read_to_string(recording.join("store-keys.tsv"))?;
    let prefix = format!("kops-state\t{cluster}/");
    let recorded: BTreeSet<_> =
        listing.lines().filter_map(|line| line.strip_prefix(&prefix)?.split('\t').next()).collect();
    let written: BTreeSet<_> = store.keys().map(String::as_str).collect();
    let mut differences: Vec<_> = recorded
        .symmetric_difference(&written)
        .map(|key| format!("{key}: on one side only"))
        .collect();

    for key in recorded.intersection(&written) {
        let Ok(theirs) = fs::read_to_string(recording.join("store").join(key)) else { continue };
        compare(key, &meaning(&theirs), &meaning(&store[*key]), &mut differences);
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    Ok(())
}

fn meaning(text: &str) -> Value {
    yaml::parse(text).unwrap_or_else(|_| text.into())
}

fn compare(path: &str, theirs: &Value, ours: &Value, differences: &mut Vec<String>) {
    match (theirs, ours) {
        (Value::Object(left), Value::Object(right)) => {
            for key in BTreeSet::from_iter(left.keys().chain(right.keys())) {
                compare(&format!("{path}.{key}"), &theirs[key], &ours[key], differences);
            }
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            for (index, (left, right)) in left.iter().zip(right).enumerate() {
                compare(&format!("{path}[{index}]"), left, right, differences);
            }
        }
        _ if theirs == ours => {}
        _ => differences.push(format!("{path}: kOps has {theirs}, we have {ours}")),
    }
}
