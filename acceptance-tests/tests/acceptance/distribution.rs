//! Installing the provider as a new user would. Each test makes a release build, so CI runs neither.

use std::fs;
use std::path::Path;

use acceptance_tests::{Cli, Sandbox, Workspace};
use anyhow::Result;
use packaging::{
    PROVIDER, add_archive, cargo, finish, host_target, output_of, release_binary, release_target,
    repository,
};

fn builds_a_cluster_from_a_mirror(binary: &Path) -> Result<()> {
    let mirror = tempfile::tempdir()?;
    for (cli, registry) in
        [(Cli::Terraform, "registry.terraform.io"), (Cli::Tofu, "registry.opentofu.org")]
    {
        let folder = mirror.path().join(registry).join("terraform-kops/kops");
        add_archive(&folder, binary, &host_target()?)?;
        finish(&folder, None)?;
        let sandbox = Sandbox::with_nodes()?;
        let workspace = Workspace::with_cli(&sandbox, cli)?;
        let settings = format!(
            "provider_installation {{\nfilesystem_mirror {{\npath = {:?}\n}}\n}}\n",
            mirror.path()
        );
        fs::write(&workspace.environment()["TF_CLI_CONFIG_FILE"], settings)?;
        workspace.copy_example("minimal")?;

        workspace.run(&["init"])?.succeeded()?;
        assert!(workspace.read(".terraform.lock.hcl")?.contains("h1:"));
        workspace.apply()?;
        workspace.expect_empty_plan()?;
    }
    Ok(())
}

#[test]
#[ignore = "makes a release build"]
fn from_the_archive() -> Result<()> {
    let binary = release_binary(&release_target()?)?;
    let bytes = fs::read(&binary)?;
    assert!(bytes.len() < 60_000_000, "{} bytes", bytes.len());
    // A dynamic program names its loader near its start.
    assert!(!bytes[..4096].windows(8).any(|text| text == b"ld-linux"), "it is not static");
    builds_a_cluster_from_a_mirror(&binary)
}

#[test]
#[ignore = "makes a release build"]
fn from_cargo_install() -> Result<()> {
    let root = tempfile::tempdir()?;
    let source = format!("file://{}", repository().display());
    output_of(
        cargo()
            .args(["install", "--locked", "--git", &source, PROVIDER, "--root"])
            .arg(root.path()),
    )?;
    builds_a_cluster_from_a_mirror(&root.path().join("bin").join(PROVIDER))
}
