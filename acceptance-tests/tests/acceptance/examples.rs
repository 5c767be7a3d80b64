//! The examples, as a user would run them: with validation, against nodes that have to boot.

use acceptance_tests::{Cli, Sandbox, Workspace};
use anyhow::{Result, ensure};

fn live_and_end(example: &str, cli: Cli, cluster: &str, expected_nodes: usize) -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let empty = sandbox.inventory()?;
    let workspace = Workspace::with_cli(&sandbox, cli)?;
    workspace.copy_example(example)?;

    workspace.apply()?;
    let nodes = sandbox.nodes(cluster).list()?;
    assert_eq!(nodes.len(), expected_nodes, "apply ended before all nodes had joined");
    ensure!(nodes.iter().all(|node| node["status"]["conditions"][0]["status"] == "True"));
    workspace.expect_empty_plan()?;

    workspace.destroy()?;
    sandbox.expect_inventory(&empty)
}

#[test]
fn minimal_with_terraform() -> Result<()> {
    live_and_end("minimal", Cli::Terraform, "minimal.example.com", 3)
}

#[test]
fn ha_private_with_tofu() -> Result<()> {
    live_and_end("ha-private", Cli::Tofu, "ha.example.com", 6)
}
