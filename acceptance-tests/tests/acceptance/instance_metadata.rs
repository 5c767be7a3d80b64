//! IMDSv2 is required unless a group says otherwise.

use acceptance_tests::{Sandbox, Workspace};
use anyhow::Result;
use serde_json::{Value, json};

const GROUPS: &str = r#"
resource "kops_instance_group" "yaml" {
  for_each = { yaml-silent = {}, yaml-optional = { instanceMetadata = { httpTokens = "optional" } } }

  cluster_name = kops_cluster.this.id
  name         = each.key
  manifest = yamlencode({
    apiVersion = "kops.k8s.io/v1alpha2"
    kind       = "InstanceGroup"
    metadata   = { name = each.key }
    spec       = merge(each.value, { role = "Node", machineType = "m5.large", minSize = 0, maxSize = 1, subnets = ["public"] })
  })
}

resource "kops_instance_group" "hcl" {
  for_each = { hcl-hops-only = null, hcl-optional = "optional" }

  cluster_name = kops_cluster.this.id
  name         = each.key
  role         = "Node"
  machine_type = "m5.large"
  min_size     = 0
  max_size     = 1
  subnets      = ["public"]

  instance_metadata {
    http_put_response_hop_limit = 2
    http_tokens                 = each.value
  }
}
"#;

pub fn http_tokens(sandbox: &Sandbox, template: &str) -> Result<Value> {
    Ok(launch_data(sandbox, template)?["MetadataOptions"]["HttpTokens"].take())
}

pub fn launch_data(sandbox: &Sandbox, template: &str) -> Result<Value> {
    let latest = json!({ "LaunchTemplateName": template, "Versions": ["$Latest"] });
    let found = sandbox.aws("ec2:DescribeLaunchTemplateVersions", latest)?;
    Ok(found["LaunchTemplateVersions"][0]["LaunchTemplateData"].clone())
}

#[test]
fn tokens_are_required_unless_made_optional_in_hcl_or_yaml() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_example_without_nodes("minimal")?;
    workspace.write("groups.tf", GROUPS)?;
    let after_groups = "depends_on = [kops_instance_group.yaml, kops_instance_group.hcl]\nkeepers";
    workspace.edit("main.tf", "keepers", after_groups)?;

    workspace.apply()?;
    for (group, expected) in [
        ("control-plane.masters", "required"),
        ("nodes", "required"),
        ("hcl-hops-only", "required"),
        ("hcl-optional", "optional"),
        ("yaml-silent", "required"),
        ("yaml-optional", "optional"),
    ] {
        assert_eq!(
            http_tokens(&sandbox, &format!("{group}.minimal.example.com"))?,
            expected,
            "{group}"
        );
    }
    Ok(())
}
