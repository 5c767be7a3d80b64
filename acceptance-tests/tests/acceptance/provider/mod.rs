//! What Terraform sees of the provider: its schema, plans, state and errors.

mod adoption;
mod built_by_kops;
mod configuration;
mod go_state;
mod refresh;
mod revisions;
mod secrets;
mod updater;

use acceptance_tests::{Cli, Sandbox, Workspace};
use anyhow::{Result, ensure};

const NAME: &str = "one.example.com";
const CLUSTER: &str = "kops_cluster.this";
const GROUP: &str = "kops_instance_group.nodes";

/// A cluster and one group. There is no updater, so an apply reaches only the state store.
const ATTRIBUTES: &str = include_str!("attributes.tf");
/// The same cluster and group, as eddycharly/kops 1.25 spells them.
const OLD_DIALECT: &str = include_str!("old_dialect.tf");
/// The same cluster and group, from `MANIFEST`.
const FROM_MANIFEST: &str = include_str!("from_manifest.tf");
/// What `ATTRIBUTES` needs to be built on AWS.
const WITH_UPDATER: &str = include_str!("updater.tf");
const MANIFEST: &str = include_str!("manifest.yaml");

fn workspace(sandbox: &Sandbox, cli: Cli, configuration: &str) -> Result<Workspace> {
    let workspace = Workspace::with_cli(sandbox, cli)?;
    workspace.write("main.tf", configuration)?;
    workspace.write("manifest.yaml", MANIFEST)?;
    Ok(workspace)
}

fn applied(configuration: &str) -> Result<(Sandbox, Workspace)> {
    let sandbox = Sandbox::start()?;
    let workspace = workspace(&sandbox, Cli::Terraform, configuration)?;
    workspace.apply()?;
    Ok((sandbox, workspace))
}

/// Adds a line to the body of the cluster in `ATTRIBUTES`.
fn add_to_cluster(workspace: &Workspace, line: &str) -> Result<()> {
    workspace.edit("main.tf", "cloud_provider {", &format!("{line}\n  cloud_provider {{"))
}

fn stored(sandbox: &Sandbox, key: &str) -> Result<String> {
    Ok(sandbox.store(NAME)?.remove(key).unwrap_or_default())
}

/// Does what `kops edit` would.
fn edit_store(sandbox: &Sandbox, key: &str, from: &str, to: &str) -> Result<()> {
    let text = stored(sandbox, key)?;
    ensure!(text.contains(from), "{key} does not contain {from:?}:\n{text}");
    sandbox.put_object("kops-state", &format!("{NAME}/{key}"), &text.replacen(from, to, 1))
}

/// The revisions of the cluster and of the group.
fn revisions(workspace: &Workspace) -> Result<[i64; 2]> {
    let revision = |address| workspace.show(address).map(|it| it["revision"].as_i64().unwrap_or(0));
    Ok([revision(CLUSTER)?, revision(GROUP)?])
}
