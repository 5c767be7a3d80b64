//! One session serves every service, so a role need not trust itself.

use std::collections::BTreeSet;
use std::time::Duration;

use acceptance_tests::{Call, Effect, Fault, Principal, Sandbox, Settings, Workspace};
use anyhow::{Context, Result};
use serde_json::json;

/// The visitor may do nothing but assume the role `builder`, which trusts nobody else.
fn as_visitor(sandbox: &Sandbox, external_id: Option<&str>) -> Result<(Workspace, String)> {
    let role = sandbox.seed_role("builder", Principal::Visitor, external_id)?;
    let mut workspace = Workspace::new(sandbox)?;
    workspace.act_as(sandbox, Principal::Visitor)?;
    workspace.copy_example_without_nodes("minimal")?;
    Ok((workspace, role))
}

fn configure(workspace: &Workspace, aws: &str) -> Result<()> {
    let block = format!("provider \"kops\" {{\naws {{\n{aws}\n}}\n}}");
    workspace.edit("versions.tf", "provider \"kops\" {}", &block)
}

fn assume_role(role: &str, more: &str) -> String {
    format!("assume_role {{\nrole_arn = {role:?}\n{more}\n}}")
}

/// Applies, and checks that the role made every call and never tried to assume itself.
fn expect_role_builds(sandbox: &Sandbox, workspace: &Workspace) -> Result<Vec<Call>> {
    workspace.apply()?;
    workspace.expect_empty_plan()?;
    let (sts, others): (Vec<_>, Vec<_>) =
        sandbox.take_calls()?.into_iter().partition(|call| call.service == "sts");

    let callers: BTreeSet<_> = others.iter().map(|call| call.principal.as_str()).collect();
    assert_eq!(callers, ["role/builder"].into());
    for service in ["autoscaling", "ec2", "events", "iam", "route53", "s3", "sqs"] {
        assert!(others.iter().any(|call| call.service == service), "no call to {service}");
    }
    let refused: Vec<_> = sts.iter().filter(|call| call.error.is_some()).collect();
    assert!(refused.is_empty(), "{refused:?}");
    Ok(sts.into_iter().filter(|call| call.action == "AssumeRole").collect())
}

#[test]
fn a_role_from_the_provider_block_serves_every_service() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (workspace, role) = as_visitor(&sandbox, Some("agreed"))?;
    let options = "external_id = \"agreed\"\nsession_name = \"release\"\nduration = \"20m\"";
    configure(&workspace, &assume_role(&role, options))?;

    let assumed = expect_role_builds(&sandbox, &workspace)?;
    let params = &assumed.first().context("no role was assumed")?.params;
    assert_eq!(params["RoleSessionName"], "release");
    assert_eq!(params["DurationSeconds"], 1200);
    workspace.destroy().map(drop)
}

#[test]
fn a_role_from_a_profile_is_not_assumed_again() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (mut workspace, role) = as_visitor(&sandbox, None)?;
    let [key, secret] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| {
        let setting = format!("{} = {}", name.to_lowercase(), workspace.environment()[name]);
        workspace.unset_env(name);
        setting
    });
    let profiles = format!(
        "[profile visitor]\n{key}\n{secret}\n\n\
         [profile builder]\nrole_arn = {role}\nsource_profile = visitor\n"
    );
    workspace.write("../home/.aws/config", &profiles)?;
    configure(&workspace, &format!("profile = \"builder\"\n{}", assume_role(&role, "")))?;

    expect_role_builds(&sandbox, &workspace).map(drop)
}

#[test]
fn a_caller_that_is_the_role_does_not_assume_it() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let role = sandbox.seed_role("builder", Principal::Outsider, None)?;
    let session =
        sandbox.aws("sts:AssumeRole", json!({ "RoleArn": role, "RoleSessionName": "pipeline" }))?;
    let mut workspace = Workspace::new(&sandbox)?;
    for (name, member) in [
        ("AWS_ACCESS_KEY_ID", "AccessKeyId"),
        ("AWS_SECRET_ACCESS_KEY", "SecretAccessKey"),
        ("AWS_SESSION_TOKEN", "SessionToken"),
    ] {
        workspace.set_env(name, session["Credentials"][member].as_str().context(member)?);
    }
    workspace.copy_example_without_nodes("minimal")?;
    configure(&workspace, &assume_role(&role, ""))?;

    assert!(expect_role_builds(&sandbox, &workspace)?.is_empty());
    Ok(())
}

#[test]
fn a_run_outlasts_its_session() -> Result<()> {
    let lifetime = Duration::from_secs(5);
    let session_seconds = Some(lifetime.as_secs());
    let sandbox = Sandbox::with(Settings { session_seconds, ..Settings::default() })?;
    let (workspace, role) = as_visitor(&sandbox, None)?;
    configure(&workspace, &assume_role(&role, ""))?;

    sandbox.inject(Fault::new(Effect::Hold).on("ec2:CreateVpc"))?;
    let mut apply = workspace.start_apply()?;
    apply.wait_for_hold(&sandbox)?.context("no VPC was created")?;
    std::thread::sleep(lifetime);
    sandbox.clear_faults()?;
    apply.wait()?.succeeded().map(drop)
}

#[test]
fn a_role_that_refuses_the_caller_is_named() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (workspace, role) = as_visitor(&sandbox, Some("agreed"))?;
    configure(&workspace, &assume_role(&role, "external_id = \"forgotten\""))?;

    workspace.plan_fails(&[&role, "sts:AssumeRole"]).map(drop)
}

#[test]
fn the_state_bucket_may_be_in_another_region() -> Result<()> {
    let sandbox = Sandbox::start()?;
    sandbox.seed_bucket("far-away", "eu-west-1", false)?;
    let mut workspace = Workspace::new(&sandbox)?;
    workspace.set_env("KOPS_STATE_STORE", "s3://far-away/clusters");
    workspace.copy_example_without_nodes("minimal")?;

    workspace.apply()?;
    assert!(sandbox.objects("far-away", "clusters/minimal.example.com/")?.contains_key("config"));
    workspace.expect_empty_plan().map(drop)
}
