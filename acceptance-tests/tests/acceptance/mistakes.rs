//! Common mistakes: each error names its cause, and nothing is left half-written.

use acceptance_tests::{Effect, Fault, Principal, Sandbox, Workspace};
use anyhow::Result;

/// Applies the minimal example with one mistake made in it.
fn expect_refusal(
    make_mistake: impl FnOnce(&Sandbox, &mut Workspace) -> Result<()>,
    words: &[&str],
) -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut workspace = Workspace::new(&sandbox)?;
    workspace.copy_example_without_nodes("minimal")?;
    make_mistake(&sandbox, &mut workspace)?;
    let before = sandbox.inventory()?;

    workspace.apply_fails(words)?;
    sandbox.expect_inventory(&before)
}

#[test]
fn a_group_in_a_subnet_that_the_cluster_lacks() -> Result<()> {
    expect_refusal(
        |_, workspace| workspace.edit("main.tf", r#"["public"]"#, r#"["elsewhere"]"#),
        &["subnets", "elsewhere"],
    )
}

#[test]
fn a_subnet_that_the_account_lacks() -> Result<()> {
    let mistake = |sandbox: &Sandbox, workspace: &mut Workspace| {
        let vpc = sandbox.seed_network("us-east-1", "10.10.0.0/16")?.vpc_id;
        workspace.edit("main.tf", "cilium {}", &format!("cilium {{}}\nnetwork_id = {vpc:?}"))?;
        workspace.edit("main.tf", r#"cidr = "10.10.0.0/20""#, r#"id = "subnet-0123456789abcdef0""#)
    };
    expect_refusal(mistake, &["subnet-0123456789abcdef0"])
}

#[test]
fn an_unknown_machine_type() -> Result<()> {
    expect_refusal(
        |_, workspace| workspace.edit("main.tf", "t3.large", "t3.enormous"),
        &["machine_type", "t3.enormous"],
    )
}

#[test]
fn overlapping_subnets() -> Result<()> {
    let second = "cilium {}\nsubnet {\nname = \"second\"\ntype = \"Public\"\n\
                  zone = \"us-east-1b\"\ncidr = \"10.10.8.0/24\"\n}";
    expect_refusal(
        |_, workspace| workspace.edit("main.tf", "cilium {}", second),
        &["overlap", "10.10.8.0/24"],
    )
}

#[test]
fn a_missing_bucket() -> Result<()> {
    let mistake = |_: &Sandbox, workspace: &mut Workspace| {
        workspace.set_env("KOPS_STATE_STORE", "s3://never-created");
        Ok(())
    };
    expect_refusal(mistake, &["never-created", "does not exist"])
}

#[test]
fn no_permission_to_write() -> Result<()> {
    expect_refusal(
        |sandbox, workspace| workspace.act_as(sandbox, Principal::ReadOnly),
        &["s3:PutObject", "kops-state"],
    )
}

#[test]
fn no_permission_to_look() -> Result<()> {
    expect_refusal(
        |sandbox, _| sandbox.inject(Fault::new(Effect::Deny).on("ec2:*")),
        &["not authorized", "ec2:Describe"],
    )
}
