//! Images and custom resource definitions of the pod networks.

use super::system_addons::VendorFile;

#[derive(Debug)]
pub struct Networks {
    pub amazon_vpc: AmazonVpc,
    pub calico_version: &'static str,
    pub calico_crds: &'static [VendorFile],
    pub calico_cpu_request: &'static str,
    /// Whether Calico chains the plugin that enforces pods' bandwidth annotations.
    pub calico_limits_bandwidth: bool,
    /// Whether Cilium follows its Helm chart, which spells out its defaults and confines its pods.
    /// Otherwise it takes its table sizes and other tunables from the spec.
    pub cilium_from_chart: bool,
    pub flannel: &'static str,
    pub flannel_plugin: &'static str,
    /// Without its tag, which the spec gives.
    pub kindnet: &'static str,
    pub admin_network_policy_crd: VendorFile,
    pub baseline_admin_network_policy_crd: VendorFile,
    pub kopeio: &'static str,
    pub kube_router: &'static str,
}

#[derive(Debug)]
pub struct AmazonVpc {
    pub version: &'static str,
    pub registry: &'static str,
    pub policy_agent_version: &'static str,
    pub crds: &'static [VendorFile],
}

pub const KOPS_1_36: Networks = Networks {
    amazon_vpc: AmazonVpc {
        version: "v1.21.2",
        registry: "602401143452.dkr.ecr.us-west-2.amazonaws.com",
        policy_agent_version: "v1.3.2",
        crds: &[VendorFile {
            url: "https://raw.githubusercontent.com/aws/amazon-vpc-cni-k8s/v1.21.2/charts/aws-vpc-cni/crds/customresourcedefinition.yaml",
            sha256: "84946280177f8ad177633e4ba06a1be76af2e7e14dc485966606e7d5e1c1fb2b",
        }],
    },
    calico_version: "v3.31.3",
    calico_crds: &[VendorFile {
        url: "https://raw.githubusercontent.com/projectcalico/calico/v3.31.3/manifests/crds.yaml",
        sha256: "476bc19de0408520d6aee0790d51d5a0f31f56ced5c45386779c302717b3493d",
    }],
    calico_cpu_request: "250m",
    calico_limits_bandwidth: false,
    cilium_from_chart: true,
    flannel: "ghcr.io/flannel-io/flannel:v0.27.4",
    flannel_plugin: "ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1",
    kindnet: "registry.k8s.io/networking/kindnet",
    // kOps has these two from a commit between releases.
    admin_network_policy_crd: VendorFile {
        url: "https://raw.githubusercontent.com/kubernetes-sigs/network-policy-api/91093c12bba620a1b0deee6d1f5d6c325150f2e5/config/crd/experimental/policy.networking.k8s.io_adminnetworkpolicies.yaml",
        sha256: "a533826942fe151879310f22dc8c7b895146712a54ca5d17ef219f36dace374e",
    },
    baseline_admin_network_policy_crd: VendorFile {
        url: "https://raw.githubusercontent.com/kubernetes-sigs/network-policy-api/91093c12bba620a1b0deee6d1f5d6c325150f2e5/config/crd/experimental/policy.networking.k8s.io_baselineadminnetworkpolicies.yaml",
        sha256: "72d099e96e561cadff18c779a358064c7e59473961088ae3acaf35c4cc20add0",
    },
    kopeio: "kopeio/networking-agent:1.0.20181028",
    kube_router: "docker.io/cloudnativelabs/kube-router:v2.10.0",
};

/// Plan refuses the other networks on this line.
pub const KOPS_1_31: Networks = Networks {
    amazon_vpc: AmazonVpc {
        version: "v1.19.2",
        registry: KOPS_1_36.amazon_vpc.registry,
        policy_agent_version: "v1.1.6",
        crds: &[VendorFile {
            url: "https://raw.githubusercontent.com/aws/amazon-vpc-cni-k8s/v1.19.2/charts/aws-vpc-cni/crds/customresourcedefinition.yaml",
            sha256: "2af3ba1a79113c6f68a021c0760cb5434f3fe6c0d0a0b8a012a52f73da2f8112",
        }],
    },
    calico_version: "v3.27.3",
    calico_crds: &[VendorFile {
        url: "https://raw.githubusercontent.com/projectcalico/calico/v3.27.3/manifests/crds.yaml",
        sha256: "5f5088acef607e328d5b39c99b4da63510550cb50316ff4d4fcbdf47a5ddf88d",
    }],
    calico_cpu_request: "100m",
    calico_limits_bandwidth: true,
    cilium_from_chart: false,
    ..KOPS_1_36
};
