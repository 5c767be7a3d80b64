//! From a resource to the file of its kind.

use futures::FutureExt;
use futures::future::{BoxFuture, ready};

use super::observe::Scope;
use super::*;
use crate::reconcile::Details;
use crate::resources::Kind;

type Work<'a, T> = BoxFuture<'a, Result<T>>;
pub type Deletion = for<'a> fn(&'a Cloud, &'a Found) -> Work<'a, ()>;
type Observer = for<'a> fn(&'a Scope<'a>) -> Work<'a, Vec<Found>>;

/// Parts are observed with their parents; records and shared resources have readers of their own.
pub fn observer(kind: Kind) -> Option<Observer> {
    Some(match kind {
        Kind::Vpc => |scope| vpc::observe(scope).boxed(),
        Kind::DhcpOptions => |scope| dhcp_options::observe(scope).boxed(),
        Kind::Subnet => |scope| subnet::observe(scope).boxed(),
        Kind::InternetGateway => |scope| internet_gateway::observe(scope).boxed(),
        Kind::EgressOnlyGateway => |scope| egress_only_gateway::observe(scope).boxed(),
        Kind::RouteTable => |scope| route_table::observe(scope).boxed(),
        Kind::ElasticIp => |scope| address::observe(scope).boxed(),
        Kind::NatGateway => |scope| nat_gateway::observe(scope).boxed(),
        Kind::SecurityGroup => |scope| security_group::observe(scope).boxed(),
        Kind::KeyPair => |scope| key_pair::observe(scope).boxed(),
        Kind::Role => |scope| role::observe(scope).boxed(),
        Kind::InstanceProfile => |scope| instance_profile::observe(scope).boxed(),
        Kind::OidcProvider => |scope| oidc_provider::observe(scope).boxed(),
        Kind::Volume => |scope| volume::observe(scope).boxed(),
        Kind::LaunchTemplate => |scope| launch_template::observe(scope).boxed(),
        Kind::AutoScalingGroup => |scope| auto_scaling_group::observe(scope).boxed(),
        Kind::NetworkLoadBalancer => |scope| network_load_balancer::observe(scope).boxed(),
        Kind::TargetGroup => |scope| target_group::observe(scope).boxed(),
        Kind::ClassicLoadBalancer => |scope| classic_load_balancer::observe(scope).boxed(),
        Kind::Queue => |scope| queue::observe(scope).boxed(),
        Kind::EventRule => |scope| event_rule::observe(scope).boxed(),
        Kind::Instance => |scope| instance::observe(scope).boxed(),
        Kind::NetworkInterface => |scope| network_interface::observe(scope).boxed(),
        _ => return None,
    })
}

pub fn create<'a>(cloud: &'a Cloud, wanted: &'a Resource, linked: &'a [Found]) -> Work<'a, Found> {
    use Resource as R;
    match wanted {
        R::Vpc(new) => vpc::create(cloud, new).boxed(),
        R::VpcCidrBlock(new) => vpc::create_block(cloud, wanted, &new.vpc, Some(&new.cidr)).boxed(),
        R::VpcIpv6Block(new) => vpc::create_block(cloud, wanted, &new.vpc, None).boxed(),
        R::DhcpOptions(new) => dhcp_options::create(cloud, new).boxed(),
        R::Subnet(new) => subnet::create(cloud, new).boxed(),
        R::InternetGateway(new) => internet_gateway::create(cloud, new).boxed(),
        R::EgressOnlyGateway(new) => egress_only_gateway::create(cloud, new).boxed(),
        R::RouteTable(new) => route_table::create(cloud, new).boxed(),
        R::Route(new) => route::create(cloud, new).boxed(),
        R::RouteTableAssociation(new) => route_table::associate(cloud, new).boxed(),
        R::ElasticIp(new) => address::create(cloud, new).boxed(),
        R::NatGateway(new) => nat_gateway::create(cloud, new).boxed(),
        R::SecurityGroup(new) => security_group::create(cloud, new).boxed(),
        R::SecurityGroupRule(new) => security_group_rule::create(cloud, new, linked).boxed(),
        R::KeyPair(new) => key_pair::create(cloud, new).boxed(),
        R::Role(new) => role::create(cloud, new).boxed(),
        R::InstanceProfile(new) => instance_profile::create(cloud, new).boxed(),
        R::OidcProvider(new) => oidc_provider::create(cloud, new).boxed(),
        R::Volume(new) => volume::create(cloud, new).boxed(),
        R::LaunchTemplate(new) => launch_template::create(cloud, new).boxed(),
        R::AutoScalingGroup(new) => auto_scaling_group::create(cloud, new).boxed(),
        R::NetworkLoadBalancer(new) => network_load_balancer::create(cloud, new).boxed(),
        R::Listener(new) => listener::create(cloud, new).boxed(),
        R::TargetGroup(new) => target_group::create(cloud, new).boxed(),
        R::ClassicLoadBalancer(new) => classic_load_balancer::create(cloud, new).boxed(),
        R::DnsPlaceholder(new) => dns::create_placeholder(cloud, new).boxed(),
        R::Queue(new) => queue::create(cloud, new).boxed(),
        R::EventRule(new) => event_rule::create(cloud, new).boxed(),
        _ => put(cloud, wanted, linked).map(|done| done.map(|()| made("", wanted.clone()))).boxed(),
    }
}

