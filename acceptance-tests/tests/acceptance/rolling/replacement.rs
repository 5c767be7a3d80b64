//! Rolls that succeed.

use acceptance_tests::{Effect, Fault, Principal, Sandbox, Settings};
use anyhow::{Context, Result};
use serde_json::json;

use super::{CLUSTER, Cluster, departures};

#[test]
fn a_new_machine_type_loses_no_capacity_and_new_sizes_replace_nothing() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster =
        Cluster::built(&sandbox, json!({"groups": {"web": {"size": 3}, "jobs": {}}}))?;
    sandbox.nodes(CLUSTER).run_workload("shop", 6, Some(5))?;

    let resized = json!({"web": {"size": 3, "max_size": 9}, "jobs": {}});
    let events = cluster.events_of(|cluster| cluster.set("groups", resized)?.apply())?;
    assert!(events.is_empty(), "{events:?}");

    let larger = json!({"web": {"size": 3, "machine_type": "t3.large"}, "jobs": {"machine_type": "t3.large"}});
    let events = cluster.events_of(|cluster| cluster.set("groups", larger)?.apply())?;
    assert_eq!(departures(&events).len(), 5, "{events:?}");
    for event in &events {
        assert!(event.schedulable >= if event.group == "web" { 3 } else { 2 }, "{event:?}");
        assert!(event.event != "left" || event.pods.is_empty(), "not drained: {event:?}");
    }
    let first = |group: &str, kind: &str| {
        events.iter().position(|event| event.group == group && event.event == kind)
    };
    let last_of_jobs =
        events.iter().rposition(|event| event.group == "jobs" && event.event == "left");
    assert!(
        first("web", "joined") < last_of_jobs,
        "the next group did not boot meanwhile: {events:?}"
    );
    assert!(cluster.workspace.read("progress.log")?.contains("roll web: instance 3 of 3"));
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn surge_and_unavailability_bound_a_roll_that_also_renews_the_warm_pool() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let groups = |machine_type: &str| {
        json!({
            "surging": {"size": 3, "max_surge": "2", "machine_type": machine_type},
            "tight": {"size": 4, "max_surge": "0", "max_unavailable": "50%", "machine_type": machine_type},
            "warm": {"size": 1, "warm": 1, "machine_type": machine_type},
        })
    };
    let mut cluster = Cluster::built(&sandbox, json!({"groups": groups("t3.medium")}))?;
    let warm_before = cluster.instances("warm")?;
    assert_eq!(warm_before.len(), 2);

    let events = cluster.events_of(|cluster| cluster.set("groups", groups("t3.large"))?.apply())?;

    let range = |group: &str| {
        let own = || events.iter().filter(|event| event.group == group);
        (own().map(|event| event.schedulable).min(), own().map(|event| event.ready).max())
    };
    assert_eq!(range("surging"), (Some(3), Some(5)));
    assert_eq!(range("tight"), (Some(2), Some(4)));
    assert!(cluster.instances("warm")?.is_disjoint(&warm_before));
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn a_killed_roll_is_finished_by_the_next_apply_whatever_keepers_holds() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster =
        Cluster::built(&sandbox, json!({"keepers": false, "groups": {"web": {"size": 3}}}))?;
    let old = cluster.instances("web")?;
    // With no keepers, this only writes the store. The next refresh finds the work.
    cluster.set("groups", json!({"web": {"size": 3, "machine_type": "t3.large"}}))?.apply()?;

    let events = cluster.events_of(|cluster| {
        sandbox.inject(Fault::new(Effect::Hold).on("ec2:TerminateInstances"))?;
        let mut running = cluster.workspace.start_apply()?;
        running.wait_for_hold(&sandbox)?.context("the roll ended no instance")?;
        running.kill()?;
        sandbox.clear_faults()?;
        assert!(cluster.pending()?.contains("replace 2 outdated"), "{}", cluster.pending()?);
        cluster.workspace.apply()
    })?;

    let new = cluster.instances("web")?;
    assert!(new.is_disjoint(&old) && new.len() == 3, "{new:?}");
    assert_eq!(events.iter().filter(|event| event.event == "joined").count(), 3, "{events:?}");
    assert!(events.iter().all(|event| event.schedulable >= 3), "{events:?}");
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn an_interrupted_forced_roll_goes_on_with_fresh_credentials() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let mut cluster = Cluster::built(&sandbox, json!({"groups": {"web": {"size": 3}}}))?;
    let role = sandbox.seed_role("deploy", Principal::Admin, None)?;
    let provider =
        format!("provider \"kops\" {{\naws {{\nassume_role {{\nrole_arn = {role:?}\n}}\n}}\n}}\n");
    cluster.workspace.write("provider.tf", &provider)?;
    sandbox.configure(Settings {
        nodes: true,
        session_seconds: Some(3),
        boot_ms: 2000,
        ..Settings::default()
    })?;
    cluster.set("admin_lifetime", json!("3s"))?;
    cluster.set("roll", json!({"force": true, "instance_groups": ["web"]}))?;

    let events = cluster.events_of(|cluster| {
        sandbox.inject(Fault::new(Effect::Hold).on("ec2:TerminateInstances"))?;
        let mut running = cluster.workspace.start_apply()?;
        running.wait_for_hold(&sandbox)?.context("the roll ended no instance")?;
        running.interrupt()?;
        sandbox.clear_faults()?;
        assert_ne!(running.wait()?.code, Some(0));
        cluster.workspace.apply()
    })?;

    let groups: Vec<_> = departures(&events).iter().map(|event| event.group.as_str()).collect();
    assert_eq!(groups, ["web"; 3], "each instance is replaced once");
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn an_annotated_node_is_reported_and_replaced_by_a_second_updater() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let cluster = Cluster::built(&sandbox, json!({}))?;
    let old = cluster.instances("web")?;
    let marked = old.first().context("no instance")?;
    let patch = json!({"metadata": {"annotations": {"kops.k8s.io/needs-update": ""}}});
    sandbox.nodes(CLUSTER).kubernetes("PATCH", &format!("/api/v1/nodes/{marked}"), patch)?;
    let second = r#"
        data "kops_cluster_status" "this" { cluster_name = "roll.example.com" }
        resource "kops_cluster_updater" "roller" {
          cluster_name = data.kops_cluster_status.this.cluster_name
          apply { skip = true }
          rolling_update { post_drain_delay = "0s" }
        }"#;
    cluster.workspace.write("second.tf", second)?;

    cluster.workspace.apply()?;

    let status = cluster.workspace.show("data.kops_cluster_status.this")?;
    assert_eq!((&status["is_valid"], &status["instance_groups"]), (&json!(true), &json!(["web"])));
    assert_eq!(old.difference(&cluster.instances("web")?).collect::<Vec<_>>(), [marked]);
    cluster.workspace.expect_empty_plan()?;
    Ok(())
}

#[test]
fn cloud_only_needs_no_api_and_skipped_work_is_not_pending() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let groups = |machine_type: &str| json!({"web": {"machine_type": machine_type}, "jobs": {"machine_type": machine_type}});
    let roll = json!({"cloud_only": true, "instance_groups": ["web"]});
    let mut cluster = Cluster::built(
        &sandbox,
        json!({"skip_validation": true, "roll": roll, "groups": groups("t3.medium")}),
    )?;
    let (web, jobs) = (cluster.instances("web")?, cluster.instances("jobs")?);

    cluster.set("groups", groups("t3.large"))?.apply()?;

    assert!(cluster.instances("web")?.is_disjoint(&web));
    assert_eq!(cluster.instances("jobs")?, jobs);
    cluster.workspace.expect_empty_plan()?;
    cluster.set("roll", json!({"cloud_only": true}))?.apply()?;
    assert!(cluster.instances("jobs")?.is_disjoint(&jobs));
    Ok(())
}
