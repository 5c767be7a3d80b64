//! The AWS resources of a cluster, as plain data. The same types say what is wanted and what was found.
//!
//! Every field is managed: `None` means "not set", never "leave as it is". What is not wanted is simply not listed.

mod balancing;
mod compute;
mod dns;
mod effective;
mod events;
mod iam;
mod kind;
mod links;
mod network;
mod security;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use self::{
    balancing::*, compute::*, dns::*, effective::*, events::*, iam::*, kind::*, network::*,
    security::*,
};

pub type Tags = BTreeMap<String, String>;

/// The tag whose value, `owned` or `shared`, says what a resource is to a cluster.
pub fn ownership_tag(cluster: &str) -> String {
    format!("kubernetes.io/cluster/{cluster}")
}

/// The older tag whose value is the cluster's name.
pub const CLUSTER_TAG: &str = "KubernetesCluster";

/// Names one resource of a cluster.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub name: String,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.task(), self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ref {
    /// Another wanted resource, which may be a [`Shared`] one.
    Named(Key),
    /// An id, ARN or name that is passed to AWS as it is.
    Id(String),
}

impl Ref {
    pub fn to(kind: Kind, name: impl Into<String>) -> Self {
        Self::Named(Key { kind, name: name.into() })
    }

    pub fn id(id: impl Into<String>) -> Self {
        Self::Id(id.into())
    }

    /// The name or the id, whichever this holds.
    pub fn label(&self) -> &str {
        match self {
            Self::Named(key) => &key.name,
            Self::Id(id) => id,
        }
    }
}

/// The names or ids in a list of references, whose order means nothing.
pub fn labels(links: &[Ref]) -> BTreeSet<&str> {
    links.iter().map(Ref::label).collect()
}

/// A resource that the user brings. It must exist, is never changed but to gain `tags`, and outlives the cluster.
///
/// The kinds that can be shared are VPC, subnet, both gateways, address, NAT gateway, security group, key pair,
/// instance profile, target group and Classic load balancer.
#[derive(Debug, Clone, PartialEq)]
pub struct Shared {
    pub kind: Kind,
    pub name: String,
    pub lookup: Lookup,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Lookup {
    /// The name of a key pair, instance profile or Classic load balancer; the ARN of a target group; otherwise the id.
    Id(String),
    /// The gateway that is attached to the VPC with this id.
    AttachedTo(String),
    PublicIp(String),
}

/// Something that the cluster made while it ran. It is never wanted, only found and deleted.
#[derive(Debug, Clone, PartialEq)]
pub struct Stray {
    pub kind: Kind,
    pub name: String,
}

/// Declares [`Resource`], with one variant for each type. A type's [`Kind`] has the same name.
macro_rules! resources {
    (tagged: $($tagged:ident),*; untagged: $($untagged:ident),*;) => {
        #[derive(Debug, Clone, PartialEq)]
        #[allow(clippy::large_enum_variant, reason = "there are few, and they are matched far more than moved")]
        pub enum Resource {
            Shared(Shared),
            Stray(Stray),
            $($tagged($tagged),)*
            $($untagged($untagged),)*
        }

        impl Resource {
            pub fn kind(&self) -> Kind {
                match self {
                    Self::Shared(Shared { kind, .. }) | Self::Stray(Stray { kind, .. }) => *kind,
                    $(Self::$tagged(_) => Kind::$tagged,)*
                    $(Self::$untagged(_) => Kind::$untagged,)*
                }
            }

            pub fn tags(&self) -> Option<&Tags> {
                match self {
                    Self::Shared(shared) => Some(&shared.tags),
                    $(Self::$tagged(resource) => Some(&resource.tags),)*
                    _ => None,
                }
            }

            pub fn tags_mut(&mut self) -> Option<&mut Tags> {
                match self {
                    Self::Shared(shared) => Some(&mut shared.tags),
                    $(Self::$tagged(resource) => Some(&mut resource.tags),)*
                    _ => None,
                }
            }
        }

        resources!(from Shared Stray $($tagged)* $($untagged)*);
    };
    (from $($type:ident)*) => {
        $(impl From<$type> for Resource {
            fn from(resource: $type) -> Self {
                Self::$type(resource)
            }
        })*
    };
}

resources! {
    tagged: Vpc, DhcpOptions, Subnet, InternetGateway, EgressOnlyGateway, RouteTable, ElasticIp, NatGateway, SecurityGroup,
        SecurityGroupRule, KeyPair, Role, InstanceProfile, OidcProvider, Volume, LaunchTemplate, AutoScalingGroup,
        NetworkLoadBalancer, TargetGroup, ClassicLoadBalancer, Queue, EventRule;
    untagged: VpcCidrBlock, VpcIpv6Block, DhcpOptionsAssociation, Route, RouteTableAssociation, RolePolicy,
        RolePolicyAttachment, InstanceProfileRole, LifecycleHook, WarmPool, Listener, DnsZone, DnsAlias, DnsPlaceholder,
        EventTarget;
}

impl Resource {
    pub fn key(&self) -> Key {
        self.key_with(&|link| link.label())
    }

