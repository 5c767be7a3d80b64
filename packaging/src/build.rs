//! Runs Cargo.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub const PROVIDER: &str = "terraform-provider-kops";

/// The root of the checkout.
pub fn repository() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap_or(package)
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch what Cargo sets for this process, and would rebuild the AWS SDK.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo.current_dir(repository());
    cargo
}

/// Finishes a command that builds, runs it, and gives the provider's path.
pub fn build(cargo: &mut Command, last: &[&str]) -> Result<PathBuf> {
    cargo.args(["--bin", PROVIDER, "--message-format=json-render-diagnostics"]);
    output_of(cargo.args(last))?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no provider")
}

/// Linked statically, since HCP Terraform's machines promise no library.
pub fn release_binary(target: &str) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["rustc", "--release", "--locked", "--package", PROVIDER, "--target", target]);
    if !target.contains("darwin") {
        // Cargo takes flags from one source only, and this one outranks a user's RUSTFLAGS.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "-C\x1ftarget-feature=+crt-static");
    }
    let linking: &[&str] = match target.contains("linux") {
        // Relocations, and the unwinding tables of dead code that lld keeps, would add 12 MB.
        true => &["--", "-Crelocation-model=static", "-Clink-arg=-fuse-ld=bfd"],
        false => &[],
    };
    build(&mut cargo, linking)
}

pub fn host_target() -> Result<String> {
    Ok(output_of(Command::new("rustc").arg("--print=host-tuple"))?.trim().to_owned())
}

/// The host's target, with musl if that is installed: a static glibc still loads the machine's
/// name-service libraries.
pub fn release_target() -> Result<String> {
    let host = host_target()?;
    let Some(system) = host.strip_suffix("-linux-gnu") else { return Ok(host) };
    let musl = format!("{system}-linux-musl");
    let libraries =
        output_of(Command::new("rustc").args(["--print=target-libdir", "--target", &musl]))?;
    Ok(if Path::new(libraries.trim()).is_dir() { musl } else { host })
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
