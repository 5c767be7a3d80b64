//! The DHCP options of the VPC.

use aws_sdk_ec2::types::{self, NewDhcpConfiguration, ResourceType};

use super::ec2::{identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Result, made, required};
use crate::reconcile::Found;
use crate::resources::{DhcpOptions, DhcpOptionsAssociation};

const DOMAIN_NAME: &str = "domain-name";
const NAME_SERVERS: &str = "domain-name-servers";

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let call = scope.cloud.session.ec2().describe_dhcp_options().filters(owned(scope.cloud));
    let all = call.into_paginator().items().send().try_collect().await?;
    Ok(all.iter().map(|options| read(scope.cloud, options)).collect())
}

fn read(cloud: &Cloud, options: &types::DhcpOptions) -> Found {
    let setting = |key| {
        let settings = options.dhcp_configurations().iter().filter(|one| one.key() == Some(key));
        let values =
            settings.flat_map(|setting| setting.values()).filter_map(|value| value.value());
        values.collect::<Vec<_>>().join(",")
    };
    let (id, name, tags) = identify(options.dhcp_options_id(), options.tags());
    let (domain_name, domain_name_servers) = (setting(DOMAIN_NAME), setting(NAME_SERVERS));
    cloud.found(id, DhcpOptions { name, domain_name, domain_name_servers, tags })
}

pub async fn create(cloud: &Cloud, new: &DhcpOptions) -> Result<Found> {
    let setting = |key, value| NewDhcpConfiguration::builder().key(key).values(value).build();
    let call = (cloud.session.ec2_unrepeatable().create_dhcp_options())
        .dhcp_configurations(setting(NAME_SERVERS, &new.domain_name_servers))
        .dhcp_configurations(setting(DOMAIN_NAME, &new.domain_name))
        .tag_specifications(tagging(ResourceType::DhcpOptions, &new.tags));
    let id = call.send().await?.dhcp_options.and_then(|options| options.dhcp_options_id);
    Ok(made(required(id)?, new.clone()))
}

pub async fn associate(cloud: &Cloud, new: &DhcpOptionsAssociation) -> Result<()> {
    let call = cloud.session.ec2().associate_dhcp_options().vpc_id(new.vpc.label());
    call.dhcp_options_id(new.options.label()).send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_dhcp_options().dhcp_options_id(id).send().await?;
    Ok(())
}
