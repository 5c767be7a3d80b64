//! Routes.

use aws_sdk_ec2::types::{self, RouteOrigin};

use super::{Cloud, Result, made};
use crate::reconcile::{Found, Owner};
use crate::resources::{Ref, Route, RouteTarget};

/// Leaves out the local and propagated routes, and those to prefix lists.
pub fn read(table: &str, route: &types::Route) -> Option<Found> {
    let destination = route.destination_cidr_block().or(route.destination_ipv6_cidr_block())?;
    let to = |target: fn(Ref) -> RouteTarget, id: Option<&str>| id.map(Ref::id).map(target);
    let target = to(RouteTarget::NatGateway, route.nat_gateway_id())
        .or(to(RouteTarget::EgressOnlyGateway, route.egress_only_internet_gateway_id()))
        .or(to(RouteTarget::TransitGateway, route.transit_gateway_id()))
        .or(to(RouteTarget::PeeringConnection, route.vpc_peering_connection_id()))
        .or(to(RouteTarget::Instance, route.instance_id().or(route.network_interface_id())))
        .unwrap_or_else(|| {
            RouteTarget::InternetGateway(Ref::id(route.gateway_id().unwrap_or_default()))
        });
    let resource = Route { table: Ref::id(table), destination: destination.to_owned(), target };
    let is_automatic = matches!(
        route.origin(),
        Some(RouteOrigin::CreateRouteTable | RouteOrigin::EnableVgwRoutePropagation)
    );
    (!is_automatic).then(|| Found::new("", resource, Owner::Unknown))
}

/// The calls on a route take the same members, but share no type.
macro_rules! for_route {
    ($call:expr, $route:expr) => {{
        let call = $call.route_table_id($route.table.label());
        match $route.destination.contains(':') {
            true => call.destination_ipv6_cidr_block(&$route.destination),
            false => call.destination_cidr_block(&$route.destination),
        }
    }};
    ($call:expr, $route:expr, with_target) => {{
        let (call, id) = (for_route!($call, $route), $route.target.link().label());
        match $route.target {
            RouteTarget::InternetGateway(_) => call.gateway_id(id),
            RouteTarget::EgressOnlyGateway(_) => call.egress_only_internet_gateway_id(id),
            RouteTarget::NatGateway(_) => call.nat_gateway_id(id),
            RouteTarget::Instance(_) => call.instance_id(id),
            RouteTarget::TransitGateway(_) => call.transit_gateway_id(id),
            RouteTarget::PeeringConnection(_) => call.vpc_peering_connection_id(id),
        }
    }};
}

pub async fn create(cloud: &Cloud, new: &Route) -> Result<Found> {
    for_route!(cloud.session.ec2().create_route(), new, with_target).send().await?;
    Ok(made("", new.clone()))
}

pub async fn replace(cloud: &Cloud, new: &Route) -> Result<()> {
    for_route!(cloud.session.ec2().replace_route(), new, with_target).send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, old: &Route) -> Result<()> {
    for_route!(cloud.session.ec2().delete_route(), old).send().await?;
    Ok(())
}
