//! What needs no account: the schema, `mock`, and the errors in a configuration.

use std::process::Command;

use acceptance_tests::{Cli, Workspace, reference};
use anyhow::Result;

use super::{ATTRIBUTES, FROM_MANIFEST, MANIFEST, WITH_UPDATER, add_to_cluster};

/// Names that are an attribute for one Go provider and a block for another.
const CONFLICTS: [&str; 14] = [
    "audit_webhook_batch_throttle_enable",
    "cni_exclusive",
    "config_store",
    "create_priority_expender_config",
    "enable_endpoint_health_checking",
    "enable_l7_proxy",
    "enable_scheduled_event_draining",
    "enable_secrets_sync",
    "enable_sqs_termination_draining",
    "enforce_https",
    "exclude_from_load_balancers",
    "install_iptables_rules",
    "manage_storage_classes",
    "skip_nodes_with_custom_controller_pods",
];

fn mocked(cli: Cli, configuration: &str) -> Result<Workspace> {
    let workspace = Workspace::offline(cli)?;
    workspace.write("provider.tf", "provider \"kops\" {\n  mock = true\n}\n")?;
    workspace.write("main.tf", configuration)?;
    workspace.write("manifest.yaml", MANIFEST)?;
    Ok(workspace)
}

#[test]
fn the_schema_takes_the_hcl_of_each_go_provider() -> Result<()> {
    let Some(tables) = reference("hcl") else { return Ok(()) };
    let workspace = Workspace::offline(Cli::Terraform)?;
    workspace
        .write("schema.json", &workspace.json(&["providers", "schema", "-json"])?.to_string())?;
    for version in ["1.25.3", "1.25.4", "1.31.1", "1.36.2"] {
        let check = Command::new("python3")
            .arg(tables.join("check-schema.py"))
            .arg(workspace.path().join("schema.json"))
            .args([tables.join(format!("hcl-v{version}.tsv")), tables.join("excused.txt")])
            .output()?;
        let report = String::from_utf8(check.stdout)?;
        assert!(report.ends_with(" paths\n"), "{report}");
        let is_conflict =
            |line: &str| CONFLICTS.iter().any(|it| line.contains(&format!(".{it}: ")));
        let mismatches: Vec<_> = (report.lines())
            .filter(|line| {
                ["provider.", "resource.", "data."].iter().any(|it| line.starts_with(it))
            })
            .filter(|line| version == "1.36.2" || !is_conflict(line))
            .collect();
        assert!(mismatches.is_empty(), "v{version}: {mismatches:#?}");
    }
    Ok(())
}

#[test]
fn a_mock_plans_with_no_account_and_refuses_to_apply() -> Result<()> {
    for cli in [Cli::Terraform, Cli::Tofu] {
        let workspace = mocked(cli, &format!("{ATTRIBUTES}{WITH_UPDATER}"))?;
        assert_eq!(workspace.plan()?.changes().len(), 5);
        workspace.apply_fails(&["mock = true"])?;
    }
    Ok(())
}

#[test]
fn a_bad_setting_is_refused_at_plan_by_name() -> Result<()> {
    let in_cluster = [
        ("id = \"x\"", "id is set by the provider"),
        ("kube_proxy {\ncpu_limit = \"lots\"\n}", "kube_proxy.cpu_limit must be a quantity"),
        ("delete {\nwait = \"-1m\"\n}", "delete.wait must be 0s or longer"),
        ("delete {\ncount = 1.5\n}", "delete.count must be a whole number"),
        ("subnet {\nname = \"b\"\n}", "subnet is the older spelling of networking.subnet"),
        ("manifest = file(\"manifest.yaml\")", "kubelet cannot be set beside manifest"),
        ("secrets {\ndocker_config_wo = \"{}\"\n}", "docker_config_wo_version is required"),
        ("cloud_config {\nspotinst_product = \"Linux\"\n}", "cloud_config.spotinst_product"),
        ("kube_api_server {\noidc_required_claim = [\"a\"]\n}", "must have the form claim=value"),
    ];
    for (line, error) in in_cluster {
        let workspace = mocked(Cli::Terraform, ATTRIBUTES)?;
        add_to_cluster(&workspace, line)?;
        workspace.plan_fails(&[error])?;
    }
    let in_provider = [
        ("openstack {}", "openstack is not supported"),
        ("aws {\ns3_endpoint = \"http://localhost\"\n}", "aws.s3_endpoint is not supported"),
        ("feature_flags = [\"+APIServerNodes,Spotinst\"]", "has \"Spotinst\""),
        ("assets {\ndigests = { url = \"abc\" }\n}", "must be 64 hex digits"),
    ];
    for (line, error) in in_provider {
        let workspace = mocked(Cli::Terraform, ATTRIBUTES)?;
        workspace.edit("provider.tf", "mock", &format!("{line}\nmock"))?;
        workspace.plan_fails(&[error])?;
    }
    Ok(())
}

#[test]
fn an_error_quotes_the_line_that_caused_it() -> Result<()> {
    let workspace = mocked(Cli::Terraform, &ATTRIBUTES.replace("60s", "soon"))?;
    workspace.plan_fails(&["main.tf line 9", "must be a duration"]).map(drop)
}

#[test]
fn an_unsupported_version_is_refused_although_other_inputs_are_unknown() -> Result<()> {
    let workspace = mocked(Cli::Terraform, &ATTRIBUTES.replace("1.34.1", "1.99.0"))?;
    workspace.write("later.tf", r#"resource "terraform_data" "later" {}"#)?;
    add_to_cluster(&workspace, "cloud_labels = { later = terraform_data.later.id }")?;
    workspace.plan_fails(&["kubernetes_version", "1.99"]).map(drop)
}

#[test]
fn an_error_in_a_manifest_is_given_in_its_own_terms() -> Result<()> {
    let cases = [
        ("name: nodes", "name: workers", "manifest has no InstanceGroup named \"nodes\""),
        ("cluster: one.", "cluster: two.", "gives the group \"nodes\" to another cluster"),
        ("maxPods", "maxpods", "line 9"),
        (MANIFEST, "", "manifest is empty"),
        ("minSize: 0", "minSize: 3", "manifest has an error: spec.m"),
    ];
    for (from, to, error) in cases {
        let workspace = mocked(Cli::Terraform, FROM_MANIFEST)?;
        workspace.edit("manifest.yaml", from, to)?;
        workspace.plan_fails(&[error])?;
    }
    Ok(())
}

#[test]
fn a_function_lists_the_groups_of_a_manifest() -> Result<()> {
    let for_each = "for_each = provider::kops::instance_groups(local.manifest)\n  name = each.key";
    let configuration = FROM_MANIFEST.replace(r#"name         = "nodes""#, for_each);
    for cli in [Cli::Terraform, Cli::Tofu] {
        let changes = mocked(cli, &configuration)?.plan()?.changes();
        assert_eq!(changes[1], r#"create kops_instance_group.nodes["nodes"]"#);
    }
    Ok(())
}

#[test]
fn a_manifest_larger_than_the_usual_grpc_limit_is_planned() -> Result<()> {
    let workspace = mocked(Cli::Terraform, FROM_MANIFEST)?;
    let comments = format!("# {}\n", "x".repeat(1000)).repeat(2500);
    workspace.write("manifest.yaml", &format!("{comments}{MANIFEST}"))?;
    workspace.run(&["plan"])?.succeeded().map(drop)
}
