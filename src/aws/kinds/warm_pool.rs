//! The warm pools of Auto Scaling groups.

use aws_sdk_autoscaling::types::AutoScalingGroup;

use super::{Cloud, Result};
use crate::reconcile::{Found, Owner};
use crate::resources::{Kind, Ref, WarmPool};

/// As a maximum, this follows the group's.
const NO_MAXIMUM: i32 = -1;

pub fn read(name: &str, group: &AutoScalingGroup) -> Option<Found> {
    // It has a status only while it is being deleted.
    let pool = group.warm_pool_configuration().filter(|pool| pool.status().is_none())?;
    let resource = WarmPool {
        group: Ref::to(Kind::AutoScalingGroup, name),
        min_size: pool.min_size().unwrap_or_default(),
        max_size: pool.max_group_prepared_capacity().filter(|size| *size != NO_MAXIMUM),
    };
    Some(Found::new("", resource, Owner::Provider))
}

pub async fn put(cloud: &Cloud, new: &WarmPool) -> Result<()> {
    let call = (cloud.session.autoscaling().put_warm_pool())
        .auto_scaling_group_name(new.group.label())
        .min_size(new.min_size)
        .max_group_prepared_capacity(new.max_size.unwrap_or(NO_MAXIMUM));
    call.send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, old: &WarmPool) -> Result<()> {
    let call = cloud.session.autoscaling().delete_warm_pool().force_delete(true);
    call.auto_scaling_group_name(old.group.label()).send().await?;
    Ok(())
}
