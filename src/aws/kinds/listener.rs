//! The listeners of network load balancers.

use aws_sdk_elasticloadbalancingv2::types::{Action, ActionTypeEnum, Certificate, ProtocolEnum};

use super::{Cloud, Result, made, non_empty, required, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{Listener, Ref};

/// Their owner is that of the load balancer, and is left to the caller.
pub async fn observe(cloud: &Cloud, balancer: &str) -> Result<Vec<Found>> {
    let call = cloud.session.elbv2().describe_listeners().load_balancer_arn(balancer);
    let listeners = call.into_paginator().items().send().try_collect().await?;
    let found = listeners.iter().map(|listener| {
        let target_group =
            listener.default_actions().iter().find_map(|action| action.target_group_arn());
        let resource = Listener {
            balancer: Ref::id(balancer),
            port: listener.port().unwrap_or_default(),
            target_group: Ref::id(text(target_group)),
            certificate: listener
                .certificates()
                .iter()
                .find_map(|one| non_empty(one.certificate_arn())),
            ssl_policy: non_empty(listener.ssl_policy()),
        };
        Found::new(text(listener.listener_arn()), resource, Owner::Unknown)
    });
    Ok(found.collect())
}

/// Creating and modifying take the same members, but share no type.
macro_rules! with_settings {
    ($call:expr, $listener:expr) => {{
        let forward = Action::builder().r#type(ActionTypeEnum::Forward);
        let call = $call.port($listener.port);
        let call =
            call.default_actions(forward.target_group_arn($listener.target_group.label()).build());
        match &$listener.certificate {
            None => call.protocol(ProtocolEnum::Tcp),
            Some(arn) => call
                .protocol(ProtocolEnum::Tls)
                .certificates(Certificate::builder().certificate_arn(arn).build())
                .set_ssl_policy($listener.ssl_policy.clone()),
        }
    }};
}

pub async fn create(cloud: &Cloud, new: &Listener) -> Result<Found> {
    let call = cloud.session.elbv2().create_listener().load_balancer_arn(new.balancer.label());
    let listeners = with_settings!(call, new).send().await?.listeners;
    Ok(made(required(listeners.and_then(|mut all| all.pop()?.listener_arn))?, new.clone()))
}

pub async fn update(cloud: &Cloud, arn: &str, new: &Listener) -> Result<()> {
    with_settings!(cloud.session.elbv2().modify_listener().listener_arn(arn), new).send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, arn: &str) -> Result<()> {
    cloud.session.elbv2().delete_listener().listener_arn(arn).send().await?;
    Ok(())
}
