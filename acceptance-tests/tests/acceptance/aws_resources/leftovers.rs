//! What an update removes because it is no longer wanted, and what it leaves.

use super::*;

#[test]
fn a_role_that_the_kops_cli_made_is_found_and_one_of_the_users_stays() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    cluster.change(&sandbox, "{}")?;
    let trust = json!({ "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ec2.amazonaws.com" } }] });
    let older = json!({ "Key": "KubernetesCluster", "Value": NAME });
    let owned = json!({ "Key": format!("kubernetes.io/cluster/{NAME}"), "Value": "owned" });
    for (name, tags) in [("bastions", json!([older, owned])), ("backups", json!([older]))] {
        let role = json!({ "RoleName": format!("{name}.{NAME}"), "AssumeRolePolicyDocument": trust.to_string(), "Tags": tags });
        sandbox.aws("iam:CreateRole", role)?;
    }
    // The CLI writes the completed spec in its own layout.
    let spec = &sandbox.store(NAME)?["cluster-completed.spec"];
    sandbox.put_object(
        "kops-state",
        &format!("{NAME}/cluster-completed.spec"),
        &format!("{spec}\n"),
    )?;

    cluster.change(&sandbox, "nodes: {maxSize: 2}")?;
    let inventory = sandbox.inventory()?;
    let stands = |name| inventory.contains_key(&format!("role {name}.{NAME}"));
    assert_eq!([stands("bastions"), stands("backups")], [false, true]);
    Ok(())
}

#[test]
fn a_security_group_stays_whole_while_instances_use_it() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    cluster.change(&sandbox, "{}")?;
    let group = json!({ "GroupName": "brought", "Description": "x", "VpcId": id_of(&sandbox, "vpc", NAME)? });
    let group = &sandbox.aws("ec2:CreateSecurityGroup", group)?["GroupId"];

    let writes = cluster.change(&sandbox, &format!("nodes: {{securityGroupOverride: {group}}}"))?;
    assert!(!writes.iter().any(|it| it.contains("Revoke") || it.contains("Delete")), "{writes:?}");
    assert!(cluster.workspace.expect_empty_plan()?.says("stays until the instances that use it"));

    cluster.edit("nodes: {minSize: 0, maxSize: 0}")?;
    cluster.workspace.apply()?;
    // This lets the instance finish shutting down.
    sandbox.inventory()?;
    cluster.change(&sandbox, "{}")?;
    assert!(!sandbox.inventory()?.contains_key(&format!("security-group nodes.{NAME}")));
    Ok(())
}

#[test]
fn the_users_own_record_for_the_api_stays() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let zone = zone_id(&sandbox)?;
    let record = json!({ "Name": format!("api.{NAME}"), "Type": "CNAME", "TTL": 60, "ResourceRecords": [{ "Value": "gate.example.com" }] });
    let batch = json!({ "Changes": [{ "Action": "CREATE", "ResourceRecordSet": record }] });
    sandbox.aws(
        "route53:ChangeResourceRecordSets",
        json!({ "HostedZoneId": zone, "ChangeBatch": batch }),
    )?;
    let (before, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);

    cluster.change(&sandbox, "cluster: {api: {loadBalancer: null, dns: {}}}")?;
    let records = sandbox.aws("route53:ListResourceRecordSets", json!({ "HostedZoneId": zone }))?;
    let all = records["ResourceRecordSets"].as_array().context("no records")?;
    assert_eq!(all.iter().filter(|record| record["Name"] == format!("api.{NAME}.")).count(), 1);
    cluster.destroy(&sandbox, &before)
}
