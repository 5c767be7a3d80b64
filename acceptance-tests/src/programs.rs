//! Builds the provider and installs the sandbox's programs, each once for the process.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use packaging::output_of;

type Once = OnceLock<Result<PathBuf, String>>;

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
    chosen_binary(|| {
        packaging::build(packaging::cargo().args(["build", "--quiet", "--workspace"]), &[])
    })
}

/// Makes the provider under test the one that is shipped. Call it before anything runs one.
pub fn use_release_build() -> Result<()> {
    chosen_binary(|| packaging::release_binary(&packaging::release_target()?)).map(drop)
}

fn chosen_binary(build: impl FnOnce() -> Result<PathBuf>) -> Result<&'static Path> {
    static BINARY: Once = OnceLock::new();
    once(&BINARY, || match env::var_os("KOPS_PROVIDER_BINARY") {
        Some(path) => Path::new(&path).canonicalize().context("KOPS_PROVIDER_BINARY"),
        None => build(),
    })
}

fn once(cell: &'static Once, make: impl FnOnce() -> Result<PathBuf>) -> Result<&'static Path> {
    let made = cell.get_or_init(|| make().map_err(|error| format!("{error:#}")));
    made.as_deref().map_err(|error| anyhow!("{error}"))
}
