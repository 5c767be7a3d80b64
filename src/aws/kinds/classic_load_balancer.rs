//! Classic load balancers. Calls take their `aws_name`.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_sdk_elasticloadbalancing::types::{
    self, ConnectionDraining, ConnectionSettings, CrossZoneLoadBalancing, HealthCheck,
    LoadBalancerAttributes, LoadBalancerDescription, Tag,
};

use super::observe::Scope;
use super::{
    Cloud, Error, Result, codes, elbv2, gather, ids, ids_beyond, made, non_empty, required, text,
};
use crate::reconcile::{Details, Found};
use crate::resources::{
    AccessLog, ClassicHealthCheck, ClassicListener, ClassicLoadBalancer, Kind, Ref, Resource, Tags,
    labels,
};

const INTERNAL: &str = "internal";

async fn list(cloud: &Cloud, names: Option<Vec<String>>) -> Result<Vec<LoadBalancerDescription>> {
    let call = cloud.session.elb().describe_load_balancers().set_load_balancer_names(names);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let mut wanted = BTreeMap::new();
    for resource in scope.wanted {
        if let Resource::ClassicLoadBalancer(balancer) = resource {
            wanted.insert(balancer.aws_name.clone(), balancer.name.clone());
        }
    }
    let (names, name_of) =
        (wanted.keys().cloned().collect(), LoadBalancerDescription::load_balancer_name);
    let listed = elbv2::candidates(scope, names, name_of, |names| list(cloud, names)).await?;
    let mut tags =
        tags_of(cloud, listed.iter().map(|one| text(one.load_balancer_name())).collect()).await?;
    let mut reads = vec![];
    for balancer in &listed {
        let aws_name = text(balancer.load_balancer_name());
        let tags = tags.remove(&aws_name).unwrap_or_default();
        let name = wanted.get(&aws_name).or(tags.get("Name")).unwrap_or(&aws_name).clone();
        reads.push(read(scope, balancer, name, tags));
    }
    gather(reads).await
}

async fn tags_of(cloud: &Cloud, names: Vec<String>) -> Result<BTreeMap<String, Tags>> {
    let mut reads = vec![];
    for names in names.chunks(elbv2::NAMES_PER_CALL) {
        let call =
            cloud.session.elb().describe_tags().set_load_balancer_names(Some(names.to_vec()));
        reads.push(async { Ok(call.send().await?.tag_descriptions.unwrap_or_default()) });
    }
    let read = |tags: &[Tag]| tags.iter().map(|tag| (tag.key.clone(), text(tag.value()))).collect();
    Ok(gather(reads)
        .await?
        .iter()
        .map(|one| (text(one.load_balancer_name()), read(one.tags())))
        .collect())
}

async fn read(
    scope: &Scope<'_>,
    balancer: &LoadBalancerDescription,
    name: String,
    tags: Tags,
) -> Result<Vec<Found>> {
    let aws_name = text(balancer.load_balancer_name());
    let is_wanted = scope.wants(Kind::ClassicLoadBalancer, &name);
    let mut attributes = None;
    if is_wanted {
        let call = scope.cloud.session.elb().describe_load_balancer_attributes();
        attributes = call.load_balancer_name(&aws_name).send().await?.load_balancer_attributes;
    }
    let attributes = attributes.unwrap_or_else(|| LoadBalancerAttributes::builder().build());
    let listeners =
        balancer.listener_descriptions().iter().filter_map(|one| one.listener()).map(|listener| {
            let certificate = non_empty(listener.ssl_certificate_id());
            (
                listener.load_balancer_port,
                ClassicListener { instance_port: listener.instance_port, certificate },
            )
        });
    let health_check = balancer.health_check().map(|check| ClassicHealthCheck {
        target: check.target.clone(),
        interval: check.interval,
        timeout: check.timeout,
        healthy_threshold: check.healthy_threshold,
        unhealthy_threshold: check.unhealthy_threshold,
    });
    let resource = ClassicLoadBalancer {
        name,
        aws_name: aws_name.clone(),
        internal: balancer.scheme() == Some(INTERNAL),
        subnets: balancer.subnets().iter().map(Ref::id).collect(),
        security_groups: balancer.security_groups().iter().map(Ref::id).collect(),
        listeners: listeners.collect(),
        health_check: health_check.unwrap_or_default(),
        idle_timeout: attributes.connection_settings().map_or(0, |settings| settings.idle_timeout),
        connection_draining: attributes
            .connection_draining()
            .filter(|one| one.enabled)
            .and_then(|one| one.timeout),
        cross_zone: attributes.cross_zone_load_balancing().is_some_and(|one| one.enabled),
        access_log: attributes.access_log().filter(|log| log.enabled).map(|log| AccessLog {
            bucket: text(log.s3_bucket_name()),
            prefix: text(log.s3_bucket_prefix()),
            interval_minutes: log.emit_interval(),
        }),
        tags,
    };
    let found = scope.cloud.found(aws_name, resource).with(details(balancer));
    Ok(Vec::from_iter((is_wanted || found.owner.is_cluster()).then_some(found)))
}

