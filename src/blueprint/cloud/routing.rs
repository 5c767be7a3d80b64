//! Route tables and gateways: how the subnets that the cluster makes reach everything else.

use std::collections::BTreeMap;

use super::Cloud;
use super::network::{self, has_ipv6, is_private};
use crate::problem::{Path, Problem};
use crate::resources::{
    EgressOnlyGateway, ElasticIp, InternetGateway, Kind, Lookup, NatGateway, Ref, Resource, Route,
    RouteTable, RouteTableAssociation, RouteTarget, Tags,
};
use crate::spec::{ClusterSubnetSpec, SubnetType};

pub const ALL_IPV4: &str = "0.0.0.0/0";
pub const ALL_IPV6: &str = "::/0";
/// DNS64 puts IPv4 addresses here, and a NAT gateway translates them back.
const NAT64: &str = "64:ff9b::/96";

/// A subnet, with its place in the spec.
struct Listed<'a> {
    path: Path,
    spec: &'a ClusterSubnetSpec,
}

impl<'a> Cloud<'a> {
    pub(super) fn add_routing(&mut self) -> Result<(), Problem> {
        let cluster = &self.model.cluster;
        let subnets = &cluster.spec.networking.subnet;
        let is_managed = |subnet: &ClusterSubnetSpec| subnet.egress != "External";
        if subnets.iter().any(is_managed) && subnets.iter().any(|subnet| subnet.id.is_empty()) {
            self.add_public_table(cluster.name(), "public");
        }
        let mut behind_nat = BTreeMap::<&str, Vec<Listed>>::new();
        for subnet in self.listed_subnets() {
            let spec = subnet.spec;
            if !spec.id.is_empty() || !is_managed(spec) {
                continue;
            }
            let needs_nat64 =
                cluster.is_ipv6_only() && spec.r#type == Some(SubnetType::Public) && has_ipv6(spec);
            if is_private(spec) || needs_nat64 {
                behind_nat.entry(&spec.zone).or_default().push(subnet);
            } else {
                self.associate(spec, Ref::to(Kind::RouteTable, cluster.name()));
            }
        }
        for (zone, subnets) in behind_nat {
            self.add_zone_tables(zone, &subnets)?;
        }
        self.listed_subnets().try_for_each(|subnet| self.add_additional_routes(&subnet))
    }

    fn listed_subnets(&self) -> impl Iterator<Item = Listed<'a>> + use<'a> {
        let subnets = self.model.cluster.spec.networking.subnet.iter().enumerate();
        subnets
            .map(|(index, spec)| Listed { path: Path::of("networking.subnet").index(index), spec })
    }

    /// The subnets of a zone share one way out, with one table if private and another if public.
    fn add_zone_tables(&mut self, zone: &str, subnets: &[Listed]) -> Result<(), Problem> {
        let Some(first) = subnets.first() else { return Ok(()) };
        let differs = |other: &&Listed| {
            other.spec.egress != first.spec.egress || other.spec.public_ip != first.spec.public_ip
        };
        if let Some(other) = subnets.iter().find(differs) {
            return Err(other.path.problem(format!(
                "shares the way out of {zone} with the subnet {:?}. Give both the same egress and \
                 public_ip.",
                first.spec.name
            )));
        }
        let has_private = subnets.iter().any(|subnet| is_private(subnet.spec));
        let nat_host = if has_private { SubnetType::Utility } else { SubnetType::Public };
        let way_out = self.add_way_out(first, nat_host)?;
        for subnet in subnets {
            let table = if is_private(subnet.spec) {
                self.add_private_table(zone, &way_out)
            } else {
                let role = format!("public-{zone}");
                self.add_public_table(&self.model.qualified(&role), &role)
            };
            if self.model.cluster.is_ipv6_only() {
                self.add_route(&table, NAT64, way_out.clone());
            }
            self.associate(subnet.spec, table);
        }
        Ok(())
    }

    fn add_way_out(
        &mut self,
        subnet: &Listed,
        nat_host: SubnetType,
    ) -> Result<RouteTarget, Problem> {
        let model = self.model;
        let ClusterSubnetSpec { egress, public_ip, zone, .. } = subnet.spec;
        let name = model.qualified(zone);
        let mut share = |kind, lookup| self.add_shared(kind, &name, lookup, model.shared_tags());
        let address = match id_prefix(egress) {
            "" if public_ip.is_empty() => {
                self.add(ElasticIp { name: name.clone(), tags: model.tags(&name) })
            }
            "" => share(Kind::ElasticIp, Lookup::PublicIp(public_ip.clone())),
            "eipalloc" => share(Kind::ElasticIp, Lookup::Id(egress.clone())),
            "nat" => {
                let gateway = share(Kind::NatGateway, Lookup::Id(egress.clone()));
                return Ok(RouteTarget::NatGateway(gateway));
            }
            "tgw" => return Ok(RouteTarget::TransitGateway(Ref::id(egress))),
            "i" if !model.cluster.is_ipv6_only() => {
                return Ok(RouteTarget::Instance(Ref::id(egress)));
            }
            _ => {
                return Err(subnet.path.field("egress").problem(
                    "must be External, or the id of a NAT gateway, an Elastic IP allocation, a \
                     transit gateway or, except in an IPv6 cluster, a NAT instance.",
                ));
            }
        };
        let subnet = self.only_subnet_beside(subnet, nat_host)?;
        let tags = model.tags(&name);
        Ok(RouteTarget::NatGateway(self.add(NatGateway { name, subnet, address, tags })))
    }

