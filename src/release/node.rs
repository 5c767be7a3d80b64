//! The versions and images of what a node runs.

use semver::Version;

use super::ByMinor;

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
    /// What the names of images contain whose system nodeup refuses.
    pub dropped_systems: &'static [&'static str],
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
    dropped_systems: &["ubuntu-focal-20.04-", "amzn2-ami-", "debian-10-"],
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
    dropped_systems: &[],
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
