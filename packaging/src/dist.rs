//! The files of a release.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{PROVIDER, output_of};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Terraform's name for a Rust target, such as `linux_amd64`.
fn platform(target: &str) -> Option<String> {
    let system = ["linux", "darwin", "windows"].into_iter().find(|name| target.contains(name))?;
    let architecture = match target.split('-').next()? {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        _ => return None,
    };
    Some(format!("{system}_{architecture}"))
}

pub fn add_archive(dist: &Path, binary: &Path, target: &str) -> Result<()> {
    let platform =
        platform(target).with_context(|| format!("Terraform has no platform for {target}"))?;
    let extension = if target.contains("windows") { ".exe" } else { "" };
    fs::create_dir_all(dist)?;
    let mut archive =
        ZipWriter::new(File::create(dist.join(format!("{PROVIDER}_{VERSION}_{platform}.zip")))?);
    archive.start_file(
        format!("{PROVIDER}_v{VERSION}{extension}"),
        SimpleFileOptions::default().unix_permissions(0o755),
    )?;
    io::copy(&mut File::open(binary)?, &mut archive)?;
    archive.finish()?;
    Ok(())
}

/// Writes the manifest and the checksums of all this version's archives, signed if a key is given.
pub fn finish(dist: &Path, gpg_key: Option<&str>) -> Result<()> {
    let stem = format!("{PROVIDER}_{VERSION}_");
    let is_archive = |name: &str| name.starts_with(&stem) && name.ends_with(".zip");
    let mut entries = fs::read_dir(dist).into_iter().flatten().flatten();
    ensure!(
        entries.any(|entry| is_archive(&entry.file_name().to_string_lossy())),
        "{} has no archive of version {VERSION}",
        dist.display()
    );
    let manifest = json!({"version": 1, "metadata": {"protocol_versions": ["5.0"]}});
    fs::write(dist.join(format!("{stem}manifest.json")), format!("{manifest:#}\n"))?;

    let sums = dist.join(format!("{stem}SHA256SUMS"));
    let signature = dist.join(format!("{stem}SHA256SUMS.sig"));
    let mut lines = Vec::new();
    for entry in fs::read_dir(dist)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path() == signature {
            fs::remove_file(&signature)?;
        } else if name.starts_with(&stem) && entry.path() != sums {
            lines.push((name, hex::encode(Sha256::digest(fs::read(entry.path())?))));
        }
    }
    lines.sort();
    fs::write(
        &sums,
        lines.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect::<String>(),
    )?;
    if let Some(key) = gpg_key {
        output_of(
            Command::new("gpg")
                .args(["--batch", "--no-armor", "--local-user", key, "--output"])
                .arg(signature)
                .arg("--detach-sign")
                .arg(sums),
        )?;
    }
    Ok(())
}
