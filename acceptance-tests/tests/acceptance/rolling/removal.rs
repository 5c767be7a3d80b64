//! Groups that leave the configuration.

use acceptance_tests::{Sandbox, eventually};
use anyhow::Result;
use serde_json::json;

use super::{CLUSTER, Cluster, departures};

#[test]
fn a_removed_group_is_drained_once_its_successor_has_capacity() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = Cluster::built(&sandbox, json!({"groups": {"old": {}}}))?;
    sandbox.nodes(CLUSTER).run_workload("shop", 4, Some(3))?;

    let events = cluster.events_of(|cluster| {
        cluster.set("groups", json!({"new": {}}))?.apply()?;
        eventually("the old nodes to leave", || {
            Ok((departures(&cluster.history()?).len() == 2).then_some(()))
        })
    })?;

    let steps: Vec<_> =
        events.iter().map(|event| format!("{} {}", event.group, event.event)).collect();
    assert_eq!(
        steps,
        ["new joined", "new joined", "old cordoned", "old cordoned", "old left", "old left"]
    );
    assert!(departures(&events).iter().all(|event| event.pods.is_empty()), "{events:?}");
    assert!(sandbox.store(CLUSTER)?.keys().all(|key| !key.contains("/old")));
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn a_group_that_holds_an_etcd_member_is_not_deleted() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let cluster = Cluster::built(
        &sandbox,
        json!({"control_planes": 3, "skip_validation": true, "roll": {"cloud_only": true}}),
    )?;
    let before = cluster.instances("control-c")?;

    cluster.workspace.edit("main.tf", "toset(local.members)", "toset([\"a\", \"b\"])")?;
    cluster.workspace.apply_fails(&["etcd", "control-c"])?;

    assert_eq!(cluster.instances("control-c")?, before);
    Ok(())
}
