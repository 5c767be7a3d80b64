//! Fills in every default, as kOps does before it builds a cluster.
//!
//! A value that the user set always stands. Each step reads only what earlier steps have settled.

mod addons;
mod control_plane;
mod group;
mod hosts;
mod networks;

use ipnet::IpNet;

pub use self::group::{group, machine_type_candidates};
use super::assign::{assign, non_masquerade_range};
use super::unset::OrSet;
use super::{
    Cluster, InstanceGroup, LoadBalancerClass, LoadBalancerType, Map, Role, SubnetType, lacking,
};
use crate::facts::Facts;
use crate::problem::Problem;
use crate::release::components::Components;
use crate::release::{KubernetesVersion, Release};

/// What the steps need beside the cluster that they change.
struct Context<'a> {
    components: &'a Components,
    version: KubernetesVersion,
    ipv6: bool,
}

impl Context<'_> {
    fn minor(&self) -> u64 {
        self.version.minor()
    }

    fn open_feature_gates(&self, gates: &mut Map<String>) {
        for gate in *self.components.feature_gates.get(self.minor()) {
            gates.entry(gate.to_string()).or_insert("true".into());
        }
    }
}

/// Of `groups`, only the roles and subnets count, and only if the API's kind of access is unset.
pub fn cluster(
    stored: &Cluster,
    groups: &[InstanceGroup],
    release: &Release,
    facts: &Facts,
) -> Result<Cluster, Problem> {
    let mut cluster = stored.clone();
    assign(&mut cluster, facts)?;
    if cluster.spec.dns_zone.is_empty() && cluster.publishes_dns_records() {
        let zone = facts.hosted_zone.as_ref().ok_or_else(|| missing_hosted_zone(&cluster))?;
        cluster.spec.dns_zone.clone_from(&zone.id);
    }
    control_plane::service_account_issuer(&mut cluster, facts)?;
    fill(&mut cluster, groups, release)?;
    cluster.spec = lacking::remove(&cluster.spec, release)?;
    Ok(cluster)
}

/// The defaults that need nothing from AWS.
pub(super) fn fill(
    cluster: &mut Cluster,
    groups: &[InstanceGroup],
    release: &Release,
) -> Result<(), Problem> {
    let context = Context {
        components: &release.components,
        version: KubernetesVersion::parse(&cluster.spec.kubernetes_version)?,
        ipv6: cluster.is_ipv6_only(),
    };
    basics(cluster);
    address_ranges(cluster)?;
    api_access(cluster, groups);
    dns(cluster);
    addons::complete(cluster, &context)?;
    networks::complete(&mut cluster.spec.networking, &context);
    hosts::complete(cluster, &context)?;
    control_plane::complete(cluster, &context);
    Ok(())
}

fn basics(cluster: &mut Cluster) {
    let spec = &mut cluster.spec;
    spec.kubernetes_version = spec.kubernetes_version.trim().trim_start_matches('v').to_owned();
    spec.channel.or_set("stable");
    spec.cluster_dns_domain.or_set("cluster.local");
    // containerd is the only runtime left.
    spec.container_runtime.clear();
    let store = &mut spec.config_store;
    let base = store.base.trim_end_matches('/');
    store.keypairs.or_set(&format!("{base}/pki"));
    store.secrets.or_set(&format!("{base}/secrets"));
}

/// Pods get the upper half of the range that is not masqueraded.
fn address_ranges(cluster: &mut Cluster) -> Result<(), Problem> {
    let networking = &mut cluster.spec.networking;
    match non_masquerade_range(&networking.non_masquerade_cidr)? {
        IpNet::V4(range) => {
            let upper_half = range.subnets(range.prefix_len() + 1).ok().and_then(Iterator::last);
            networking.pod_cidr.or_set(&upper_half.unwrap_or(range).to_string());
            networking.service_cluster_ip_range.or_set("100.64.0.0/13");
        }
        IpNet::V6(_) => networking.service_cluster_ip_range.or_set("fd00:5e4f:ce::/108"),
    }
    Ok(())
}

/// API servers in a private subnet are reached through a load balancer, and others by DNS.
fn api_access(cluster: &mut Cluster, groups: &[InstanceGroup]) {
    if cluster.spec.api.dns.is_none() && cluster.spec.api.load_balancer.is_none() {
        let dedicated = groups.iter().any(|group| group.spec.role == Role::ApiServer);
        let serving = if dedicated { Role::ApiServer } else { Role::ControlPlane };
        let kinds: Vec<_> = (groups.iter().filter(|group| group.spec.role == serving))
            .flat_map(|group| cluster.subnets_of(group))
            .filter_map(|subnet| subnet.r#type)
            .collect();
        if kinds.contains(&SubnetType::Private) {
            cluster.spec.api.load_balancer.get_or_insert_default();
        } else if kinds.contains(&SubnetType::Public) {
            cluster.spec.api.dns.get_or_insert_default();
        }
    }
    if let Some(balancer) = &mut cluster.spec.api.load_balancer {
        balancer.r#type.get_or_insert(LoadBalancerType::Public);
        balancer.class.get_or_insert(LoadBalancerClass::Classic);
    }
}

fn dns(cluster: &mut Cluster) {
    if cluster.uses_none_dns() {
        return;
    }
    if !cluster.spec.dns_zone.is_empty() {
        let name = cluster.default_public_name();
        cluster.spec.api.public_name.or_set(&name);
    }
    cluster.spec.external_dns.get_or_insert_default().provider.or_set("dns-controller");
}

pub(super) fn missing_hosted_zone(cluster: &Cluster) -> Problem {
    let kind = if cluster.uses_private_dns() { "private" } else { "public" };
    let cause = match cluster.spec.dns_zone.as_str() {
        "" => format!("is unset, and Route 53 has no {kind} hosted zone for {}", cluster.name()),
        zone => format!("is {zone}, but Route 53 has no such hosted zone in this account"),
    };
    Problem::at(
        "dns_zone",
        format!(
            "{cause}. Create the zone first, or set the topology's DNS type to None and give the API a Network load balancer."
        ),
    )
}
