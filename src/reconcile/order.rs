//! Which changes must finish before which others can start.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Action, Change};
use crate::resources::{Kind, Ref, Resource};

/// An edge leads from a change to one that waits for it. A node without a change stands for all
/// the changes of one kind, which keeps the number of edges in proportion to the plan.
pub(super) fn graph(changes: &[Change]) -> DiGraph<Option<&Change>, ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> =
        changes.iter().map(|change| (graph.add_node(Some(change)), change)).collect();
    let by_key: BTreeMap<_, _> = nodes.iter().map(|(node, change)| (&change.key, *node)).collect();
    let mut by_kind: BTreeMap<Kind, NodeIndex> = BTreeMap::new();
    for (node, change) in &nodes {
        let all = *by_kind.entry(change.key.kind).or_insert_with(|| graph.add_node(None));
        graph.add_edge(*node, all, ());
    }
    for (node, change) in &nodes {
        let (links, kinds) = match change.action {
            Action::Delete => (vec![], deleted_after(&change.resource)),
            _ => (change.resource.links(), made_after(&change.resource)),
        };
        let linked = links.into_iter().filter_map(|link| match link {
            Ref::Named(key) => by_key.get(key),
            Ref::Id(_) => None,
        });
        for earlier in linked.chain(kinds.iter().filter_map(|kind| by_kind.get(kind))) {
            graph.add_edge(*earlier, *node, ());
        }
    }
    graph
}

/// What a resource needs without naming it.
fn made_after(resource: &Resource) -> &'static [Kind] {
    use Kind::*;
    match resource {
        Resource::Subnet(subnet) if subnet.ipv6_cidr.is_some() => &[VpcCidrBlock, VpcIpv6Block],
        Resource::Subnet(_) => &[VpcCidrBlock],
        Resource::Route(route) if route.destination.contains(':') => &[VpcIpv6Block],
        // EC2 refuses a public address in a VPC that has no gateway.
        Resource::NatGateway(_)
        | Resource::NetworkLoadBalancer(_)
        | Resource::ClassicLoadBalancer(_) => &[InternetGateway],
        // Instances boot at once, and need all of these to join the cluster.
        Resource::AutoScalingGroup(_) => &[
            DhcpOptionsAssociation,
            Route,
            RouteTableAssociation,
            SecurityGroupRule,
            RolePolicy,
            RolePolicyAttachment,
            InstanceProfileRole,
            Volume,
            Listener,
            DnsZone,
            DnsAlias,
            DnsPlaceholder,
        ],
        Resource::WarmPool(_) => &[LifecycleHook],
        _ => &[],
    }
}

/// What may still be using a resource.
fn deleted_after(resource: &Resource) -> &'static [Kind] {
    use Kind::*;
    if matches!(resource, Resource::Shared(_)) {
        // Its tag is how a later run would find the rules.
        return &[SecurityGroupRule];
    }
    match resource.kind() {
        Instance => &[AutoScalingGroup],
        // A running controller would make these again, and running instances still need them.
        LaunchTemplate
        | Volume
        | NetworkInterface
        | DnsAlias
        | DnsPlaceholder
        | SecurityGroupRule
        | RouteTableAssociation
        | RolePolicy
        | RolePolicyAttachment
        | InstanceProfileRole
        | NatGateway => &[AutoScalingGroup, Instance],
        // An alias is known to be ours by the load balancer that it points to.
        NetworkLoadBalancer | ClassicLoadBalancer => &[AutoScalingGroup, Instance, DnsAlias],
        TargetGroup => &[AutoScalingGroup, Listener, NetworkLoadBalancer],
        InstanceProfile => &[InstanceProfileRole],
        Role => &[RolePolicy, RolePolicyAttachment, InstanceProfileRole],
        Queue => &[EventRule],
        ElasticIp => &[NatGateway, NetworkLoadBalancer, Instance],
        RouteTable => &[RouteTableAssociation],
        InternetGateway => &[Instance, NatGateway, NetworkLoadBalancer, ClassicLoadBalancer],
        Subnet | SecurityGroup => &[
            AutoScalingGroup,
            Instance,
            NetworkInterface,
            NatGateway,
            NetworkLoadBalancer,
            ClassicLoadBalancer,
            SecurityGroupRule,
            RouteTableAssociation,
        ],
        VpcCidrBlock => &[Subnet],
        Vpc => &[Subnet, SecurityGroup, RouteTable, InternetGateway, EgressOnlyGateway],
        DhcpOptions => &[Vpc],
        _ => &[],
    }
}
