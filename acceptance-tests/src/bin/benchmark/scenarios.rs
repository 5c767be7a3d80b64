//! What is timed.

use std::env;

use acceptance_tests::{Effect, Fault, Sandbox, Settings, WITHOUT_NODES, Workspace, reference};
use anyhow::{Context, Result};
use serde_json::json;

use crate::measure::{Figures, measure};

const APPLY: &[&str] = &["apply", "-auto-approve"];
const NO_CHANGE: &[&str] = &["plan", "-detailed-exitcode"];
const DESTROY: &[&str] = &["destroy", "-auto-approve"];
const LATENCY_MS: u64 = 100;

/// AWS publishes no figures for these, which are of the order that its users see.
const DELAYS_MS: [(&str, u64); 4] = [
    ("iam:CreateInstanceProfile", 10_000),
    ("ec2:CreateNatGateway", 90_000),
    ("elbv2:CreateLoadBalancer", 150_000),
    ("ec2:CreateTags", 1_000),
];

/// What any destroy must send one after another. Terraform removes groups ten at a time.
const CHAIN_OF_A_DESTROY: [&str; 7] = [
    "s3:DeleteObject",
    "ec2:DescribeVpcs",
    "autoscaling:DeleteAutoScalingGroup",
    "elbv2:DeleteLoadBalancer",
    "ec2:DeleteSubnet",
    "ec2:DeleteVpc",
    "ec2:DeleteDhcpOptions",
];

