//! The references that each resource holds.

use super::*;

/// Written once for shared and for mutable borrows: the patterns bind in the mode of what they match.
macro_rules! target_link {
    ($target:expr) => {
        match $target {
            RouteTarget::InternetGateway(link)
            | RouteTarget::EgressOnlyGateway(link)
            | RouteTarget::NatGateway(link)
            | RouteTarget::Instance(link)
            | RouteTarget::TransitGateway(link)
            | RouteTarget::PeeringConnection(link) => link,
        }
    };
}

macro_rules! links {
    ($resource:expr, $iter:ident) => {
        match $resource {
            Resource::Shared(_)
            | Resource::Stray(_)
            | Resource::Vpc(_)
            | Resource::DhcpOptions(_)
            | Resource::ElasticIp(_)
            | Resource::KeyPair(_)
            | Resource::Role(_)
            | Resource::InstanceProfile(_)
            | Resource::OidcProvider(_)
            | Resource::Volume(_)
            | Resource::DnsPlaceholder(_)
            | Resource::Queue(_)
            | Resource::EventRule(_) => vec![],
            Resource::DhcpOptionsAssociation(DhcpOptionsAssociation {
                vpc: first,
                options: second,
            })
            | Resource::RouteTableAssociation(RouteTableAssociation {
                subnet: first,
                table: second,
            })
            | Resource::NatGateway(NatGateway { subnet: first, address: second, .. })
            | Resource::SecurityGroupRule(SecurityGroupRule {
                group: first,
                peer: Peer::Group(second),
                ..
            })
            | Resource::InstanceProfileRole(InstanceProfileRole { profile: first, role: second })
            | Resource::Listener(Listener { balancer: first, target_group: second, .. })
            | Resource::EventTarget(EventTarget { rule: first, queue: second }) => {
                vec![first, second]
            }
            Resource::VpcCidrBlock(VpcCidrBlock { vpc: only, .. })
            | Resource::VpcIpv6Block(VpcIpv6Block { vpc: only })
            | Resource::Subnet(Subnet { vpc: only, .. })
            | Resource::InternetGateway(InternetGateway { vpc: only, .. })
            | Resource::EgressOnlyGateway(EgressOnlyGateway { vpc: only, .. })
            | Resource::RouteTable(RouteTable { vpc: only, .. })
            | Resource::SecurityGroup(SecurityGroup { vpc: only, .. })
            | Resource::TargetGroup(TargetGroup { vpc: only, .. })
            | Resource::SecurityGroupRule(SecurityGroupRule { group: only, .. })
            | Resource::LifecycleHook(LifecycleHook { group: only, .. })
            | Resource::WarmPool(WarmPool { group: only, .. })
            | Resource::RolePolicy(RolePolicy { role: only, .. })
            | Resource::RolePolicyAttachment(RolePolicyAttachment { role: only, .. })
            | Resource::DnsAlias(DnsAlias { balancer: only, .. }) => vec![only],
            Resource::Route(Route { table, target, .. }) => vec![table, target_link!(target)],
            Resource::LaunchTemplate(LaunchTemplate {
                security_groups,
                key_pair,
                instance_profile,
                ..
            }) => security_groups.$iter().chain(key_pair).chain(instance_profile).collect(),
            Resource::AutoScalingGroup(AutoScalingGroup {
                launch_template,
                subnets,
                target_groups,
                classic_load_balancers,
                ..
            }) => subnets
                .$iter()
                .chain(target_groups)
                .chain(classic_load_balancers)
                .chain([launch_template])
                .collect(),
            Resource::NetworkLoadBalancer(NetworkLoadBalancer {
                subnets, security_groups, ..
            }) => subnets
                .$iter()
                .map(|SubnetMapping { subnet, .. }| subnet)
                .chain(security_groups)
                .collect(),
            Resource::ClassicLoadBalancer(ClassicLoadBalancer {
                subnets, security_groups, ..
            }) => subnets.$iter().chain(security_groups).collect(),
            Resource::DnsZone(DnsZone { private_vpc, .. }) => private_vpc.$iter().collect(),
        }
    };
}

impl RouteTarget {
    pub fn link(&self) -> &Ref {
        target_link!(self)
    }
}

impl Resource {
    /// The resources that this one names. For a part of another resource, the first is what it is a part of.
    pub fn links(&self) -> Vec<&Ref> {
        links!(self, iter)
    }

    pub fn links_mut(&mut self) -> Vec<&mut Ref> {
        links!(self, iter_mut)
    }
}
