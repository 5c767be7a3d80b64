//! The VPC and its routing. A `name` here is the value of the `Name` tag.

use super::{Ref, Tags};

#[derive(Debug, Clone, PartialEq)]
pub struct Vpc {
    pub name: String,
    pub cidr: String,
    pub dns_support: bool,
    pub dns_hostnames: bool,
    pub tags: Tags,
}

/// An IPv4 block besides the VPC's first.
#[derive(Debug, Clone, PartialEq)]
pub struct VpcCidrBlock {
    pub vpc: Ref,
    pub cidr: String,
}

/// The IPv6 block that Amazon provides.
#[derive(Debug, Clone, PartialEq)]
pub struct VpcIpv6Block {
    pub vpc: Ref,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DhcpOptions {
    pub name: String,
    pub domain_name: String,
    pub domain_name_servers: String,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DhcpOptionsAssociation {
    pub vpc: Ref,
    pub options: Ref,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Subnet {
    pub name: String,
    pub vpc: Ref,
    pub zone: String,
    /// `None` for a subnet that has only IPv6, which then also gets DNS64.
    pub cidr: Option<String>,
    /// A CIDR, or `/64#1a`: the block of that size and hexadecimal number within the VPC's.
    pub ipv6_cidr: Option<String>,
    pub assign_ipv6_on_creation: bool,
    /// Host names from instance ids, with an A or AAAA record for each family that the subnet has.
    pub resource_based_naming: bool,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InternetGateway {
    pub name: String,
    pub vpc: Ref,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct EgressOnlyGateway {
    pub name: String,
    pub vpc: Ref,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RouteTable {
    pub name: String,
    pub vpc: Ref,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    pub table: Ref,
    /// An IPv4 or IPv6 CIDR.
    pub destination: String,
    pub target: RouteTarget,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RouteTarget {
    InternetGateway(Ref),
    EgressOnlyGateway(Ref),
    NatGateway(Ref),
    Instance(Ref),
    TransitGateway(Ref),
    PeeringConnection(Ref),
}

#[derive(Debug, Clone, PartialEq)]
pub struct RouteTableAssociation {
    pub subnet: Ref,
    pub table: Ref,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ElasticIp {
    pub name: String,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NatGateway {
    pub name: String,
    pub subnet: Ref,
    pub address: Ref,
    pub tags: Tags,
}
