//! One writer at a time.

use acceptance_tests::{Running, eventually};

use super::*;

/// Two people, each with a state of their own, create the same cluster.
fn two_applies(rounds: usize) -> Result<()> {
    let one_cluster = small_inventory()?;
    for round in 1..=rounds {
        let sandbox = Sandbox::start()?;
        let workspaces = [small(&sandbox)?, small(&sandbox)?];
        for workspace in &workspaces {
            workspace.run(&["plan", "-out=saved"])?.succeeded()?;
        }
        // Neither writes before both have seen the store empty.
        sandbox.inject(Fault::new(Effect::Hold).on("s3:ListObjectsV2"))?;
        let mut applies = Vec::new();
        for workspace in &workspaces {
            applies.push(workspace.spawn(&["apply", "saved"])?);
            eventually("a listing", || {
                Ok((sandbox.held_calls()?.len() >= applies.len()).then_some(()))
            })?;
        }
        sandbox.clear_faults()?;
        for apply in applies {
            apply.wait()?.succeeded()?;
        }
        sandbox.expect_inventory(&one_cluster)?;
        workspaces[round % 2].expect_empty_plan()?;
        println!("round {round} left one cluster");
    }
    Ok(())
}

#[test]
fn two_applies_at_once_leave_one_cluster() -> Result<()> {
    two_applies(1)
}

#[test]
#[ignore = "twenty rounds"]
fn twenty_rounds_of_two_applies() -> Result<()> {
    two_applies(20)
}

#[test]
fn a_create_that_loses_a_race_takes_up_the_same_spec_and_leaves_another() -> Result<()> {
    for is_same in [true, false] {
        let sandbox = Sandbox::start()?;
        let (winner, loser) = (small(&sandbox)?, small(&sandbox)?);
        if !is_same {
            loser.edit("cluster.yaml", "1.34.8", "1.34.7")?;
        }
        let apply =
            apply_stopped_at(&sandbox, &loser, Fault::new(Effect::Hold).on("s3:ListObjectsV2"))?;
        winner.run(&["apply", "-auto-approve", "-target=kops_instance_group.this"])?.succeeded()?;
        let config = sandbox.store(SMALL)?.remove("config");
        sandbox.clear_faults()?;
        match is_same {
            true => apply.wait()?.succeeded()?,
            false => apply.wait()?.failed_with(&["holds a different spec"])?,
        };
        assert_eq!(sandbox.store(SMALL)?.remove("config"), config);
    }
    Ok(())
}

#[test]
fn a_spec_that_changes_under_a_run_is_not_written_over() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    workspace.apply()?;
    let edits =
        [("instancegroup/nodes", "maxSize: 2", "maxSize: 3"), ("config", "1.34.8", "1.34.9")];
    for (key, from, to) in edits {
        let path = format!("{SMALL}/{key}");
        workspace.edit("cluster.yaml", from, to)?;
        let read = Fault::new(Effect::Hold).on("s3:GetObject").mentioning(&path);
        let apply = apply_stopped_at(&sandbox, &workspace, read)?;
        let theirs = format!("# Edited by hand.\n{}", sandbox.store(SMALL)?[key]);
        sandbox.put_object(BUCKET, &path, &theirs)?;
        sandbox.clear_faults()?;
        apply.wait()?.failed_with(&[&path, "changed by someone else"])?;
        assert_eq!(sandbox.store(SMALL)?[key], theirs);
    }
    Ok(())
}

/// Plans, then applies that plan as far as the first call that `hold` selects.
fn apply_stopped_at(sandbox: &Sandbox, workspace: &Workspace, hold: Fault) -> Result<Running> {
    workspace.run(&["plan", "-out=saved"])?.succeeded()?;
    sandbox.inject(hold.times(1))?;
    let mut apply = workspace.spawn(&["apply", "saved"])?;
    apply.wait_for_hold(sandbox)?.context("the apply ended")?;
    Ok(apply)
}

/// An apply that holds the lease, and waits for replies from EC2.
fn holder(sandbox: &Sandbox, workspace: &Workspace) -> Result<Running> {
    sandbox.inject(Fault::new(Effect::Hold).on("ec2:*").writes())?;
    let mut apply = workspace.start_apply()?;
    apply.wait_for_hold(sandbox)?.context("the apply ended")?;
    Ok(apply)
}

#[test]
fn a_live_holder_is_named_and_a_dead_one_is_outlasted() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (mut first, second) = (small(&sandbox)?, small(&sandbox)?);
    first.set_env("USER", "pipeline");
    first.set_env("HOSTNAME", "runner-7");
    add_to(&second, "kops_cluster_updater", "lock_timeout = \"1s\"")?;
    let apply = holder(&sandbox, &first)?;
    second.apply_fails(&["another run is changing this cluster", "pipeline on runner-7"])?;

    apply.kill()?;
    sandbox.clear_faults()?;
    assert!(sandbox.store(SMALL)?.contains_key(LEASE));
    second.apply()?;
    sandbox.expect_inventory(&small_inventory()?)
}

#[test]
fn a_holder_stops_when_its_lease_is_taken_or_cannot_be_renewed() -> Result<()> {
    const THEIRS: &str = r#"{"holder": "another run"}"#;
    for is_taken in [true, false] {
        let sandbox = Sandbox::start()?;
        let workspace = small(&sandbox)?;
        let apply = holder(&sandbox, &workspace)?;
        match is_taken {
            true => sandbox.put_object(BUCKET, &format!("{SMALL}/{LEASE}"), THEIRS)?,
            false => sandbox.inject(Fault::new(Effect::Drop).mentioning(LEASE))?,
        }
        apply.wait()?.failed_with(&["could not be renewed", "stopped writing"])?;
        assert!(!sandbox.take_calls()?.iter().any(|call| call.action == "CreateSubnet"));
        assert_eq!(sandbox.store(SMALL)?[LEASE] == THEIRS, is_taken);
    }
    Ok(())
}

#[test]
fn one_stalled_renewal_does_not_cost_the_lease() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    let apply = holder(&sandbox, &workspace)?;
    sandbox.inject(Fault::new(Effect::Hold).on("s3:PutObject").mentioning(LEASE).times(1))?;
    let mut versions = std::collections::BTreeSet::new();
    eventually("a renewal after the stalled one", || {
        versions.extend(sandbox.store(SMALL)?.remove(LEASE));
        Ok((versions.len() > 2).then_some(()))
    })?;
    sandbox.clear_faults()?;
    apply.wait()?.succeeded().map(drop)
}
