//! What a destroy spares. `aws_resources::ownership` has neighbours, networks and blockers.

use super::*;

#[test]
fn backups_go_unless_kept_and_what_others_own_stays() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let trust = json!({ "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ec2.amazonaws.com" } }] });
    sandbox.aws(
        "iam:CreateRole",
        json!({ "RoleName": "brought", "AssumeRolePolicyDocument": trust.to_string() }),
    )?;
    let profile =
        sandbox.aws("iam:CreateInstanceProfile", json!({ "InstanceProfileName": "brought" }))?;
    sandbox.aws(
        "iam:AddRoleToInstanceProfile",
        json!({ "InstanceProfileName": "brought", "RoleName": "brought" }),
    )?;
    for key in [".au/config", ".au/backups/etcd/main/1", "/nested.example.com/config"] {
        sandbox.put_object(BUCKET, &format!("{SMALL}{key}"), "theirs")?;
    }
    let without_backup = sandbox.inventory()?;
    sandbox.put_object(BUCKET, &format!("{SMALL}/backups/etcd/main/1/etcd.backup.gz"), "data")?;
    let mut with_backup = sandbox.inventory()?;
    for etcd in ["main", "events"] {
        let key = format!("{SMALL}/backups/etcd/{etcd}/control/etcd-cluster-spec");
        with_backup.insert(format!("object s3://{BUCKET}/{key}"), json!({}));
    }

    let workspace = small(&sandbox)?;
    let iam = format!("iam: {{profile: {}}}", profile["InstanceProfile"]["Arn"]);
    workspace.edit("cluster.yaml", "# nodes", &iam)?;
    for (keep, left) in [(true, with_backup), (false, without_backup)] {
        add_to(&workspace, "kops_cluster", &format!("delete {{\nkeep_backups = {keep}\n}}"))?;
        workspace.apply()?;
        workspace.destroy()?;
        sandbox.expect_inventory(&left)?;
    }
    Ok(())
}

#[test]
fn a_replaced_cluster_is_whole_and_has_new_keys() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    add_to(&workspace, "kops_cluster", "secrets {\ndocker_config = \"{}\"\n}")?;
    workspace.apply()?;
    let (built, old) = (sandbox.inventory()?, secrets(&sandbox, SMALL)?);

    let replace_all = [
        "apply",
        "-auto-approve",
        "-replace=kops_cluster.this",
        r#"-replace=kops_instance_group.this["control-plane"]"#,
        r#"-replace=kops_instance_group.this["nodes"]"#,
        "-replace=kops_cluster_updater.this",
    ];
    workspace.run(&replace_all)?.succeeded()?;
    sandbox.expect_inventory(&built)?;
    assert_ne!(secrets(&sandbox, SMALL)?[keys::AUTHORITY], old[keys::AUTHORITY]);
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn no_group_is_forgotten_when_many_go_at_once() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    workspace.apply()?;
    let built = sandbox.inventory()?;
    let (_, nodes) = SMALL_MANIFEST.rsplit_once("\n---\n").context("no groups")?;
    let names = Vec::from_iter((0..12).map(|number| format!("spare{number}")));
    let spare = |name| format!("\n---\n{}", nodes.replace("name: nodes", &format!("name: {name}")));
    let with_spares = format!("{SMALL_MANIFEST}{}", String::from_iter(names.iter().map(spare)));
    let with_new_updater = ["apply", "-auto-approve", "-replace=kops_cluster_updater.this"];

    for (command, specs_deleted) in [(&with_new_updater[..2], false), (&with_new_updater, true)] {
        workspace.write("cluster.yaml", &with_spares)?;
        workspace.apply()?;
        workspace.write("cluster.yaml", SMALL_MANIFEST)?;
        sandbox.inject(Fault::new(Effect::Deny).on("s3:PutObject").mentioning("/removed/"))?;
        sandbox.take_calls()?;
        workspace.run(command)?.failed_with(&["s3:PutObject"])?;
        let calls = sandbox.take_calls()?;
        assert_eq!(calls.iter().any(|call| call.action == "DeleteObject"), specs_deleted);
        let store = sandbox.store(SMALL)?;
        assert!(names.iter().all(|name| store.contains_key(&format!("instancegroup/{name}"))));

        sandbox.clear_faults()?;
        workspace.run(&with_new_updater)?.succeeded()?;
        sandbox.expect_inventory(&built)?;
    }
    Ok(())
}
