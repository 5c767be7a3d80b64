//! The gateway through which private subnets reach the internet over IPv6.

use aws_sdk_ec2::types::{EgressOnlyInternetGateway, Filter, ResourceType};

use super::ec2::{identify, owned, tagging};
use super::internet_gateway::attached_vpc;
use super::observe::Scope;
use super::{Cloud, Result, made, required, text};
use crate::reconcile::Found;
use crate::resources::{EgressOnlyGateway, Ref};

pub async fn describe(
    cloud: &Cloud,
    filter: Option<Filter>,
) -> Result<Vec<EgressOnlyInternetGateway>> {
    let call = cloud.session.ec2().describe_egress_only_internet_gateways();
    let call = call.set_filters(filter.map(|filter| vec![filter]));
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let gateways = describe(scope.cloud, Some(owned(scope.cloud))).await?;
    let read = |gateway: &EgressOnlyInternetGateway| {
        let (id, name, tags) = identify(gateway.egress_only_internet_gateway_id(), gateway.tags());
        let vpc = Ref::id(text(attached_vpc(gateway.attachments())));
        scope.cloud.found(id, EgressOnlyGateway { name, vpc, tags })
    };
    Ok(gateways.iter().map(read).collect())
}

pub async fn create(cloud: &Cloud, new: &EgressOnlyGateway) -> Result<Found> {
    let call = (cloud.session.ec2_unrepeatable().create_egress_only_internet_gateway())
        .vpc_id(new.vpc.label())
        .tag_specifications(tagging(ResourceType::EgressOnlyInternetGateway, &new.tags));
    let gateway = required(call.send().await?.egress_only_internet_gateway)?;
    Ok(made(required(gateway.egress_only_internet_gateway_id)?, new.clone()))
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    let call = cloud.session.ec2().delete_egress_only_internet_gateway();
    call.egress_only_internet_gateway_id(id).send().await?;
    Ok(())
}