/// The kinds for which one call both creates and updates.
fn put<'a>(cloud: &'a Cloud, wanted: &'a Resource, linked: &'a [Found]) -> Work<'a, ()> {
    use Resource as R;
    match wanted {
        R::DhcpOptionsAssociation(new) => dhcp_options::associate(cloud, new).boxed(),
        R::RolePolicy(new) => role_policy::put(cloud, new).boxed(),
        R::RolePolicyAttachment(new) => role_policy::attach(cloud, new).boxed(),
        R::InstanceProfileRole(new) => instance_profile::add_role(cloud, new).boxed(),
        R::LifecycleHook(new) => lifecycle_hook::put(cloud, new).boxed(),
        R::WarmPool(new) => warm_pool::put(cloud, new).boxed(),
        R::DnsZone(new) => dns::associate(cloud, new).boxed(),
        R::DnsAlias(new) => dns::put_alias(cloud, new, linked).boxed(),
        R::DnsPlaceholder(new) => dns::put_placeholder(cloud, new).boxed(),
        R::EventTarget(new) => event_rule::put_target(cloud, new).boxed(),
        _ => ready(Err(Error::other(format!("{} cannot be written", wanted.key())))).boxed(),
    }
}

/// Returns the resource's details, which a few kinds learn only here.
pub fn update<'a>(
    cloud: &'a Cloud,
    found: &'a Found,
    wanted: &'a Resource,
    linked: &'a [Found],
) -> Work<'a, Details> {
    use Resource as R;
    let id = found.id.as_str();
    let work = match (&found.resource, wanted) {
        (_, R::VpcCidrBlock(new)) => return vpc::await_block(cloud, found, &new.vpc).boxed(),
        (_, R::VpcIpv6Block(new)) => return vpc::await_block(cloud, found, &new.vpc).boxed(),
        (R::ClassicLoadBalancer(old), R::ClassicLoadBalancer(new)) => {
            return classic_load_balancer::update(cloud, found, old, new).boxed();
        }
        (R::Vpc(old), R::Vpc(new)) => vpc::update(cloud, id, old, new).boxed(),
        (R::Subnet(old), R::Subnet(new)) => subnet::update(cloud, found, old, new).boxed(),
        (_, R::InternetGateway(new)) => internet_gateway::attach(cloud, id, new).boxed(),
        (_, R::Route(new)) => route::replace(cloud, new).boxed(),
        (_, R::RouteTableAssociation(new)) => route_table::reassociate(cloud, id, new).boxed(),
        (_, R::NatGateway(_)) => nat_gateway::await_available(cloud, id).boxed(),
        (R::Role(old), R::Role(new)) => role::update(cloud, old, new).boxed(),
        (R::InstanceProfileRole(old), R::InstanceProfileRole(new)) => {
            instance_profile::replace_role(cloud, old, new).boxed()
        }
        (R::OidcProvider(old), R::OidcProvider(new)) => {
            oidc_provider::update(cloud, id, old, new).boxed()
        }
        (_, R::Volume(new)) => volume::update(cloud, id, new).boxed(),
        (_, R::LaunchTemplate(new)) => return launch_template::update(cloud, found, new).boxed(),
        (R::AutoScalingGroup(old), R::AutoScalingGroup(new)) => {
            auto_scaling_group::update(cloud, found, old, new).boxed()
        }
        (R::NetworkLoadBalancer(old), R::NetworkLoadBalancer(new)) => {
            network_load_balancer::update(cloud, id, old, new).boxed()
        }
        (_, R::Listener(new)) => listener::update(cloud, id, new).boxed(),
        (R::TargetGroup(old), R::TargetGroup(new)) => {
            target_group::update(cloud, id, old, new).boxed()
        }
        (_, R::Queue(new)) => queue::update(cloud, found, new).boxed(),
        (_, R::EventRule(new)) => event_rule::update(cloud, new).boxed(),
        _ => put(cloud, wanted, linked),
    };
    work.map(|done| done.map(|()| found.details.clone())).boxed()
}

