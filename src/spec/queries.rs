//! Questions that a spec can answer about itself.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use ipnet::{IpNet, Ipv6Net};

use super::*;
use crate::problem::Problem;
use crate::release::KubernetesVersion;

/// The label that tells a node's instance group.
pub const GROUP_LABEL: &str = "kops.k8s.io/instancegroup";
/// The label that ties a stored object to its cluster.
pub const CLUSTER_LABEL: &str = "kops.k8s.io/cluster";

impl Cluster {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The region of the first subnet. Validation keeps the others in it.
    pub fn region(&self) -> Option<&str> {
        self.spec.networking.subnet.first()?.zone_region()
    }

    pub fn zones(&self) -> BTreeSet<&str> {
        self.spec.networking.subnet.iter().map(|subnet| subnet.zone.as_str()).collect()
    }

    pub fn subnet(&self, name: &str) -> Option<&ClusterSubnetSpec> {
        self.spec.networking.subnet.iter().find(|subnet| subnet.name == name)
    }

    /// In the group's order. Validation has refused names that the cluster lacks.
    pub fn subnets_of(&self, group: &InstanceGroup) -> Vec<&ClusterSubnetSpec> {
        group.spec.subnets.iter().filter_map(|name| self.subnet(name)).collect()
    }

    pub fn zones_of<'a>(&'a self, group: &'a InstanceGroup) -> BTreeSet<&'a str> {
        let of_subnets = self.subnets_of(group).into_iter().map(|subnet| &subnet.zone);
        of_subnets.chain(&group.spec.zones).map(String::as_str).collect()
    }

    pub fn shared_vpc(&self) -> bool {
        !self.spec.networking.network_id.is_empty()
    }

    /// Whether pods and services have IPv6 addresses only. kops-controller then assigns pod ranges.
    pub fn is_ipv6_only(&self) -> bool {
        self.spec.networking.non_masquerade_cidr.parse::<Ipv6Net>().is_ok()
    }

    fn dns_type(&self) -> DnsType {
        let topology = self.spec.networking.topology.as_ref();
        topology.and_then(|topology| topology.dns).unwrap_or(DnsType::Public)
    }

    pub fn has_gossip_name(&self) -> bool {
        self.name().trim_end_matches('.').ends_with(".k8s.local")
    }

    pub fn uses_none_dns(&self) -> bool {
        self.dns_type() == DnsType::None
    }

    pub fn uses_gossip(&self) -> bool {
        self.has_gossip_name() && !self.uses_none_dns()
    }

    pub fn uses_public_dns(&self) -> bool {
        !self.has_gossip_name() && self.dns_type() == DnsType::Public
    }

    pub fn uses_private_dns(&self) -> bool {
        !self.has_gossip_name() && self.dns_type() == DnsType::Private
    }

    /// Whether the cluster's names are kept in Route 53.
    pub fn publishes_dns_records(&self) -> bool {
        self.uses_public_dns() || self.uses_private_dns()
    }

    pub fn api_internal_name(&self) -> String {
        format!("api.internal.{}", self.name())
    }

    pub fn api_load_balancer(&self) -> Option<&LoadBalancerAccessSpec> {
        self.spec.api.load_balancer.as_ref()
    }

    pub fn uses_network_load_balancer(&self) -> bool {
        self.api_load_balancer().and_then(|balancer| balancer.class)
            == Some(LoadBalancerClass::Network)
    }

    pub fn uses_load_balancer_for_internal_api(&self) -> bool {
        self.api_load_balancer().is_some_and(|balancer| balancer.use_for_internal_api)
    }

    pub fn uses_load_balancer_for_kops_controller(&self) -> bool {
        let can = || self.release().is_ok_and(|it| it.capabilities.controller_server_name);
        self.uses_none_dns() || (self.uses_gossip() && self.uses_network_load_balancer() && can())
    }

    /// Whether workers get their configuration from kops-controller, and not from the state store.
    pub fn uses_kops_controller_for_node_config(&self) -> bool {
        !self.uses_gossip() || self.uses_load_balancer_for_kops_controller()
    }

