//! The cluster's instances, for destroy: those of Karpenter and those detached from a group too.

use aws_sdk_ec2::types::{Instance, InstanceStateName};

use super::ec2::{filter, owned, stray};
use super::observe::Scope;
use super::{Cloud, Depth, Result, codes, text};
use crate::reconcile::Found;
use crate::resources::Kind;

/// AWS advises smaller batches than its limit of 1,000.
const BATCH: usize = 100;

async fn describe(cloud: &Cloud) -> Result<Vec<Instance>> {
    let states = ["pending", "running", "shutting-down", "stopping", "stopped"];
    let call = cloud.session.ec2().describe_instances().filters(owned(cloud));
    let call = call.filters(filter("instance-state-name", states));
    let reservations = call.into_paginator().items().send().try_collect().await?;
    Ok(reservations
        .into_iter()
        .flat_map(|reservation| reservation.instances.unwrap_or_default())
        .collect())
}

/// All of them as one resource, so that they are terminated and waited for together.
pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    if scope.depth < Depth::Everything {
        return Ok(vec![]);
    }
    let instances = describe(scope.cloud).await?;
    let all = |first: &Instance| {
        stray(Kind::Instance, text(first.instance_id()), format!("({} in all)", instances.len()))
    };
    Ok(instances.first().map(all).into_iter().collect())
}

pub async fn terminate_all(cloud: &Cloud) -> Result<()> {
    let instances = describe(cloud).await?;
    let Some(first) = instances.first() else { return Ok(()) };
    let is_stopping = |instance: &Instance| {
        instance.state().and_then(|state| state.name()) == Some(&InstanceStateName::ShuttingDown)
    };
    let running = instances.iter().filter(|instance| !is_stopping(instance));
    let running: Vec<String> = running.map(|instance| text(instance.instance_id())).collect();
    for batch in running.chunks(BATCH) {
        let call = cloud.session.ec2().terminate_instances().set_instance_ids(Some(batch.to_vec()));
        codes::if_present(call.send().await)?;
    }
    let (count, first) = (instances.len(), text(first.instance_id()));
    Err(codes::pending(format!("{count} instances, such as {first}, are still shutting down")))
}
