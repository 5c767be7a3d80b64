//! Network interfaces. Pod networks leave theirs behind when an instance stops.

use aws_sdk_ec2::types::{Filter, NetworkInterface};

use super::ec2::{filter, owned, read_tags, stray};
use super::observe::Scope;
use super::{Cloud, Depth, Result, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{CLUSTER_TAG, Kind};

pub async fn describe(cloud: &Cloud, filters: Vec<Filter>) -> Result<Vec<NetworkInterface>> {
    let call = cloud.session.ec2().describe_network_interfaces().set_filters(Some(filters));
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    if scope.depth < Depth::Everything {
        return Ok(vec![]);
    }
    let cloud = scope.cloud;
    // Cilium gives its interfaces only the older tag.
    let by_older_tag = filter(&format!("tag:{CLUSTER_TAG}"), [&cloud.cluster]);
    let (mut interfaces, detached) = tokio::try_join!(
        describe(cloud, vec![owned(cloud)]),
        describe(cloud, vec![by_older_tag, filter("status", ["available"])]),
    )?;
    let is_ours = |interface: &NetworkInterface| {
        Owner::from_tags(&cloud.cluster, &read_tags(interface.tag_set())).is_cluster()
    };
    interfaces.extend(detached.into_iter().filter(is_ours));
    let goes_by_itself = |interface: &NetworkInterface| {
        interface.requester_managed() == Some(true)
            || interface.attachment().and_then(|one| one.delete_on_termination()) == Some(true)
    };
    let left = interfaces.iter().filter(|interface| !goes_by_itself(interface));
    let ids = left.map(|interface| text(interface.network_interface_id()));
    Ok(ids.map(|id| stray(Kind::NetworkInterface, id.clone(), id)).collect())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_network_interface().network_interface_id(id).send().await?;
    Ok(())
}
