//! The examples that run on the older line.

use acceptance_tests::{Sandbox, Workspace};
use anyhow::Result;
use serde_json::json;

use super::{expect_iam_left_to_its_owner, kops_version, seed_instance_roles, visitor};
use crate::instance_metadata::http_tokens;

#[test]
fn assumed_role() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (workspace, role) = visitor(&sandbox)?;
    seed_instance_roles(&sandbox, "delegated.example.com")?;
    let before = sandbox.inventory()?;
    workspace.copy_example_without_nodes("assumed-role")?;
    workspace.set_variables(&json!({ "role_arn": role }))?;

    assert!(
        workspace.apply()?.says("nodes.delegated.example.com"),
        "no word of the missing policy"
    );
    workspace.expect_empty_plan()?;
    workspace.destroy()?;
    expect_iam_left_to_its_owner(&sandbox)?;
    sandbox.expect_inventory(&before)
}

#[test]
fn existing_vpc() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let network = sandbox.seed_network("us-east-1", "10.40.0.0/16")?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_example_without_nodes("existing-vpc")?;
    workspace
        .set_variables(&json!({ "vpc_id": network.vpc_id, "subnets": network.public_subnets }))?;

    workspace.apply()?;
    assert_eq!(kops_version(&sandbox, "tenant.example.com")?, "1.31.0");
    let index = &sandbox.store("tenant.example.com")?["addons/bootstrap-channel.yaml"];
    for addon in ["cluster-autoscaler", "metrics-server", "nodelocaldns", "node-problem-detector"] {
        assert!(index.contains(addon), "{addon} is missing");
    }
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn yaml_groups() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_example_without_nodes("yaml-groups")?;

    workspace.apply()?;
    assert_eq!(http_tokens(&sandbox, "web.yaml.example.com")?, "required");
    assert_eq!(http_tokens(&sandbox, "legacy.yaml.example.com")?, "optional");
    workspace.expect_empty_plan().map(drop)
}