type Row = (&'static str, Figures);

pub fn recorded(size: &str) -> Result<()> {
    let manifest = manifest(size)?;
    print_medians(size, 3, || life(&instant_account()?, &manifest))
}

pub fn many_groups() -> Result<()> {
    let manifest = with_groups(&manifest("large")?, 270)?;
    print_medians("300 groups", 1, || life(&instant_account()?, &manifest))
}

/// With no latency, what is left is the work of Terraform, moto and the provider.
pub fn floor() -> Result<()> {
    let cases = [("large, no latency", 0), ("large, latency for the chain alone", LATENCY_MS)];
    cases.into_iter().try_for_each(|(name, latency_ms)| {
        print_medians(name, 3, || {
            let latency_only_for = CHAIN_OF_A_DESTROY.into();
            let sandbox = Sandbox::with(Settings {
                latency_ms,
                latency_only_for,
                settle_ms: 0,
                ..Settings::default()
            })?;
            let workspace = Workspace::new(&sandbox)?;
            workspace.write_manifest(&manifest("large")?, WITHOUT_NODES)?;
            workspace.apply()?;
            Ok(vec![("destroy", measure(&sandbox, &workspace, DESTROY)?)])
        })
    })
}

pub fn crowded() -> Result<()> {
    print_medians("medium, crowded account", 1, || {
        let sandbox = instant_account()?;
        sandbox.seed_crowd(5000)?;
        life(&sandbox, &manifest("medium")?)
    })
}

pub fn throttled() -> Result<()> {
    print_medians("medium, 10% throttled", 3, || {
        let sandbox = instant_account()?;
        sandbox.inject(Fault::new(Effect::Throttle).share(0.1, 1))?;
        create_and_plan(&sandbox, &manifest("medium")?)
    })
}

/// With AWS's rate limits and delays.
pub fn realistic() -> Result<()> {
    let large = manifest("large")?;
    let clusters = [
        ("small", manifest("small")?),
        ("medium", manifest("medium")?),
        ("300 groups", with_groups(&large, 270)?),
        ("large", large),
    ];
    clusters.iter().try_for_each(|(name, manifest)| {
        print_medians(&format!("{name}, realistic"), 1, || {
            let sandbox = Sandbox::with(Settings {
                latency_ms: LATENCY_MS,
                settle_ms_after: DELAYS_MS.into(),
                rate_limits: true,
                ..Settings::default()
            })?;
            create_and_plan(&sandbox, manifest)
        })
    })
}

/// Three groups of four nodes that take 20 s to boot, with the updater's default settings.
pub fn roll() -> Result<()> {
    let sandbox = Sandbox::with_nodes()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.write("main.tf", include_str!("../../../tests/acceptance/rolling/cluster.tf"))?;
    workspace.write(
        "defaults_override.tf",
        "resource \"kops_cluster_updater\" \"this\" {\nrolling_update {}\n}\n",
    )?;
    let groups = |machine_type: &str| {
        let group = json!({"size": 4, "machine_type": machine_type});
        json!({"groups": {"a": group, "b": group, "c": group}})
    };
    workspace.set_variables(&groups("t3.medium"))?;
    workspace.apply()?;
    sandbox.configure(Settings {
        nodes: true,
        boot_ms: 20_000,
        latency_ms: LATENCY_MS,
        ..Settings::default()
    })?;
    let name = workspace.show("kops_cluster.this")?["name"].clone();
    let status = read(&sandbox, "kops_cluster_status", &format!("cluster_name = {name}"))?;
    println!("| 3 groups of 4 nodes | data kops_cluster_status {status}");
    workspace.set_variables(&groups("t3.large"))?;
    println!("| 3 groups of 4 nodes | roll {}", measure(&sandbox, &workspace, APPLY)?);
    Ok(())
}

/// As in kOps's baseline, what is created is ready at once.
fn instant_account() -> Result<Sandbox> {
    Sandbox::with(Settings { latency_ms: LATENCY_MS, settle_ms: 0, ..Settings::default() })
}

/// Prints, for each command, the run with the median time. `BENCHMARK_RUNS` replaces `runs`.
fn print_medians(name: &str, runs: usize, run: impl Fn() -> Result<Vec<Row>>) -> Result<()> {
    let runs = env::var("BENCHMARK_RUNS").map_or(Ok(runs), |text| text.parse())?;
    let all = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    for step in 0..all.first().map_or(0, Vec::len) {
        let mut rows: Vec<_> = all.iter().map(|rows| &rows[step]).collect();
        rows.sort_by_key(|(_, figures)| figures.wall);
        let (command, figures) = rows[runs / 2];
        println!("| {name} | {command} {figures}");
    }
    Ok(())
}

fn create_and_plan(sandbox: &Sandbox, manifest: &str) -> Result<Vec<Row>> {
    let workspace = Workspace::new(sandbox)?;
    workspace.write_manifest(manifest, WITHOUT_NODES)?;
    let time = |arguments| measure(sandbox, &workspace, arguments);
    Ok(vec![("create", time(APPLY)?), ("plan, no change", time(NO_CHANGE)?)])
}

fn life(sandbox: &Sandbox, manifest: &str) -> Result<Vec<Row>> {
    let workspace = Workspace::new(sandbox)?;
    workspace.write_manifest(manifest, WITHOUT_NODES)?;
    let time = |arguments| measure(sandbox, &workspace, arguments);
    let mut rows = vec![
        ("validate", time(&["validate"])?),
        ("create", time(APPLY)?),
        ("plan, no change", time(NO_CHANGE)?),
    ];
    let (before, after) = manifest.rsplit_once("maxSize: ").context("no size")?;
    workspace.write("cluster.yaml", &format!("{before}maxSize: 1{after}"))?;
    rows.extend([("plan with a preview", time(&["plan"])?), ("apply one field", time(APPLY)?)]);

    let name = workspace.show("kops_cluster.this")?["name"].clone();
    let of_cluster = format!("cluster_name = {name}");
    let group = format!("{of_cluster}\nname = \"control-plane-us-east-1a\"");
    rows.extend([
        ("data kops_cluster", read(sandbox, "kops_cluster", &format!("name = {name}"))?),
        ("data kops_instance_group", read(sandbox, "kops_instance_group", &group)?),
        ("data kops_kube_config", read(sandbox, "kops_kube_config", &of_cluster)?),
        ("plan to import all", import(sandbox, &workspace)?),
        ("destroy", time(DESTROY)?),
    ]);
    Ok(rows)
}

/// A plan of one data source alone.
fn read(sandbox: &Sandbox, source: &str, body: &str) -> Result<Figures> {
    let workspace = Workspace::new(sandbox)?;
    workspace.write("main.tf", &format!("data {source:?} \"this\" {{\n{body}\n}}\n"))?;
    measure(sandbox, &workspace, &["plan"])
}

fn import(sandbox: &Sandbox, built_by: &Workspace) -> Result<Figures> {
    let workspace = Workspace::new(sandbox)?;
    workspace.write_manifest(&built_by.read("cluster.yaml")?, WITHOUT_NODES)?;
    workspace.write("import.tf", include_str!("import.tf"))?;
    measure(sandbox, &workspace, &["plan"])
}

fn manifest(size: &str) -> Result<String> {
    let folder = reference(&format!("peer-runs/{size}"))
        .context("the benchmark needs the recorded clusters")?;
    Ok(std::fs::read_to_string(folder.join("input.yaml"))?)
}

/// Adds copies of the last worker group.
fn with_groups(manifest: &str, more: usize) -> Result<String> {
    let worker = manifest
        .rsplit("\n---\n")
        .find(|document| document.contains("role: Node"))
        .context("no workers")?;
    let copies = (0..more).map(|index| {
        format!("\n---\n{}", worker.replacen("\n  name: ", &format!("\n  name: copy{index}-"), 1))
    });
    Ok(copies.fold(manifest.to_owned(), |text, copy| text + &copy))
}