    pub fn bastion(&self) -> Option<&BastionSpec> {
        self.spec.networking.topology.as_ref()?.bastion.as_ref()
    }

    pub fn etcd_cluster(&self, name: &str) -> Option<&EtcdClusterSpec> {
        self.spec.etcd_cluster.iter().find(|etcd| etcd.name == name)
    }

    pub fn uses_cilium_etcd(&self) -> bool {
        self.spec.networking.cilium.is_some() && self.etcd_cluster("cilium").is_some()
    }

    pub fn uses_cilium_eni(&self) -> bool {
        self.spec.networking.cilium.as_ref().is_some_and(|cilium| cilium.ipam == "eni")
    }

    /// Whether pods are bridged on each node from a range that the controller manager assigns.
    pub fn uses_kubenet(&self) -> bool {
        let networking = &self.spec.networking;
        networking.kubenet.is_some() || networking.external.is_some() || networking.kopeio.is_some()
    }

    /// Whether nodeup installs the standard CNI plugins, which some networks bring themselves.
    pub fn installs_cni_plugins(&self) -> bool {
        let networking = &self.spec.networking;
        networking.amazon_vpc.is_none()
            && networking.calico.is_none()
            && networking.cilium.is_none()
    }

    /// Whether Kubernetes and containerd can both mount an image as a volume.
    pub fn supports_image_volumes(&self) -> bool {
        let containerd = self.spec.containerd.as_ref().and_then(|config| config.version.as_deref());
        let kubernetes = KubernetesVersion::parse(&self.spec.kubernetes_version);
        kubernetes.is_ok_and(|version| version.minor() >= 33)
            && containerd
                .and_then(loose_version)
                .is_some_and(|version| version >= semver::Version::new(2, 1, 0))
    }

    /// The address at `offset` in the service range: 1 is the API, 10 the cluster's DNS.
    pub fn service_ip(&self, offset: u8) -> Result<IpAddr, Problem> {
        match self.spec.networking.service_cluster_ip_range.parse() {
            Ok(IpNet::V4(range)) => {
                Ok(Ipv4Addr::from(range.network().to_bits().wrapping_add(offset.into())).into())
            }
            Ok(IpNet::V6(range)) => {
                Ok(Ipv6Addr::from(range.network().to_bits().wrapping_add(offset.into())).into())
            }
            Err(_) => Err(Problem::at(
                "networking.service_cluster_ip_range",
                "must be a CIDR, such as 100.64.0.0/13",
            )),
        }
    }

    pub fn node_port_range(&self) -> Result<RangeInclusive<u16>, Problem> {
        let server = self.spec.kube_api_server.as_ref();
        match server.map_or("", |server| server.service_node_port_range.trim()) {
            "" => Ok(30000..=32767),
            text => port_range(text).ok_or_else(|| {
                Problem::at(
                    "kube_api_server.service_node_port_range",
                    "must be a range of ports, such as 30000-32767",
                )
            }),
        }
    }

    pub fn aws(&self) -> Option<&AwsSpec> {
        self.spec.cloud_provider.aws.as_ref()
    }

    /// The node termination handler, if it takes its events from an SQS queue.
    pub fn termination_queue(&self) -> Option<&NodeTerminationHandlerSpec> {
        self.aws()?.node_termination_handler.as_ref().filter(|handler| handler.is_queue_mode())
    }

    /// Whether add-ons get IAM roles of their own (IRSA) in place of their node's.
    pub fn uses_service_account_roles(&self) -> bool {
        let iam = self.spec.iam.as_ref();
        iam.and_then(|iam| iam.use_service_account_external_permissions) == Some(true)
    }

    pub fn has_oidc_provider(&self) -> bool {
        let discovery = self.spec.service_account_issuer_discovery.as_ref();
        discovery.is_some_and(|discovery| discovery.enable_aws_oidc_provider)
    }

