//! The pieces that the firewall is written in: groups, kinds of traffic, and rules between them.

use super::Cloud;
use super::routing::{ALL_IPV4, ALL_IPV6};
use crate::model::tags;
use crate::resources::{Direction, Kind, Peer, Ports, Ref, SecurityGroup, SecurityGroupRule, Tags};

/// A security group, as its rules need it.
pub struct Group {
    link: Ref,
    /// What the `Name` tags of rules call it.
    label: String,
    tags: Tags,
    is_own: bool,
}

#[derive(Clone, Copy)]
pub struct Traffic {
    protocol: &'static str,
    pub ports: Ports,
}

impl Traffic {
    pub const ALL: Self = Self { protocol: SecurityGroupRule::ALL_PROTOCOLS, ports: Ports::ANY };
    pub const IP_IN_IP: Self = Self { protocol: "4", ports: Ports::ANY };
    /// ICMP's "fragmentation needed", without which path MTU discovery fails.
    pub const PATH_MTU: Self = Self { protocol: "icmp", ports: Ports { from: 3, to: 4 } };
    pub const ICMPV6: Self = Self { protocol: "icmpv6", ports: Ports::ANY };

    pub const fn tcp(port: i32) -> Self {
        Self::range("tcp", port, port)
    }

    pub const fn range(protocol: &'static str, from: i32, to: i32) -> Self {
        Self { protocol, ports: Ports { from, to } }
    }
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Group(&'a Group),
    /// A CIDR of either family, or the id of a prefix list.
    Addresses(&'a str),
}

impl Source<'_> {
    fn peer(self) -> Peer {
        match self {
            Self::Group(group) => Peer::Group(group.link.clone()),
            Self::Addresses(id) if id.starts_with("pl-") => Peer::PrefixList(id.to_owned()),
            Self::Addresses(cidr) => Peer::Cidr(cidr.to_owned()),
        }
    }

    /// kOps calls every prefix list `0.0.0.0/0`, and would rename a rule that says otherwise.
    fn label(&self) -> &str {
        match self {
            Self::Group(group) => &group.label,
            Self::Addresses(id) if id.starts_with("pl-") => ALL_IPV4,
            Self::Addresses(cidr) => cidr,
        }
    }
}

impl Cloud<'_> {
    /// `managed_ports` are those on which a rule that is not ours gets revoked.
    pub(super) fn add_own_group(
        &mut self,
        name: String,
        purpose: &str,
        managed_ports: Vec<Ports>,
    ) -> Group {
        let tags = self.model.tags(&name);
        let link = self.add(SecurityGroup {
            name: name.clone(),
            vpc: super::network::vpc(self.model),
            description: format!("Security group for {purpose}"),
            managed_ports,
            tags: tags.clone(),
        });
        self.open_egress(Group { link, label: name, tags, is_own: true })
    }

    /// A group that the user brings in place of one of ours. It gets the same rules, and each bears
    /// the cluster's tags: nothing else tells them from the user's when they are to be revoked.
    pub(super) fn add_overriding_group(&mut self, id: &str, label: String) -> Group {
        let link = self.add_existing(Kind::SecurityGroup, id);
        self.open_egress(Group { link, tags: self.model.tags(&label), label, is_own: false })
    }

    fn open_egress(&mut self, group: Group) -> Group {
        for everywhere in [ALL_IPV4, ALL_IPV6] {
            let name = rule_name(&group.label, "egress", Traffic::ALL, everywhere);
            self.add(SecurityGroupRule {
                direction: Direction::Egress,
                tags: named(&group, name),
                ..ingress(&group, Traffic::ALL, Source::Addresses(everywhere))
            });
        }
        group
    }

    pub(super) fn admit(&mut self, group: &Group, traffic: Traffic, source: Source) {
        let tags = named(group, rule_name(source.label(), "ingress", traffic, &group.label));
        self.add(SecurityGroupRule { tags, ..ingress(group, traffic, source) });
    }

    /// For the rules that kOps leaves without tags. In our own groups, adoption then changes none.
    pub(super) fn admit_untagged(&mut self, group: &Group, traffic: Traffic, source: Source) {
        if group.is_own {
            self.add(ingress(group, traffic, source));
        } else {
            self.admit(group, traffic, source);
        }
    }

    pub(super) fn admit_between(&mut self, targets: &[Group], traffic: Traffic, sources: &[Group]) {
        for target in targets {
            for source in sources {
                self.admit(target, traffic, Source::Group(source));
            }
        }
    }

    /// Opens a load balancer's port to clients, with the ICMP that their connections rely on.
    pub(super) fn admit_clients(&mut self, group: &Group, traffic: Traffic, addresses: &str) {
        let source = Source::Addresses(addresses);
        self.admit(group, traffic, source);
        // A prefix list can be of either family, so it gets both.
        let is_ipv6 = addresses.contains(':');
        if !is_ipv6 {
            self.admit_untagged(group, Traffic::PATH_MTU, source);
        }
        if is_ipv6 || addresses.starts_with("pl-") {
            self.admit_untagged(group, Traffic::ICMPV6, source);
        }
    }
}

fn ingress(group: &Group, traffic: Traffic, source: Source) -> SecurityGroupRule {
    SecurityGroupRule {
        group: group.link.clone(),
        direction: Direction::Ingress,
        protocol: traffic.protocol.to_owned(),
        ports: traffic.ports,
        peer: source.peer(),
        tags: Tags::new(),
    }
}

fn named(group: &Group, name: String) -> Tags {
    group.tags.clone().into_iter().chain([(tags::NAME.to_owned(), name)]).collect()
}

fn rule_name(source: &str, direction: &str, traffic: Traffic, target: &str) -> String {
    let protocol = match traffic.protocol {
        SecurityGroupRule::ALL_PROTOCOLS => "all",
        other => other,
    };
    let Ports { from, to } = traffic.ports;
    format!("from-{source}-{direction}-{protocol}-{}to{}-{target}", from.max(0), to.max(0))
}
