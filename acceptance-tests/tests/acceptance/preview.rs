//! What a plan says before apply: the preview, drift, and the warnings and refusals.

use std::collections::BTreeSet;

use acceptance_tests::{Principal, Sandbox, WITHOUT_NODES, Workspace, reference};
use anyhow::{Context, Result};
use serde_json::{Value, json};

const CLUSTER: &str = "minimal.example.com";
const CLOUD_ONLY: &str = "rolling_update {\ncloud_only = true\n}";

fn example(sandbox: &Sandbox) -> Result<Workspace> {
    let workspace = Workspace::new(sandbox)?;
    workspace.copy_example("minimal")?;
    workspace.edit(
        "main.tf",
        "  keepers = {",
        &format!("validate {{\nskip = true\n}}\n{CLOUD_ONLY}\n  keepers = {{"),
    )?;
    Ok(workspace)
}

fn built(sandbox: &Sandbox) -> Result<Workspace> {
    let workspace = example(sandbox)?;
    workspace.apply()?;
    Ok(workspace)
}

/// Each warning of a plan, as its summary and detail.
fn warnings(workspace: &Workspace, flags: &[&str]) -> Result<String> {
    let outcome = workspace.run(&[&["plan", "-json"], flags].concat())?.succeeded()?;
    let messages =
        outcome.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let text = |message: Value| {
        Some(format!(
            "{}\n{}\n",
            message["diagnostic"]["summary"].as_str()?,
            message["diagnostic"]["detail"].as_str()?
        ))
    };
    Ok(messages.filter_map(text).filter(|text| !text.starts_with("Provider development")).collect())
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for word in words {
        assert!(unwrapped.contains(word), "{word:?} is not in:\n{text}");
    }
}

fn writes(sandbox: &Sandbox) -> Result<Vec<String>> {
    let calls = sandbox
        .take_calls()?
        .into_iter()
        .filter(|call| call.writes_outside_store() && call.error.is_none());
    Ok(calls.map(|call| call.action).collect())
}

#[test]
fn apply_does_what_a_read_only_preview_listed() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut workspace = example(&sandbox)?;
    workspace.edit(
        "main.tf",
        "  max_size     = 4",
        "max_size = 4\nkubelet {\nmax_pods = 110\n}",
    )?;
    assert_says(
        &warnings(&workspace, &[])?,
        &["a new cluster of", "2 AutoscalingGroup", "1 VPC", "nodes (2)"],
    );
    workspace.apply()?;
    assert_eq!(warnings(&workspace, &[])?, "", "a clean configuration");

    workspace.edit("main.tf", "max_size = 4", "max_size = 6")?;
    workspace.edit("main.tf", "max_pods = 110", "max_pods = 60")?;
    workspace.edit("main.tf", "198.51.100.0/24", "203.0.113.0/24")?;
    workspace.edit(
        "main.tf",
        "  cloud_provider {",
        "node_problem_detector {\nenabled = true\n}\n  cloud_provider {",
    )?;
    workspace.act_as(&sandbox, Principal::ReadOnly)?;
    sandbox.take_calls()?;
    let preview = warnings(&workspace, &[])?;
    println!("{preview}");
    assert!(sandbox.take_calls()?.iter().all(|call| !call.write));
    assert_says(
        &preview,
        &[
            "AWS: 1 to create, 2 to change, 1 to delete",
            "~ AutoscalingGroup nodes: max_size 4 -> 6",
            "~ LaunchTemplate nodes: user_data changed",
            "+ SecurityGroupRule",
            "203.0.113.0/24",
            "- SecurityGroupRule",
            "198.51.100.0/24",
            "+ node-problem-detector",
            "2 instances will be replaced nodes (2): kubelet.max_pods 110 -> 60",
        ],
    );

    workspace.act_as(&sandbox, Principal::Admin)?;
    let before = sandbox.store(CLUSTER)?;
    workspace.apply()?;
    let mut done = writes(&sandbox)?;
    done.sort();
    let listed = [
        "AuthorizeSecurityGroupIngress",
        "CreateLaunchTemplateVersion",
        "ModifyLaunchTemplate",
        "RevokeSecurityGroupIngress",
        "TerminateInstances",
        "TerminateInstances",
        "UpdateAutoScalingGroup",
    ];
    assert_eq!(done, listed);
    let rewritten =
        sandbox.store(CLUSTER)?.into_iter().filter(|(key, text)| before.get(key) != Some(text));
    let addons: BTreeSet<_> = rewritten
        .filter_map(|(key, _)| Some(key.strip_prefix("addons/")?.split_once('/')?.0.to_owned()))
        .collect();
    assert_eq!(addons, ["node-problem-detector.addons.k8s.io".to_owned()].into());
    Ok(())
}

