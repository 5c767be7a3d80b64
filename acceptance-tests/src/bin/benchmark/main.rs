//! `cargo benchmark [scenario...]`: times the release build through real Terraform, at 100 ms a call.

mod measure;

use acceptance_tests::{
    Effect, Fault, Sandbox, Settings, WITHOUT_NODES, Workspace, reference, use_release_build,
};
use anyhow::{Context, Result, bail};
use measure::{Figures, measure};
use serde_json::json;

const SCENARIOS: [&str; 6] = ["small", "medium", "large", "300-groups", "throttled", "roll"];
const APPLY: &[&str] = &["apply", "-auto-approve"];

fn main() -> Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = chosen.iter().find(|name| !SCENARIOS.contains(&name.as_str())) {
        bail!("there is no scenario {unknown}, only {}", SCENARIOS.join(", "));
    }
    use_release_build()?;
    println!("{}", Figures::HEADING);
    for name in
        SCENARIOS.into_iter().filter(|name| chosen.is_empty() || chosen.iter().any(|it| it == name))
    {
        match name {
            "roll" => roll()?,
            "throttled" => throttled()?,
            "300-groups" => life(name, &with_groups(&manifest("large")?, 270)?, 1)?,
            _ => life(name, &manifest(name)?, 3)?,
        }
    }
    Ok(())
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

fn prepared(manifest: &str) -> Result<(Sandbox, Workspace)> {
    // As in kOps's baseline, what is created is ready at once.
    let sandbox = Sandbox::with(Settings { latency_ms: 100, settle_ms: 0, ..Settings::default() })?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.write_manifest(manifest, WITHOUT_NODES)?;
    Ok((sandbox, workspace))
}

/// Prints, for each command, the run with the median time.
fn life(name: &str, manifest: &str, runs: usize) -> Result<()> {
    let steps: [(&str, &[&str]); 6] = [
        ("validate", &["validate"]),
        ("create", APPLY),
        ("plan, no change", &["plan", "-detailed-exitcode"]),
        ("plan with a preview", &["plan"]),
        ("apply one field", APPLY),
        ("destroy", &["destroy", "-auto-approve"]),
    ];
    let mut figures = steps.map(|_| Vec::new());
    for _ in 0..runs {
        let (sandbox, workspace) = prepared(manifest)?;
        for ((step, arguments), figures) in steps.iter().zip(&mut figures) {
            if *step == "plan with a preview" {
                let (before, after) = manifest.rsplit_once("maxSize: ").context("no size")?;
                workspace.write("cluster.yaml", &format!("{before}maxSize: 1{after}"))?;
            }
            figures.push(measure(&sandbox, &workspace, arguments)?);
        }
    }
    for ((step, _), mut figures) in steps.into_iter().zip(figures) {
        figures.sort_by_key(|run| run.wall);
        println!("| {name} | {step} {}", figures[runs / 2]);
    }
    Ok(())
}

fn throttled() -> Result<()> {
    let (sandbox, workspace) = prepared(&manifest("medium")?)?;
    sandbox.inject(Fault::new(Effect::Throttle).share(0.1, 1))?;
    println!("| medium, 10% throttled | create {}", measure(&sandbox, &workspace, APPLY)?);
    Ok(())
}

/// Three groups of four nodes that take 20 s to boot, with the updater's default settings.
fn roll() -> Result<()> {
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
        latency_ms: 100,
        ..Settings::default()
    })?;
    workspace.set_variables(&groups("t3.large"))?;
    println!("| 3 groups of 4 nodes | roll {}", measure(&sandbox, &workspace, APPLY)?);
    Ok(())
}
