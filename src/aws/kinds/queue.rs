//! The SQS queue of the node termination handler. Others name it by ARN, and calls by URL.

use std::collections::HashMap;
use std::time::Duration;

use aws_sdk_sqs::types::QueueAttributeName::{self, MessageRetentionPeriod, Policy, QueueArn};

use super::codes::{self, if_present};
use super::observe::Scope;
use super::{Cloud, Result, made, required};
use crate::model::names::termination_queue;
use crate::reconcile::{Details, Found};
use crate::resources::{Queue, Tags};

const VISIBILITY_DELAY: Duration = Duration::from_secs(60);

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    Ok(Vec::from_iter(if_present(read(scope.cloud).await)?))
}

async fn read(cloud: &Cloud) -> Result<Found> {
    let (sqs, name) = (cloud.session.sqs(), termination_queue(&cloud.cluster));
    let url = required(sqs.get_queue_url().queue_name(&name).send().await?.queue_url)?;
    let tags =
        async { Ok(sqs.list_queue_tags().queue_url(&url).send().await?.tags.unwrap_or_default()) };
    let (mut attributes, tags) = tokio::try_join!(attributes_of(cloud, &url), tags)?;
    let mut take = |name| attributes.remove(&name).unwrap_or_default();
    let queue = Queue {
        name,
        retention_seconds: take(MessageRetentionPeriod).parse().unwrap_or_default(),
        policy: serde_json::from_str(&take(Policy)).unwrap_or_default(),
        tags: tags.into_iter().collect(),
    };
    Ok(cloud.found(take(QueueArn), queue).with(Details { address: url, ..Details::default() }))
}

async fn attributes_of(cloud: &Cloud, url: &str) -> Result<HashMap<QueueAttributeName, String>> {
    let call = cloud.session.sqs().get_queue_attributes().queue_url(url);
    let call = call.set_attribute_names(Some(vec![QueueArn, MessageRetentionPeriod, Policy]));
    Ok(call.send().await?.attributes.unwrap_or_default())
}

fn attributes(queue: &Queue) -> Option<HashMap<QueueAttributeName, String>> {
    Some(
        [
            (MessageRetentionPeriod, queue.retention_seconds.to_string()),
            (Policy, queue.policy.to_string()),
        ]
        .into(),
    )
}

pub fn tag_map(tags: &Tags) -> Option<HashMap<String, String>> {
    Some(tags.clone().into_iter().collect())
}

/// Sent again with the same attributes, this returns the same queue.
pub async fn create(cloud: &Cloud, new: &Queue) -> Result<Found> {
    let call =
        cloud.session.sqs().create_queue().queue_name(&new.name).set_attributes(attributes(new));
    let url = required(call.set_tags(tag_map(&new.tags)).send().await?.queue_url)?;
    let read = || attributes_of(cloud, &url);
    let mut attributes = cloud.wait_out(VISIBILITY_DELAY, codes::is_absent, read).await?;
    let arn = required(attributes.remove(&QueueArn))?;
    Ok(made(arn, new.clone()).with(Details { address: url, ..Details::default() }))
}

pub async fn update(cloud: &Cloud, found: &Found, new: &Queue) -> Result<()> {
    let call = cloud.session.sqs().set_queue_attributes().queue_url(&found.details.address);
    call.set_attributes(attributes(new)).send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, found: &Found) -> Result<()> {
    cloud.session.sqs().delete_queue().queue_url(&found.details.address).send().await?;
    Ok(())
}