#[test]
fn drift_is_named_and_repaired_and_what_others_own_is_not_drift() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = built(&sandbox)?;
    let group = format!("nodes.{CLUSTER}");
    let outputs = workspace.show("kops_cluster_updater.this")?;
    let security_group = &outputs["security_group_ids"][&group];
    let rule = json!([{"IpProtocol": "tcp", "FromPort": 31000, "ToPort": 31000, "IpRanges": [{"CidrIp": "0.0.0.0/0", "Description": "kubernetes.io/rule/nlb/client=a1"}]}]);
    sandbox.aws(
        "ec2:AuthorizeSecurityGroupIngress",
        json!({"GroupId": security_group, "IpPermissions": rule}),
    )?;
    sandbox.aws(
        "ec2:CreateTags",
        json!({"Resources": [outputs["vpc_id"]], "Tags": [{"Key": "team", "Value": "billing"}]}),
    )?;
    sandbox.aws(
        "autoscaling:SetDesiredCapacity",
        json!({"AutoScalingGroupName": group, "DesiredCapacity": 3}),
    )?;
    let zone = sandbox.aws("route53:ListHostedZones", json!({}))?["HostedZones"][0]["Id"].take();
    let zone = zone.as_str().context("no zone")?.trim_start_matches("/hostedzone/");
    let record = json!({"Name": format!("api.{CLUSTER}"), "Type": "A", "TTL": 60, "ResourceRecords": [{"Value": "192.0.2.7"}]});
    sandbox.aws("route53:ChangeResourceRecordSets", json!({"HostedZoneId": zone, "ChangeBatch": {"Changes": [{"Action": "UPSERT", "ResourceRecordSet": record}]}}))?;
    workspace.expect_empty_plan()?;

    sandbox.aws(
        "autoscaling:DeleteAutoScalingGroup",
        json!({"AutoScalingGroupName": group, "ForceDelete": true}),
    )?;
    sandbox.aws("iam:DeleteRolePolicy", json!({"RoleName": group, "PolicyName": group}))?;
    sandbox.put_object(
        "kops-state",
        &format!("{CLUSTER}/addons/limit-range.addons.k8s.io/v1.5.0.yaml"),
        "kind: Edited\n",
    )?;
    let plan = workspace.plan()?;
    assert_eq!(plan.changes(), ["update kops_cluster_updater.this"]);
    assert_says(
        &plan.outcome.stdout,
        &["+ AutoscalingGroup nodes", "+ IAMRolePolicy", "~ limit-range"],
    );
    workspace.apply()?;
    workspace.expect_empty_plan()?;

    workspace.edit("main.tf", "  keepers = {", "drift_detection = false\n  keepers = {")?;
    workspace.apply()?;
    sandbox.aws("iam:DeleteRolePolicy", json!({"RoleName": group, "PolicyName": group}))?;
    sandbox.take_calls()?;
    workspace.expect_empty_plan()?;
    assert!(sandbox.take_calls()?.iter().all(|call| call.service == "s3"));
    Ok(())
}

