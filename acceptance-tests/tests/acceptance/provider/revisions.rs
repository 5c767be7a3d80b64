//! Plans and applies: what moves a revision, and what a failure leaves in the state.

use acceptance_tests::{Cli, Effect, Fault, Sandbox};
use anyhow::Result;

use super::*;

#[test]
fn only_a_change_of_meaning_moves_a_revision() -> Result<()> {
    for cli in [Cli::Terraform, Cli::Tofu] {
        let sandbox = Sandbox::start()?;
        let workspace = workspace(&sandbox, cli, ATTRIBUTES)?;
        workspace.apply()?;
        workspace.expect_empty_plan()?;
        assert_eq!(workspace.show(GROUP)?["id"], "one.example.com/nodes");

        sandbox.take_calls()?;
        let respelled = ATTRIBUTES.replace("60s", "1m").replace("1.34.1", "v1.34.1");
        for configuration in [&respelled, FROM_MANIFEST, ATTRIBUTES] {
            workspace.write("main.tf", configuration)?;
            workspace.apply()?;
            workspace.expect_empty_plan()?;
        }
        assert_eq!(revisions(&workspace)?, [1, 1]);
        assert!(!sandbox.take_calls()?.iter().any(|call| call.write));

        workspace.edit("main.tf", "max_size     = 2", "max_size = 2\nautoscale = false")?;
        workspace.apply()?;
        assert_eq!(revisions(&workspace)?, [1, 2]);
        assert!(stored(&sandbox, "instancegroup/nodes")?.contains("autoscale: false"));
    }
    Ok(())
}

#[test]
fn inputs_unknown_at_plan_give_a_consistent_apply() -> Result<()> {
    let later = r#"
        variable "round" {}
        resource "terraform_data" "later" {
          triggers_replace = var.round
          input            = { pods = 110, subnet = "a", role = "Node", hooks = [], store = "s3://kops-state" }
        }
        locals { later = terraform_data.later.output }
    "#;
    let hooks = "dynamic \"hooks\" {\nfor_each = local.later.hooks\ncontent {}\n}";
    let configuration = (ATTRIBUTES.replace("110", "local.later.pods"))
        .replacen(r#"name = "a""#, "name = local.later.subnet", 1)
        .replace(r#""Node""#, "local.later.role");
    for cli in [Cli::Terraform, Cli::Tofu] {
        let sandbox = Sandbox::start()?;
        let workspace = workspace(&sandbox, cli, &configuration)?;
        workspace.write("later.tf", later)?;
        add_to_cluster(&workspace, hooks)?;
        workspace.write("provider.tf", r#"provider "kops" { state_store = local.later.store }"#)?;
        for round in [1, 2] {
            workspace.set_variables(&serde_json::json!({ "round": round }))?;
            workspace.apply()?;
            assert_eq!(revisions(&workspace)?, [1, 1]);
        }
        workspace.expect_empty_plan()?;
    }
    Ok(())
}

#[test]
fn a_failed_change_is_tried_again_and_taints_nothing() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = workspace(&sandbox, Cli::Terraform, ATTRIBUTES)?;
    let deny_writes = || sandbox.inject(Fault::new(Effect::Deny).on("s3:*").writes());

    deny_writes()?;
    workspace.apply_fails(&[])?;
    assert_eq!(workspace.plan()?.changes(), [CLUSTER, GROUP].map(|it| format!("create {it}")));
    sandbox.clear_faults()?;
    workspace.apply()?;

    workspace.edit("main.tf", "110", "60")?;
    deny_writes()?;
    workspace.apply_fails(&[])?;
    assert_eq!(workspace.show(CLUSTER)?["kubelet"][0]["max_pods"], 110);
    sandbox.clear_faults()?;
    workspace.apply()?;
    assert_eq!(revisions(&workspace)?, [2, 1]);
    Ok(())
}

#[test]
fn an_interrupted_apply_keeps_what_it_wrote() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    workspace.edit("main.tf", "max_size     = 2", "max_size = 3")?;
    sandbox.inject(Fault::new(Effect::Hold).writes().mentioning("instancegroup/nodes"))?;
    let mut apply = workspace.start_apply()?;
    assert!(apply.wait_for_hold(&sandbox)?.is_some());
    apply.interrupt()?;
    sandbox.clear_faults()?;
    apply.wait()?;
    assert_eq!(revisions(&workspace)?, [1, 2]);
    Ok(())
}

#[test]
fn deletion_protection_stops_a_destroy_before_any_group_goes() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    add_to_cluster(&workspace, "deletion_protection = true")?;
    workspace.apply()?;
    let before = sandbox.store(NAME)?;
    workspace.run(&["destroy", "-auto-approve"])?.failed_with(&["deletion_protection"])?;
    workspace.edit("main.tf", "one.example.com", "two.example.com")?;
    workspace.plan_fails(&["deletion_protection"])?;
    assert_eq!((sandbox.store(NAME)?, revisions(&workspace)?), (before, [1, 1]));

    workspace.write("main.tf", ATTRIBUTES)?;
    workspace.apply()?;
    workspace.destroy()?;
    assert!(sandbox.store(NAME)?.is_empty());
    Ok(())
}

#[test]
fn a_spec_that_would_be_refused_today_can_still_be_destroyed() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    edit_store(&sandbox, "config", "1.34.1", "1.19.0")?;
    workspace.edit("main.tf", "1.34.1", "1.19.0")?;
    workspace.destroy()?;
    assert!(sandbox.store(NAME)?.is_empty());
    Ok(())
}
