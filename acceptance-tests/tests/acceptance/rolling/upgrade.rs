//! Kubernetes upgrades.

use acceptance_tests::Sandbox;
use anyhow::Result;
use serde_json::json;

use super::{CLUSTER, Cluster};

#[test]
fn workers_follow_only_when_the_whole_control_plane_is_new() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster =
        Cluster::built(&sandbox, json!({"control_planes": 3, "kubernetes_version": "1.33.12"}))?;
    cluster
        .set("kubernetes_version", json!("1.35.5"))?
        .plan_fails(&["kubernetes_version", "1.34"])?;
    cluster
        .set("kubernetes_version", json!("1.32.13"))?
        .plan_fails(&["kubernetes_version", "1.33"])?;
    cluster.set("kubernetes_version", json!("1.34.8"))?;

    let events = cluster.events_of(|cluster| {
        cluster.set("groups", json!({"web": {}, "added": {"size": 1}}))?.apply()
    })?;

    let joins: Vec<_> = events
        .iter()
        .filter(|event| event.event == "joined")
        .map(|event| (event.group.as_str(), event.version.as_str()))
        .collect();
    let (early, late) = joins.split_at(4);
    for expected in [
        ("added", "v1.33.12"),
        ("control-a", "v1.34.8"),
        ("control-b", "v1.34.8"),
        ("control-c", "v1.34.8"),
    ] {
        assert!(early.contains(&expected), "{joins:?}");
    }
    assert_eq!(late, [("added", "v1.34.8"), ("web", "v1.34.8"), ("web", "v1.34.8")]);
    let control_plane = events
        .iter()
        .filter(|event| event.group.starts_with("control") && event.event != "cordoned");
    let steps: Vec<_> = control_plane.map(|event| event.event.as_str()).collect();
    assert_eq!(steps, ["left", "joined"].repeat(3), "one at a time");
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn workers_keep_the_old_version_for_as_long_as_the_roll_is_skipped() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let variables = json!({
        "kubernetes_version": "1.33.12",
        "skip_validation": true,
        "roll": {"skip": true},
        "groups": {"web": {"warm": 1}},
    });
    let mut cluster = Cluster::built(&sandbox, variables)?;
    let runs = |path: &str, version: &str| -> Result<bool> {
        Ok(sandbox.store(CLUSTER)?[&format!("igconfig/{path}/nodeupconfig.yaml")]
            .contains(&format!("/v{version}/bin/")))
    };

    let workers =
        || sandbox.store(CLUSTER).map(|it| it["igconfig/node/web/nodeupconfig.yaml"].clone());
    let before = workers()?;

    cluster.set("kubernetes_version", json!("1.34.8"))?.apply()?;

    assert_eq!(workers()?, before, "the warm pool's instances must still match it");
    assert!(runs("control-plane/control-a", "1.34.8")? && runs("node/web", "1.33.12")?);
    cluster.workspace.expect_empty_plan()?;
    cluster.set("kubernetes_version", json!("1.35.5"))?.plan_fails(&["still runs 1.33.12"])?;
    cluster.set("kubernetes_version", json!("1.34.8"))?;
    cluster.set("roll", json!({"cloud_only": true}))?.apply()?;
    assert!(runs("node/web", "1.34.8")?);
    Ok(())
}