#[test]
fn what_will_hurt_is_warned_of_and_what_cannot_work_is_refused() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = built(&sandbox)?;
    let original = workspace.read("main.tf")?;
    let with = |from: &str, to: &str| {
        workspace.write("main.tf", &original)?;
        workspace.edit("main.tf", from, to)
    };

    with("  min_size     = 2\n  max_size     = 4", "min_size = 1\nmax_size = 1")?;
    assert_says(
        &warnings(&workspace, &[])?,
        &["shrink undrained", "nodes: max_size is 1, and 2 are running"],
    );

    with("nodes         = kops_instance_group.nodes.revision", "")?;
    workspace.edit("main.tf", "t3.large", "m5.large")?;
    assert_says(&warnings(&workspace, &[])?, &["missing from keepers", "revision of nodes"]);

    with("\"t3.large\"", "terraform_data.later.output")?;
    workspace.write(
        "main.tf",
        &format!(
            "{}\nresource \"terraform_data\" \"later\" {{\ninput = \"m5.large\"\n}}\n",
            workspace.read("main.tf")?
        ),
    )?;
    assert_says(&warnings(&workspace, &[])?, &["inputs of group nodes are not known until apply"]);

    let policy = "additional_policies = { node = jsonencode([{ Effect = \"Allow\", Action = [\"s3:GetObject\"], Resource = formatlist(\"arn:aws:s3:::bucket-%d/*\", range(500)) }]) }";
    with("  cloud_provider {", &format!("{policy}\n  cloud_provider {{"))?;
    workspace.plan_fails(&["additional_policies", "IAM"])?;

    with(
        "  keepers = {",
        "apply {\nlifecycle_overrides = { IamRole = \"Ignore\" }\n}\n  keepers = {",
    )?;
    workspace.plan_fails(&["lifecycle_overrides", "IamRole"])?;
    with("10.10.0.0/16", "10.0.0.0/8")?;
    workspace.plan_fails(&["network_cidr"])?;
    with("name           = \"a\"", "name = \"b\"")?;
    workspace.plan_fails(&["etcd_cluster"])?;

    workspace.write("main.tf", &original)?;
    let tags = [
        (format!("kubernetes.io/cluster/{CLUSTER}"), "owned"),
        ("kubernetes.io/created-for/pvc/namespace".into(), "shop"),
        ("kubernetes.io/created-for/pvc/name".into(), "orders"),
    ];
    let tags = tags.map(|(key, value)| json!({"Key": key, "Value": value}));
    let volume = json!({"AvailabilityZone": "us-east-1a", "Size": 8, "TagSpecifications": [{"ResourceType": "volume", "Tags": tags}]});
    let volume = sandbox.aws("ec2:CreateVolume", volume)?;
    let claim = format!(
        "Persistent volumes shop/orders ({}, 8 GiB) etcd backups",
        volume["VolumeId"].as_str().context("no id")?
    );
    assert_says(
        &warnings(&workspace, &["-destroy"])?,
        &["deletes its data", "a.etcd-main.", &claim, "/backups/"],
    );
    Ok(())
}

#[test]
fn an_upgrade_of_thirty_groups_fits_on_a_screen() -> Result<()> {
    let Some(folder) = reference("peer-runs/large") else { return Ok(()) };
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace
        .write_manifest(&std::fs::read_to_string(folder.join("input.yaml"))?, WITHOUT_NODES)?;
    workspace.apply()?;
    workspace.edit("main.tf", "rolling_update {\nskip = true\n}", CLOUD_ONLY)?;
    workspace.edit("cluster.yaml", "kubernetesVersion: 1.34.8", "kubernetesVersion: 1.35.5")?;

    let preview = warnings(&workspace, &[])?;

    println!("{preview}");
    assert_says(&preview, &["will be replaced", "kubernetes_version 1.34.8 -> 1.35.5"]);
    assert!(preview.lines().count() <= 50, "{preview}");
    Ok(())
}
