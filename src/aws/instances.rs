//! Taking one instance out of service.

use aws_sdk_ec2::types::Tag;
use aws_sdk_elasticloadbalancing::types::Instance;
use aws_sdk_elasticloadbalancingv2::types::{TargetDescription, TargetHealthStateEnum};
use futures::future::try_join_all;

use super::fleet::{DETACHED_TAG, ScalingGroup};
use super::{Error, Result, Session};

/// Has the group start a replacement while the instance runs on. The tag comes first, so that
/// a run that dies in between leaves nothing that the next one cannot find.
pub async fn detach(session: &Session, group: &str, id: &str) -> Result<()> {
    let tag = Tag::builder().key(DETACHED_TAG).value(group).build();
    session.ec2().create_tags().resources(id).tags(tag).send().await?;
    let request =
        session.autoscaling().detach_instances().auto_scaling_group_name(group).instance_ids(id);
    match request.should_decrement_desired_capacity(false).send().await.map_err(Error::from) {
        // An earlier try, whose reply was lost, has done it.
        Err(error) if error.is("ValidationError") && error.message.contains("not part of") => {
            Ok(())
        }
        result => result.map(drop),
    }
}

pub async fn terminate(session: &Session, id: &str) -> Result<()> {
    match session.ec2().terminate_instances().instance_ids(id).send().await.map_err(Error::from) {
        Err(error) if error.is("InvalidInstanceID.NotFound") => Ok(()),
        result => result.map(drop),
    }
}

/// Takes the instance out of the group's load balancers, and names those that still send it traffic.
pub async fn deregister(session: &Session, group: &ScalingGroup, id: &str) -> Result<Vec<String>> {
    let targets = group.target_groups.iter().map(|arn| async move {
        Ok::<_, Error>(leave_target_group(session, arn, id).await?.then(|| arn.clone()))
    });
    let classic = group.classic_load_balancers.iter().map(|name| async move {
        Ok(leave_classic(session, name, id).await?.then(|| name.clone()))
    });
    let (targets, classic) = tokio::try_join!(try_join_all(targets), try_join_all(classic))?;
    Ok(targets.into_iter().chain(classic).flatten().collect())
}

async fn leave_target_group(session: &Session, arn: &str, id: &str) -> Result<bool> {
    let reply = session.elbv2().describe_target_health().target_group_arn(arn).send().await?;
    let mut in_use = false;
    for found in reply.target_health_descriptions() {
        let Some(target) = found.target().filter(|target| target.id() == Some(id)) else {
            continue;
        };
        match found.target_health().and_then(|health| health.state()) {
            Some(TargetHealthStateEnum::Unused) => continue,
            Some(TargetHealthStateEnum::Draining | TargetHealthStateEnum::UnhealthyDraining) => {}
            _ => {
                let target = TargetDescription::builder().id(id).set_port(target.port()).build();
                session
                    .elbv2()
                    .deregister_targets()
                    .target_group_arn(arn)
                    .targets(target)
                    .send()
                    .await?;
            }
        }
        in_use = true;
    }
    Ok(in_use)
}

async fn leave_classic(session: &Session, name: &str, id: &str) -> Result<bool> {
    let reply = session.elb().describe_instance_health().load_balancer_name(name).send().await?;
    // An instance stays in service until its connections have drained.
    let mut states = reply.instance_states().iter();
    let in_use =
        states.any(|found| found.instance_id() == Some(id) && found.state() == Some("InService"));
    if in_use {
        let request =
            session.elb().deregister_instances_from_load_balancer().load_balancer_name(name);
        match request
            .instances(Instance::builder().instance_id(id).build())
            .send()
            .await
            .map_err(Error::from)
        {
            Err(error) if !error.is("InvalidInstance") => return Err(error),
            _ => {}
        }
    }
    Ok(in_use)
}
