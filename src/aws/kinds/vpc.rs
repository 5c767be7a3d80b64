//! The VPC and its address blocks.

use aws_sdk_ec2::types::{
    self, Filter, ResourceType, VpcAttributeName, VpcCidrBlockState, VpcCidrBlockStateCode,
};

use super::ec2::{filter, flag, identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, codes, gather, made, non_empty, required, text};
use crate::reconcile::{Details, Found, Owner};
use crate::resources::{DhcpOptionsAssociation, Ref, Resource, Vpc, VpcCidrBlock, VpcIpv6Block};

const ASSOCIATING: &str = "associating";

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::Vpc>> {
    let call = cloud.session.ec2().describe_vpcs().filters(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let vpcs = describe(scope.cloud, owned(scope.cloud)).await?;
    gather(vpcs.iter().map(|vpc| read(scope, vpc)).collect()).await
}

async fn read(scope: &Scope<'_>, vpc: &types::Vpc) -> Result<Vec<Found>> {
    let (id, name, tags) = identify(vpc.vpc_id(), vpc.tags());
    let cidr = text(vpc.cidr_block());
    let (dns_support, dns_hostnames) = match scope.depth {
        Depth::Everything => (true, true),
        _ => tokio::try_join!(
            is_enabled(scope.cloud, &id, VpcAttributeName::EnableDnsSupport),
            is_enabled(scope.cloud, &id, VpcAttributeName::EnableDnsHostnames),
        )?,
    };
    let whole = scope.cloud.found(&id, Vpc { name, cidr, dns_support, dns_hostnames, tags });
    let options = Ref::id(text(vpc.dhcp_options_id()));
    let association = DhcpOptionsAssociation { vpc: Ref::id(id), options };
    let mut found = extra_blocks(vpc, whole.owner);
    found.extend(ipv6_block(vpc, whole.owner));
    found.extend([Found::new("", association, whole.owner), whole]);
    Ok(found)
}

async fn is_enabled(cloud: &Cloud, id: &str, attribute: VpcAttributeName) -> Result<bool> {
    let call = cloud.session.ec2().describe_vpc_attribute().vpc_id(id);
    let reply = call.attribute(attribute.clone()).send().await?;
    let value = match attribute {
        VpcAttributeName::EnableDnsSupport => reply.enable_dns_support,
        _ => reply.enable_dns_hostnames,
    };
    Ok(value.and_then(|value| value.value) == Some(true))
}

/// A block stays listed for a while after it is disassociated.
fn if_live(block: Found, state: Option<&VpcCidrBlockState>) -> Option<Found> {
    match state?.state()? {
        VpcCidrBlockStateCode::Associated => Some(block),
        VpcCidrBlockStateCode::Associating => Some(block.unfinished_if(true, ASSOCIATING)),
        _ => None,
    }
}

fn extra_blocks(vpc: &types::Vpc, owner: Owner) -> Vec<Found> {
    let extra =
        vpc.cidr_block_association_set().iter().filter(|block| block.cidr_block != vpc.cidr_block);
    let read = |block: &types::VpcCidrBlockAssociation| {
        let resource =
            VpcCidrBlock { vpc: Ref::id(text(vpc.vpc_id())), cidr: text(block.cidr_block()) };
        if_live(Found::new(text(block.association_id()), resource, owner), block.cidr_block_state())
    };
    extra.filter_map(read).collect()
}

pub fn ipv6_block(vpc: &types::Vpc, owner: Owner) -> Option<Found> {
    vpc.ipv6_cidr_block_association_set().iter().find_map(|block| {
        let ipv6_cidr = non_empty(block.ipv6_cidr_block()).and_then(|cidr| cidr.parse().ok());
        let resource = VpcIpv6Block { vpc: Ref::id(text(vpc.vpc_id())) };
        let found = Found::new(text(block.association_id()), resource, owner);
        if_live(
            found.with(Details { ipv6_cidr, ..Details::default() }),
            block.ipv6_cidr_block_state(),
        )
    })
}

pub async fn create(cloud: &Cloud, new: &Vpc) -> Result<Found> {
    let call = cloud.session.ec2_unrepeatable().create_vpc().cidr_block(&new.cidr);
    let reply = call.tag_specifications(tagging(ResourceType::Vpc, &new.tags)).send().await?;
    let id = required(reply.vpc.and_then(|vpc| vpc.vpc_id))?;
    Ok(made(id, Vpc { dns_support: true, dns_hostnames: false, ..new.clone() }))
}

/// One attribute to a call, and host names only once resolution is on.
pub async fn update(cloud: &Cloud, id: &str, old: &Vpc, new: &Vpc) -> Result<()> {
    let modify = || cloud.session.ec2().modify_vpc_attribute().vpc_id(id);
    if old.dns_support != new.dns_support {
        modify().enable_dns_support(flag(new.dns_support)).send().await?;
    }
    if old.dns_hostnames != new.dns_hostnames {
        modify().enable_dns_hostnames(flag(new.dns_hostnames)).send().await?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_vpc().vpc_id(id).send().await?;
    Ok(())
}

/// Without a CIDR, asks for an IPv6 block of Amazon's.
pub async fn create_block(
    cloud: &Cloud,
    new: &Resource,
    vpc: &Ref,
    cidr: Option<&str>,
) -> Result<Found> {
    let call = cloud.session.ec2_unrepeatable().associate_vpc_cidr_block().vpc_id(vpc.label());
    let reply = match cidr {
        Some(cidr) => call.cidr_block(cidr).send().await?,
        None => call.amazon_provided_ipv6_cidr_block(true).send().await?,
    };
    let ipv4 = reply.cidr_block_association.and_then(|block| block.association_id);
    let ipv6 = reply.ipv6_cidr_block_association.and_then(|block| block.association_id);
    Ok(made(required(ipv4.or(ipv6))?, new.clone()).unfinished_if(true, ASSOCIATING))
}

/// Subnets cannot be made in a block, nor an IPv6 one be known, until it is associated.
pub async fn await_block(cloud: &Cloud, block: &Found, vpc: &Ref) -> Result<Details> {
    let check = || async {
        let vpcs = describe(cloud, filter("vpc-id", [vpc.label()])).await?;
        let mut blocks = vec![];
        for vpc in &vpcs {
            blocks.extend(
                extra_blocks(vpc, block.owner).into_iter().chain(ipv6_block(vpc, block.owner)),
            );
            if let Some(reason) = failure(vpc, &block.id) {
                return Err(Error::other(format!("EC2 could not associate the block: {reason}")));
            }
        }
        let ready =
            blocks.into_iter().find(|now| now.id == block.id && now.details.unfinished.is_none());
        let ready = ready.ok_or_else(|| codes::pending("the block is still being associated"))?;
        Ok(Details { fresh: true, ..ready.details })
    };
    cloud.wait_for(check).await
}

fn failure(vpc: &types::Vpc, association: &str) -> Option<String> {
    let ipv4 = vpc.cidr_block_association_set().iter();
    let ipv6 = vpc.ipv6_cidr_block_association_set().iter();
    let mut states = (ipv4.map(|block| (block.association_id(), block.cidr_block_state())))
        .chain(ipv6.map(|block| (block.association_id(), block.ipv6_cidr_block_state())));
    let state = states.find(|(id, _)| *id == Some(association))?.1?;
    (state.state() == Some(&VpcCidrBlockStateCode::Failed)).then(|| text(state.status_message()))
}

pub async fn delete_block(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().disassociate_vpc_cidr_block().association_id(id).send().await?;
    Ok(())
}
