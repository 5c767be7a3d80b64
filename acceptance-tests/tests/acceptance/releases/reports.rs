//! Three reported failures of kOps and its Go provider, each run from the reporter's own files.

use std::fs;
use std::time::SystemTime;

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace, reference};
use anyhow::Result;
use serde_json::{Value, json};
use terraform_provider_kops::pki::{CLUSTER_CA, Keyset};

use super::{expect_iam_left_to_its_owner, kops_version, seed_instance_roles, visitor};
use crate::instance_metadata::http_tokens;

const SSH_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDMg4UTNi5mapAAhvntAeI1iPNFlXu8HdB4FPWD8hMxN";

const OVERRIDES: &str = r#"apply {
  lifecycle_overrides = {
    IAMRole                = "ExistsAndWarnIfChanges"
    IAMRolePolicy          = "ExistsAndWarnIfChanges"
    IAMInstanceProfileRole = "ExistsAndWarnIfChanges"
  }
}
"#;

#[test]
fn an_assumed_role_builds_with_private_dns_and_leaves_iam_alone() -> Result<()> {
    let Some(folder) = reference("founding-reports/000-assume-role") else { return Ok(()) };
    let sandbox = Sandbox::start()?;
    let network = sandbox.seed_network("eu-central-1", "10.151.24.0/21")?;
    let vpc = json!({ "VPCId": network.vpc_id, "VPCRegion": "eu-central-1" });
    let zone = json!({ "Name": "dev.example.com.", "CallerReference": "dev", "VPC": vpc, "HostedZoneConfig": { "PrivateZone": true } });
    sandbox.aws("route53:CreateHostedZone", zone)?;
    seed_instance_roles(&sandbox, "dev.example.com")?;
    let mut manifest = fs::read_to_string(folder.join("cluster.yaml.tftpl"))?
        .replace("${vpc_id}", &network.vpc_id)
        .replace("${oidc_bucket}", "kops-oidc");
    for (letter, subnet) in ('a'..).zip(&network.private_subnets) {
        manifest = manifest.replace(&format!("${{subnet_{letter}}}"), &subnet.id);
    }
    let (workspace, role) = visitor(&sandbox)?;
    let aws = format!("aws {{\nassume_role {{\nrole_arn = {role:?}\n}}\n}}");
    workspace.write("provider.tf", &format!("provider \"kops\" {{\n{aws}\n}}\n"))?;
    workspace.write_manifest(&manifest, &format!("{OVERRIDES}{WITHOUT_NODES}"))?;

    workspace.apply()?;
    workspace.expect_empty_plan()?;
    expect_iam_left_to_its_owner(&sandbox)
}

#[test]
fn kubernetes_1_26_3_needs_no_other_provider() -> Result<()> {
    let Some(folder) = reference("founding-reports/001-upgrade-required") else { return Ok(()) };
    let sandbox = Sandbox::with_nodes()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_folder(&folder)?;
    workspace.set_variables(&surroundings(&sandbox)?)?;

    workspace.apply()?;
    assert_eq!(kops_version(&sandbox, "main.example.com")?, "1.31.0");
    let nodes = sandbox.nodes("main.example.com").list()?;
    let versions = nodes.iter().map(|node| &node["status"]["nodeInfo"]["kubeletVersion"]);
    assert_eq!(Vec::from_iter(versions), ["v1.26.3"; 4]);
    workspace.expect_empty_plan().map(drop)
}

/// What the reporter's other modules made.
fn surroundings(sandbox: &Sandbox) -> Result<Value> {
    let network = sandbox.seed_network("us-east-1", "10.0.0.0/16")?;
    let security_group = |name: &str| -> Result<Value> {
        let group = json!({ "GroupName": name, "Description": name, "VpcId": network.vpc_id });
        Ok(sandbox.aws("ec2:CreateSecurityGroup", group)?["GroupId"].take())
    };
    let statement = json!({ "Effect": "Allow", "Action": "s3:ListAllMyBuckets", "Resource": "*" });
    let document = json!({ "Version": "2012-10-17", "Statement": [statement] });
    let policy = json!({ "PolicyName": "elevated", "PolicyDocument": document.to_string() });
    sandbox.aws("ec2:CreateKeyPair", json!({ "KeyName": "admin" }))?;
    let authority = Keyset::generate(CLUSTER_CA, SystemTime::now().try_into()?)?;
    Ok(json!({
        "admin_ssh_key": SSH_KEY,
        "key_name": "admin",
        "vpc_id": network.vpc_id,
        "dns_zone": "example.com",
        "admin_role_arn": "arn:aws:iam::123456789012:role/admin",
        "caller_arn": "arn:aws:iam::123456789012:user/admin",
        "oidc_bucket": "kops-oidc",
        "api_security_group": security_group("api")?,
        "nodes_security_group": security_group("nodes")?,
        "ca_cert": authority.primary_certificate(),
        "ca_key": authority.primary_key(),
        "policy_arn": sandbox.aws("iam:CreatePolicy", policy)?["Policy"]["Arn"],
        "private_subnets": network.private_subnets,
        "public_subnets": network.public_subnets,
    }))
}

#[test]
fn a_group_from_yaml_requires_imdsv2_on_the_oldest_and_newest_versions() -> Result<()> {
    let Some(file) = reference("founding-reports/002-imdsv2/group.yaml") else { return Ok(()) };
    let group = fs::read_to_string(file)?;
    for version in ["1.25.16", "1.36.1"] {
        let sandbox = Sandbox::start()?;
        sandbox.seed_image("ami-0384f963b10435324")?;
        let workspace = Workspace::new(&sandbox)?;
        let cluster = super::manifest(version);
        workspace.write_manifest(&format!("{cluster}---\n{group}"), WITHOUT_NODES)?;

        workspace.apply()?;
        assert_eq!(http_tokens(&sandbox, "mytest-IG.xyz")?, "required", "{version}");
        workspace.expect_empty_plan()?;
    }
    Ok(())
}
