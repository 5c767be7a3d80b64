//! Values that kOps chooses once and keeps in the stored spec: address ranges, names, the version.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use super::unset::OrSet;
use super::{Cluster, ClusterSpec, ClusterSubnetSpec, DnsType, NetworkingSpec, SubnetType};
use crate::facts::Facts;
use crate::problem::{Path, Problem};
use crate::release::Release;
use crate::release::components::STABLE_KUBERNETES;

/// The version that stands for the one which kOps recommends.
pub(super) const STABLE: &str = "stable";

impl Cluster {
    /// The version as it will be stored for a new cluster.
    pub fn kubernetes_version_or_stable(&self) -> &str {
        match self.spec.kubernetes_version.as_str() {
            "" | STABLE => STABLE_KUBERNETES,
            version => version,
        }
    }

    pub fn release(&self) -> Result<&'static Release, Problem> {
        Release::for_kubernetes(self.kubernetes_version_or_stable())
    }

    pub(super) fn default_public_name(&self) -> String {
        format!("api.{}", self.name())
    }
}

impl ClusterSpec {
    /// Only the stable channel's version and images are known without fetching it.
    pub(super) fn follows_other_channel(&self) -> bool {
        !matches!(self.channel.as_str(), "" | STABLE | "none")
    }
}

/// Changes nothing in a cluster that has been through it before.
pub(super) fn assign(cluster: &mut Cluster, facts: &Facts) -> Result<(), Problem> {
    cluster.spec.kubernetes_version = cluster.kubernetes_version_or_stable().to_owned();
    if cluster.uses_public_dns() {
        let name = cluster.default_public_name();
        cluster.spec.api.public_name.or_set(&name);
    }
    let spec = &mut cluster.spec;
    spec.cloud_provider.aws.get_or_insert_default();
    let authorization = spec.authorization.get_or_insert_default();
    if authorization.always_allow.is_none() {
        authorization.rbac.get_or_insert_default();
    }
    for etcd in &mut spec.etcd_cluster {
        etcd.manager.get_or_insert_default().backup_retention_days.or_set(90);
    }
    let variables = spec.kube_api_server.iter_mut().flat_map(|server| &mut server.env);
    for file in variables.filter_map(|env| env.value_from.as_mut()?.file_key_ref.as_mut()) {
        file.optional.or_set(false);
    }
    spec.networking.topology.get_or_insert_default().dns.get_or_insert(DnsType::Public);
    if let Some(flannel) = &mut spec.networking.flannel {
        flannel.backend.or_set("udp");
    }
    assign_network(&mut spec.networking, facts)?;
    assign_subnets(&mut spec.networking, facts)?;
    exclude_from_proxy(cluster)
}

pub(super) fn missing_vpc(id: &str, facts: &Facts) -> Problem {
    Problem::at(
        "networking.network_id",
        format!(
            "is {id}, but this account has no such VPC in {}. Check the id and the subnets' zones.",
            facts.region
        ),
    )
}

pub(super) fn missing_subnet(networking: &NetworkingSpec, index: usize, id: &str) -> Problem {
    Path::of("networking.subnet").index(index).field("id").problem(format!(
        "is {id}, but {} has no such subnet. Check the id and network_id.",
        networking.network_id
    ))
}

fn assign_network(networking: &mut NetworkingSpec, facts: &Facts) -> Result<(), Problem> {
    if networking.network_cidr.is_empty() {
        networking.network_cidr = match networking.network_id.as_str() {
            "" => "172.20.0.0/16".to_owned(),
            id => {
                let primary = facts.vpc.as_ref().and_then(|vpc| vpc.cidrs.first());
                primary.ok_or_else(|| missing_vpc(id, facts))?.clone()
            }
        };
        // These pods take their addresses from the VPC.
        if networking.amazon_vpc.is_some() {
            networking.non_masquerade_cidr.or_set(&networking.network_cidr);
        }
    }
    networking.non_masquerade_cidr.or_set("100.64.0.0/10");
    Ok(())
}

fn needs_cidr(subnet: &ClusterSubnetSpec) -> bool {
    let ipv6_only = !subnet.ipv6_cidr.is_empty() && subnet.r#type == Some(SubnetType::Private);
    subnet.cidr.is_empty() && !ipv6_only
}

