//! Route tables, and their associations with subnets.

use aws_sdk_ec2::types::{self, Filter, ResourceType, RouteTableAssociationStateCode};

use super::ec2::{filter, identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Result, codes, made, required, route, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{Ref, RouteTable, RouteTableAssociation};

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<types::RouteTable>> {
    let call = cloud.session.ec2().describe_route_tables().filters(filter);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let mut found = vec![];
    for table in describe(scope.cloud, owned(scope.cloud)).await? {
        let (id, name, tags) = identify(table.route_table_id(), table.tags());
        let vpc = Ref::id(text(table.vpc_id()));
        let whole = scope.cloud.found(&id, RouteTable { name, vpc, tags });
        found.extend(table.routes().iter().filter_map(|route| route::read(&id, route)));
        found.extend(associations(&table, whole.owner));
        found.push(whole);
    }
    Ok(found)
}

fn associations(table: &types::RouteTable, owner: Owner) -> Vec<Found> {
    use RouteTableAssociationStateCode::{Disassociated, Disassociating, Failed};
    let read = |association: &types::RouteTableAssociation| {
        let state = association.association_state().and_then(|state| state.state());
        let subnet = Ref::id(association.subnet_id()?);
        let resource = RouteTableAssociation { subnet, table: Ref::id(table.route_table_id()?) };
        let found = Found::new(association.route_table_association_id()?, resource, owner);
        (!matches!(state, Some(Disassociated | Disassociating | Failed))).then_some(found)
    };
    table.associations().iter().filter_map(read).collect()
}

pub async fn create(cloud: &Cloud, new: &RouteTable) -> Result<Found> {
    let call = cloud.session.ec2().create_route_table().vpc_id(new.vpc.label());
    let reply =
        call.tag_specifications(tagging(ResourceType::RouteTable, &new.tags)).send().await?;
    Ok(made(required(reply.route_table.and_then(|table| table.route_table_id))?, new.clone()))
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_route_table().route_table_id(id).send().await?;
    Ok(())
}

/// If the subnet has another table already, returns that association, to be replaced.
pub async fn associate(cloud: &Cloud, new: &RouteTableAssociation) -> Result<Found> {
    let subnet = new.subnet.label();
    let call = cloud.session.ec2().associate_route_table().subnet_id(subnet);
    let reply = call.route_table_id(new.table.label()).send().await;
    if let Some(reply) = codes::unless(codes::is_taken, reply)? {
        return Ok(made(required(reply.association_id)?, new.clone()));
    }
    let tables = describe(cloud, filter("association.subnet-id", [subnet])).await?;
    let mut existing = tables.iter().flat_map(|table| associations(table, Owner::Provider));
    required(existing.find(|found| found.is(&new.clone().into())))
}

pub async fn reassociate(cloud: &Cloud, id: &str, new: &RouteTableAssociation) -> Result<()> {
    let call =
        cloud.session.ec2_unrepeatable().replace_route_table_association().association_id(id);
    call.route_table_id(new.table.label()).send().await?;
    Ok(())
}

pub async fn disassociate(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().disassociate_route_table().association_id(id).send().await?;
    Ok(())
}