    fn only_subnet_beside(&self, subnet: &Listed, kind: SubnetType) -> Result<Ref, Problem> {
        let zone = &subnet.spec.zone;
        let all = self.model.cluster.spec.networking.subnet.iter();
        let found: Vec<_> = all.filter(|it| it.zone == *zone && it.r#type == Some(kind)).collect();
        match found[..] {
            [only] => Ok(network::subnet(self.model, &only.name)),
            _ => Err(subnet.path.problem(format!(
                "needs exactly one {} subnet in {zone} for its NAT gateway, and there are {}. \
                 Leave one there, or set egress to a gateway that exists.",
                kind.as_str(),
                found.len()
            ))),
        }
    }

    fn add_public_table(&mut self, name: &str, role: &str) -> Ref {
        let table = self.add_table(name, role);
        let gateway = self.add_gateway(Kind::InternetGateway, |name, vpc, tags| {
            InternetGateway { name, vpc, tags }.into()
        });
        for destination in [ALL_IPV4, ALL_IPV6] {
            self.add_route(&table, destination, RouteTarget::InternetGateway(gateway.clone()));
        }
        table
    }

    fn add_private_table(&mut self, zone: &str, way_out: &RouteTarget) -> Ref {
        let role = private_role(zone);
        let table = self.add_table(&self.model.qualified(&role), &role);
        self.add_route(&table, ALL_IPV4, way_out.clone());
        if self.model.cluster.is_ipv6_only() {
            let gateway = self.add_gateway(Kind::EgressOnlyGateway, |name, vpc, tags| {
                EgressOnlyGateway { name, vpc, tags }.into()
            });
            self.add_route(&table, ALL_IPV6, RouteTarget::EgressOnlyGateway(gateway));
        }
        table
    }

    fn add_table(&mut self, name: &str, role: &str) -> Ref {
        let mut tags = self.model.tags(name);
        tags.insert("kubernetes.io/kops/role".into(), role.into());
        self.add(RouteTable { name: name.to_owned(), vpc: network::vpc(self.model), tags })
    }

    /// A shared VPC brings its gateways. For a VPC of our own, `own` describes one.
    fn add_gateway(&mut self, kind: Kind, own: fn(String, Ref, Tags) -> Resource) -> Ref {
        let model = self.model;
        let name = model.cluster.name();
        if model.cluster.shared_vpc() {
            let vpc_id = model.cluster.spec.networking.network_id.clone();
            self.add_shared(kind, name, Lookup::AttachedTo(vpc_id), Tags::new())
        } else {
            self.add(own(name.to_owned(), network::vpc(model), model.tags(name)))
        }
    }

    fn add_route(&mut self, table: &Ref, destination: &str, target: RouteTarget) {
        self.add(Route { table: table.clone(), destination: destination.to_owned(), target });
    }

    fn associate(&mut self, subnet: &ClusterSubnetSpec, table: Ref) {
        self.add(RouteTableAssociation {
            subnet: network::subnet(self.model, &subnet.name),
            table,
        });
    }

    fn add_additional_routes(&mut self, subnet: &Listed) -> Result<(), Problem> {
        let zone = &subnet.spec.zone;
        let table = Ref::to(Kind::RouteTable, self.model.qualified(&private_role(zone)));
        for (index, route) in subnet.spec.additional_routes.iter().enumerate() {
            let path = subnet.path.field("additional_routes").index(index);
            if !self.has(&table) {
                return Err(path.problem(
                    "has no route table to go in, because the cluster manages none for this \
                     subnet. Add the route where the table is managed.",
                ));
            }
            let target = route_target(&route.target).ok_or_else(|| {
                path.field("target").problem("must start with pcx-, i-, nat-, tgw-, igw- or eigw-.")
            })?;
            let route: Resource =
                Route { table: table.clone(), destination: route.cidr.clone(), target }.into();
            if self.resources.get(&route.key()).is_some_and(|earlier| *earlier != route) {
                return Err(path.field("cidr").problem(format!(
                    "already has another target in the table that the private subnets of {zone} \
                     share. Remove one of the routes, or set egress to change the default route."
                )));
            }
            self.add(route);
        }
        Ok(())
    }
}

fn private_role(zone: &str) -> String {
    format!("private-{zone}")
}

fn id_prefix(id: &str) -> &str {
    id.split_once('-').map_or(id, |(prefix, _)| prefix)
}

fn route_target(id: &str) -> Option<RouteTarget> {
    let target = match id_prefix(id) {
        "pcx" => RouteTarget::PeeringConnection,
        "i" => RouteTarget::Instance,
        "nat" => RouteTarget::NatGateway,
        "tgw" => RouteTarget::TransitGateway,
        "igw" => RouteTarget::InternetGateway,
        "eigw" => RouteTarget::EgressOnlyGateway,
        _ => return None,
    };
    Some(target(Ref::id(id)))
}