    pub fn uses_karpenter(&self) -> bool {
        self.spec.karpenter.as_ref().is_some_and(|karpenter| karpenter.enabled)
    }

    /// The group's warm pool with the cluster's defaults, if it has one.
    pub fn warm_pool(&self, group: &InstanceGroup) -> Option<WarmPoolSpec> {
        let inherits = matches!(group.spec.role, Role::Node | Role::ApiServer);
        let defaults = self.aws().and_then(|aws| aws.warm_pool.as_ref()).filter(|_| inherits);
        let pool = match (&group.spec.warm_pool, defaults) {
            (Some(own), Some(defaults)) => WarmPoolSpec {
                min_size: if own.min_size == 0 { defaults.min_size } else { own.min_size },
                max_size: own.max_size.or(defaults.max_size),
                enable_lifecycle_hook: own.enable_lifecycle_hook || defaults.enable_lifecycle_hook,
                ..own.clone()
            },
            (own, defaults) => own.as_ref().or(defaults)?.clone(),
        };
        (pool.max_size != Some(0)).then_some(pool)
    }
}

impl FileAssetSpec {
    /// The content of an asset in base64, up to any padding.
    pub fn unpadded_base64(&self) -> Option<&str> {
        let unpadded = self.content.trim_end().strip_suffix('=').map(|it| it.trim_end_matches('='));
        self.is_base64.then(|| unpadded.unwrap_or(&self.content))
    }
}

impl InstanceGroup {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn is_control_plane(&self) -> bool {
        self.spec.role == Role::ControlPlane
    }

    pub fn has_api_server(&self) -> bool {
        matches!(self.spec.role, Role::ControlPlane | Role::ApiServer)
    }

    pub fn is_bastion(&self) -> bool {
        self.spec.role == Role::Bastion
    }

    pub fn is_karpenter_managed(&self) -> bool {
        self.spec.manager == Some(InstanceManager::Karpenter) && self.spec.role == Role::Node
    }

    pub fn has_gvisor(&self) -> bool {
        let gvisor = self.spec.containerd.as_ref().and_then(|config| config.g_visor.as_ref());
        self.spec.role == Role::Node && gvisor.is_some_and(|gvisor| gvisor.enabled == Some(true))
    }

    /// Those of `machine_type`, which may list several, then those of the mixed instances policy.
    pub fn machine_types(&self) -> Vec<&str> {
        let mixed = self.spec.mixed_instances_policy.iter().flat_map(|policy| &policy.instances);
        let lists = [&self.spec.machine_type].into_iter().chain(mixed);
        lists.flat_map(|list| list.split(',')).filter(|name| !name.is_empty()).collect()
    }
}

impl Role {
    /// As in tags and state store paths.
    pub fn lowercase(self) -> &'static str {
        match self {
            Self::ControlPlane => "control-plane",
            Self::ApiServer => "apiserver",
            Self::Node => "node",
            Self::Bastion => "bastion",
        }
    }
}

impl ClusterSubnetSpec {
    /// The zone's name without its letter.
    pub fn zone_region(&self) -> Option<&str> {
        self.zone.strip_suffix(|letter: char| letter.is_ascii_lowercase())
    }
}

impl NodeTerminationHandlerSpec {
    pub fn is_queue_mode(&self) -> bool {
        self.enabled == Some(true) && self.enable_sqs_termination_draining != Some(false)
    }
}

/// A component's version, which may have a `v` and may lack its patch or minor.
pub fn loose_version(text: &str) -> Option<semver::Version> {
    let text = text.trim().trim_start_matches('v');
    ["", ".0", ".0.0"].iter().find_map(|padding| format!("{text}{padding}").parse().ok())
}

/// Reads `port`, `first-last` or `first+count`.
fn port_range(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = match text.split_once('+') {
        Some((first, count)) => {
            let first: u16 = first.parse().ok()?;
            (first, first.checked_add(count.parse().ok()?)?)
        }
        None => {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            (first.parse().ok()?, last.parse().ok()?)
        }
    };
    (first <= last).then_some(first..=last)
}
