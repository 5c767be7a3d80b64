//! When the updater runs, what it gives to other resources, and access to the cluster it built.

use anyhow::Result;
use serde_json::json;

use super::*;

const UPDATER: &str = "kops_cluster_updater.this";

fn built() -> Result<(Sandbox, Workspace)> {
    applied(&format!("{ATTRIBUTES}{WITH_UPDATER}"))
}

#[test]
fn outputs_stay_known_across_a_run() -> Result<()> {
    let (_sandbox, workspace) = built()?;
    workspace.edit("main.tf", "max_size     = 2", "max_size = 3")?;
    assert_eq!(workspace.plan()?.changes(), [UPDATER, GROUP].map(|it| format!("update {it}")));
    workspace.apply()?;
    let updater = workspace.show(UPDATER)?;
    assert_eq!((&updater["revision"], &updater["pending"]), (&json!(2), &json!([])));
    assert_eq!(updater["autoscaling_group_names"]["nodes"], "nodes.one.example.com");

    let version = format!("\"provider_version\": {}", updater["provider_version"]);
    workspace.edit("terraform.tfstate", &version, r#""provider_version": "0.0.1""#)?;
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn pending_work_is_named_and_runs_the_updater() -> Result<()> {
    let (sandbox, workspace) = built()?;
    let resize = json!({ "AutoScalingGroupName": "nodes.one.example.com", "MaxSize": 9 });
    sandbox.aws("autoscaling:UpdateAutoScalingGroup", resize)?;
    let plan = workspace.plan()?;
    assert_eq!(plan.changes(), [format!("update {UPDATER}")]);
    assert!(plan.outcome.says("~ pending") && plan.outcome.says("nodes.one.example.com"));
    workspace.apply()?;
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn a_removed_group_that_is_wanted_again_is_not_pending() -> Result<()> {
    let (sandbox, workspace) = built()?;
    let unwatched = "resource \"kops_cluster_updater\" \"this\" {\ndrift_detection = false\n}\n";
    workspace.write("updater_override.tf", unwatched)?;
    workspace.apply()?;
    let spec = &sandbox.store(NAME)?["instancegroup/nodes"];
    let record = format!("{NAME}/clusteraddons/terraform-provider-kops/removed/nodes");
    sandbox.put_object("kops-state", &record, spec)?;
    workspace.expect_empty_plan()?;
    sandbox.delete_object("kops-state", &format!("{NAME}/instancegroup/nodes"))?;
    assert!(workspace.plan()?.outcome.says("drain and delete the removed group nodes"));
    Ok(())
}

#[test]
fn an_imported_updater_has_its_outputs() -> Result<()> {
    let (_sandbox, workspace) = built()?;
    let vpc = workspace.show(UPDATER)?["vpc_id"].clone();
    workspace.run(&["state", "rm", UPDATER])?.succeeded()?;
    workspace.import(UPDATER, NAME)?;
    assert!(vpc.is_string() && workspace.show(UPDATER)?["vpc_id"] == vpc);
    Ok(())
}

#[test]
fn only_the_data_source_puts_an_administrators_key_in_the_state() -> Result<()> {
    let (_sandbox, workspace) = built()?;
    let access = r#"
        ephemeral "kops_kube_config" "this" {
          cluster_name = kops_cluster_updater.this.id
          lifetime     = "1h"
          lifecycle {
            postcondition {
              condition     = strcontains(self.client_key, "PRIVATE KEY")
              error_message = "No key."
            }
          }
        }
    "#;
    workspace.write("access.tf", access)?;
    assert!(workspace.apply()?.says("Opening complete"));
    assert!(!workspace.read("terraform.tfstate")?.contains("PRIVATE KEY"));

    workspace.edit("access.tf", "ephemeral", "data")?;
    workspace.apply()?;
    let access = workspace.show("data.kops_kube_config.this")?;
    assert_eq!(access["server"], workspace.show(UPDATER)?["api_endpoint"]);
    assert!(access["kubeconfig"].as_str().is_some_and(|it| it.contains("client-key-data")));
    Ok(())
}
