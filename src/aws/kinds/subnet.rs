//! Subnets.

use std::time::Duration;

use aws_sdk_ec2::types::{
    self, Filter, HostnameType, PrivateDnsNameOptionsOnLaunch as NameOptions, ResourceType,
    SubnetCidrBlockStateCode,
};

use super::ec2::{flag, identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Error, Result, made, non_empty, required, text};
use crate::reconcile::{Details, Found, HostNames};
use crate::resources::{Ref, Subnet};

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::Subnet>> {
    let call = cloud.session.ec2().describe_subnets().filters(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let subnets = describe(scope.cloud, owned(scope.cloud)).await?;
    Ok(subnets.iter().map(|subnet| read(scope.cloud, subnet)).collect())
}

fn read(cloud: &Cloud, subnet: &types::Subnet) -> Found {
    use SubnetCidrBlockStateCode::{Associated, Associating};
    let ipv6 = subnet.ipv6_cidr_block_association_set().iter().find(|block| {
        let state = block.ipv6_cidr_block_state().and_then(|state| state.state());
        matches!(state, Some(Associated | Associating))
    });
    let cidr = non_empty(subnet.cidr_block());
    let options = subnet.private_dns_name_options_on_launch();
    let is_on = |setting: fn(&NameOptions) -> Option<bool>| options.and_then(setting) == Some(true);
    let host_names = HostNames {
        from_ids: options.and_then(NameOptions::hostname_type) == Some(&HostnameType::ResourceName),
        for_ipv4: match cidr {
            Some(_) => is_on(NameOptions::enable_resource_name_dns_a_record),
            None => subnet.enable_dns64() == Some(true),
        },
        for_ipv6: is_on(NameOptions::enable_resource_name_dns_aaaa_record),
    };
    let resource_based_naming =
        host_names.from_ids && host_names.for_ipv4 && (ipv6.is_none() || host_names.for_ipv6);
    let (id, name, tags) = identify(subnet.subnet_id(), subnet.tags());
    let resource = Subnet {
        name,
        vpc: Ref::id(text(subnet.vpc_id())),
        zone: text(subnet.availability_zone()),
        cidr,
        ipv6_cidr: ipv6.map(|block| text(block.ipv6_cidr_block())),
        assign_ipv6_on_creation: subnet.assign_ipv6_address_on_creation() == Some(true),
        resource_based_naming,
        tags,
    };
    let association_id = ipv6.map(|block| text(block.association_id()));
    cloud.found(id, resource).with(Details { association_id, host_names, ..Details::default() })
}

/// A number such as `/64#1a` is left only if the VPC has no block that holds it.
fn ipv6_cidr(subnet: &Subnet) -> Result<Option<String>> {
    match &subnet.ipv6_cidr {
        Some(number) if number.starts_with('/') => {
            Err(Error::other(format!("the VPC has no IPv6 block that holds {number}")))
        }
        cidr => Ok(cidr.clone()),
    }
}

pub async fn create(cloud: &Cloud, new: &Subnet) -> Result<Found> {
    let call = (cloud.session.ec2().create_subnet())
        .vpc_id(new.vpc.label())
        .availability_zone(&new.zone)
        .set_cidr_block(new.cidr.clone())
        .set_ipv6_cidr_block(ipv6_cidr(new)?)
        .set_ipv6_native(new.cidr.is_none().then_some(true))
        .tag_specifications(tagging(ResourceType::Subnet, &new.tags));
    let subnet = required(call.send().await?.subnet)?;
    let assign_ipv6_on_creation = subnet.assign_ipv6_address_on_creation() == Some(true);
    let now = Subnet { assign_ipv6_on_creation, resource_based_naming: false, ..new.clone() };
    Ok(made(required(subnet.subnet_id)?, now))
}

/// EC2 takes one attribute to a call.
pub async fn update(cloud: &Cloud, found: &Found, old: &Subnet, new: &Subnet) -> Result<()> {
    let ec2 = cloud.session.ec2();
    let modify = || ec2.modify_subnet_attribute().subnet_id(&found.id);
    if old.ipv6_cidr.is_none() && new.ipv6_cidr.is_some() {
        let call = ec2.associate_subnet_cidr_block().subnet_id(&found.id);
        call.set_ipv6_cidr_block(ipv6_cidr(new)?).send().await?;
    }
    if old.assign_ipv6_on_creation != new.assign_ipv6_on_creation {
        let call = modify().assign_ipv6_address_on_creation(flag(new.assign_ipv6_on_creation));
        let is_associating = |error: &Error| {
            error.is("InvalidParameterValue") && error.message.contains("IPv6 CIDR block")
        };
        let send = || async { Ok(call.clone().send().await?) };
        cloud.wait_out(Duration::from_secs(180), is_associating, send).await?;
    }
    let (now, on) = (found.details.host_names, new.resource_based_naming);
    if now.from_ids != on {
        let hostnames = if on { HostnameType::ResourceName } else { HostnameType::IpName };
        modify().private_dns_hostname_type_on_launch(hostnames).send().await?;
    }
    if now.for_ipv4 != on {
        match new.cidr {
            Some(_) => {
                modify().enable_resource_name_dns_a_record_on_launch(flag(on)).send().await?
            }
            None => modify().enable_dns64(flag(on)).send().await?,
        };
    }
    let for_ipv6 = on && new.ipv6_cidr.is_some();
    if now.for_ipv6 != for_ipv6 {
        modify().enable_resource_name_dns_aaaa_record_on_launch(flag(for_ipv6)).send().await?;
    }
    if let (Some(association), None) = (&found.details.association_id, &new.ipv6_cidr) {
        ec2.disassociate_subnet_cidr_block().association_id(association).send().await?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_subnet().subnet_id(id).send().await?;
    Ok(())
}
