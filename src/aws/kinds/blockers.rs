//! Names what keeps a resource from being deleted; EC2 only says that something does.

use super::ec2::filter;
use super::{
    Cloud, Error, Result, internet_gateway, network_interface, route_table, security_group, subnet,
    text,
};
use crate::reconcile::Found;
use crate::resources::{Kind, Resource};

const MOST_NAMED: usize = 10;

pub async fn explain(cloud: &Cloud, found: &Found, error: Error) -> Error {
    let mut blockers = match find(cloud, found).await {
        Ok(blockers) if blockers.is_empty() => return Error::other(format!("timed out: {error}")),
        Ok(blockers) => blockers,
        Err(failure) => return Error::other(format!("timed out: {error}; then {failure}")),
    };
    if blockers.len() > MOST_NAMED {
        let rest = blockers.split_off(MOST_NAMED);
        blockers.push(format!("{} more", rest.len()));
    }
    let blockers = blockers.join(", ");
    Error::other(format!("it is still used by {blockers}; remove those and run again ({error})"))
}

async fn find(cloud: &Cloud, found: &Found) -> Result<Vec<String>> {
    let id = found.id.as_str();
    let interfaces = match (&found.resource, found.kind()) {
        (Resource::InternetGateway(gateway), _) => {
            vec![filter("vpc-id", [gateway.vpc.label()]), filter("association.public-ip", ["*"])]
        }
        (_, Kind::Subnet) => vec![filter("subnet-id", [id])],
        (_, Kind::SecurityGroup) => vec![filter("group-id", [id])],
        (_, Kind::ElasticIp) => vec![filter("association.allocation-id", [id])],
        (_, Kind::Vpc) => vec![filter("vpc-id", [id])],
        _ => return Ok(vec![]),
    };
    let mut blockers = vec![];
    for interface in network_interface::describe(cloud, interfaces).await? {
        let instance = interface.attachment().and_then(|attachment| attachment.instance_id());
        let (id, user) =
            (text(interface.network_interface_id()), text(instance.or(interface.description())));
        blockers.push(format!("the network interface {id} ({user})"));
    }
    match found.kind() {
        Kind::SecurityGroup => {
            for direction in ["ip-permission.group-id", "egress.ip-permission.group-id"] {
                let groups = security_group::describe(cloud, filter(direction, [id])).await?;
                let others =
                    groups.iter().filter_map(|group| group.group_id()).filter(|other| *other != id);
                blockers
                    .extend(others.map(|group| format!("a rule of the security group {group}")));
            }
        }
        Kind::Vpc => blockers.extend(contents(cloud, id).await?),
        _ => {}
    }
    Ok(blockers)
}

/// All but the default group and the main table, which go with the VPC.
async fn contents(cloud: &Cloud, vpc: &str) -> Result<Vec<String>> {
    let in_vpc = || filter("vpc-id", [vpc]);
    let (subnets, groups, tables, gateways) = tokio::try_join!(
        subnet::describe(cloud, in_vpc()),
        security_group::describe(cloud, in_vpc()),
        route_table::describe(cloud, in_vpc()),
        internet_gateway::describe(cloud, filter("attachment.vpc-id", [vpc])),
    )?;
    let groups = groups.iter().filter(|group| group.group_name() != Some("default"));
    let tables = tables
        .iter()
        .filter(|table| table.associations().iter().all(|link| link.main() != Some(true)));
    let ids = (subnets.iter().map(|subnet| subnet.subnet_id()))
        .chain(groups.map(|group| group.group_id()))
        .chain(tables.map(|table| table.route_table_id()))
        .chain(gateways.iter().map(|gateway| gateway.internet_gateway_id()));
    Ok(ids.map(text).collect())
}
