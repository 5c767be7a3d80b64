//! Kubernetes versions.

use std::fmt;

use crate::problem::Problem;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion(pub semver::Version);

impl KubernetesVersion {
    /// Reads `1.34.1`, `v1.34.1`, or the URL of a build, which ends in its version.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        let last = match text.contains("://") {
            true => text.trim_end_matches('/').rsplit('/').next().unwrap_or(text),
            false => text,
        };
        last.strip_prefix('v').unwrap_or(last).parse().map(Self).map_err(|_| {
            Problem::at(
                "kubernetes_version",
                format!("is {text:?}, which is not a full version. Write it as major.minor.patch, such as 1.34.1."),
            )
        })
    }

    pub fn major(&self) -> u64 {
        self.0.major
    }

    pub fn minor(&self) -> u64 {
        self.0.minor
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
