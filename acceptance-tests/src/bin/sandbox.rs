//! `cargo sandbox`: keeps an account running, for using Terraform by hand.

use acceptance_tests::{Sandbox, Settings, Workspace, tool};
use anyhow::Result;

fn main() -> Result<()> {
    let sandbox =
        Sandbox::with(Settings { nodes: true, least_privilege: false, ..Settings::default() })?;
    let workspace = Workspace::new(&sandbox)?;

    println!("# Paste this into another shell, then run `terraform apply` in examples/minimal.");
    println!("unset AWS_PROFILE AWS_SESSION_TOKEN NO_PROXY no_proxy https_proxy");
    println!("export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null");
    println!("export PATH='{}':\"$PATH\"", tool("")?.display());
    for (name, value) in workspace.environment().iter().filter(|(name, _)| *name != "HOME") {
        println!("export {name}='{value}'");
    }
    eprintln!("\nThe sandbox is running. Press Enter to stop it and discard all that is in it.");
    std::io::stdin().read_line(&mut String::new())?;
    Ok(())
}
