//! What differs from one kOps release line to the next, as data.

mod amendments;
mod architecture;
pub mod capabilities;
pub mod components;
pub mod networks;
pub mod node;
pub mod optional_addons;
pub mod permissions;
pub mod programs;
pub mod settings;
mod steps;
pub mod system_addons;
mod version;

use std::fmt;
use std::ops::RangeInclusive;

pub use architecture::Architecture;
pub use steps::{ByMinor, ByPatch};
pub use version::KubernetesVersion;

use crate::problem::Problem;

#[derive(Debug)]
pub struct Release {
    /// The patch that nodes run unless another is asked for.
    pub kops_version: &'static str,
    pub kubernetes_minors: RangeInclusive<u64>,
    pub capabilities: capabilities::Capabilities,
    pub lacking: &'static [settings::Lacking],
    pub components: components::Components,
    pub node: node::Node,
    pub permissions: permissions::Permissions,
    pub networks: networks::Networks,
    pub system_addons: system_addons::SystemAddons,
    pub optional_addons: optional_addons::OptionalAddons,
    /// Documents that say how the add-ons differ from the newest line's.
    pub amendments: &'static [&'static str],
}

pub static KOPS_1_36: Release = Release {
    kops_version: "1.36.2",
    kubernetes_minors: 31..=36,
    capabilities: capabilities::KOPS_1_36,
    lacking: settings::KOPS_1_36,
    components: components::KOPS_1_36,
    node: node::KOPS_1_36,
    permissions: permissions::KOPS_1_36,
    networks: networks::KOPS_1_36,
    system_addons: system_addons::KOPS_1_36,
    optional_addons: optional_addons::KOPS_1_36,
    amendments: &[],
};

pub static KOPS_1_31: Release = Release {
    kops_version: "1.31.0",
    kubernetes_minors: 25..=30,
    capabilities: capabilities::KOPS_1_31,
    lacking: settings::KOPS_1_31,
    components: components::KOPS_1_31,
    node: node::KOPS_1_31,
    permissions: permissions::KOPS_1_31,
    networks: networks::KOPS_1_31,
    system_addons: system_addons::KOPS_1_31,
    optional_addons: optional_addons::KOPS_1_31,
    amendments: amendments::KOPS_1_31,
};

/// Oldest first.
pub static LINES: [&Release; 2] = [&KOPS_1_31, &KOPS_1_36];

impl Release {
    /// `path` is spelled as in [`settings::Lacking`].
    pub fn lacks(&self, path: &str) -> bool {
        self.lacking.iter().any(|lacking| lacking.paths.contains(&path))
    }

    /// The line for the text of `kubernetes_version`. Only the minor counts.
    pub fn for_kubernetes(text: &str) -> Result<&'static Self, Problem> {
        let version = KubernetesVersion::parse(text)?;
        let supports = |line: &&Self| {
            version.major() == 1 && line.kubernetes_minors.contains(&version.minor())
        };
        LINES.into_iter().find(supports).ok_or_else(|| {
            let oldest = LINES[0].kubernetes_minors.start();
            let newest = LINES[LINES.len() - 1].kubernetes_minors.end();
            Problem::at(
                "kubernetes_version",
                format!(
                    "is {version}, but this provider supports Kubernetes 1.{oldest} to 1.{newest}, \
                     at any patch. Choose a version in that range."
                ),
            )
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (oldest, newest) = (self.kubernetes_minors.start(), self.kubernetes_minors.end());
        write!(f, "Kubernetes 1.{oldest} to 1.{newest} (kOps {})", self.kops_version)
    }
}
