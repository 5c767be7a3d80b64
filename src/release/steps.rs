//! Values that change with the Kubernetes version.

use super::KubernetesVersion;

/// The value for the oldest Kubernetes minor, then each change and the minor that brings it.
#[derive(Debug)]
pub struct ByMinor<T: 'static>(pub(super) T, pub(super) &'static [(u64, T)]);

/// Like [`ByMinor`], with each change at a minor and a patch.
#[derive(Debug)]
pub struct ByPatch<T: 'static>(pub(super) T, pub(super) &'static [((u64, u64), T)]);

impl<T> ByMinor<T> {
    pub fn get(&self, minor: u64) -> &T {
        latest(self.1, minor).unwrap_or(&self.0)
    }
}

impl<T> ByPatch<T> {
    pub fn get(&self, version: &KubernetesVersion) -> &T {
        latest(self.1, (version.minor(), version.0.patch)).unwrap_or(&self.0)
    }
}

fn latest<Version: Ord, T>(changes: &[(Version, T)], version: Version) -> Option<&T> {
    changes.iter().rfind(|(since, _)| *since <= version).map(|(_, value)| value)
}