/// One try at the first of a deletion's two steps.
pub fn begin_deleting<'a>(cloud: &'a Cloud, found: &'a Found) -> Work<'a, ()> {
    let id = found.id.as_str();
    match (&found.resource, found.kind()) {
        _ if found.details.unfinished == Some(GOING) => ready(Ok(())).boxed(),
        (Resource::InternetGateway(old), _) => internet_gateway::detach(cloud, id, old).boxed(),
        (_, Kind::NatGateway) => nat_gateway::begin_deleting(cloud, id).boxed(),
        (_, Kind::AutoScalingGroup) => auto_scaling_group::begin_deleting(cloud, id).boxed(),
        (_, kind) => {
            ready(Err(Error::other(format!("a {} goes in one step", kind.task())))).boxed()
        }
    }
}

/// One try. Where deletion takes time, it is [`codes::pending`] until the resource has gone.
pub fn delete<'a>(cloud: &'a Cloud, found: &'a Found) -> Work<'a, ()> {
    use Resource as R;
    let id = found.id.as_str();
    match (&found.resource, found.kind()) {
        (R::Shared(_), _) => shared::release(cloud, id).boxed(),
        (R::Route(old), _) => route::delete(cloud, old).boxed(),
        (R::SecurityGroupRule(old), _) => security_group_rule::delete(cloud, id, old).boxed(),
        (R::RolePolicy(old), _) => role_policy::delete(cloud, old).boxed(),
        (R::RolePolicyAttachment(old), _) => role_policy::detach(cloud, old).boxed(),
        (R::InstanceProfileRole(old), _) => instance_profile::remove_role(cloud, old).boxed(),
        (R::LifecycleHook(old), _) => lifecycle_hook::delete(cloud, old).boxed(),
        (R::WarmPool(old), _) => warm_pool::delete(cloud, old).boxed(),
        (R::DnsAlias(old), _) => dns::delete_alias(cloud, old, &found.details).boxed(),
        (R::DnsPlaceholder(old), _) => dns::delete_record(cloud, old).boxed(),
        (_, Kind::Vpc) => vpc::delete(cloud, id).boxed(),
        (_, Kind::VpcCidrBlock) => vpc::delete_block(cloud, id).boxed(),
        (_, Kind::DhcpOptions) => dhcp_options::delete(cloud, id).boxed(),
        (_, Kind::Subnet) => subnet::delete(cloud, id).boxed(),
        (_, Kind::InternetGateway) => internet_gateway::delete(cloud, id).boxed(),
        (_, Kind::EgressOnlyGateway) => egress_only_gateway::delete(cloud, id).boxed(),
        (_, Kind::RouteTable) => route_table::delete(cloud, id).boxed(),
        (_, Kind::RouteTableAssociation) => route_table::disassociate(cloud, id).boxed(),
        (_, Kind::ElasticIp) => address::delete(cloud, id).boxed(),
        (_, Kind::NatGateway) => nat_gateway::delete(cloud, id).boxed(),
        (_, Kind::SecurityGroup) => security_group::delete(cloud, id).boxed(),
        (_, Kind::KeyPair) => key_pair::delete(cloud, id).boxed(),
        (_, Kind::Role) => role::delete(cloud, id).boxed(),
        (_, Kind::InstanceProfile) => instance_profile::delete(cloud, id).boxed(),
        (_, Kind::OidcProvider) => oidc_provider::delete(cloud, id).boxed(),
        (_, Kind::Volume) => volume::delete(cloud, id).boxed(),
        (_, Kind::LaunchTemplate) => launch_template::delete(cloud, id).boxed(),
        (_, Kind::AutoScalingGroup) => auto_scaling_group::delete(cloud, id).boxed(),
        (_, Kind::NetworkLoadBalancer) => network_load_balancer::delete(cloud, id).boxed(),
        (_, Kind::Listener) => listener::delete(cloud, id).boxed(),
        (_, Kind::TargetGroup) => target_group::delete(cloud, id).boxed(),
        (_, Kind::ClassicLoadBalancer) => classic_load_balancer::delete(cloud, id).boxed(),
        (_, Kind::Queue) => queue::delete(cloud, found).boxed(),
        (_, Kind::EventRule) => event_rule::delete(cloud, id).boxed(),
        (_, Kind::Instance) => instance::terminate_all(cloud).boxed(),
        (_, Kind::NetworkInterface) => network_interface::delete(cloud, id).boxed(),
        (_, kind) => {
            ready(Err(Error::other(format!("a {} is never deleted alone", kind.task())))).boxed()
        }
    }
}
