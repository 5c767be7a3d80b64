//! Lost replies and kills leave nothing doubled and nothing behind.

use acceptance_tests::{Effect, Fault};

use super::*;

const SERVICES: [&str; 8] =
    ["autoscaling", "ec2", "elb", "elbv2", "events", "iam", "route53", "sqs"];

/// What an undisturbed create leaves, and the calls that it and destroy write with.
fn undisturbed() -> Result<(Inventory, BTreeSet<String>)> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    let mut writes = cluster.change(&sandbox, "{}")?;
    let built = sandbox.inventory()?;
    cluster.workspace.destroy()?;
    writes.extend(
        sandbox
            .take_calls()?
            .iter()
            .filter(|call| call.writes_outside_store())
            .map(ToString::to_string),
    );
    Ok((built, writes))
}

#[test]
fn the_first_reply_to_every_write_is_lost() -> Result<()> {
    let (built, writes) = undisturbed()?;
    let sandbox = Sandbox::start()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    for call in &writes {
        sandbox.inject(Fault::new(Effect::LoseReply).on(call).times(1))?;
    }
    cluster.change(&sandbox, "{}")?;
    sandbox.expect_inventory(&built)?;
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn three_calls_in_ten_fail() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    for (seed, effect) in
        (1..).zip([Effect::Throttle, Effect::ServerError, Effect::Drop, Effect::LoseReply])
    {
        sandbox.inject(Fault::new(effect).share(0.085, seed))?;
    }
    cluster.change(&sandbox, "{}")?;
    cluster.destroy(&sandbox, &empty)
}

/// Runs a command until it ends by itself. No write to AWS is ever answered: each run is killed
/// as soon as one has taken effect.
fn with_a_kill_after_every_write(
    sandbox: &Sandbox,
    cluster: &Cluster,
    command: &str,
) -> Result<()> {
    const MOST_RUNS: usize = 200;
    for _ in 0..MOST_RUNS {
        for service in SERVICES {
            sandbox.inject(Fault::new(Effect::Hold).on(&format!("{service}:*")).writes())?;
        }
        let mut running = cluster.workspace.spawn(&[command, "-auto-approve"])?;
        if running.wait_for_hold(sandbox)?.is_none() {
            sandbox.clear_faults()?;
            return running.wait()?.succeeded().map(drop);
        }
        running.kill()?;
        sandbox.clear_faults()?;
        // Stands in for the wait until a dead holder's lease can be taken.
        for key in sandbox.store(NAME)?.keys().filter(|key| key.contains("lease")) {
            sandbox.aws(
                "s3:DeleteObject",
                json!({ "Bucket": "kops-state", "Key": format!("{NAME}/{key}") }),
            )?;
        }
    }
    anyhow::bail!("{command} makes no progress")
}

#[test]
fn every_run_is_killed_at_its_first_write() -> Result<()> {
    let (built, _) = undisturbed()?;
    let sandbox = Sandbox::start()?;
    let (empty, cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    with_a_kill_after_every_write(&sandbox, &cluster, "apply")?;
    sandbox.expect_inventory(&built)?;
    cluster.workspace.expect_empty_plan()?;
    with_a_kill_after_every_write(&sandbox, &cluster, "destroy")?;
    sandbox.expect_inventory(&empty)
}
