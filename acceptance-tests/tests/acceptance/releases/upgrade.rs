//! Upgrades from one release line to the next.

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{kops_version, manifest};
use crate::instance_metadata::launch_data;

const QUICK_ROLL: &str = "rolling_update {\npost_drain_delay = \"0s\"\nvalidate_count = 1\n}\n";
const BLIND_ROLL: &str = "validate {\nskip = true\n}\nrolling_update {\ncloud_only = true\n}\n";
const GOSSIP: &str = "xyz.k8s.local";

fn workers_policy(sandbox: &Sandbox, cluster: &str) -> Result<String> {
    let name = format!("nodes.{cluster}");
    let found =
        sandbox.aws("iam:GetRolePolicy", json!({ "RoleName": name, "PolicyName": name }))?;
    Ok(found["PolicyDocument"].to_string())
}

#[test]
fn a_cluster_goes_from_1_29_to_1_32_a_minor_at_a_time() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.write_manifest(&manifest("1.29.15"), QUICK_ROLL)?;
    workspace.apply()?;

    for (version, kops) in [("1.30.14", "1.31.0"), ("1.31.14", "1.36.2"), ("1.32.13", "1.36.2")] {
        let before = sandbox.nodes("xyz").history()?.len();
        workspace.write_manifest(&manifest(version), QUICK_ROLL)?;
        assert!(workspace.apply()?.says("What apply will do to xyz"), "{version} has no preview");

        let events = sandbox.nodes("xyz").history()?.split_off(before);
        let joins = events.iter().filter(|event| event.event == "joined");
        let joins = Vec::from_iter(joins.map(|event| format!("{} {}", event.group, event.version)));
        assert_eq!(joins, ["control", "web"].map(|group| format!("{group} v{version}")));
        assert_eq!(kops_version(&sandbox, "xyz")?, kops);
        assert_eq!(workers_policy(&sandbox, "xyz")?.contains("DescribeRegions"), kops == "1.31.0");
        workspace.expect_empty_plan()?;
    }
    Ok(())
}

#[test]
fn the_plan_names_the_settings_that_the_new_line_does_not_read() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    let plan_for = |version| {
        let strict = manifest(version).replace("cni: {}", "cilium: {enablePolicy: always}");
        workspace.write_manifest(&strict, WITHOUT_NODES)?;
        workspace.plan().map(|plan| plan.outcome)
    };
    plan_for("1.30.13")?;
    workspace.run(&["apply", "-auto-approve", "-target=kops_instance_group.this"])?.succeeded()?;
    let warning = "enable_policy stops having an effect with this upgrade. Set `enable-policy`";
    assert!(!plan_for("1.30.14")?.says(warning));
    assert!(plan_for("1.31.14")?.says(warning));
    Ok(())
}

#[test]
fn an_upgrade_that_an_unchanged_group_cannot_follow_is_refused_at_plan() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    let focal = "099720109477/ubuntu/images/hvm-ssd/ubuntu-focal-20.04-amd64-server-20250624";
    let write = |version| {
        let old = manifest(version).replace("role: Node", &format!("role: Node, image: {focal}"));
        workspace.write_manifest(&old, WITHOUT_NODES)
    };
    write("1.30.13")?;
    workspace.run(&["apply", "-auto-approve", "-target=kops_instance_group.this"])?.succeeded()?;
    write("1.30.14")?;
    workspace.plan()?;
    write("1.31.14")?;
    workspace.plan_fails(&["web", "Choose a newer image"]).map(drop)
}

#[test]
fn old_workers_keep_what_they_need_until_the_last_has_gone() -> Result<()> {
    let gossiping = |version, settings: &str| {
        let named = manifest(version).replace("name: xyz", &format!("name: {GOSSIP}"));
        named.replace("  topology:\n    dns: {type: None}\n", &format!("  {settings}\n"))
    };
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.write_manifest(&gossiping("1.30.14", "channel: stable"), WITHOUT_NODES)?;
    workspace.apply()?;
    let renamed = "addons/coredns.addons.k8s.io/k8s-1.6.yaml";
    let users_own = "addons/ours/channel.yaml";
    for key in [renamed, users_own] {
        sandbox.put_object("kops-state", &format!("{GOSSIP}/{key}"), "{}")?;
    }
    let config = "igconfig/node/web/nodeupconfig.yaml";
    let old_config = sandbox.store(GOSSIP)?.remove(config);
    let reads_store = || workers_policy(&sandbox, GOSSIP).map(|it| it.contains("igconfig"));

    // The old line lacks this setting.
    let upgraded = gossiping("1.31.14", "kubeAPIServer: {goawayChance: '0.01'}");
    workspace.write_manifest(&upgraded, WITHOUT_NODES)?;
    workspace.apply()?;
    assert_eq!(sandbox.store(GOSSIP)?.remove(config), old_config);
    assert!(reads_store()?);
    workspace.expect_empty_plan()?;

    let only_control =
        BLIND_ROLL.replace("cloud_only", "instance_groups = [\"control\"]\ncloud_only");
    workspace.write_manifest(&upgraded, &only_control)?;
    workspace.apply()?;
    assert!(sandbox.store(GOSSIP)?[config].contains("/v1.31.14/bin/"));
    assert!(reads_store()?, "an old worker is still running");

    workspace.write_manifest(&upgraded, BLIND_ROLL)?;
    workspace.apply()?;
    let store = sandbox.store(GOSSIP)?;
    assert!(!reads_store()? && !store.contains_key(renamed) && store.contains_key(users_own));
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn without_dns_held_back_workers_can_join_a_control_plane_of_either_line() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = Workspace::new(&sandbox)?;
    let boot_script = |template: &str| -> Result<String> {
        let encoded = launch_data(&sandbox, template)?["UserData"].take();
        Ok(String::from_utf8(BASE64_STANDARD.decode(encoded.as_str().unwrap_or_default())?)?)
    };
    workspace.write_manifest(&manifest("1.30.14"), WITHOUT_NODES)?;
    workspace.apply()?;
    assert!(boot_script("control.masters.xyz")?.contains("APIServerIPs"));
    assert!(!boot_script("web.xyz")?.contains("tlsServerName"));

    workspace.write_manifest(&manifest("1.31.14"), WITHOUT_NODES)?;
    workspace.apply()?;
    let script = boot_script("web.xyz")?;
    assert!(script.contains("tlsServerName") && script.contains("/kops/1.36.2/"));
    let config = &sandbox.store("xyz")?["igconfig/node/web/nodeupconfig.yaml"];
    assert!(config.contains("/v1.30.14/bin/"));
    Ok(())
}
