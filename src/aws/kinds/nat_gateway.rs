//! NAT gateways. They take minutes to start and to stop, and stay listed for an hour after.

use aws_sdk_ec2::types::{self, Filter, NatGatewayState, ResourceType};

use super::ec2::{filter, identify, owned, stray, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Error, GOING, Result, codes, made, required, text};
use crate::reconcile::Found;
use crate::resources::{Kind, NatGateway, Ref};

const PENDING: &str = "pending";

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::NatGateway>> {
    let call = cloud.session.ec2().describe_nat_gateways().filter(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

async fn describe_one(cloud: &Cloud, id: &str) -> Result<Option<types::NatGateway>> {
    Ok(describe(cloud, filter("nat-gateway-id", [id])).await?.pop())
}

pub fn is_live(gateway: &types::NatGateway) -> bool {
    matches!(gateway.state(), Some(NatGatewayState::Pending | NatGatewayState::Available))
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let gateways = describe(scope.cloud, owned(scope.cloud)).await?;
    let read = |gateway: &types::NatGateway| {
        let (id, name, tags) = identify(gateway.nat_gateway_id(), gateway.tags());
        if !is_live(gateway) {
            let holds_subnet = gateway.state() == Some(&NatGatewayState::Deleting);
            return (holds_subnet && scope.depth == Depth::Everything)
                .then(|| stray(Kind::NatGateway, id, name).unfinished_if(true, GOING));
        }
        let mut addresses = gateway.nat_gateway_addresses().iter();
        let primary = addresses.find(|address| address.is_primary() != Some(false));
        let address = Ref::id(text(primary.and_then(|address| address.allocation_id())));
        let subnet = Ref::id(text(gateway.subnet_id()));
        let found = scope.cloud.found(id, NatGateway { name, subnet, address, tags });
        Some(found.unfinished_if(gateway.state() == Some(&NatGatewayState::Pending), PENDING))
    };
    Ok(gateways.iter().filter_map(read).collect())
}

pub async fn create(cloud: &Cloud, new: &NatGateway) -> Result<Found> {
    let call = (cloud.session.ec2().create_nat_gateway())
        .subnet_id(new.subnet.label())
        .allocation_id(new.address.label())
        .tag_specifications(tagging(ResourceType::Natgateway, &new.tags));
    let gateway = required(call.send().await?.nat_gateway)?;
    let is_ready = gateway.state() == Some(&NatGatewayState::Available);
    Ok(made(required(gateway.nat_gateway_id)?, new.clone()).unfinished_if(!is_ready, PENDING))
}

/// A gateway that cannot work, as when its address is taken, says so only by failing later.
pub async fn await_available(cloud: &Cloud, id: &str) -> Result<()> {
    let check = || async {
        match describe_one(cloud, id).await? {
            Some(gateway) if gateway.state() == Some(&NatGatewayState::Available) => Ok(()),
            Some(gateway) if !is_live(&gateway) => Err(Error::other(format!(
                "{id} did not start: {}",
                text(gateway.failure_message())
            ))),
            _ => Err(codes::pending(format!("{id} is still pending"))),
        }
    };
    cloud.wait_for(check).await
}

pub async fn begin_deleting(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_nat_gateway().nat_gateway_id(id).send().await?;
    Ok(())
}

/// EC2 allows only one deletion a second, so the call is not repeated for one that is under way.
pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    let Some(gateway) = describe_one(cloud, id).await? else { return Ok(()) };
    if matches!(gateway.state(), Some(NatGatewayState::Deleted | NatGatewayState::Failed)) {
        return Ok(());
    }
    if is_live(&gateway) {
        begin_deleting(cloud, id).await?;
    }
    Err(codes::pending(format!("{id} is still being deleted")))
}