fn assign_subnets(networking: &mut NetworkingSpec, facts: &Facts) -> Result<(), Problem> {
    if !networking.subnet.iter().any(needs_cidr) {
        return Ok(());
    }
    let existing = match (networking.network_id.as_str(), &facts.vpc) {
        ("", _) => &[][..],
        (id, None) => return Err(missing_vpc(id, facts)),
        (_, Some(vpc)) => &vpc.subnets,
    };
    let mut subnets = networking.subnet.clone();
    for (index, subnet) in subnets.iter_mut().enumerate().filter(|(_, it)| !it.id.is_empty()) {
        let found = existing.iter().find(|found| found.id == subnet.id);
        subnet
            .cidr
            .or_set(&found.ok_or_else(|| missing_subnet(networking, index, &subnet.id))?.cidr);
    }
    if subnets.iter().any(needs_cidr) {
        let network = networking.network_cidr.parse().map_err(|_| {
            Problem::at("networking.network_cidr", "must be a CIDR, such as 172.20.0.0/16")
        })?;
        let foreign = existing.iter().filter(|subnet| !subnet.owned);
        carve(network, &mut subnets, foreign.filter_map(|it| it.cidr.parse().ok()).collect())?;
    }
    networking.subnet = subnets;
    Ok(())
}

/// Cuts the network into up to eight equal blocks, and hands out those that are free in order of
/// zone. The utility subnets share the first, an eighth each.
fn carve(
    network: Ipv4Net,
    subnets: &mut [ClusterSubnetSpec],
    mut taken: Vec<Ipv4Net>,
) -> Result<(), Problem> {
    let range = |subnet: &ClusterSubnetSpec| subnet.cidr.parse::<Ipv4Net>().ok();
    taken.extend(subnets.iter().filter_map(range));
    let mut inside: Vec<_> = (subnets.iter_mut().enumerate())
        .filter(|(_, subnet)| range(subnet).is_none_or(|range| network.contains(&range.addr())))
        .collect();
    inside.sort_by(|(_, left), (_, right)| left.zone.cmp(&right.zone));
    let (small, large): (Vec<_>, Vec<_>) =
        inside.into_iter().partition(|(_, subnet)| subnet.r#type == Some(SubnetType::Utility));

    let split =
        |range: Ipv4Net, bits| range.subnets(range.prefix_len() + bits).into_iter().flatten();
    let bits = match large.len() + usize::from(!small.is_empty()) {
        ..=1 => 0,
        2 => 1,
        3 | 4 => 2,
        _ => 3,
    };
    let is_free =
        |block: &Ipv4Net| !taken.iter().any(|it| it.contains(block) || block.contains(it));
    let mut blocks = split(network, bits).filter(is_free);
    let shared_block = if small.is_empty() { None } else { blocks.next() };
    hand_out(small, shared_block.into_iter().flat_map(|block| split(block, 3)))?;
    hand_out(large, blocks)
}

fn hand_out(
    subnets: Vec<(usize, &mut ClusterSubnetSpec)>,
    mut ranges: impl Iterator<Item = Ipv4Net>,
) -> Result<(), Problem> {
    for (index, subnet) in subnets.into_iter().filter(|(_, subnet)| needs_cidr(subnet)) {
        let range = ranges.next().ok_or_else(|| {
            Path::of("networking.subnet").index(index).field("cidr").problem(
                "is unset, and network_cidr has no whole block left to assign. Give the subnet a \
                 free range, from additional_network_cidrs if need be.",
            )
        })?;
        subnet.cidr = range.to_string();
    }
    Ok(())
}

/// Traffic within the cluster, and to the instance metadata service, must not go through a proxy.
fn exclude_from_proxy(cluster: &mut Cluster) -> Result<(), Problem> {
    let (spec, name) = (&mut cluster.spec, &cluster.metadata.name);
    let networking = &mut spec.networking;
    let Some(proxy) = &mut networking.egress_proxy else { return Ok(()) };
    let first_address = match non_masquerade_range(&networking.non_masquerade_cidr)? {
        IpNet::V4(range) => IpAddr::from(Ipv4Addr::from(range.addr().to_bits().wrapping_add(1))),
        IpNet::V6(range) => IpAddr::V6(range.addr().to_bits().wrapping_add(1).into()),
    };
    let direct = [
        "127.0.0.1",
        "localhost",
        &spec.cluster_dns_domain,
        &spec.api.public_name,
        name,
        &first_address.to_string(),
        &networking.non_masquerade_cidr,
        "169.254.169.254",
        &networking.network_cidr,
    ];
    let given = proxy.proxy_excludes.as_str();
    let missing = (direct.into_iter())
        .chain(networking.additional_network_cidrs.iter().map(String::as_str))
        .filter(|host| !given.contains(host));
    let all: Vec<_> = [given].into_iter().chain(missing).filter(|text| !text.is_empty()).collect();
    proxy.proxy_excludes = all.join(",");
    Ok(())
}

pub(super) fn non_masquerade_range(text: &str) -> Result<IpNet, Problem> {
    text.parse().map_err(|_| {
        Problem::at("networking.non_masquerade_cidr", "must be a CIDR, such as 100.64.0.0/10")
    })
}
