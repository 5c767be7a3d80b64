//! `cargo package-release`: writes `dist/`.

use anyhow::{Result, bail};
use packaging::{add_archive, finish, release_binary, release_target, repository};

const USAGE: &str = "usage: cargo package-release [--target TRIPLE | --no-build] [--sign GPG_KEY]";

fn main() -> Result<()> {
    let (mut target, mut gpg_key) = (Some(release_target()?), None);
    let mut arguments = std::env::args().skip(1);
    while let Some(flag) = arguments.next() {
        let mut value = || arguments.next().ok_or_else(|| anyhow::anyhow!(USAGE));
        match flag.as_str() {
            "--target" => target = Some(value()?),
            "--sign" => gpg_key = Some(value()?),
            "--no-build" => target = None,
            _ => bail!(USAGE),
        }
    }
    let dist = repository().join("dist");
    if let Some(target) = target {
        add_archive(&dist, &release_binary(&target)?, &target)?;
    }
    finish(&dist, gpg_key.as_deref())?;
    println!("Wrote {}", dist.display());
    Ok(())
}
