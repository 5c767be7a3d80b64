//! Images and vendors' files of the opt-in add-ons.

use super::system_addons::VendorFile;

/// Images that the completed spec names are in [`super::components`].
#[derive(Debug)]
pub struct OptionalAddons {
    pub kube_dns_version: &'static str,
    pub kube_dns_autoscaler: &'static str,
    pub external_dns: &'static str,
    /// kOps's label, which lags behind the image.
    pub external_dns_version_label: &'static str,
    pub metrics_server: &'static str,
    pub pod_identity_webhook: &'static str,
    pub dcgm_exporter: &'static str,
    pub dcgm_exporter_version: &'static str,
    pub kopeio_authentication: &'static str,
    pub iam_authenticator: &'static str,
    pub iam_authenticator_crds: &'static [VendorFile],
    pub cert_manager_version: &'static str,
    pub cert_manager_crds: &'static [VendorFile],
    pub load_balancer_controller_version: &'static str,
    pub load_balancer_controller_crds: &'static [VendorFile],
    /// Whether the controller follows its Helm chart: one replica, and a pruned manifest for each
    /// way of reaching AWS. Otherwise it is replicated like the system's controllers.
    pub load_balancer_controller_from_chart: bool,
    pub karpenter_version: &'static str,
    pub karpenter_feature_gates: &'static str,
    pub karpenter_crds: &'static [VendorFile],
    pub snapshot_controller_version: &'static str,
    pub snapshot_controller_crds: &'static [VendorFile],
}

pub const KOPS_1_36: OptionalAddons = OptionalAddons {
    kube_dns_version: "1.15.13",
    kube_dns_autoscaler: "registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.8.8",
    external_dns: "registry.k8s.io/external-dns/external-dns:v0.14.1",
    external_dns_version_label: "v0.13.1",
    metrics_server: "registry.k8s.io/metrics-server/metrics-server:v0.8.0",
    pod_identity_webhook: "amazon/amazon-eks-pod-identity-webhook:v0.5.7",
    dcgm_exporter: "nvcr.io/nvidia/k8s/dcgm-exporter:2.4.6-2.6.10-ubuntu20.04",
    dcgm_exporter_version: "2.6.10",
    kopeio_authentication: "kopeio/auth-api:1.0.20171125",
    iam_authenticator: "public.ecr.aws/eks-distro/kubernetes-sigs/aws-iam-authenticator:v0.6.20-eks-1-30-7",
    iam_authenticator_crds: &[VendorFile {
        url: "https://raw.githubusercontent.com/kubernetes-sigs/aws-iam-authenticator/v0.6.20/deploy/iamidentitymapping.yaml",
        sha256: "bc1ba699e707f4d3ae61e5d7985a25785aaf4616034ff161ea909a498fee6a02",
    }],
    cert_manager_version: "v1.19.5",
    cert_manager_crds: &[
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/acme.cert-manager.io_challenges.yaml",
            sha256: "a320befd28a42a5652da888ee7f8f87b35ac79e35e075e63721787b9769d3354",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/acme.cert-manager.io_orders.yaml",
            sha256: "04d683cb98ab2785dcc85339d4fcf501b1e50dc6fd9d425bebbb580b5219324b",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/cert-manager.io_certificaterequests.yaml",
            sha256: "f1faff122ec19793214ecab644f39f47294f60ca4d9fca0534a8f17b305dd2f7",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/cert-manager.io_certificates.yaml",
            sha256: "7c99af3441710ffb4c0988c87a36a1448b293d4c99bf4e5ca8d3adbfc1f63b3e",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/cert-manager.io_clusterissuers.yaml",
            sha256: "7b929b8243d61dc87485143217a885325e1810c1d84fa56cfabe9881e9320f32",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.19.5/deploy/crds/cert-manager.io_issuers.yaml",
            sha256: "a87e29d572d56f94fcb39812b29bcb94b9f757519b53eaa7c71b9c43b9bd67b5",
        },
    ],
    load_balancer_controller_version: "3.3.0",
    load_balancer_controller_crds: &[
        VendorFile {
            url: "https://raw.githubusercontent.com/kubernetes-sigs/aws-load-balancer-controller/v3.3.0/helm/aws-load-balancer-controller/crds/crds.yaml",
            sha256: "cb00e9a8ee22cc51307bbed799faff306ab4d23a9fd201d26fcd53ab035777d9",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/kubernetes-sigs/aws-load-balancer-controller/v3.3.0/helm/aws-load-balancer-controller/crds/gateway-crds.yaml",
            sha256: "89983f8b43b1b85c3d065d6f0007ee1fa2bffe8790282b9a57ccc9a355f65bd7",
        },
    ],
    load_balancer_controller_from_chart: true,
    karpenter_version: "1.13.0",
    karpenter_feature_gates: "ReservedCapacity=true,SpotToSpotConsolidation=false,NodeRepair=false,NodeOverlay=false,StaticCapacity=true",
    karpenter_crds: &[
        VendorFile {
            url: "https://raw.githubusercontent.com/aws/karpenter-provider-aws/v1.13.0/pkg/apis/crds/karpenter.k8s.aws_ec2nodeclasses.yaml",
            sha256: "62dec59f01c0972d4503ca3ed25f243ba9c2f561be0d964ce7a14c8df406132f",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/aws/karpenter-provider-aws/v1.13.0/pkg/apis/crds/karpenter.sh_nodeclaims.yaml",
            sha256: "96037dc241031fe0f7a09ddf78183d885ce6a1dfe115f7b3fbf8a12c564be694",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/aws/karpenter-provider-aws/v1.13.0/pkg/apis/crds/karpenter.sh_nodeoverlays.yaml",
            sha256: "6ff6199aff096cc87cd9508f8c5ae62c6d3452aa90c2828ee36380340f3ece62",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/aws/karpenter-provider-aws/v1.13.0/pkg/apis/crds/karpenter.sh_nodepools.yaml",
            sha256: "51bc9725d600402af870cdaf6359b86f27c8c6dc369a547e0fc7aa5daa7e7f7d",
        },
    ],
    snapshot_controller_version: "v6.0.1",
    snapshot_controller_crds: &[
        VendorFile {
            url: "https://raw.githubusercontent.com/kubernetes-csi/external-snapshotter/v5.0.1/client/config/crd/snapshot.storage.k8s.io_volumesnapshotclasses.yaml",
            sha256: "d4cc6325a06ca2bad623986509c48d8c6a01657f0209d5d022a5972fb6f748a2",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/kubernetes-csi/external-snapshotter/v5.0.1/client/config/crd/snapshot.storage.k8s.io_volumesnapshotcontents.yaml",
            sha256: "88afcb1268c398cddba2cae8cac0d1dc9fcc0fe7a6033b2c17fc58e92e534280",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/kubernetes-csi/external-snapshotter/v5.0.1/client/config/crd/snapshot.storage.k8s.io_volumesnapshots.yaml",
            sha256: "c28d9376e19d98430e2ef0208b2dca92ecf923fe3891404790823c4a1f02260c",
        },
    ],
};

