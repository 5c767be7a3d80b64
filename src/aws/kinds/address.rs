//! Elastic IP addresses.

use aws_sdk_ec2::types::{Address, DomainType, Filter, ResourceType};

use super::ec2::{identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Error, Result, codes, made, required};
use crate::reconcile::Found;
use crate::resources::ElasticIp;

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<Address>> {
    let reply = cloud.session.ec2().describe_addresses().filters(filter).send().await?;
    Ok(reply.addresses.unwrap_or_default())
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let addresses = describe(scope.cloud, owned(scope.cloud)).await?;
    let read = |address: &Address| {
        let (id, name, tags) = identify(address.allocation_id(), address.tags());
        scope.cloud.found(id, ElasticIp { name, tags })
    };
    Ok(addresses.iter().map(read).collect())
}

pub async fn create(cloud: &Cloud, new: &ElasticIp) -> Result<Found> {
    let call = cloud.session.ec2_unrepeatable().allocate_address().domain(DomainType::Vpc);
    let reply = call.tag_specifications(tagging(ResourceType::ElasticIp, &new.tags)).send().await?;
    Ok(made(required(reply.allocation_id)?, new.clone()))
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    match cloud.session.ec2().release_address().allocation_id(id).send().await.map_err(Error::from)
    {
        // What is missing is the interface of a deleted gateway, not the address.
        Err(error) if error.is("InvalidNetworkInterfaceID.NotFound") => {
            Err(codes::pending(format!("{id} is still held by a deleted interface")))
        }
        result => result.map(drop),
    }
}