fn details(balancer: &LoadBalancerDescription) -> Details {
    let dns_zone_id = text(balancer.canonical_hosted_zone_name_id());
    Details { dns_name: text(balancer.dns_name()), dns_zone_id, ..Details::default() }
}

pub fn tag_list(tags: &Tags) -> Result<Option<Vec<Tag>>> {
    let tags = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build());
    Ok(Some(tags.collect::<Result<_, _>>()?))
}

fn listener(port: i32, listener: &ClassicListener) -> Result<types::Listener> {
    let protocol = if listener.certificate.is_some() { "SSL" } else { "TCP" };
    let listener = types::Listener::builder()
        .load_balancer_port(port)
        .instance_port(listener.instance_port)
        .protocol(protocol)
        .instance_protocol(protocol)
        .set_ssl_certificate_id(listener.certificate.clone());
    Ok(listener.build()?)
}

pub async fn create(cloud: &Cloud, new: &ClassicLoadBalancer) -> Result<Found> {
    let listeners =
        new.listeners.iter().map(|(port, one)| listener(*port, one)).collect::<Result<_>>()?;
    let call = (cloud.session.elb().create_load_balancer())
        .load_balancer_name(&new.aws_name)
        .set_scheme(new.internal.then(|| INTERNAL.to_owned()))
        .set_subnets(Some(ids(&new.subnets)))
        .set_security_groups(Some(ids(&new.security_groups)))
        .set_listeners(Some(listeners))
        .set_tags(tag_list(&new.tags)?);
    call.send().await?;
    let (health_check, idle_timeout) = Default::default();
    Ok(made(&new.aws_name, ClassicLoadBalancer { health_check, idle_timeout, ..new.clone() }))
}

/// Also learns the DNS zone of a new one, which the reply to creation leaves out.
pub async fn update(
    cloud: &Cloud,
    found: &Found,
    old: &ClassicLoadBalancer,
    new: &ClassicLoadBalancer,
) -> Result<Details> {
    let (client, name) = (cloud.session.elb(), found.id.as_str());
    update_subnets(cloud, name, old, new).await?;
    update_listeners(cloud, name, old, new).await?;
    if labels(&old.security_groups) != labels(&new.security_groups) {
        let call = client.apply_security_groups_to_load_balancer().load_balancer_name(name);
        call.set_security_groups(Some(ids(&new.security_groups))).send().await?;
    }
    if old.health_check != new.health_check {
        let check = HealthCheck::builder()
            .target(&new.health_check.target)
            .interval(new.health_check.interval)
            .timeout(new.health_check.timeout)
            .healthy_threshold(new.health_check.healthy_threshold)
            .unhealthy_threshold(new.health_check.unhealthy_threshold);
        client
            .configure_health_check()
            .load_balancer_name(name)
            .health_check(check.build()?)
            .send()
            .await?;
    }
    let wanted = attributes(new)?;
    if attributes(old)? != wanted {
        let call = client.modify_load_balancer_attributes().load_balancer_name(name);
        call.load_balancer_attributes(wanted).send().await?;
    }
    let now = required(list(cloud, Some(vec![name.to_owned()])).await?.pop())?;
    Ok(Details { fresh: found.details.fresh, ..details(&now) })
}

