//! Default versions and images that go into the completed spec.

use super::{ByMinor, ByPatch};

#[derive(Debug)]
pub struct MachineImages {
    pub amd64: &'static str,
    pub arm64: &'static str,
}

#[derive(Debug)]
pub struct Runtime {
    pub containerd: &'static str,
    pub runc: &'static str,
}

/// For a cluster whose version is unset or `stable`.
pub const STABLE_KUBERNETES: &str = "1.35.5";

#[derive(Debug)]
pub struct Components {
    pub machine_images: ByMinor<MachineImages>,
    pub etcd: ByMinor<&'static str>,
    pub admission_plugins: &'static [&'static str],
    /// Opened on the kubelet and on each component of the control plane.
    pub feature_gates: ByMinor<&'static [&'static str]>,
    pub runtime: ByPatch<Runtime>,
    pub sandbox_image: &'static str,
    pub nvidia_driver_package: &'static str,
    pub nvidia_device_plugin_image: &'static str,
    pub cloud_controller: ByMinor<&'static str>,
    pub cluster_autoscaler: ByMinor<&'static str>,
    pub ebs_csi_driver: &'static str,
    pub karpenter_image: &'static str,
    pub node_local_dns_image: &'static str,
    pub node_problem_detector_image: &'static str,
    pub node_problem_detector_cpu_limit: Option<&'static str>,
    pub node_termination_handler: &'static str,
    /// Another patch of the same minor may be chosen.
    pub cilium: &'static str,
    pub kindnet: &'static str,
}

const UBUNTU_20_04: MachineImages = MachineImages {
    amd64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-focal-20.04-amd64-server-20250624",
    arm64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-focal-20.04-arm64-server-20250624",
};
const UBUNTU_22_04: MachineImages = MachineImages {
    amd64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20260410",
    arm64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-arm64-server-20260410",
};
const UBUNTU_24_04: MachineImages = MachineImages {
    amd64: "099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260218",
    arm64: "099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-arm64-server-20260218",
};

pub const KOPS_1_36: Components = Components {
    machine_images: ByMinor(UBUNTU_22_04, &[(32, UBUNTU_24_04)]),
    etcd: ByMinor("3.5.31", &[(34, "3.6.12")]),
    admission_plugins: &[
        "DefaultStorageClass",
        "DefaultTolerationSeconds",
        "LimitRanger",
        "MutatingAdmissionWebhook",
        "NamespaceLifecycle",
        "NodeRestriction",
        "ResourceQuota",
        "RuntimeClass",
        "ServiceAccount",
        "ValidatingAdmissionPolicy",
        "ValidatingAdmissionWebhook",
    ],
    feature_gates: ByMinor(&[], &[]),
    runtime: ByPatch(
        Runtime { containerd: "1.7.32", runc: "1.3.5" },
        &[((32, 0), Runtime { containerd: "2.2.4", runc: "1.3.5" })],
    ),
    sandbox_image: "registry.k8s.io/pause:3.10.1",
    nvidia_driver_package: "nvidia-driver-535-server",
    nvidia_device_plugin_image: "nvcr.io/nvidia/k8s-device-plugin:v0.17.3",
    cloud_controller: ByMinor("v1.36.1", &[]),
    cluster_autoscaler: ByMinor(
        "v1.31.5",
        &[(32, "v1.32.7"), (33, "v1.33.5"), (34, "v1.34.4"), (35, "v1.35.1"), (36, "v1.36.0")],
    ),
    ebs_csi_driver: "v1.58.0",
    karpenter_image: "public.ecr.aws/karpenter/controller:1.13.0",
    node_local_dns_image: "registry.k8s.io/dns/k8s-dns-node-cache:1.26.0",
    node_problem_detector_image: "registry.k8s.io/node-problem-detector/node-problem-detector:v0.8.18",
    node_problem_detector_cpu_limit: None,
    node_termination_handler: "v1.25.5",
    cilium: "v1.18.6",
    kindnet: "v1.0.0",
};

const CONTAINERD_1_6_20: Runtime = Runtime { containerd: "1.6.20", runc: "1.1.5" };
const CONTAINERD_1_6_36: Runtime = Runtime { containerd: "1.6.36", runc: "1.1.14" };

pub const KOPS_1_31: Components = Components {
    machine_images: ByMinor(UBUNTU_20_04, &[(27, UBUNTU_22_04)]),
    etcd: ByMinor("3.5.13", &[]),
    admission_plugins: &[
        "NamespaceLifecycle",
        "LimitRanger",
        "ServiceAccount",
        "DefaultStorageClass",
        "DefaultTolerationSeconds",
        "MutatingAdmissionWebhook",
        "ValidatingAdmissionWebhook",
        "NodeRestriction",
        "ResourceQuota",
    ],
    feature_gates: ByMinor(
        &["CSIMigrationAWS", "InTreePluginAWSUnregister"],
        &[(27, &["InTreePluginAWSUnregister"])],
    ),
    // kOps keeps the early patches of each minor on an early containerd.
    runtime: ByPatch(
        CONTAINERD_1_6_20,
        &[
            ((25, 10), CONTAINERD_1_6_36),
            ((26, 0), CONTAINERD_1_6_20),
            ((26, 5), CONTAINERD_1_6_36),
            ((27, 0), CONTAINERD_1_6_20),
            ((27, 2), Runtime { containerd: "1.7.25", runc: "1.2.4" }),
        ],
    ),
    sandbox_image: "registry.k8s.io/pause:3.9",
    nvidia_driver_package: "nvidia-driver-535-server",
    nvidia_device_plugin_image: "nvcr.io/nvidia/k8s-device-plugin:v0.12.2",
    cloud_controller: ByMinor(
        "v1.25.15",
        &[(26, "v1.26.12"), (27, "v1.27.9"), (28, "v1.28.9"), (29, "v1.29.6"), (30, "v1.30.3")],
    ),
    cluster_autoscaler: ByMinor(
        "v1.25.3",
        &[(26, "v1.26.8"), (27, "v1.27.7"), (28, "v1.28.4"), (29, "v1.29.2"), (30, "v1.30.0")],
    ),
    ebs_csi_driver: "v1.38.1",
    karpenter_image: "public.ecr.aws/karpenter/controller:v0.31.3",
    node_local_dns_image: "registry.k8s.io/dns/k8s-dns-node-cache:1.23.0",
    node_problem_detector_image: KOPS_1_36.node_problem_detector_image,
    node_problem_detector_cpu_limit: Some("200m"),
    node_termination_handler: "v1.22.0",
    cilium: "v1.16.5",
    kindnet: KOPS_1_36.kindnet,
};
