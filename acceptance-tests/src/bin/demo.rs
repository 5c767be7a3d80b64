//! `cargo demo [example]`: the life of a cluster, through real Terraform, in the sandbox.

use std::collections::BTreeMap;

use acceptance_tests::{Sandbox, Workspace};
use anyhow::{Result, ensure};

fn main() -> Result<()> {
    let example = std::env::args().nth(1).unwrap_or_else(|| "minimal".into());
    heading("Building the provider and starting the sandbox");
    let sandbox = Sandbox::with_nodes()?;
    let workspace = Workspace::new(&sandbox)?;
    workspace.copy_example(&example)?;
    let empty = sandbox.inventory()?;

    terraform(&workspace, &["apply", "-auto-approve"])?;
    heading("What the account holds now");
    show_account(&sandbox)?;
    heading("The nodes, from the cluster's Kubernetes API");
    show_nodes(&sandbox, workspace.output("cluster_name")?.as_str().unwrap_or_default())?;

    terraform(&workspace, &["plan", "-detailed-exitcode"])?;
    terraform(&workspace, &["destroy", "-auto-approve"])?;
    sandbox.expect_inventory(&empty)?;
    heading("The account is as it was before the apply");
    Ok(())
}

fn heading(text: &str) {
    println!("\n==> {text}\n");
}

fn terraform(workspace: &Workspace, arguments: &[&str]) -> Result<()> {
    heading(&format!("terraform {}", arguments.join(" ")));
    let status = workspace.command(arguments).arg("-compact-warnings").status()?;
    ensure!(status.success(), "terraform {} ended with {status}", arguments[0]);
    Ok(())
}

fn show_account(sandbox: &Sandbox) -> Result<()> {
    let inventory = sandbox.inventory()?;
    let mut counts = BTreeMap::new();
    for (kind, _) in inventory.keys().filter_map(|entry| entry.split_once(' ')) {
        *counts.entry(kind).or_insert(0) += 1;
    }
    counts.iter().for_each(|(kind, count)| println!("{count:>4}  {kind}"));
    Ok(())
}

fn show_nodes(sandbox: &Sandbox, cluster: &str) -> Result<()> {
    let row = |[name, ready, machine, version]: [&str; 4]| {
        println!("{name:<22}{ready:<8}{machine:<16}{version}");
    };
    row(["NAME", "READY", "MACHINE TYPE", "VERSION"]);
    for node in sandbox.nodes(cluster).list()? {
        let cells = [
            &node["metadata"]["name"],
            &node["status"]["conditions"][0]["status"],
            &node["metadata"]["labels"]["node.kubernetes.io/instance-type"],
            &node["status"]["nodeInfo"]["kubeletVersion"],
        ];
        row(cells.map(|cell| cell.as_str().unwrap_or("-")));
    }
    Ok(())
}
