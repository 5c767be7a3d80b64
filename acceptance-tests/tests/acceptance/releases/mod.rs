//! One provider for every supported Kubernetes version.

mod addons;
mod examples;
mod reports;
mod upgrade;
mod versions;

use acceptance_tests::{Principal, Sandbox, Workspace};
use anyhow::Result;
use serde_json::json;

/// A workspace whose user may do nothing but assume the role `builder`, and that role's ARN.
fn visitor(sandbox: &Sandbox) -> Result<(Workspace, String)> {
    let role = sandbox.seed_role("builder", Principal::Visitor, None)?;
    let mut workspace = Workspace::new(sandbox)?;
    workspace.act_as(sandbox, Principal::Visitor)?;
    Ok((workspace, role))
}

/// Makes the cluster's roles and instance profiles as another team would: with no tag of ours.
fn seed_instance_roles(sandbox: &Sandbox, cluster: &str) -> Result<()> {
    let ec2 = json!({ "Service": "ec2.amazonaws.com" });
    let trust = json!({
        "Version": "2012-10-17",
        "Statement": [{ "Effect": "Allow", "Principal": ec2, "Action": "sts:AssumeRole" }],
    });
    for name in ["masters", "nodes"].map(|role| format!("{role}.{cluster}")) {
        let role = json!({ "RoleName": name, "AssumeRolePolicyDocument": trust.to_string() });
        sandbox.aws("iam:CreateRole", role)?;
        sandbox.aws("iam:CreateInstanceProfile", json!({ "InstanceProfileName": name }))?;
        let link = json!({ "InstanceProfileName": name, "RoleName": name });
        sandbox.aws("iam:AddRoleToInstanceProfile", link)?;
    }
    Ok(())
}

/// Checks that the role made every call, and that none wrote to a role, a policy or a role's link.
fn expect_iam_left_to_its_owner(sandbox: &Sandbox) -> Result<()> {
    let calls = sandbox.take_calls()?;
    for service in ["ec2", "iam", "route53", "s3"] {
        assert!(calls.iter().any(|call| call.service == service), "no call to {service}");
    }
    for call in calls {
        match call.service.as_str() {
            "sts" => assert_eq!(call.error, None, "{call:?}"),
            _ => assert_eq!(call.principal, "role/builder", "{call:?}"),
        }
        let is_on_role = call.service == "iam" && call.action.contains("Role");
        assert!(!(is_on_role && call.write), "{call:?}");
    }
    Ok(())
}

fn kops_version(sandbox: &Sandbox, cluster: &str) -> Result<String> {
    Ok(sandbox.store(cluster)?.remove("kops-version.txt").unwrap_or_default())
}

/// The cluster `xyz`, which has no DNS, with the groups `control` and `web`.
fn manifest(version: &str) -> String {
    include_str!("cluster.yaml").replace("VERSION", version)
}
