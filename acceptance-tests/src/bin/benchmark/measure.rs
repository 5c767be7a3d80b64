//! The cost of one Terraform command. CPU and memory are read from `/proc`.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use acceptance_tests::{Call, Sandbox, Workspace};
use anyhow::{Result, ensure};

const SAMPLE_EVERY: Duration = Duration::from_millis(10);
const TICKS_PER_SECOND: f64 = 100.0;
const THROTTLED: [&str; 3] = ["Throttl", "RequestLimitExceeded", "SlowDown"];

pub struct Figures {
    pub wall: Duration,
    calls: usize,
    round_trips: usize,
    throttled: usize,
    /// Of the provider, Terraform and the sandbox.
    cpu_seconds: [f64; 3],
    peak_megabytes: u64,
}

impl Figures {
    pub const HEADING: &str = "| Cluster | Command | Time | Calls | Throttled | Round trips | Peak memory | CPU: provider | Terraform | sandbox |\n|---|---|---|---|---|---|---|---|---|---|";
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wall, calls, throttled, round_trips, cpu_seconds, peak_megabytes } = self;
        let [provider, terraform, sandbox] = cpu_seconds;
        write!(
            f,
            "| {:.2} s | {calls} | {throttled} | {round_trips} | {peak_megabytes} MB | {provider:.2} s | {terraform:.2} s | {sandbox:.2} s |",
            wall.as_secs_f64()
        )
    }
}

pub fn measure(sandbox: &Sandbox, workspace: &Workspace, arguments: &[&str]) -> Result<Figures> {
    sandbox.take_calls()?;
    let (start, sandbox_cpu) = (Instant::now(), sandbox.cpu_seconds()?);
    let mut terraform = workspace.command(arguments).stdout(Stdio::null()).spawn()?;
    let (mut providers, mut terraform_cpu) = (BTreeMap::new(), 0.0);
    let status = loop {
        providers.extend(
            children(terraform.id()).into_iter().filter_map(|pid| Some((pid, usage(pid)?))),
        );
        terraform_cpu = cpu_seconds(terraform.id()).unwrap_or(terraform_cpu);
        if let Some(status) = terraform.try_wait()? {
            break status;
        }
        thread::sleep(SAMPLE_EVERY);
    };
    let wall = start.elapsed();
    ensure!(status.success(), "terraform {} ended with {status}", arguments[0]);
    let sandbox_cpu = sandbox.cpu_seconds()? - sandbox_cpu;
    let calls = sandbox.take_calls()?;
    if env::var_os("BENCHMARK_CALLS").is_some() {
        list(arguments[0], &calls);
    }
    let is_throttled = |call: &&Call| {
        call.error.as_ref().is_some_and(|code| THROTTLED.iter().any(|part| code.contains(part)))
    };
    let provider_cpu = providers.values().map(|(seconds, _)| seconds).sum();
    Ok(Figures {
        wall,
        calls: calls.len(),
        round_trips: round_trips(&calls),
        throttled: calls.iter().filter(is_throttled).count(),
        cpu_seconds: [provider_cpu, terraform_cpu, sandbox_cpu],
        peak_megabytes: providers
            .values()
            .map(|(_, kilobytes)| kilobytes * 1024 / 1_000_000)
            .max()
            .unwrap_or(0),
    })
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists
        .flat_map(|list| {
            list.split_whitespace().filter_map(|pid| pid.parse().ok()).collect::<Vec<_>>()
        })
        .collect()
}

fn list(command: &str, calls: &[Call]) {
    eprintln!("terraform {command}");
    let origin = calls.first().map_or(0.0, |call| call.started);
    for call in calls {
        let (from, to) = (call.started - origin, call.finished.unwrap_or(f64::NAN) - origin);
        let (key, error) = (call.params["Key"].as_str(), call.error.as_deref());
        eprintln!("{from:.3} {to:.3} {call} {} {}", key.unwrap_or(""), error.unwrap_or(""));
    }
}

/// A provider's CPU time so far, and its most resident kilobytes.
fn usage(pid: u32) -> Option<(f64, u64)> {
    // Until it has started its own program, a child counts Terraform's memory.
    let program = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    program.file_name()?.to_str().filter(|name| name.contains("provider"))?;
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some((cpu_seconds(pid)?, peak.parse().ok()?))
}

fn cpu_seconds(pid: u32) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(ticks.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / TICKS_PER_SECOND)
}

/// The longest chain of calls of which each began after the one before had ended.
fn round_trips(calls: &[Call]) -> usize {
    let mut spans: Vec<_> =
        calls.iter().filter_map(|call| Some((call.started, call.finished?))).collect();
    spans.sort_by(|a, b| a.1.total_cmp(&b.1));
    let extend = |(count, end), (started, finished)| {
        if started >= end { (count + 1, finished) } else { (count, end) }
    };
    spans.into_iter().fold((0, f64::MIN), extend).0
}
