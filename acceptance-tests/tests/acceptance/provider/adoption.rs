//! Clusters that exist already: import, the older dialect, and the Go providers' state.

use anyhow::Result;
use serde_json::{Value, json};

use super::*;

const OLD_DIALECT: &str = include_str!("old_dialect.tf");

const IMPORTS: &str = r#"
import {
  to = kops_cluster.this
  id = "one.example.com"
}
import {
  to = kops_instance_group.nodes
  id = "one.example.com/nodes"
}
"#;

#[test]
fn generated_configuration_plans_no_change() -> Result<()> {
    let (sandbox, _) = applied(ATTRIBUTES)?;
    for cli in [Cli::Terraform, Cli::Tofu] {
        let workspace = workspace(&sandbox, cli, IMPORTS)?;
        workspace.run(&["plan", "-generate-config-out=generated.tf"])?.succeeded()?;
        assert_eq!(workspace.plan()?.changes(), [""; 0]);
        workspace.apply()?;
        workspace.expect_empty_plan()?;
    }
    Ok(())
}

#[test]
fn importing_into_a_written_configuration_leaves_the_store_as_it_is() -> Result<()> {
    let (sandbox, _) = applied(ATTRIBUTES)?;
    let before = sandbox.store(NAME)?;
    for configuration in [ATTRIBUTES, FROM_MANIFEST] {
        let workspace = workspace(&sandbox, Cli::Terraform, &format!("{IMPORTS}{configuration}"))?;
        workspace.apply()?;
        workspace.expect_empty_plan()?;
        assert_eq!(sandbox.store(NAME)?, before);
    }
    Ok(())
}

#[test]
fn the_older_dialect_is_stored_in_todays_terms_and_refreshed_in_its_own() -> Result<()> {
    let (sandbox, workspace) = applied(OLD_DIALECT)?;
    workspace.expect_empty_plan()?;
    assert!(stored(&sandbox, "config")?.contains("enableSQSTerminationDraining: true"));

    edit_store(&sandbox, "instancegroup/nodes", "rootVolumeSize: 40", "rootVolumeSize: 50")?;
    let plan = workspace.plan()?;
    assert!(plan.outcome.says("root_volume_size = 50 -> 40"), "{}", plan.outcome.stdout);
    Ok(())
}

/// Rewrites the state as a Go provider would have it: with zeros for what is unset, the CA's key,
/// what kOps assigned, and private data.
fn as_go_state(workspace: &Workspace, cluster_version: i64, cluster: &Value) -> Result<()> {
    let mut state: Value = serde_json::from_str(&workspace.read("terraform.tfstate")?)?;
    let group = json!({
        "autoscale": false, "max_price": "", "root_volume_iops": 0, "revision": 4,
        "rolling_update": [], "kubelet": [], "taints": [], "node_labels": {},
    });
    let resources = state["resources"].as_array_mut().into_iter().flatten();
    for (resource, (version, differences)) in
        resources.zip([(cluster_version, cluster), (2, &group)])
    {
        let instance = &mut resource["instances"][0];
        instance["schema_version"] = version.into();
        instance["private"] = "bnVsbA==".into();
        for (name, value) in differences.as_object().into_iter().flatten() {
            instance["attributes"][name] = value.clone();
        }
    }
    workspace.write("terraform.tfstate", &state.to_string())
}

#[test]
fn the_state_of_each_go_provider_loads_and_plans_no_change() -> Result<()> {
    let secrets =
        json!([{ "cluster_ca_cert": "cert", "cluster_ca_key": "KEY", "docker_config": "" }]);
    let flat = json!({
        "revision": 9, "secrets": secrets, "config_store": "", "project": "", "isolate_masters": false,
        "config_base": "s3://kops-state/one.example.com", "encryption_config": false,
    });
    let nested = json!({
        "revision": 9, "secrets": secrets, "ssh_key_name": "", "use_host_certificates": false,
        "delete": [{ "count": 0, "interval": "", "wait": "" }],
    });
    for (configuration, version, cluster) in [(OLD_DIALECT, 4, flat), (ATTRIBUTES, 6, nested)] {
        let (_sandbox, workspace) = applied(configuration)?;
        as_go_state(&workspace, version, &cluster)?;
        workspace.expect_empty_plan()?;
        workspace.apply()?;
        assert_eq!(revisions(&workspace)?, [9, 4]);
        assert!(!workspace.read("terraform.tfstate")?.contains("KEY"));
    }
    Ok(())
}

#[test]
fn a_false_that_the_go_provider_ignored_is_named_before_it_takes_effect() -> Result<()> {
    let (_sandbox, workspace) = applied(ATTRIBUTES)?;
    add_to_cluster(&workspace, "rolling_update {\ndrain_and_terminate = false\n}")?;
    assert!(!workspace.plan()?.outcome.says("were ignored"));

    as_go_state(&workspace, 6, &json!({ "rolling_update": [{ "drain_and_terminate": false }] }))?;
    let plan = workspace.plan()?.outcome;
    assert!(plan.says("were ignored") && plan.says("rolling_update[0].drain_and_terminate"));
    Ok(())
}