/// It can have only one subnet in a zone, and must keep at least one: so it is detached from all
/// the old ones first only if another stays.
async fn update_subnets(
    cloud: &Cloud,
    name: &str,
    old: &ClassicLoadBalancer,
    new: &ClassicLoadBalancer,
) -> Result<()> {
    let client = cloud.session.elb();
    let (mut gone, added) =
        (ids_beyond(&old.subnets, &new.subnets), ids_beyond(&new.subnets, &old.subnets));
    let last = if gone.len() == old.subnets.len() { gone.pop() } else { None };
    let detach = |subnets| {
        client
            .detach_load_balancer_from_subnets()
            .load_balancer_name(name)
            .set_subnets(Some(subnets))
    };
    let attach =
        |subnet| client.attach_load_balancer_to_subnets().load_balancer_name(name).subnets(subnet);
    if !gone.is_empty() {
        detach(gone).send().await?;
    }
    // A zone also stays taken for a moment after its subnet is detached.
    let zone_is_taken = |error: &Error| error.is("InvalidConfigurationRequest");
    let mut in_same_zone = vec![];
    for subnet in added {
        if codes::unless(zone_is_taken, attach(subnet.clone()).send().await)?.is_none() {
            in_same_zone.push(subnet);
        }
    }
    if let Some(last) = last {
        detach(vec![last]).send().await?;
    }
    for subnet in in_same_zone {
        let send = || async { Ok(attach(subnet.clone()).send().await?) };
        cloud.wait_out(Duration::from_secs(60), zone_is_taken, send).await?;
    }
    Ok(())
}

async fn update_listeners(
    cloud: &Cloud,
    name: &str,
    old: &ClassicLoadBalancer,
    new: &ClassicLoadBalancer,
) -> Result<()> {
    let client = cloud.session.elb();
    for (port, was) in &old.listeners {
        if new.listeners.get(port) != Some(was) {
            client
                .delete_load_balancer_listeners()
                .load_balancer_name(name)
                .load_balancer_ports(*port)
                .send()
                .await?;
        }
    }
    for (port, wanted) in &new.listeners {
        if old.listeners.get(port) != Some(wanted) {
            let call = client.create_load_balancer_listeners().load_balancer_name(name);
            call.listeners(listener(*port, wanted)?).send().await?;
        }
    }
    Ok(())
}

fn attributes(balancer: &ClassicLoadBalancer) -> Result<LoadBalancerAttributes> {
    let mut log = types::AccessLog::builder().enabled(balancer.access_log.is_some());
    if let Some(wanted) = &balancer.access_log {
        log = log.s3_bucket_name(&wanted.bucket).s3_bucket_prefix(&wanted.prefix);
        log = log.set_emit_interval(wanted.interval_minutes.filter(|minutes| *minutes > 0));
    }
    let draining = balancer.connection_draining;
    let attributes = LoadBalancerAttributes::builder()
        .access_log(log.build())
        .connection_draining(
            ConnectionDraining::builder().enabled(draining.is_some()).set_timeout(draining).build(),
        )
        .connection_settings(
            ConnectionSettings::builder().idle_timeout(balancer.idle_timeout).build()?,
        )
        .cross_zone_load_balancing(
            CrossZoneLoadBalancing::builder().enabled(balancer.cross_zone).build(),
        );
    Ok(attributes.build())
}

pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    cloud.session.elb().delete_load_balancer().load_balancer_name(name).send().await?;
    Ok(())
}
