//! Where the programs that nodes download are published, and their digests.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Architecture;

/// Something that nodes download from its publisher.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    /// As in `node_digests.txt`.
    name: &'static str,
    /// The folder of one release. `{version}` is filled in.
    folder: &'static str,
    /// The path within that folder. `{arch}` is filled in too.
    file: &'static str,
}

const KUBERNETES: &str = "https://dl.k8s.io/release/v{version}";

impl Program {
    pub const KUBELET: Self =
        Self { name: "kubelet", folder: KUBERNETES, file: "bin/linux/{arch}/kubelet" };
    pub const KUBECTL: Self =
        Self { name: "kubectl", folder: KUBERNETES, file: "bin/linux/{arch}/kubectl" };
    pub const CREDENTIAL_PROVIDER: Self = Self {
        name: "ecr-credential-provider",
        folder: "https://artifacts.k8s.io/binaries/cloud-provider-aws/v{version}",
        file: "linux/{arch}/ecr-credential-provider-linux-{arch}",
    };
    pub const CNI_PLUGINS: Self = Self {
        name: "cni-plugins",
        folder: "https://github.com/containernetworking/plugins/releases/download/v{version}",
        file: "cni-plugins-linux-{arch}-v{version}.tgz",
    };
    pub const CONTAINERD: Self = Self {
        name: "containerd",
        folder: "https://github.com/containerd/containerd/releases/download/v{version}",
        file: "containerd-{version}-linux-{arch}.tar.gz",
    };
    pub const RUNC: Self = Self {
        name: "runc",
        folder: "https://github.com/opencontainers/runc/releases/download/v{version}",
        file: "runc.{arch}",
    };
    pub const NERDCTL: Self = Self {
        name: "nerdctl",
        folder: "https://github.com/containerd/nerdctl/releases/download/v{version}",
        file: "nerdctl-{version}-linux-{arch}.tar.gz",
    };
    pub const CRICTL: Self = Self {
        name: "crictl",
        folder: "https://github.com/kubernetes-sigs/cri-tools/releases/download/v{version}",
        file: "crictl-v{version}-linux-{arch}.tar.gz",
    };

    const ALL: [Self; 8] = [
        Self::KUBELET,
        Self::KUBECTL,
        Self::CREDENTIAL_PROVIDER,
        Self::CNI_PLUGINS,
        Self::CONTAINERD,
        Self::RUNC,
        Self::NERDCTL,
        Self::CRICTL,
    ];

    /// `folder` takes the place of the publisher's, for a build that lives elsewhere.
    pub fn url(self, folder: Option<&str>, version: &str, architecture: Architecture) -> String {
        let folder = folder.unwrap_or(self.folder).trim_end_matches('/');
        format!("{folder}/{}", self.file)
            .replace("{version}", version)
            .replace("{arch}", architecture.as_str())
    }
}

/// The SHA-256 of a published file, where it is known without a look-up.
pub fn known_digest(url: &str) -> Option<&'static str> {
    static BY_URL: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        include_str!("node_digests.txt").lines().filter_map(digests_of_row).flatten().collect()
    });
    BY_URL.get(url).copied()
}

fn digests_of_row(row: &str) -> Option<[(String, &str); 2]> {
    let [name, version, amd64, arm64] = Vec::from_iter(row.split_whitespace())[..] else {
        return None;
    };
    let program = Program::ALL.into_iter().find(|program| program.name == name)?;
    let url = |architecture| program.url(None, version, architecture);
    Some([(url(Architecture::Amd64), amd64), (url(Architecture::Arm64), arm64)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_digest_table_is_read() {
        for row in include_str!("node_digests.txt").lines().skip(1) {
            for (url, digest) in digests_of_row(row).expect(row) {
                assert_eq!(hex::decode(digest).unwrap().len(), 32, "{row}");
                assert_eq!(known_digest(&url), Some(digest), "{row}");
            }
        }
    }
}