    pub fn reference(&self) -> Ref {
        Ref::Named(self.key())
    }

    /// A resource without a name of its own is known by what it joins; `label` says how to write those.
    pub fn key_with<'a>(&'a self, label: &dyn Fn(&'a Ref) -> &'a str) -> Key {
        let name = match self {
            Self::Shared(Shared { name, .. })
            | Self::Stray(Stray { name, .. })
            | Self::Vpc(Vpc { name, .. })
            | Self::DhcpOptions(DhcpOptions { name, .. })
            | Self::Subnet(Subnet { name, .. })
            | Self::InternetGateway(InternetGateway { name, .. })
            | Self::EgressOnlyGateway(EgressOnlyGateway { name, .. })
            | Self::RouteTable(RouteTable { name, .. })
            | Self::ElasticIp(ElasticIp { name, .. })
            | Self::NatGateway(NatGateway { name, .. })
            | Self::SecurityGroup(SecurityGroup { name, .. })
            | Self::KeyPair(KeyPair { name, .. })
            | Self::Role(Role { name, .. })
            | Self::InstanceProfile(InstanceProfile { name, .. })
            | Self::Volume(Volume { name, .. })
            | Self::LaunchTemplate(LaunchTemplate { name, .. })
            | Self::AutoScalingGroup(AutoScalingGroup { name, .. })
            | Self::NetworkLoadBalancer(NetworkLoadBalancer { name, .. })
            | Self::TargetGroup(TargetGroup { name, .. })
            | Self::ClassicLoadBalancer(ClassicLoadBalancer { name, .. })
            | Self::Queue(Queue { name, .. })
            | Self::EventRule(EventRule { name, .. }) => name.clone(),
            Self::OidcProvider(provider) => provider.issuer().to_owned(),
            Self::VpcCidrBlock(block) => canonical_cidr(&block.cidr),
            Self::VpcIpv6Block(VpcIpv6Block { vpc: link })
            | Self::DhcpOptionsAssociation(DhcpOptionsAssociation { vpc: link, .. })
            | Self::RouteTableAssociation(RouteTableAssociation { subnet: link, .. })
            | Self::InstanceProfileRole(InstanceProfileRole { profile: link, .. })
            | Self::WarmPool(WarmPool { group: link, .. })
            | Self::EventTarget(EventTarget { rule: link, .. }) => label(link).to_owned(),
            Self::Route(route) => {
                format!("{} in {}", canonical_cidr(&route.destination), label(&route.table))
            }
            Self::SecurityGroupRule(rule) => rule.describe(label),
            Self::RolePolicy(policy) => format!("{} of {}", policy.name, label(&policy.role)),
            Self::RolePolicyAttachment(policy) => {
                format!("{} on {}", policy.policy_arn, label(&policy.role))
            }
            Self::LifecycleHook(hook) => format!("{} of {}", hook.name, label(&hook.group)),
            Self::Listener(listener) => format!("{}:{}", label(&listener.balancer), listener.port),
            Self::DnsZone(zone) => zone.id.clone(),
            Self::DnsAlias(DnsAlias { name, record_type, .. })
            | Self::DnsPlaceholder(DnsPlaceholder { name, record_type, .. }) => {
                format!("{} {record_type}", canonical_dns_name(name))
            }
        };
        Key { kind: self.kind(), name }
    }
}
