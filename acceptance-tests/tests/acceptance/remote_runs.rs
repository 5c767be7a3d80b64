//! Runs as HCP Terraform makes them: on bare machines, with a role for each phase.

use std::collections::BTreeSet;
use std::fs;

use acceptance_tests::{Principal, Sandbox, Workspace};
use anyhow::Result;

/// A machine with no tools and no keys, but a token that the role accepts.
fn machine(sandbox: &Sandbox) -> Result<(Workspace, String)> {
    let mut workspace = Workspace::new(sandbox)?;
    workspace.copy_example_without_nodes("minimal")?;
    workspace.set_env("PATH", "/nonexistent");
    ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"]
        .into_iter()
        .for_each(|name| workspace.unset_env(name));
    workspace.write("../token", "sandbox")?;
    let token = workspace.path().join("../token").to_string_lossy().into_owned();
    Ok((workspace, token))
}

fn callers(sandbox: &Sandbox) -> Result<BTreeSet<String>> {
    let calls =
        sandbox.take_calls()?.into_iter().filter(|call| call.action != "AssumeRoleWithWebIdentity");
    Ok(calls.map(|call| call.principal).collect())
}

#[test]
fn a_plan_saved_under_one_role_is_applied_elsewhere_under_another() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let phase = |role: &str| -> Result<Workspace> {
        let (mut workspace, token) = machine(&sandbox)?;
        workspace.set_env("AWS_ROLE_ARN", &sandbox.seed_role(role, Principal::Visitor, None)?);
        workspace.set_env("AWS_WEB_IDENTITY_TOKEN_FILE", &token);
        Ok(workspace)
    };
    let (planner, applier) = (phase("read-only")?, phase("apply")?);

    planner.run(&["plan", "-out=saved"])?.succeeded()?;
    assert_eq!(callers(&sandbox)?, ["role/read-only".to_owned()].into());
    fs::copy(planner.path().join("saved"), applier.path().join("saved"))?;
    applier.run(&["apply", "saved"])?.succeeded()?;
    assert_eq!(callers(&sandbox)?, ["role/apply".to_owned()].into());

    planner.write("terraform.tfstate", &applier.read("terraform.tfstate")?)?;
    assert!(!planner.expect_empty_plan()?.says("Warning: Cannot check"));
    Ok(())
}

#[test]
fn dynamic_credentials_come_through_a_shared_config_file() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (workspace, token) = machine(&sandbox)?;
    let role = sandbox.seed_role("alias", Principal::Visitor, None)?;
    workspace.write(
        "../alias",
        &format!("[default]\nrole_arn = {role}\nweb_identity_token_file = {token}\n"),
    )?;
    workspace.write(
        "provider_override.tf",
        "provider \"kops\" {\naws {\nshared_config_files = [\"../alias\"]\n}\n}\n",
    )?;

    workspace.run(&["plan"])?.succeeded()?;

    assert_eq!(callers(&sandbox)?, ["role/alias".to_owned()].into());
    Ok(())
}
