//! The VPC and its subnets.

use super::Cloud;
use crate::model::Model;
use crate::model::tags::karpenter_subnet_key;
use crate::resources::{
    DhcpOptions, DhcpOptionsAssociation, Kind, Lookup, Ref, Subnet, Tags, Vpc, VpcCidrBlock,
    VpcIpv6Block,
};
use crate::spec::{ClusterSubnetSpec, SubnetType};

pub fn vpc(model: &Model) -> Ref {
    Ref::to(Kind::Vpc, model.cluster.name())
}

pub fn subnet(model: &Model, name: &str) -> Ref {
    Ref::to(Kind::Subnet, model.qualified(name))
}

/// Whether the subnet has no route to the internet gateway.
pub fn is_private(subnet: &ClusterSubnetSpec) -> bool {
    matches!(subnet.r#type, Some(SubnetType::Private | SubnetType::DualStack))
}

pub fn has_ipv6(subnet: &ClusterSubnetSpec) -> bool {
    !subnet.ipv6_cidr.is_empty()
}

impl Cloud<'_> {
    pub(super) fn add_network(&mut self) {
        let cluster = &self.model.cluster;
        if cluster.shared_vpc() {
            let id = Lookup::Id(cluster.spec.networking.network_id.clone());
            self.add_shared(Kind::Vpc, cluster.name(), id, Tags::new());
        } else {
            self.add_own_vpc();
        }
        for subnet in &cluster.spec.networking.subnet {
            self.add_subnet(subnet);
        }
    }

    fn add_own_vpc(&mut self) {
        let model = self.model;
        let name = model.cluster.name();
        let networking = &model.cluster.spec.networking;
        let vpc = self.add(Vpc {
            name: name.to_owned(),
            cidr: networking.network_cidr.clone(),
            dns_support: true,
            dns_hostnames: true,
            tags: model.tags(name),
        });
        self.add(VpcIpv6Block { vpc: vpc.clone() });
        for cidr in &networking.additional_network_cidrs {
            self.add(VpcCidrBlock { vpc: vpc.clone(), cidr: cidr.clone() });
        }
        let options = self.add(DhcpOptions {
            name: name.to_owned(),
            domain_name: match model.facts.region.as_str() {
                "us-east-1" => "ec2.internal".to_owned(),
                region => format!("{region}.compute.internal"),
            },
            domain_name_servers: "AmazonProvidedDNS".to_owned(),
            tags: model.tags(name),
        });
        self.add(DhcpOptionsAssociation { vpc, options });
    }

    fn add_subnet(&mut self, spec: &ClusterSubnetSpec) {
        let model = self.model;
        let name = model.qualified(&spec.name);
        let is_shared = !spec.id.is_empty();
        let is_tagged = model.cluster.spec.networking.tag_subnets != Some(false);
        // A subnet of our own keeps its identity whatever is asked: nothing else could find it.
        let mut tags = match (is_shared, is_tagged) {
            (false, _) => model.tags(&name),
            (true, true) => model.shared_tags(),
            (true, false) => Tags::new(),
        };
        if is_tagged {
            tags.extend(purpose_tags(model, spec));
        }
        if is_shared {
            self.add_shared(Kind::Subnet, &name, Lookup::Id(spec.id.clone()), tags);
            return;
        }
        self.add(Subnet {
            name,
            vpc: vpc(model),
            zone: spec.zone.clone(),
            cidr: (!spec.cidr.is_empty()).then(|| spec.cidr.clone()),
            ipv6_cidr: has_ipv6(spec).then(|| spec.ipv6_cidr.clone()),
            assign_ipv6_on_creation: has_ipv6(spec),
            resource_based_naming: true,
            tags,
        });
    }
}

/// Tells controllers where to put load balancers, and Karpenter where to put instances.
fn purpose_tags(model: &Model, subnet: &ClusterSubnetSpec) -> Tags {
    let mut tags = Tags::new();
    if let Some(kind) = subnet.r#type {
        tags.insert("SubnetType".into(), kind.as_str().into());
    }
    if !is_private(subnet) {
        tags.insert("kubernetes.io/role/elb".into(), "1".into());
    }
    if hosts_internal_load_balancers(model, subnet) {
        tags.insert("kubernetes.io/role/internal-elb".into(), "1".into());
    }
    for group in &model.groups {
        if group.is_karpenter_managed() && group.spec.subnets.contains(&subnet.name) {
            tags.insert(karpenter_subnet_key(group), "true".into());
        }
    }
    tags
}

/// They go in dual-stack subnets, else in private ones, else in public ones.
fn hosts_internal_load_balancers(model: &Model, subnet: &ClusterSubnetSpec) -> bool {
    let mut all = model.cluster.spec.networking.subnet.iter();
    match subnet.r#type {
        Some(SubnetType::DualStack) => true,
        Some(SubnetType::Private) => !all
            .any(|other| other.zone == subnet.zone && other.r#type == Some(SubnetType::DualStack)),
        _ => !all.any(is_private) && !model.cluster.is_ipv6_only(),
    }
}
