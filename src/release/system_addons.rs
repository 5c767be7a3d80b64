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
    /// What each entry of the index gives as its version, which only old `channels` programs read.
    pub index_version: Option<&'static str>,
    /// Whether a cluster that stops using dns-controller has it removed.
    pub prunes_dns_controller: bool,
    pub coredns: &'static str,
    /// How long CoreDNS goes on answering after it is told to stop.
    pub coredns_lameduck: &'static str,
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
    index_version: None,
    prunes_dns_controller: true,
    coredns: "registry.k8s.io/coredns/coredns:v1.14.2",
    coredns_lameduck: "10s",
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

pub const KOPS_1_31: SystemAddons = SystemAddons {
    index_version: Some("9.99.0"),
    prunes_dns_controller: false,
    coredns: "registry.k8s.io/coredns/coredns:v1.11.3",
    coredns_lameduck: "5s",
    dns_autoscaler: "registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.8.9",
    termination_handler: KOPS_1_36.termination_handler,
    ebs_driver: "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver",
    csi_attacher: "public.ecr.aws/eks-distro/kubernetes-csi/external-attacher:v4.7.0-eks-1-32-1",
    csi_liveness_probe: "public.ecr.aws/eks-distro/kubernetes-csi/livenessprobe:v2.14.0-eks-1-32-1",
    csi_provisioner: "public.ecr.aws/eks-distro/kubernetes-csi/external-provisioner:v5.1.0-eks-1-32-1",
    csi_registrar: "public.ecr.aws/eks-distro/kubernetes-csi/node-driver-registrar:v2.12.0-eks-1-32-1",
    csi_resizer: "public.ecr.aws/eks-distro/kubernetes-csi/external-resizer:v1.12.0-eks-1-32-1",
    csi_snapshotter: "public.ecr.aws/eks-distro/kubernetes-csi/external-snapshotter/csi-snapshotter:v8.1.0-eks-1-32-1",
};
