//! The lifecycle hooks of Auto Scaling groups.

use super::{Cloud, Result, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{Kind, LifecycleHook, Ref};

pub async fn observe(cloud: &Cloud, group: &str) -> Result<Vec<Found>> {
    let call =
        cloud.session.autoscaling().describe_lifecycle_hooks().auto_scaling_group_name(group);
    let hooks = call.send().await?.lifecycle_hooks.unwrap_or_default();
    let found = hooks.iter().map(|hook| {
        let name = text(hook.lifecycle_hook_name());
        // Hooks have no tags; these are the names that kOps gives to its own.
        let is_ours = name == "kops-warmpool" || name.ends_with("-NTHLifecycleHook");
        let resource = LifecycleHook {
            group: Ref::to(Kind::AutoScalingGroup, group),
            name,
            transition: text(hook.lifecycle_transition()),
            default_result: text(hook.default_result()),
            heartbeat_timeout: hook.heartbeat_timeout().unwrap_or_default(),
        };
        Found::new("", resource, if is_ours { Owner::Provider } else { Owner::Other })
    });
    Ok(found.collect())
}

pub async fn put(cloud: &Cloud, new: &LifecycleHook) -> Result<()> {
    let call = (cloud.session.autoscaling().put_lifecycle_hook())
        .auto_scaling_group_name(new.group.label())
        .lifecycle_hook_name(&new.name)
        .lifecycle_transition(&new.transition)
        .default_result(&new.default_result)
        .heartbeat_timeout(new.heartbeat_timeout);
    call.send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, old: &LifecycleHook) -> Result<()> {
    let call = cloud.session.autoscaling().delete_lifecycle_hook().lifecycle_hook_name(&old.name);
    call.auto_scaling_group_name(old.group.label()).send().await?;
    Ok(())
}
