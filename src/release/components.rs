//! Default versions and images that go into the completed spec.

/// The value for the oldest Kubernetes minor, then each change and the minor that brings it.
#[derive(Debug)]
pub struct ByMinor<T: 'static>(T, &'static [(u64, T)]);

impl<T> ByMinor<T> {
    pub fn get(&self, minor: u64) -> &T {
        self.1.iter().rfind(|(since, _)| *since <= minor).map_or(&self.0, |(_, value)| value)
    }
}

#[derive(Debug)]
pub struct MachineImages {
    pub amd64: &'static str,
    pub arm64: &'static str,
}

#[derive(Debug)]
pub struct Components {
    /// For a cluster whose version is unset or `stable`.
    pub stable_kubernetes: &'static str,
    pub machine_images: ByMinor<MachineImages>,
    pub etcd: ByMinor<&'static str>,
    pub admission_plugins: &'static [&'static str],
    pub containerd: ByMinor<&'static str>,
    pub runc: &'static str,
    pub sandbox_image: &'static str,
    pub nvidia_driver_package: &'static str,
    pub nvidia_device_plugin_image: &'static str,
    pub cloud_controller_image: ByMinor<&'static str>,
    pub cluster_autoscaler: ByMinor<&'static str>,
    pub ebs_csi_driver: &'static str,
    pub karpenter_image: &'static str,
    pub node_local_dns_image: &'static str,
    pub node_problem_detector_image: &'static str,
    pub node_termination_handler: &'static str,
    /// Another patch of the same minor may be chosen.
    pub cilium: &'static str,
    pub kindnet: &'static str,
}

pub const KOPS_1_36: Components = Components {
    stable_kubernetes: "1.35.5",
    machine_images: ByMinor(
        MachineImages {
            amd64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20260410",
            arm64: "099720109477/ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-arm64-server-20260410",
        },
        &[(
            32,
            MachineImages {
                amd64: "099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260218",
                arm64: "099720109477/ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-arm64-server-20260218",
            },
        )],
    ),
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
    containerd: ByMinor("1.7.32", &[(32, "2.2.4")]),
    runc: "1.3.5",
    sandbox_image: "registry.k8s.io/pause:3.10.1",
    nvidia_driver_package: "nvidia-driver-535-server",
    nvidia_device_plugin_image: "nvcr.io/nvidia/k8s-device-plugin:v0.17.3",
    cloud_controller_image: ByMinor(
        "registry.k8s.io/provider-aws/cloud-controller-manager:v1.36.1",
        &[],
    ),
    cluster_autoscaler: ByMinor(
        "v1.31.5",
        &[(32, "v1.32.7"), (33, "v1.33.5"), (34, "v1.34.4"), (35, "v1.35.1"), (36, "v1.36.0")],
    ),
    ebs_csi_driver: "v1.58.0",
    karpenter_image: "public.ecr.aws/karpenter/controller:1.13.0",
    node_local_dns_image: "registry.k8s.io/dns/k8s-dns-node-cache:1.26.0",
    node_problem_detector_image: "registry.k8s.io/node-problem-detector/node-problem-detector:v0.8.18",
    node_termination_handler: "v1.25.5",
    cilium: "v1.18.6",
    kindnet: "v1.0.0",
};
