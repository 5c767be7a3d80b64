//! The internet gateway.

use aws_sdk_ec2::types::{self, AttachmentStatus, Filter, InternetGatewayAttachment, ResourceType};

use super::ec2::{identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Result, codes, made, required, text};
use crate::reconcile::Found;
use crate::resources::{InternetGateway, Ref};

const DETACHED: &str = "detached";

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::InternetGateway>> {
    let call = cloud.session.ec2().describe_internet_gateways().filters(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub fn attached_vpc(attachments: &[InternetGatewayAttachment]) -> Option<&str> {
    let mut live =
        attachments.iter().filter(|one| one.state() != Some(&AttachmentStatus::Detached));
    live.next()?.vpc_id()
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let gateways = describe(scope.cloud, owned(scope.cloud)).await?;
    let read = |gateway: &types::InternetGateway| {
        let (id, name, tags) = identify(gateway.internet_gateway_id(), gateway.tags());
        let vpc = attached_vpc(gateway.attachments());
        let found = scope.cloud.found(id, InternetGateway { name, vpc: Ref::id(text(vpc)), tags });
        found.unfinished_if(vpc.is_none(), DETACHED)
    };
    Ok(gateways.iter().map(read).collect())
}

pub async fn create(cloud: &Cloud, new: &InternetGateway) -> Result<Found> {
    let call = cloud.session.ec2_unrepeatable().create_internet_gateway();
    let reply =
        call.tag_specifications(tagging(ResourceType::InternetGateway, &new.tags)).send().await?;
    let id = required(reply.internet_gateway.and_then(|gateway| gateway.internet_gateway_id))?;
    Ok(made(id, new.clone()).unfinished_if(true, DETACHED))
}

pub async fn attach(cloud: &Cloud, id: &str, new: &InternetGateway) -> Result<()> {
    let call = cloud.session.ec2().attach_internet_gateway().internet_gateway_id(id);
    call.vpc_id(new.vpc.label()).send().await?;
    Ok(())
}

pub async fn detach(cloud: &Cloud, id: &str, old: &InternetGateway) -> Result<()> {
    if !old.vpc.label().is_empty() {
        let call = cloud.session.ec2().detach_internet_gateway().internet_gateway_id(id);
        let reply = call.vpc_id(old.vpc.label()).send().await;
        codes::unless(|error| error.is("Gateway.NotAttached"), reply)?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_internet_gateway().internet_gateway_id(id).send().await?;
    Ok(())
}
