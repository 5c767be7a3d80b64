//! Where v1alpha2 differs from the spec's own types, other than in a field's name.

use super::links::{Change, Layout};

pub const CLUSTER: Layout = Layout {
    moves: &[
        ("api.access", "kubernetesApiAccess"),
        ("api.additional_sans", "additionalSans"),
        ("api.public_name", "masterPublicName"),
        ("authentication.oidc", ""),
        ("authentication.oidc.client_id", "kubeAPIServer.oidcClientID"),
        ("authentication.oidc.groups_claims", "kubeAPIServer.oidcGroupsClaim"),
        ("authentication.oidc.groups_prefix", "kubeAPIServer.oidcGroupsPrefix"),
        ("authentication.oidc.issuer_url", "kubeAPIServer.oidcIssuerURL"),
        ("authentication.oidc.required_claims", "kubeAPIServer.oidcRequiredClaim"),
        ("authentication.oidc.username_claim", "kubeAPIServer.oidcUsernameClaim"),
        ("authentication.oidc.username_prefix", "kubeAPIServer.oidcUsernamePrefix"),
        ("cloud_provider", ""),
        (
            "cloud_provider.aws.disable_security_group_ingress",
            "cloudConfig.disableSecurityGroupIngress",
        ),
        ("cloud_provider.aws.ebs_csi_driver", "cloudConfig.awsEBSCSIDriver"),
        ("cloud_provider.aws.elb_security_group", "cloudConfig.elbSecurityGroup"),
        ("cloud_provider.aws.load_balancer_controller", "awsLoadBalancerController"),
        ("cloud_provider.aws.nlb_security_group_mode", "cloudConfig.nlbSecurityGroupMode"),
        ("cloud_provider.aws.node_ip_families", "cloudConfig.nodeIPFamilies"),
        ("cloud_provider.aws.node_termination_handler", "nodeTerminationHandler"),
        ("cloud_provider.aws.pod_identity_webhook", "podIdentityWebhook"),
        ("cloud_provider.aws.spotinst_orientation", "cloudConfig.spotinstOrientation"),
        ("cloud_provider.aws.spotinst_product", "cloudConfig.spotinstProduct"),
        ("cloud_provider.aws.warm_pool", "warmPool"),
        ("config_store", ""),
        ("config_store.base", "configBase"),
        ("config_store.keypairs", "keyStore"),
        ("config_store.secrets", "secretStore"),
        ("networking.additional_network_cidrs", "additionalNetworkCIDRs"),
        ("networking.egress_proxy", "egressProxy"),
        ("networking.isolate_control_plane", "isolateMasters"),
        ("networking.network_cidr", "networkCIDR"),
        ("networking.network_id", "networkID"),
        ("networking.non_masquerade_cidr", "nonMasqueradeCIDR"),
        ("networking.pod_cidr", "podCIDR"),
        ("networking.service_cluster_ip_range", "serviceClusterIPRange"),
        ("networking.subnet", "subnets"),
        ("networking.tag_subnets", "DisableSubnetTags"),
        ("networking.topology", "topology"),
        ("networking.topology.dns", "topology.dns.type"),
    ],
    changes: &[
        ("additional_policies", Change::MasterKey),
        ("authentication.oidc.groups_claims", Change::CommaSeparated),
        ("authentication.oidc.required_claims", Change::Assignments),
        ("external_policies", Change::MasterKey),
        ("hooks.enabled", Change::Negated),
        ("hooks.roles", Change::MasterRole),
        ("kube_api_server.oidc_client_id", Change::WrittenOnly),
        ("kube_api_server.oidc_groups_claim", Change::WrittenOnly),
        ("kube_api_server.oidc_groups_prefix", Change::WrittenOnly),
        ("kube_api_server.oidc_issuer_url", Change::WrittenOnly),
        ("kube_api_server.oidc_required_claim", Change::WrittenOnly),
        ("kube_api_server.oidc_username_claim", Change::WrittenOnly),
        ("kube_api_server.oidc_username_prefix", Change::WrittenOnly),
        ("networking.canal.flanneld_iptables_forward_rules", Change::Negated),
        ("networking.cilium.install_iptables_rules", Change::Negated),
        ("networking.cilium.masquerade", Change::Negated),
        ("networking.tag_subnets", Change::Negated),
    ],
    read_apart: &[("", "cloudProvider"), ("externalDns", "disable")],
    retired: &[
        ("", "configStore masterInternalName serviceOIDCProvider"),
        (
            "cloudConfig",
            "vSphereCoreDNSServer vSphereDatacenter vSphereDatastore vSpherePassword \
             vSphereResourcePool vSphereServer vSphereUsername",
        ),
        ("etcdClusters", "enableEtcdTLS enableTLSAuth"),
        ("kubeAPIServer", "targetRamMb"),
        ("kubeDNS", "image replicas"),
        ("networking.calico", "majorVersion"),
        ("networking.canal", "disableTxChecksumOffloading"),
        (
            "networking.cilium",
            "accessLog agentLabels allowLocalhost autoIpv6NodeRoutes bpfRoot cniBinPath \
             containerRuntime containerRuntimeEndpoint containerRuntimeLabels debugVerbose device \
             disableConntrack disableIpv4 disableK8sServices enableTracing enableipv4 enableipv6 \
             envoyLog ipv4ClusterCidrMaskSize ipv4Node ipv4Range ipv4ServiceRange \
             ipv6ClusterAllocCidr ipv6Node ipv6Range ipv6ServiceRange k8sApiServer \
             k8sKubeconfigPath keepBpfTemplates keepConfig labelPrefixFile labels lb libDir \
             logDriver logOpt logstash logstashAgent logstashProbeTimer nat46Range \
             nodeInitBootstrapFile pprof prefilterDevice prometheusServeAddr reconfigureKubelet \
             removeCbrBridge restartPods restore singleClusterRoute socketPath stateDir \
             tracePayloadlen",
        ),
        ("networking.flannel", "disableTxChecksumOffloading"),
        ("topology", "masters nodes"),
        ("topology.bastion", "idleTimeoutSeconds"),
    ],
    other_clouds: &[
        ("", "project"),
        (
            "cloudConfig",
            "azure gceServiceAccount gceUseStartupScript gcpPDCSIDriver multizone \
             nodeInstancePrefix nodeTags openstack",
        ),
    ],
};

pub const GROUP: Layout = Layout {
    moves: &[
        ("root_volume", ""),
        ("root_volume.encryption", "rootVolumeEncryption"),
        ("root_volume.encryption_key", "rootVolumeEncryptionKey"),
        ("root_volume.iops", "rootVolumeIops"),
        ("root_volume.optimization", "rootVolumeOptimization"),
        ("root_volume.size", "rootVolumeSize"),
        ("root_volume.throughput", "rootVolumeThroughput"),
        ("root_volume.type", "rootVolumeType"),
    ],
    // kOps does not negate a group's `hooks.disabled`, and the kops CLI must see what we see.
    changes: &[("hooks.roles", Change::MasterRole), ("role", Change::MasterRole)],
    read_apart: &[],
    retired: &[("", "rootVolumeDeleteOnTermination")],
    other_clouds: &[],
};
