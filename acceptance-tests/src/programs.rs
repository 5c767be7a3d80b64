//! Builds the provider and installs the sandbox's programs, each once for the process.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

const PROVIDER: &str = "terraform-provider-kops";

type Once = OnceLock<Result<PathBuf, String>>;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    package().parent().unwrap_or(package())
}

pub(crate) fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path of `terraform`, `tofu`, `etcd`, `kube-apiserver` or `shellcheck`.
pub fn tool(name: &str) -> Result<PathBuf> {
    Ok(installation()?.join("tools/bin").join(name))
}

pub(crate) fn installation() -> Result<&'static Path> {
    static INSTALLATION: Once = OnceLock::new();
    once(&INSTALLATION, || {
        let printed = output_of(Command::new("python3").arg(package().join("install.py")))?;
        Ok(printed.trim_end().into())
    })
}

/// The provider under test: `KOPS_PROVIDER_BINARY`, or a fresh build of this checkout.
pub fn provider_binary() -> Result<&'static Path> {
    static BINARY: Once = OnceLock::new();
    once(&BINARY, || match env::var_os("KOPS_PROVIDER_BINARY") {
        Some(path) => Path::new(&path).canonicalize().context("KOPS_PROVIDER_BINARY"),
        None => build_provider(),
    })
}

fn build_provider() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args(["build", "--quiet", "--workspace", "--bin", PROVIDER]);
    cargo.arg("--message-format=json-render-diagnostics");
    // Build scripts watch what Cargo sets for this process, and would rebuild the AWS SDK.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    output_of(&mut cargo)?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no provider")
}

fn once(cell: &'static Once, make: impl FnOnce() -> Result<PathBuf>) -> Result<&'static Path> {
    let made = cell.get_or_init(|| make().map_err(|error| format!("{error:#}")));
    made.as_deref().map_err(|error| anyhow!("{error}"))
}

fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