/// Plan refuses Karpenter on this line. The other add-ons are the same.
pub const KOPS_1_31: OptionalAddons = OptionalAddons {
    metrics_server: "registry.k8s.io/metrics-server/metrics-server:v0.7.1",
    cert_manager_version: "v1.12.10",
    cert_manager_crds: &[
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-certificaterequests.yaml",
            sha256: "dc82614e48224d9a776ca8b64b1026d61b4dd5f444267b120859f9d51d23433d",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-certificates.yaml",
            sha256: "bbe0f931a6556578507f4cac14e6028b6e87dfc48dad191e6b02cc2dc3e32141",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-challenges.yaml",
            sha256: "d586874618a529700c364607d0876380be412483ea06ae970fcf419eabdb7631",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-clusterissuers.yaml",
            sha256: "8719200de8b4bf24c66679dd8c0003e63eaa0838173ccfaa80b5a0150197aca0",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-issuers.yaml",
            sha256: "b8b90d9661daa9f898248d5efa64ea607f21ebbd82210b62058ea899ba933c52",
        },
        VendorFile {
            url: "https://raw.githubusercontent.com/cert-manager/cert-manager/v1.12.10/deploy/crds/crd-orders.yaml",
            sha256: "e36b1465e6a9e0a53f90d5aee03fdc18187c2834b4c0c7a56998cc79d14cbc9f",
        },
    ],
    load_balancer_controller_version: "2.7.2",
    load_balancer_controller_crds: &[VendorFile {
        url: "https://raw.githubusercontent.com/kubernetes-sigs/aws-load-balancer-controller/v2.7.2/helm/aws-load-balancer-controller/crds/crds.yaml",
        sha256: "c3304ee49a9f5454662e214189df34092f4fa27935ff01abecd715a243493da5",
    }],
    load_balancer_controller_from_chart: false,
    ..KOPS_1_36
};
