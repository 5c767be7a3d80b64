//! Sets and removes tags, which each service does in its own way.

use aws_sdk_ec2::types::Tag;

use super::{
    Cloud, Result, auto_scaling_group, classic_load_balancer, ec2, elbv2, event_rule, queue, role,
};
use crate::reconcile::Found;
use crate::resources::{Kind, Tags};

/// Removal comes first, since a resource can have only 50.
pub async fn retag(cloud: &Cloud, found: &Found, missing: &Tags, stale: &[String]) -> Result<()> {
    if !stale.is_empty() {
        Box::pin(remove(cloud, found, stale.to_vec())).await?;
    }
    if !missing.is_empty() {
        Box::pin(set(cloud, found, missing)).await?;
    }
    Ok(())
}

async fn set(cloud: &Cloud, found: &Found, tags: &Tags) -> Result<()> {
    let (session, id) = (&cloud.session, &found.id);
    match found.kind() {
        Kind::Role => {
            session.iam().tag_role().role_name(id).set_tags(role::tag_list(tags)?).send().await?;
        }
        Kind::InstanceProfile => {
            let call = session.iam().tag_instance_profile().instance_profile_name(id);
            call.set_tags(role::tag_list(tags)?).send().await?;
        }
        Kind::OidcProvider => {
            let call =
                session.iam().tag_open_id_connect_provider().open_id_connect_provider_arn(id);
            call.set_tags(role::tag_list(tags)?).send().await?;
        }
        Kind::AutoScalingGroup => {
            let tags = auto_scaling_group::tag_list(id, tags);
            session.autoscaling().create_or_update_tags().set_tags(tags).send().await?;
        }
        Kind::NetworkLoadBalancer | Kind::TargetGroup => {
            session
                .elbv2()
                .add_tags()
                .resource_arns(id)
                .set_tags(elbv2::tag_list(tags))
                .send()
                .await?;
        }
        Kind::ClassicLoadBalancer => {
            let tags = classic_load_balancer::tag_list(tags)?;
            session.elb().add_tags().load_balancer_names(id).set_tags(tags).send().await?;
        }
        Kind::Queue => {
            let call = session.sqs().tag_queue().queue_url(&found.details.address);
            call.set_tags(queue::tag_map(tags)).send().await?;
        }
        Kind::EventRule => {
            let call = session.eventbridge().tag_resource().resource_arn(&found.details.address);
            call.set_tags(event_rule::tag_list(tags)?).send().await?;
        }
        // Calls name a key pair, but its tags go by id.
        Kind::KeyPair => set_in_ec2(cloud, &found.details.address, tags).await?,
        _ => set_in_ec2(cloud, id, tags).await?,
    }
    Ok(())
}

async fn remove(cloud: &Cloud, found: &Found, keys: Vec<String>) -> Result<()> {
    let (session, id) = (&cloud.session, &found.id);
    match found.kind() {
        Kind::Role => {
            session.iam().untag_role().role_name(id).set_tag_keys(Some(keys)).send().await?;
        }
        Kind::InstanceProfile => {
            let call = session.iam().untag_instance_profile().instance_profile_name(id);
            call.set_tag_keys(Some(keys)).send().await?;
        }
        Kind::OidcProvider => {
            let call =
                session.iam().untag_open_id_connect_provider().open_id_connect_provider_arn(id);
            call.set_tag_keys(Some(keys)).send().await?;
        }
        Kind::AutoScalingGroup => {
            let mut tags = found.resource.tags().cloned().unwrap_or_default();
            tags.retain(|key, _| keys.contains(key));
            let tags = auto_scaling_group::tag_list(id, &tags);
            session.autoscaling().delete_tags().set_tags(tags).send().await?;
        }
        Kind::NetworkLoadBalancer | Kind::TargetGroup => {
            session.elbv2().remove_tags().resource_arns(id).set_tag_keys(Some(keys)).send().await?;
        }
        Kind::ClassicLoadBalancer => {
            let key_only =
                |key| aws_sdk_elasticloadbalancing::types::TagKeyOnly::builder().key(key).build();
            let keys = keys.into_iter().map(key_only).collect();
            session.elb().remove_tags().load_balancer_names(id).set_tags(Some(keys)).send().await?;
        }
        Kind::Queue => {
            let call = session.sqs().untag_queue().queue_url(&found.details.address);
            call.set_tag_keys(Some(keys)).send().await?;
        }
        Kind::EventRule => {
            let call = session.eventbridge().untag_resource().resource_arn(&found.details.address);
            call.set_tag_keys(Some(keys)).send().await?;
        }
        Kind::KeyPair => remove_in_ec2(cloud, &found.details.address, keys).await?,
        _ => remove_in_ec2(cloud, id, keys).await?,
    }
    Ok(())
}

async fn set_in_ec2(cloud: &Cloud, id: &str, tags: &Tags) -> Result<()> {
    cloud.session.ec2().create_tags().resources(id).set_tags(ec2::tag_list(tags)).send().await?;
    Ok(())
}

/// `keys` must not be empty: EC2 would then remove every tag.
pub async fn remove_in_ec2(cloud: &Cloud, id: &str, keys: Vec<String>) -> Result<()> {
    let tags = keys.into_iter().map(|key| Tag::builder().key(key).build()).collect();
    cloud.session.ec2().delete_tags().resources(id).set_tags(Some(tags)).send().await?;
    Ok(())
}
