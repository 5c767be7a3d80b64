//! Address ranges, subnets, and the ways into the cluster.

use ipnet::{IpNet, Ipv6Net};

use super::hosts;
use super::report::{At, overlap};
use crate::spec::{
    Cluster, ClusterSpec, ClusterSubnetSpec, LoadBalancerAccessSpec, LoadBalancerType, SubnetType,
};

pub fn check(at: &At, cluster: &Cluster) {
    let spec = &cluster.spec;
    for (field, sources) in [
        ("api.access", &spec.api.access),
        ("node_port_access", &spec.node_port_access),
        ("ssh_access", &spec.ssh_access),
    ] {
        for (at, source) in at.each(field, sources) {
            at.refuse_unless(!source.is_empty(), "must be a CIDR or the id of a prefix list");
            if !source.starts_with("pl-") {
                at.cidr(source);
            }
        }
    }
    check_api(&at.field("api"), cluster);

    let at = at.field("networking");
    let ranges = Ranges::read(&at, cluster);
    subnets_together(&at, cluster);
    for (at, subnet) in at.each("subnet", &spec.networking.subnet) {
        subnet_ranges(&at, subnet, &ranges, cluster.is_ipv6_only());
        subnet_routes(&at, subnet, &ranges);
    }
}

struct Ranges {
    /// Empty while the primary range is unknown.
    vpc: Vec<IpNet>,
    /// What no subnet may overlap, each with its field.
    reserved: Vec<(&'static str, IpNet)>,
}

impl Ranges {
    fn read(at: &At, cluster: &Cluster) -> Self {
        let networking = &cluster.spec.networking;
        let primary = at.field("network_cidr").cidr(&networking.network_cidr);
        let mut vpc = Vec::from_iter(primary);
        for (at, text) in at.each("additional_network_cidrs", &networking.additional_network_cidrs)
        {
            let Some(range) = at.cidr(text) else { continue };
            if let Some(other) = vpc.iter().find(|other| overlap(other, &range)) {
                at.refuse(format!("is {range}, which overlaps the VPC's {other}. Choose another."));
            }
            vpc.push(range);
        }

        let place = at.field("non_masquerade_cidr");
        let pods_use_vpc = networking.amazon_vpc.is_some() || cluster.uses_cilium_eni();
        match place.cidr(&networking.non_masquerade_cidr) {
            Some(IpNet::V6(range)) => {
                place.refuse_unless(range == Ipv6Net::default(), "must be ::/0 for IPv6");
            }
            Some(range) if !pods_use_vpc => {
                for other in vpc.iter().filter(|other| overlap(other, &range)) {
                    place.refuse(format!(
                        "is {range}, which overlaps the VPC's {other}. Choose a range outside it."
                    ));
                }
            }
            _ => {}
        }
        let pods = pod_range(&at.field("pod_cidr"), &networking.pod_cidr, &cluster.spec);
        let pods = pods.filter(|_| networking.amazon_vpc.is_none());
        let services =
            at.field("service_cluster_ip_range").cidr(&networking.service_cluster_ip_range);
        let reserved = [("pod_cidr", pods), ("service_cluster_ip_range", services)];
        Self {
            vpc: if primary.is_some() { vpc } else { Vec::new() },
            reserved: reserved
                .into_iter()
                .filter_map(|(name, range)| Some((name, range?)))
                .collect(),
        }
    }
}

pub fn pod_range(at: &At, text: &str, spec: &ClusterSpec) -> Option<IpNet> {
    let range = at.cidr(text)?;
    if let Ok(outer) = spec.networking.non_masquerade_cidr.parse::<IpNet>() {
        let message = format!("is {range}, but must lie within the non_masquerade_cidr of {outer}");
        at.refuse_unless(outer.contains(&range), message);
    }
    Some(range)
}

fn subnets_together(at: &At, cluster: &Cluster) {
    let subnets = &cluster.spec.networking.subnet;
    let Some(first) = subnets.first() else { return };
    at.unique("subnet", subnets, |subnet| &subnet.name);
    at.refuse_if(
        !first.id.is_empty() && !cluster.shared_vpc(),
        "network_id",
        "is required when the subnets have ids. Give the id of their VPC.",
    );
    let mut earlier: Vec<(&str, IpNet)> = Vec::new();
    for (at, subnet) in at.each("subnet", subnets) {
        at.refuse_if(
            subnet.id.is_empty() != first.id.is_empty(),
            "id",
            "must be given for all subnets or for none",
        );
        at.refuse_if(
            !subnet.zone.is_empty()
                && subnet
                    .zone_region()
                    .is_none_or(|it| cluster.region().is_some_and(|ours| it != ours)),
            "zone",
            format!(
                "is {:?}, but all subnets must be in zones of one region, such as eu-west-1a and \
                 eu-west-1b",
                subnet.zone
            ),
        );
        // One existing subnet may be listed twice, for two purposes.
        let (Ok(range), true) = (subnet.cidr.parse(), subnet.id.is_empty()) else { continue };
        if let Some((name, other)) = earlier.iter().find(|(_, other)| overlap(other, &range)) {
            at.field("cidr")
                .refuse(format!("is {range}, which overlaps {other} of subnet {name}. Move one."));
        }
        earlier.push((&subnet.name, range));
    }
}

fn subnet_ranges(at: &At, subnet: &ClusterSubnetSpec, ranges: &Ranges, ipv6: bool) {
    let clear_of_reserved = |at: &At, range: IpNet| {
        for (field, other) in ranges.reserved.iter().filter(|(_, other)| overlap(other, &range)) {
            at.refuse(format!("is {range}, which overlaps the {field} of {other}. Move one."));
        }
    };
    let place = at.field("cidr");
    if let Some(range) = place.cidr(&subnet.cidr) {
        place.refuse_unless(
            ranges.vpc.is_empty() || ranges.vpc.iter().any(|vpc| vpc.contains(&range)),
            format!("is {range}, which is outside network_cidr and additional_network_cidrs"),
        );
        clear_of_reserved(&place, range);
    }
    let ipv6_only = subnet.r#type == Some(SubnetType::Private) && !subnet.ipv6_cidr.is_empty();
    place.refuse_unless(
        ipv6 || !ipv6_only || !subnet.cidr.is_empty(),
        "is required, since the cluster is not IPv6-only",
    );

    let place = at.field("ipv6_cidr");
    let form = "must be an IPv6 CIDR, or /64#N for block N (in hex) of the VPC's range";
    if let Some(notation) = subnet.ipv6_cidr.strip_prefix('/') {
        let readable = notation.split_once('#').is_some_and(|(length, block)| {
            length.parse::<u8>().is_ok_and(|length| length <= 128)
                && u64::from_str_radix(block, 16).is_ok()
        });
        place.refuse_unless(readable, form);
    } else if let Some(range) = place.cidr(&subnet.ipv6_cidr) {
        place.refuse_unless(matches!(range, IpNet::V6(_)), form);
    }
    at.refuse_if(
        subnet.r#type == Some(SubnetType::DualStack) && !ipv6,
        "type",
        "can be DualStack only in an IPv6 cluster, whose non_masquerade_cidr is ::/0",
    );
}

fn subnet_routes(at: &At, subnet: &ClusterSubnetSpec, ranges: &Ranges) {
    if !matches!(subnet.egress.as_str(), "" | "External") {
        at.field("egress").id(&subnet.egress, &["nat-", "eipalloc-", "i-", "tgw-"]);
        let goes_through_nat = match subnet.r#type {
            Some(SubnetType::Private | SubnetType::DualStack) => true,
            Some(SubnetType::Public) => !subnet.ipv6_cidr.is_empty(),
            Some(SubnetType::Utility) | None => false,
        };
        let message = "is only for private subnets, and public ones with IPv6. Remove it.";
        at.refuse_if(!goes_through_nat, "egress", message);
    }
    let routes = &subnet.additional_routes;
    at.refuse_if(
        !routes.is_empty() && (!subnet.id.is_empty() || subnet.r#type != Some(SubnetType::Private)),
        "additional_routes",
        "is only for Private subnets that the cluster creates. Remove it.",
    );
    at.unique("additional_routes", routes, |route| &route.cidr);
    for (at, route) in at.each("additional_routes", routes) {
        at.field("target").id(&route.target, &["pcx-", "i-", "nat-", "tgw-", "igw-", "eigw-"]);
        let Some(range) = at.field("cidr").cidr(&route.cidr) else { continue };
        let peered = route.target.starts_with("pcx-");
        at.refuse_if(
            ranges.vpc.iter().any(|vpc| *vpc == range || (peered && vpc.contains(&range.addr()))),
            "cidr",
            format!("is {range}, which the VPC routes itself. Give a range outside the VPC."),
        );
    }
}

pub fn check_api(at: &At, cluster: &Cluster) {
    at.refuse_if(
        cluster.uses_none_dns() && cluster.api_load_balancer().is_none(),
        "load_balancer",
        "is required when DNS is None, since workers join through it. Add one of class Network.",
    );
    let Some(balancer) = cluster.api_load_balancer() else { return };
    let at = at.field("load_balancer");
    let network = cluster.uses_network_load_balancer();
    let internal = balancer.r#type == Some(LoadBalancerType::Internal);
    let has_certificate = !balancer.ssl_certificate.is_empty();
    let mut subnets = cluster.spec.networking.subnet.iter();
    let has_private = subnets.any(|subnet| subnet.r#type == Some(SubnetType::Private));

    at.refuse_if(cluster.uses_none_dns() && !network, "class", "must be Network when DNS is None");
    at.refuse_if(has_certificate && !network, "class", "must be Network to use ssl_certificate");
    at.refuse_if(
        balancer.ssl_policy.is_some() && !has_certificate,
        "ssl_policy",
        "needs an ssl_certificate",
    );
    at.refuse_if(internal && !has_private, "type", "can be Internal only with a Private subnet");
    at.refuse_if(
        network && internal && balancer.use_for_internal_api,
        "use_for_internal_api",
        "cannot be used with an Internal Network load balancer, whose targets cannot call it",
    );
    hosts::security_groups(
        &at,
        &balancer.additional_security_groups,
        balancer.security_group_override.as_ref(),
    );
    balancer_subnets(&at, balancer, cluster);
}

fn balancer_subnets(at: &At, balancer: &LoadBalancerAccessSpec, cluster: &Cluster) {
    let network = cluster.uses_network_load_balancer();
    let internal = balancer.r#type == Some(LoadBalancerType::Internal);
    for (at, chosen) in at.each("subnets", &balancer.subnets) {
        let subnet = named_subnet(&at.field("name"), cluster, &chosen.name);
        if let Some(text) = &chosen.private_ipv4_address {
            let at = at.field("private_ipv4_address");
            at.refuse_unless(network && internal, "is only for an Internal Network load balancer");
            let range = subnet.and_then(|subnet| subnet.cidr.parse::<IpNet>().ok());
            if let (Some(address), Some(range)) = (at.address(text), range) {
                let message = format!("is {address}, which is outside the subnet's {range}");
                at.refuse_unless(range.contains(&address), message);
            }
        }
        if let Some(id) = &chosen.allocation_id {
            let at = at.field("allocation_id");
            at.refuse_unless(network && !internal, "is only for a Public Network load balancer");
            at.id(id, &["eipalloc-"]);
        }
    }
}

pub fn named_subnet<'a>(
    at: &At,
    cluster: &'a Cluster,
    name: &str,
) -> Option<&'a ClusterSubnetSpec> {
    let subnet = cluster.subnet(name);
    if subnet.is_none() {
        let names: Vec<_> = cluster.spec.networking.subnet.iter().map(|it| &*it.name).collect();
        at.refuse(format!(
            "is {name:?}, but the cluster has no such subnet. Use one of: {}",
            names.join(", ")
        ));
    }
    subnet
}
