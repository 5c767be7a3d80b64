//! Add-ons whose changes reach nodes. The tests play the part of `channels`.

use std::thread;
use std::time::Duration;

use acceptance_tests::eventually;
use anyhow::Context;
use terraform_provider_kops::addons;

use super::*;

const KUBE_SYSTEM: &str = "/api/v1/namespaces/kube-system";
const CILIUM: &str = "networking.cilium.io";

/// Notes the stored Cilium as the installed one.
fn install_cilium(sandbox: &Sandbox) -> Result<()> {
    let listed = addons::listed_in(&sandbox.store(CLUSTER)?[addons::INDEX]);
    let cilium = listed.iter().find(|addon| addon.name == CILIUM).context("no Cilium")?;
    let channel = format!("s3://kops-state/{CLUSTER}/{}", addons::INDEX);
    let noted = json!({"channel": channel, "manifestHash": cilium.manifest_hash}).to_string();
    let patch = json!({"metadata": {"annotations": {format!("addons.k8s.io/{CILIUM}"): noted}}});
    sandbox.nodes(CLUSTER).kubernetes("PATCH", KUBE_SYSTEM, patch).map(drop)
}

fn with_cilium(sandbox: &Sandbox, skip_validation: bool) -> Result<Cluster<'_>> {
    let variables = json!({"groups": {"web": {"size": 1}}, "skip_validation": skip_validation});
    let cluster = Cluster::new(sandbox, variables)?;
    cluster.workspace.edit("main.tf", "cni {}", "cilium {}")?;
    cluster.workspace.apply()?;
    Ok(cluster)
}

#[test]
fn the_run_that_changes_an_add_on_replaces_the_nodes_that_it_marks() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = with_cilium(&sandbox, false)?;
    install_cilium(&sandbox)?;
    let worker = cluster.instances("web")?.pop_first().context("no worker")?;

    cluster.workspace.edit("main.tf", "cilium {}", "cilium {\ndebug = true\n}")?;
    let blind = cluster.set("roll", json!({"cloud_only": true}))?.plan()?.outcome;
    assert!(blind.says("No instance is replaced"));
    let preview = cluster.set("roll", json!({}))?.plan()?.outcome;
    assert!(preview.says("2 instances will be replaced"));
    assert!(preview.says(&format!("the add-on {CILIUM} changes")));

    let running = cluster.workspace.spawn(&["apply", "-auto-approve"])?;
    eventually("the wait for Cilium", || {
        let log = cluster.workspace.read("progress.log")?;
        Ok(log.contains(&format!("waiting for the add-ons {CILIUM}")).then_some(()))
    })?;
    let mark = json!({"metadata": {"annotations": {"kops.k8s.io/needs-update": ""}}});
    sandbox.nodes(CLUSTER).kubernetes("PATCH", &format!("/api/v1/nodes/{worker}"), mark)?;
    install_cilium(&sandbox)?;
    running.wait()?.succeeded()?;

    assert!(!cluster.instances("web")?.contains(&worker));
    cluster.workspace.expect_empty_plan().map(drop)
}

#[test]
fn an_add_on_that_was_not_seen_installed_leaves_work_for_the_next_run() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let cluster = with_cilium(&sandbox, true)?;
    cluster.workspace.edit("main.tf", "cilium {}", "cilium {\ndebug = true\n}")?;
    assert!(cluster.workspace.apply()?.says(&format!("not seen to install the new {CILIUM}")));
    assert!(cluster.pending()?.contains("did not finish"));
    cluster.workspace.apply()?;
    cluster.workspace.expect_empty_plan().map(drop)
}

#[test]
fn a_stale_controller_restarts_unless_a_new_program_would_meet_an_old_node() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let variables = json!({"groups": {"web": {"size": 1}}, "roll": {"instance_groups": ["web"]}});
    let (mut cluster, nodes) = (Cluster::built(&sandbox, variables)?, sandbox.nodes(CLUSTER));

    let config = json!({"metadata": {"name": "kops-controller"}, "data": {"config.yaml": "old"}});
    nodes.kubernetes("POST", &format!("{KUBE_SYSTEM}/configmaps"), config)?;
    let labels = json!({"k8s-app": "kops-controller"});
    let pod = |name: &str, version: u8| {
        let container = json!({"name": "main", "image": format!("example.com/none:{version}")});
        json!({"metadata": {"name": name, "labels": labels}, "spec": {"containers": [container]}})
    };
    let spec = json!({"selector": {"matchLabels": labels}, "template": pod("next", 2)});
    let set = json!({"metadata": {"name": "kops-controller"}, "spec": spec});
    nodes.kubernetes("POST", "/apis/apps/v1/namespaces/kube-system/daemonsets", set)?;
    let pods = format!("{KUBE_SYSTEM}/pods");
    nodes.kubernetes("POST", &pods, pod("older-program", 1))?;
    nodes.kubernetes("POST", &pods, pod("stale", 2))?;
    // Kubernetes keeps times in whole seconds.
    thread::sleep(Duration::from_secs(1));
    let change = json!({"data": {"config.yaml": "new"}});
    nodes.kubernetes("PATCH", &format!("{KUBE_SYSTEM}/configmaps/kops-controller"), change)?;
    nodes.kubernetes("POST", &pods, pod("current", 2))?;

    cluster.set("control_plane_type", json!("t3.large"))?.apply()?;
    let selected = format!("{pods}?labelSelector=k8s-app%3Dkops-controller");
    let found = nodes.kubernetes("GET", &selected, Value::Null)?;
    let names = found["items"].as_array().into_iter().flatten().map(|pod| &pod["metadata"]["name"]);
    assert_eq!(Vec::from_iter(names), ["current", "older-program"]);
    Ok(())
}
