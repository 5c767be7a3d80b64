//! A run may die after any write, or never hear that the write succeeded.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use acceptance_tests::{Call, Running};

use super::life::{Life, MEDIUM, Stage};
use super::*;

/// The nth call of one action, or in S3 the nth on one object.
#[derive(Clone, Debug, PartialEq)]
struct Point {
    call: String,
    key: String,
    nth: usize,
}

/// Every write of a stage. The first of each sort comes before the second of any.
fn points(stage: &Stage) -> Vec<Point> {
    let (mut of_sort, mut of_point) = (BTreeMap::new(), BTreeMap::new());
    let count = |counts: &mut BTreeMap<_, usize>, call: &Call, part: &str| {
        *counts.entry(format!("{call} {part}")).and_modify(|count| *count += 1).or_insert(1)
    };
    let mut ranked = Vec::new();
    for call in &stage.writes {
        let key = call.params["Key"].as_str().unwrap_or_default();
        let nth = count(&mut of_point, call, key);
        // How often the lease is renewed depends on the machine.
        if nth == 1 || !key.ends_with(LEASE) {
            let rank = count(&mut of_sort, call, key.split('/').nth(1).unwrap_or_default());
            ranked.push((rank, Point { call: call.to_string(), key: key.to_owned(), nth }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, point)| point).collect()
}

fn kill(running: Running, sandbox: &Sandbox, workspace: &Workspace) -> Result<()> {
    running.kill()?;
    sandbox.clear_faults()?;
    // Stands in for the wait until a dead holder's lease can be taken, which `races` tests. With
    // the spec gone there is no next holder, and a lease would be a leak.
    if sandbox.store(MEDIUM)?.contains_key("config") {
        sandbox.delete_object(BUCKET, &format!("{MEDIUM}/{LEASE}"))?;
    }
    expect_nothing_tainted(workspace)
}

/// One life, in which each stage is killed at its point of this number, if it has that many.
/// It ends with the last stage that has.
fn round(life: &Life, number: usize) -> Result<()> {
    let sandbox = Sandbox::start()?;
    let last = life.stages().iter().rposition(|stage| points(stage).len() > number);
    life.relive_first(last.map_or(0, |last| last + 1), &sandbox, |stage, workspace| {
        let step = stage.step;
        let Some(point) = points(stage).into_iter().nth(number) else { return step.run(workspace) };
        let state = workspace.path().join("terraform.tfstate");
        let state_before = fs::read(&state).unwrap_or_default();
        sandbox.inject(
            Fault::new(Effect::Hold).on(&point.call).mentioning(&point.key).nth(point.nth),
        )?;
        let mut running = step.start(workspace)?;
        let Point { call, key, nth } = &point;
        if running.wait_for_hold(&sandbox)?.is_none() {
            println!("round {number}: {step:?} never came to {call} #{nth} {key}");
            return running.wait()?.succeeded().map(drop);
        }
        kill(running, &sandbox, workspace)?;
        println!("round {number}: {step:?} killed after {call} #{nth} {key}");
        // A remote backend is written only now and then, so a kill can lose the run's state too.
        if number % 2 == 1 {
            fs::write(state, state_before)?;
        }
        let made = secrets(&sandbox, MEDIUM)?;
        step.run(workspace)?;
        let kept = secrets(&sandbox, MEDIUM)?;
        let is_kept = |(key, text)| kept.get(key).is_none_or(|now| now == text);
        ensure!(made.iter().all(is_kept), "a key was made twice");
        Ok(())
    })
}

#[test]
fn a_sample_of_the_sweep() -> Result<()> {
    let Some(life) = Life::undisturbed()? else { return Ok(()) };
    round(life, setting("SWEEP_FROM", 15)?)
}

fn setting(name: &str, default: usize) -> Result<usize> {
    env::var(name).map_or(Ok(default), |text| text.parse().with_context(|| name.to_owned()))
}

#[test]
#[ignore = "one life of the cluster for each write of create"]
fn sweep() -> Result<()> {
    let Some(life) = Life::undisturbed()? else { return Ok(()) };
    let counts: Vec<_> = life.stages().iter().map(|stage| points(stage).len()).collect();
    println!("create, update and destroy have {counts:?} points");
    let end = setting("SWEEP_TO", counts.into_iter().max().unwrap_or_default())?;
    let stride = setting("SWEEP_STRIDE", 1)?.max(1);
    let next = AtomicUsize::new(setting("SWEEP_FROM", 0)?);
    let failures = AtomicUsize::new(0);
    let jobs = setting("SWEEP_JOBS", thread::available_parallelism()?.get())?.max(1);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(stride, Ordering::Relaxed));
        for number in numbers.take_while(|number| *number < end) {
            match round(life, number) {
                Ok(()) => println!("round {number} passed"),
                Err(error) => {
                    println!("round {number} FAILED: {error:#}");
                    failures.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(failures.into_inner(), 0, "rounds failed");
    Ok(())
}

/// Each run is killed with all the writes that it could make unanswered, until one has none left.
#[test]
#[ignore = "one run for each step of the longest chain of writes"]
fn no_write_is_ever_answered() -> Result<()> {
    const MOST_RUNS: usize = 40;
    let Some(life) = Life::undisturbed()? else { return Ok(()) };
    let sandbox = Sandbox::start()?;
    life.relive(&sandbox, |stage, workspace| {
        let (mut unanswered, mut last) = (0, Vec::new());
        for kills in 0..MOST_RUNS {
            // Every run writes the lease and the record, so none would end without their replies.
            sandbox.inject(Fault::new(Effect::Hold).writes().sparing(".json"))?;
            let mut running = stage.step.start(workspace)?;
            if running.wait_for_hold(&sandbox)?.is_none() {
                println!("{:?}: {kills} kills, after {unanswered} writes", stage.step);
                return running.wait()?.succeeded().map(drop);
            }
            thread::sleep(Duration::from_millis(500));
            last = sandbox.held_calls()?;
            unanswered += last.len();
            kill(running, &sandbox, workspace)?;
        }
        anyhow::bail!("{MOST_RUNS} runs did not finish it; the last sent {last:?}")
    })
}

#[test]
fn the_reply_to_every_write_is_lost() -> Result<()> {
    let Some(life) = Life::undisturbed()? else { return Ok(()) };
    let sandbox = Sandbox::start()?;
    life.relive(&sandbox, |stage, workspace| {
        sandbox.take_calls()?;
        sandbox.inject(Fault::new(Effect::LoseReply).writes().first_tries())?;
        stage.step.run(workspace)?;
        let calls = sandbox.take_calls()?;
        let lost = calls.iter().filter(|call| call.error.as_deref() == Some("lose_reply")).count();
        println!("{:?}: {lost} replies lost", stage.step);
        ensure!(lost > stage.writes.len() / 2, "only {lost} replies were lost");
        Ok(())
    })
}
