//! Nothing lost, leaked or doubled. `docs/guides/guarantees.md` says what each test stands for.

mod crashes;
mod destroy;
mod failures;
mod input;
mod keys;
mod life;
mod races;

use std::collections::BTreeMap;

use acceptance_tests::{Effect, Fault, Inventory, Sandbox, WITHOUT_NODES, Workspace};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const BUCKET: &str = "kops-state";
const SMALL: &str = "s.example.com";
const SMALL_MANIFEST: &str = include_str!("small.yaml");
const LEASE: &str = "clusteraddons/terraform-provider-kops/lease.json";

fn small(sandbox: &Sandbox) -> Result<Workspace> {
    let workspace = Workspace::new(sandbox)?;
    workspace.write_manifest(SMALL_MANIFEST, WITHOUT_NODES)?;
    Ok(workspace)
}

/// What an undisturbed create of the small cluster leaves.
fn small_inventory() -> Result<Inventory> {
    let sandbox = Sandbox::start()?;
    small(&sandbox)?.apply()?;
    sandbox.inventory()
}

fn add_to(workspace: &Workspace, resource: &str, body: &str) -> Result<()> {
    let block = format!("resource \"{resource}\" \"this\" {{\n{body}\n}}\n");
    workspace.write(&format!("{resource}_override.tf"), &block)
}

/// Keysets and tokens, which differ from run to run.
fn is_secret(key: &str) -> bool {
    key.starts_with("pki/private/") || key.starts_with("secrets/")
}

fn secrets(sandbox: &Sandbox, cluster: &str) -> Result<BTreeMap<String, String>> {
    Ok(sandbox.store(cluster)?.into_iter().filter(|(key, _)| is_secret(key)).collect())
}

fn expect_nothing_tainted(workspace: &Workspace) -> Result<()> {
    let state = workspace.read("terraform.tfstate").unwrap_or_default();
    ensure!(!state.contains("\"tainted\""), "a resource is tainted:\n{state}");
    Ok(())
}
