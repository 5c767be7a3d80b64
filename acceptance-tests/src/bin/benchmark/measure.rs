//! The cost of one Terraform command. CPU and memory are the provider's alone, read from `/proc`.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use acceptance_tests::{Call, Sandbox, Workspace};
use anyhow::{Result, ensure};

const SAMPLE_EVERY: Duration = Duration::from_millis(10);
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Figures {
    pub wall: Duration,
    calls: usize,
    round_trips: usize,
    cpu_seconds: f64,
    peak_megabytes: u64,
}

impl Figures {
    pub const HEADING: &str = "| Cluster | Command | Time | Calls | Round trips | CPU | Peak memory |\n|---|---|---|---|---|---|---|";
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wall, calls, round_trips, cpu_seconds, peak_megabytes } = self;
        write!(
            f,
            "| {:.1} s | {calls} | {round_trips} | {cpu_seconds:.2} s | {peak_megabytes} MB |",
            wall.as_secs_f64()
        )
    }
}

pub fn measure(sandbox: &Sandbox, workspace: &Workspace, arguments: &[&str]) -> Result<Figures> {
    sandbox.take_calls()?;
    let start = Instant::now();
    let mut terraform = workspace.command(arguments).stdout(Stdio::null()).spawn()?;
    let mut providers = BTreeMap::new();
    let status = loop {
        providers.extend(
            children(terraform.id()).into_iter().filter_map(|pid| Some((pid, usage(pid)?))),
        );
        if let Some(status) = terraform.try_wait()? {
            break status;
        }
        thread::sleep(SAMPLE_EVERY);
    };
    let wall = start.elapsed();
    ensure!(status.success(), "terraform {} ended with {status}", arguments[0]);
    let calls = sandbox.take_calls()?;
    Ok(Figures {
        wall,
        calls: calls.len(),
        round_trips: round_trips(&calls),
        cpu_seconds: providers.values().map(|(ticks, _)| ticks / TICKS_PER_SECOND).sum(),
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

/// CPU ticks so far, and the most resident kilobytes.
fn usage(pid: u32) -> Option<(f64, u64)> {
    let (stat, status) = (
        fs::read_to_string(format!("/proc/{pid}/stat")).ok()?,
        fs::read_to_string(format!("/proc/{pid}/status")).ok()?,
    );
    // Until it has started its own program, a child counts Terraform's memory.
    fs::read_link(format!("/proc/{pid}/exe"))
        .ok()?
        .file_name()?
        .to_str()
        .filter(|name| name.contains("provider"))?;
    let ticks = stat
        .rsplit_once(')')?
        .1
        .split_whitespace()
        .skip(11)
        .take(2)
        .filter_map(|ticks| ticks.parse::<f64>().ok());
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some((ticks.sum(), peak.parse().ok()?))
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
