//! One readable line for each step. Terraform shows none from a resource, so they go to its log.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;

#[derive(Default)]
pub struct Progress {
    cluster: String,
    file: Option<File>,
}

impl Progress {
    /// The lines are added to `log_file` as well.
    pub fn open(cluster: &str, log_file: Option<&Path>) -> std::io::Result<Self> {
        let file = log_file.map(|path| File::options().create(true).append(true).open(path));
        Ok(Self { cluster: cluster.to_owned(), file: file.transpose()? })
    }

    pub fn step(&self, line: impl Display) {
        tracing::info!("{}: {line}", self.cluster);
        if let Some(mut file) = self.file.as_ref() {
            let line = format!("{:.0} {}: {line}\n", jiff::Timestamp::now(), self.cluster);
            // A full disk is no reason to abandon a roll.
            let _ = file.write_all(line.as_bytes());
        }
    }
}
