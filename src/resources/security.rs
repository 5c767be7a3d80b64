//! Security groups and their rules.

use super::{Ref, Tags, canonical_cidr};

#[derive(Debug, Clone, PartialEq)]
pub struct SecurityGroup {
    pub name: String,
    pub vpc: Ref,
    pub description: String,
    /// An ingress rule on exactly one of these ranges is revoked when it is not wanted, even if it lacks our tag.
    pub managed_ports: Vec<Ports>,
    pub tags: Tags,
}

/// For ICMP, the type and the code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ports {
    pub from: i32,
    pub to: i32,
}

impl Ports {
    /// Every ICMP type and code, and the range of a protocol that has no ports.
    pub const ANY: Self = Self::only(-1);

    pub const fn only(port: i32) -> Self {
        Self { from: port, to: port }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Ingress,
    Egress,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Peer {
    /// IPv4 or IPv6.
    Cidr(String),
    PrefixList(String),
    Group(Ref),
}

#[derive(Debug, Clone, PartialEq)]
pub struct SecurityGroupRule {
    pub group: Ref,
    pub direction: Direction,
    /// `tcp`, `udp`, `icmp`, `icmpv6`, another protocol's number, or [`Self::ALL_PROTOCOLS`].
    pub protocol: String,
    pub ports: Ports,
    pub peer: Peer,
    pub tags: Tags,
}

impl SecurityGroupRule {
    pub const ALL_PROTOCOLS: &str = "-1";

    pub(super) fn describe<'a>(&'a self, label: &dyn Fn(&'a Ref) -> &'a str) -> String {
        let traffic = match (self.protocol.as_str(), self.ports) {
            (Self::ALL_PROTOCOLS, _) => "all traffic".to_owned(),
            (name @ ("tcp" | "udp" | "icmp" | "icmpv6"), Ports { from, to }) => {
                format!("{name} {from}:{to}")
            }
            (number, _) => format!("protocol {number}"),
        };
        let peer = match &self.peer {
            Peer::Cidr(cidr) => canonical_cidr(cidr),
            Peer::PrefixList(id) => id.clone(),
            Peer::Group(group) => label(group).to_owned(),
        };
        match self.direction {
            Direction::Ingress => format!("{traffic} into {} from {peer}", label(&self.group)),
            Direction::Egress => format!("{traffic} out of {} to {peer}", label(&self.group)),
        }
    }
}
