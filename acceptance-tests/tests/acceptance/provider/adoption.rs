//! Clusters that exist already: import, and the older dialect.

use anyhow::Result;

use super::*;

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

#[test]
fn generated_configuration_of_a_shared_network_plans_no_change() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let network = sandbox.seed_network("us-east-1", "10.4.0.0/16")?;
    let subnet = &network.public_subnets[0];
    let configuration = ATTRIBUTES
        .replace("cilium {}", &format!("cilium {{}}\nnetwork_id = {:?}", network.vpc_id))
        .replace("type = \"Public\"", &format!("type = \"Public\"\nid = {:?}", subnet.id));
    workspace(&sandbox, Cli::Terraform, &configuration)?.apply()?;

    let workspace = workspace(&sandbox, Cli::Terraform, IMPORTS)?;
    workspace.run(&["plan", "-generate-config-out=generated.tf"])?.succeeded()?;
    assert!(workspace.read("generated.tf")?.contains(&subnet.id));
    assert_eq!(workspace.plan()?.changes(), [""; 0]);
    Ok(())
}

#[test]
fn a_cluster_without_rbac_keeps_what_it_has_until_rbac_is_asked_for() -> Result<()> {
    for in_spec in ["  authorization:\n    alwaysAllow: {}\n", ""] {
        let (sandbox, _) = applied(ATTRIBUTES)?;
        let completion = format!(
            "spec:\n  keyStore: s3://kops-state/{NAME}/pki\n  serviceClusterIPRange: 100.64.0.0/13\n  \
             secretStore: s3://kops-state/{NAME}/secrets\n"
        );
        let built = stored(&sandbox, "config")?.replacen("spec:\n", &completion, 1);
        let built = built.replace("rbac: {}", "alwaysAllow: {}");
        sandbox.put_object("kops-state", &format!("{NAME}/cluster-completed.spec"), &built)?;
        edit_store(&sandbox, "config", "  authorization:\n    rbac: {}\n", in_spec)?;

        let workspace = workspace(&sandbox, Cli::Terraform, &format!("{IMPORTS}{ATTRIBUTES}"))?;
        workspace.edit("main.tf", "= 110", "= 100")?;
        assert!(workspace.apply()?.says("keeps AlwaysAllow"));
        assert!(stored(&sandbox, "config")?.contains("alwaysAllow"));

        add_to_cluster(&workspace, "authorization {\nrbac {}\n}")?;
        workspace.apply()?;
        assert!(!stored(&sandbox, "config")?.contains("alwaysAllow"));
    }
    Ok(())
}
