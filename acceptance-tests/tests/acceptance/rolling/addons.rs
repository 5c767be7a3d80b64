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

#[test]
fn the_run_that_changes_an_add_on_replaces_its_nodes_and_restarts_its_pods() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let (cluster, nodes) =
        (Cluster::new(&sandbox, json!({"groups": {"web": {"size": 1}}}))?, sandbox.nodes(CLUSTER));
    cluster.workspace.edit("main.tf", "cni {}", "cilium {}")?;
    cluster.workspace.apply()?;
    install_cilium(&sandbox)?;
    let worker = cluster.instances("web")?.pop_first().context("no worker")?;

    let config = json!({"metadata": {"name": "kops-controller"}, "data": {"config.yaml": "old"}});
    nodes.kubernetes("POST", &format!("{KUBE_SYSTEM}/configmaps"), config)?;
    let start_controller = |name: &str| {
        let metadata = json!({"name": name, "labels": {"k8s-app": "kops-controller"}});
        let spec = json!({"containers": [{"name": "main", "image": "example.com/none"}]});
        let pod = json!({"metadata": metadata, "spec": spec});
        nodes.kubernetes("POST", &format!("{KUBE_SYSTEM}/pods"), pod)
    };
    start_controller("before")?;
    // Kubernetes keeps times in whole seconds.
    thread::sleep(Duration::from_secs(1));
    let change = json!({"data": {"config.yaml": "new"}});
    nodes.kubernetes("PATCH", &format!("{KUBE_SYSTEM}/configmaps/kops-controller"), change)?;
    start_controller("after")?;

    cluster.workspace.edit("main.tf", "cilium {}", "cilium {\ndebug = true\n}")?;
    let preview = cluster.workspace.plan()?.outcome;
    assert!(preview.says("2 instances will be replaced"));
    assert!(preview.says(&format!("the add-on {CILIUM} changes")));

    let running = cluster.workspace.spawn(&["apply", "-auto-approve"])?;
    eventually("the wait for Cilium", || {
        let log = cluster.workspace.read("progress.log")?;
        Ok(log.contains(&format!("waiting for the add-ons {CILIUM}")).then_some(()))
    })?;
    let mark = json!({"metadata": {"annotations": {"kops.k8s.io/needs-update": ""}}});
    nodes.kubernetes("PATCH", &format!("/api/v1/nodes/{worker}"), mark)?;
    install_cilium(&sandbox)?;
    running.wait()?.succeeded()?;

    assert!(!cluster.instances("web")?.contains(&worker));
    let selected = format!("{KUBE_SYSTEM}/pods?labelSelector=k8s-app%3Dkops-controller");
    let pods = nodes.kubernetes("GET", &selected, Value::Null)?;
    let names = pods["items"].as_array().into_iter().flatten().map(|pod| &pod["metadata"]["name"]);
    assert_eq!(Vec::from_iter(names), ["after"]);
    Ok(())
}
