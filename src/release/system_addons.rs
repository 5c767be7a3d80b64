//! Images of the add-ons that most clusters get.

/// A file that an add-on's maker publishes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VendorFile {
    pub url: &'static str,
    /// In hex.
    pub sha256: &'static str,
}

#[derive(Debug)]
pub struct SystemAddons {
    pub coredns: &'static str,
    pub dns_autoscaler: &'static str,
    /// Without its tag, which the spec gives.
    pub termination_handler: &'static str,
    /// Without its tag, which the spec gives.
    pub ebs_driver: &'static str,
    pub csi_attacher: &'static str,
    pub csi_liveness_probe: &'static str,
    pub csi_provisioner: &'static str,
    pub csi_registrar: &'static str,
    pub csi_resizer: &'static str,
    pub csi_snapshotter: &'static str,
}

pub const KOPS_1_36: SystemAddons = SystemAddons {
    coredns: "registry.k8s.io/coredns/coredns:v1.14.2",
    dns_autoscaler: "registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.9.0",
    termination_handler: "public.ecr.aws/aws-ec2/aws-node-termination-handler",
    ebs_driver: "registry.k8s.io/provider-aws/aws-ebs-csi-driver",
    csi_attacher: "registry.k8s.io/sig-storage/csi-attacher:v4.11.0",
    csi_liveness_probe: "registry.k8s.io/sig-storage/livenessprobe:v2.18.0",
    csi_provisioner: "registry.k8s.io/sig-storage/csi-provisioner:v6.2.0",
    csi_registrar: "registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.16.0",
    csi_resizer: "registry.k8s.io/sig-storage/csi-resizer:v2.1.0",
    csi_snapshotter: "registry.k8s.io/sig-storage/csi-snapshotter:v8.5.0",
};
