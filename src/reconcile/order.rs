//! Which changes must finish before which others can start.

use std::collections::BTreeMap;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Action, Change};
use crate::resources::{Kind, Ref, Resource};

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Whole(&'a Change),
    /// The call that makes the resource, which is all that those who name it wait for, or the one
    /// that starts its deletion.
    Begin(&'a Change),
    Finish(&'a Change),
    /// Stands for all the changes of one kind, which keeps the edges in proportion to the plan.
    AllOfKind,
}

/// An edge leads from a step to one that waits for it.
pub(super) fn graph(changes: &[Change]) -> DiGraph<Step<'_>, ()> {
    let mut graph = DiGraph::new();
    let mut by_kind: BTreeMap<Kind, NodeIndex> = BTreeMap::new();
    let mut nodes = Vec::new();
    for change in changes {
        let kind = change.key.kind;
        let (first, last) = if has_two_steps(change) {
            let (first, last) =
                (graph.add_node(Step::Begin(change)), graph.add_node(Step::Finish(change)));
            graph.add_edge(first, last, ());
            (first, last)
        } else {
            let whole = graph.add_node(Step::Whole(change));
            (whole, whole)
        };
        let all = *by_kind.entry(kind).or_insert_with(|| graph.add_node(Step::AllOfKind));
        // Once it is detached, a gateway is no longer in the VPC's way.
        graph.add_edge(if kind == Kind::InternetGateway { first } else { last }, all, ());
        nodes.push((first, change));
    }
    let by_key: BTreeMap<_, _> = nodes.iter().map(|(node, change)| (&change.key, *node)).collect();
    let deleted = nodes.iter().filter(|(_, change)| change.action == Action::Delete);
    let by_id: BTreeMap<_, _> = deleted
        .filter_map(|(node, change)| Some((change.found.as_ref()?.id.as_str(), *node)))
        .collect();
    for (node, change) in &nodes {
        // An alias is known to be ours by the load balancer that it points to.
        if let (Action::Delete, Resource::DnsAlias(alias)) = (change.action, &change.resource)
            && let Some(balancer) = by_id.get(alias.balancer.label())
        {
            graph.add_edge(*node, *balancer, ());
        }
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

/// By node, the length of the longest chain of steps that waits for it.
pub(super) fn longest_chains(graph: &DiGraph<Step<'_>, ()>) -> Vec<usize> {
    let mut lengths = vec![0; graph.node_count()];
    for node in toposort(graph, None).unwrap_or_default().into_iter().rev() {
        let after = graph.neighbors(node).map(|next| lengths[next.index()] + 1);
        lengths[node.index()] = after.max().unwrap_or(0);
    }
    lengths
}

fn has_two_steps(change: &Change) -> bool {
    use Kind::*;
    let kinds: &[Kind] = match change.action {
        _ if change.only_begin || matches!(change.resource, Resource::Shared(_)) => &[],
        // The settings that these get after they are made matter only to running instances.
        Action::Create => &[Vpc, Subnet, TargetGroup, NetworkLoadBalancer, AutoScalingGroup],
        Action::Update => &[],
        Action::Delete => &[AutoScalingGroup, NatGateway, InternetGateway],
    };
    kinds.contains(&change.key.kind)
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
            Vpc,
            Subnet,
            TargetGroup,
            NetworkLoadBalancer,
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
        Resource::WarmPool(_) => &[AutoScalingGroup, LifecycleHook],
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
        | NatGateway
        | NetworkLoadBalancer
        | ClassicLoadBalancer => &[AutoScalingGroup, Instance],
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
