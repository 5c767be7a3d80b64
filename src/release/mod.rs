//! What differs from one kOps release line to the next, as data.

pub mod components;
pub mod networks;
pub mod node;
pub mod optional_addons;
pub mod system_addons;
mod version;

use std::ops::RangeInclusive;

pub use version::KubernetesVersion;

use crate::problem::Problem;

#[derive(Debug)]
pub struct Release {
    /// The patch that nodes run unless another is asked for.
    pub kops_version: &'static str,
    pub kubernetes_minors: RangeInclusive<u64>,
    pub components: components::Components,
    pub node: node::Node,
    pub networks: networks::Networks,
    pub system_addons: system_addons::SystemAddons,
    pub optional_addons: optional_addons::OptionalAddons,
}

pub static KOPS_1_36: Release = Release {
    kops_version: "1.36.2",
    kubernetes_minors: 31..=36,
    components: components::KOPS_1_36,
    node: node::KOPS_1_36,
    networks: networks::KOPS_1_36,
    system_addons: system_addons::KOPS_1_36,
    optional_addons: optional_addons::KOPS_1_36,
};

pub static KOPS_1_31: Release = Release {
    kops_version: "1.31.0",
    kubernetes_minors: 25..=30,
    components: components::KOPS_1_36,
    node: node::KOPS_1_36,

    networks: networks::KOPS_1_36,
    system_addons: system_addons::KOPS_1_36,
    optional_addons: optional_addons::KOPS_1_36,
};

/// Oldest first.
pub static LINES: [&Release; 2] = [&KOPS_1_31, &KOPS_1_36];

impl Release {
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
