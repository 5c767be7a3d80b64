//! Refresh and the data sources: the state store as others leave it.

use anyhow::Result;
use serde_json::json;

use super::*;

#[test]
fn an_edit_in_the_store_shows_as_that_edit_alone() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    let mut expected = workspace.show(CLUSTER)?;
    expected["kubelet"][0]["max_pods"] = json!(60);
    edit_store(&sandbox, "config", "maxPods: 110", "maxPods: 60")?;
    workspace.run(&["apply", "-refresh-only", "-auto-approve"])?.succeeded()?;
    assert_eq!(workspace.show(CLUSTER)?, expected);

    workspace.apply()?;
    assert!(stored(&sandbox, "config")?.contains("maxPods: 110"));
    assert_eq!(revisions(&workspace)?, [2, 1]);
    Ok(())
}

#[test]
fn an_edit_in_the_store_shows_in_a_manifest() -> Result<()> {
    let (sandbox, workspace) = applied(FROM_MANIFEST)?;
    workspace.expect_empty_plan()?;
    edit_store(&sandbox, "config", "maxPods: 110", "maxPods: 60")?;
    let plan = workspace.plan()?;
    assert_eq!(plan.changes(), [format!("update {CLUSTER}")]);
    assert!(plan.outcome.says("- maxPods: 60") && !plan.outcome.says("+ # The workers."));

    workspace.apply()?;
    assert!(stored(&sandbox, "config")?.contains("maxPods: 110"));
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn what_is_gone_from_the_store_is_created_again() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    for key in sandbox.store(NAME)?.keys() {
        let object = json!({ "Bucket": "kops-state", "Key": format!("{NAME}/{key}") });
        sandbox.aws("s3:DeleteObject", object)?;
    }
    assert_eq!(workspace.plan()?.changes(), [CLUSTER, GROUP].map(|it| format!("create {it}")));
    Ok(())
}

#[test]
fn data_sources_give_the_stored_spec_in_both_dialects() -> Result<()> {
    let (_sandbox, workspace) = applied(ATTRIBUTES)?;
    let sources = r#"
        data "kops_cluster" "this" { name = "one.example.com" }
        data "kops_instance_group" "nodes" {
          cluster_name = "one.example.com"
          name         = "nodes"
        }
        data "kops_cluster_status" "absent" { cluster_name = "absent.example.com" }
    "#;
    workspace.write("data.tf", sources)?;
    workspace.apply()?;
    let cluster = workspace.show("data.kops_cluster.this")?;
    assert!(cluster["subnet"][0]["cidr"].is_string());
    assert_eq!(cluster["networking"][0]["subnet"][0]["cidr"], cluster["subnet"][0]["cidr"]);
    assert_eq!((&cluster["hooks"], &cluster["secrets"]), (&json!([]), &json!([])));
    assert_eq!(workspace.show("data.kops_instance_group.nodes")?["min_size"], 0);
    assert_eq!(workspace.show("data.kops_cluster_status.absent")?["exists"], false);

    workspace.edit("data.tf", r#"= "nodes""#, r#"= "spare""#)?;
    workspace.plan_fails(&["no instance group \"spare\""]).map(drop)
}
