//! The programs, files and static pods of a node.

use std::collections::HashMap;
use std::sync::LazyLock;

use semver::Version;

use super::ByMinor;
use crate::facts::Architecture;

#[derive(Debug)]
pub struct Node {
    /// The tag of kOps's own images, where it does not follow the version of its programs.
    pub image_tag: Option<&'static str>,
    /// The release of the ECR credential provider. Without one, the kubelet does its job.
    pub credential_provider: ByMinor<Option<&'static str>>,
    pub cni_plugins: ByMinor<&'static str>,
    /// Where this kOps takes the CNI plugins from, if that is no longer their publisher's folder.
    /// A file repository that it has filled holds them under this path.
    pub former_cni_folder: Option<&'static str>,
    pub nerdctl: &'static str,
    pub crictl: &'static str,
    pub etcd_manager_image: &'static str,
    pub etcd_clusters: &'static [&'static str],
    pub etcd_versions: &'static [Etcd],
    /// The archives under `KOPS_BASE_URL` that a control plane loads in place of pulling.
    pub control_plane_archives: &'static [&'static str],
    /// Instances in a warm pool pull the images that begin with one of these.
    pub warm_pool_images: &'static [&'static str],
}

/// The newest patch of a minor of etcd. It runs in place of the earlier ones.
#[derive(Debug)]
pub struct Etcd {
    pub newest: Version,
    pub image: &'static str,
    /// The earlier patches that etcd-manager knows, if it does not know them all.
    known_patches: Option<&'static [u64]>,
}

impl Etcd {
    pub fn earlier(&self) -> impl Iterator<Item = Version> {
        let Version { major, minor, patch, .. } = self.newest;
        let is_known = |patch: &u64| self.known_patches.is_none_or(|known| known.contains(patch));
        (0..patch).filter(is_known).map(move |patch| Version::new(major, minor, patch))
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = Version> {
        self.earlier().chain([self.newest.clone()])
    }
}

const WARM_POOL_IMAGES: &[&str] = &[
    "registry.k8s.io/kube-proxy:",
    "registry.k8s.io/provider-aws/",
    "registry.k8s.io/sig-storage/csi-node-driver-registrar:",
    "registry.k8s.io/sig-storage/livenessprobe:",
    "quay.io/calico/",
    "quay.io/cilium/",
    "quay.io/coreos/flannel:",
    "quay.io/weaveworks/",
];

pub const KOPS_1_36: Node = Node {
    image_tag: None,
    credential_provider: ByMinor(Some("1.31.7"), &[]),
    cni_plugins: ByMinor("1.5.1", &[(32, "1.6.2")]),
    former_cni_folder: None,
    nerdctl: "1.7.4",
    crictl: "1.29.0",
    etcd_manager_image: "registry.k8s.io/etcd-manager/etcd-manager-slim:v3.0.20260707",
    etcd_clusters: &["main", "events", "leases", "cilium"],
    etcd_versions: &ETCD_1_36,
    control_plane_archives: &[
        "kops-utils-cp",
        "kops-controller",
        "kops-channels",
        "dns-controller",
        "kube-apiserver-healthcheck",
    ],
    warm_pool_images: WARM_POOL_IMAGES,
};

static ETCD_1_36: [Etcd; 2] = [
    Etcd {
        newest: Version::new(3, 5, 31),
        image: "registry.k8s.io/etcd:v3.5.31",
        known_patches: None,
    },
    Etcd {
        newest: Version::new(3, 6, 12),
        image: "registry.k8s.io/etcd:v3.6.12",
        known_patches: None,
    },
];

pub const KOPS_1_31: Node = Node {
    image_tag: Some("1.31.0"),
    credential_provider: ByMinor(None, &[(27, Some("1.27.1"))]),
    cni_plugins: ByMinor("0.9.1", &[(27, "1.2.0")]),
    former_cni_folder: Some("https://storage.googleapis.com/k8s-artifacts-cni/release/v{version}"),
    nerdctl: "1.7.4",
    crictl: "1.29.0",
    etcd_manager_image: "registry.k8s.io/etcd-manager/etcd-manager-slim:v3.0.20241012",
    etcd_clusters: &["main", "events", "cilium"],
    etcd_versions: &ETCD_1_31,
    control_plane_archives: &[
        "kops-utils-cp",
        "kops-controller",
        "dns-controller",
        "kube-apiserver-healthcheck",
    ],
    warm_pool_images: WARM_POOL_IMAGES,
};

static ETCD_1_31: [Etcd; 2] = [
    Etcd {
        newest: Version::new(3, 4, 13),
        image: "registry.k8s.io/etcd:3.4.13-0",
        known_patches: Some(&[3]),
    },
    Etcd {
        newest: Version::new(3, 5, 13),
        image: "registry.k8s.io/etcd:3.5.13-0",
        known_patches: Some(&[0, 1, 3, 4, 6, 7, 9]),
    },
];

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
