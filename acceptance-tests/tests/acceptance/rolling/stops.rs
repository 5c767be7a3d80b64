//! Rolls that must stop, and say why.

use acceptance_tests::{Effect, Fault, Sandbox};
use anyhow::{Context, Result};
use serde_json::json;

use super::{CLUSTER, Cluster, departures};

#[test]
fn a_disruption_budget_stops_the_roll_and_the_pod_is_named() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = Cluster::built(&sandbox, json!({"roll": {"drain_timeout": "3s"}}))?;
    sandbox.nodes(CLUSTER).run_workload("ledger", 2, Some(2))?;
    let old = cluster.instances("web")?;

    let workspace = cluster.set("groups", json!({"web": {"machine_type": "t3.large"}}))?;
    assert!(workspace.plan()?.outcome.says("are to be drained: default/ledger"));
    workspace.apply_fails(&["pod default/ledger-", "disruption budget", "still running"])?;

    assert!(cluster.instances("web")?.is_superset(&old));
    assert!(cluster.pending()?.contains("replace 2 outdated"));
    cluster.set("roll", json!({"drain_timeout": "1s", "fail_on_drain_error": false}))?.apply()?;
    assert!(cluster.instances("web")?.is_disjoint(&old));
    Ok(())
}

#[test]
fn a_replacement_that_never_joins_stops_the_roll_at_one_until_it_is_mended() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let groups = |machine_type: &str| json!({"a": {"size": 3, "max_surge": "3", "machine_type": machine_type}, "b": {"machine_type": machine_type}});
    let mut cluster = Cluster::built(&sandbox, json!({"groups": groups("t3.medium")}))?;
    let (a, b) = (cluster.instances("a")?, cluster.instances("b")?);
    sandbox.nodes(CLUSTER).allow_joining("a", false)?;
    cluster.set("roll", json!({"validation_timeout": "6s"}))?;

    let failure =
        cluster.set("groups", groups("t3.large"))?.apply_fails(&["of group a has not joined"])?;

    let now = cluster.instances("a")?;
    let added: Vec<_> = now.difference(&a).collect();
    assert!(now.is_superset(&a) && added.len() == 1 && failure.says(added[0]), "{now:?}");
    assert_eq!(cluster.instances("b")?, b);

    // The instance that never joined must not block the roll that mends it.
    sandbox.nodes(CLUSTER).allow_joining("a", true)?;
    cluster.set("roll", json!({}))?;
    cluster.set("groups", groups("m5.large"))?.apply()?;
    assert!(cluster.instances("a")?.is_disjoint(&now));
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn a_broken_outdated_node_does_not_block_the_roll_that_mends_it() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = Cluster::built(&sandbox, json!({"roll": {"validation_timeout": "24s"}}))?;
    let old = cluster.instances("web")?;
    let broken = old.last().context("no instance")?;
    sandbox.nodes(CLUSTER).set_ready(broken, false)?;

    let larger = json!({"web": {"machine_type": "t3.large"}});
    let events = cluster.events_of(|cluster| cluster.set("groups", larger)?.apply())?;

    assert_eq!(&departures(&events)[0].node, broken);
    assert!(cluster.instances("web")?.is_disjoint(&old));
    Ok(())
}

#[test]
fn no_control_plane_node_goes_while_another_is_unhealthy_or_it_still_takes_traffic() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = Cluster::built(&sandbox, json!({"control_planes": 3}))?;
    let sick = cluster.instances("control-c")?.pop_first().context("no instance")?;
    sandbox.nodes(CLUSTER).set_ready(&sick, false)?;
    cluster.set("roll", json!({"validation_timeout": "3s", "fail_on_validate": false}))?;

    let events = cluster.events_of(|cluster| {
        let workspace = cluster.set("control_plane_type", json!("t3.large"))?;
        workspace.apply_fails(&["the rest of the control plane", &sick])?;

        sandbox.nodes(CLUSTER).set_ready(&sick, true)?;
        sandbox.inject(Fault::new(Effect::Deny).on("elbv2:DeregisterTargets"))?;
        cluster
            .set("roll", json!({}))?
            .apply_fails(&["elasticloadbalancing:DeregisterTargets", "still running"])
    })?;

    assert!(departures(&events).is_empty(), "{events:?}");
    Ok(())
}

#[test]
fn an_unreachable_api_is_named_and_the_run_stays_pending() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::built(&sandbox, json!({"skip_validation": true}))?;
    let endpoint = cluster.workspace.show("kops_cluster_updater.this")?["api_endpoint"].take();
    cluster.set("validation_timeout", json!("3s"))?;

    let workspace = cluster.set("skip_validation", json!(false))?;
    workspace.apply_fails(&[
        endpoint.as_str().context("no endpoint")?,
        "could not be used",
        "Connect",
    ])?;

    cluster.set("validation_timeout", json!("2m"))?;
    cluster.set("skip_validation", json!(true))?;
    assert!(cluster.pending()?.contains("did not finish"));
    cluster.workspace.destroy()?;
    Ok(())
}
