//! Three clusters that real kOps 1.36.2 has built, from the same manifests.

use std::fs;
use std::path::Path;

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace, reference};
use anyhow::{Context, Result};
use serde_json::Value;
use terraform_provider_kops::yaml;

#[allow(dead_code)]
#[path = "../conformance/compare.rs"]
mod compare;

/// Differences that do not change what a store means.
const EXPECTED: &[&str] = &[
    "keys: only we have clusteraddons/terraform-provider-kops/*",
    // Times, keys and tokens are new in each run.
    "* .metadata.creationTimestamp: kOps has *",
    "igconfig/* .CAs.* line *: kOps has *",
    "igconfig/* .KeypairIDs.*: kOps has *",
    "igconfig/* .APIServerConfig.ServiceAccountPublicKeys line *: kOps has *",
    "pki/private/* .spec.primaryId: kOps has *",
    "pki/private/* .spec.keys[0].*: kOps has *",
    "secrets/* .Data: kOps has *",
    // Neither side had the published digest.
    "igconfig/* .Assets.*/protokube,*",
    // This follows the manifest's bytes.
    "addons/bootstrap-channel.yaml *.manifestHash: kOps has *",
];

#[test]
fn small() -> Result<()> {
    live_and_end("small", "s.example.com", 61)
}

#[test]
fn medium() -> Result<()> {
    live_and_end("medium", "m.example.com", 132)
}

#[test]
fn large() -> Result<()> {
    live_and_end("large", "l.example.com", 258)
}

/// `most_calls` is a third of what kOps takes to find no change.
fn live_and_end(size: &str, cluster: &str, most_calls: usize) -> Result<()> {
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
    let calls = sandbox.take_calls()?;
    assert!(!calls.iter().any(|call| call.write), "a plan wrote");
    assert!(calls.len() <= most_calls, "{} calls", calls.len());

    // The last group is one of workers.
    let (before, after) = manifest.rsplit_once("maxSize: ").context("no group")?;
    workspace.write("cluster.yaml", &format!("{before}maxSize: 1{after}"))?;
    workspace.apply()?;
    let calls = sandbox.take_calls()?;
    let writes = calls.iter().filter(|call| call.writes_outside_store()).map(ToString::to_string);
    assert_eq!(Vec::from_iter(writes), ["autoscaling:UpdateAutoScalingGroup"]);
    let count = |action| calls.iter().filter(|call| call.action == action).count();
    assert_eq!(count("DescribeVpcs"), 2, "AWS is read once for the plan and once for the apply");
    assert_eq!(count("ListRoles") + count("ListInstanceProfiles"), 0);

    workspace.destroy()?;
    assert!(!sandbox.take_calls()?.iter().any(|call| call.action == "ListRoles"));
    sandbox.expect_inventory(&empty)
}

fn expect_same_store(sandbox: &Sandbox, cluster: &str, recording: &Path) -> Result<()> {
    let store = sandbox.store(cluster)?;
    let listing = fs::read_to_string(recording.join("store-keys.tsv"))?;
    let prefix = format!("kops-state\t{cluster}/");
    let recorded =
        listing.lines().filter_map(|line| line.strip_prefix(&prefix)?.split('\t').next());
    let mut differences = compare::sets("keys", recorded, store.keys().map(String::as_str));

    for (key, ours) in &store {
        let Ok(kops) = fs::read_to_string(recording.join("store").join(key)) else { continue };
        let is_manifest = key.starts_with("addons/") && !key.ends_with("bootstrap-channel.yaml");
        differences.extend(match is_manifest {
            // The conformance suite compares what is in each object.
            true => compare::sets(key, object_names(&kops), object_names(ours)),
            false => compare::documents(key, &kops, ours),
        });
    }
    differences.retain(|found| !EXPECTED.iter().any(|pattern| compare::fits(pattern, found)));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    Ok(())
}

fn object_names(manifest: &str) -> Vec<String> {
    let name = |object: &Value| {
        let metadata = &object["metadata"];
        format!("{} {} {}", object["kind"], metadata["namespace"], metadata["name"])
    };
    yaml::parse_all(manifest).expect("a manifest is YAML").iter().map(name).collect()
}
