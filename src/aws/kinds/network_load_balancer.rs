//! Network load balancers and, for destroy, the application ones that controllers make.

use std::collections::BTreeMap;

use aws_sdk_elasticloadbalancingv2::types::{
    self, IpAddressType, LoadBalancer, LoadBalancerAttribute, LoadBalancerSchemeEnum as Scheme,
    LoadBalancerStateEnum as State, LoadBalancerTypeEnum,
};
use futures::TryFutureExt;
use futures::future::try_join_all;

use super::ec2::filter;
use super::observe::Scope;
use super::{
    Cloud, Depth, Error, Result, codes, elbv2, gather, ids, listener, made, network_interface,
    non_empty, required, text,
};
use crate::memo::Memo;
use crate::reconcile::{Details, Found, World};
use crate::resources::{
    AccessLog, Kind, NetworkLoadBalancer, Ref, Resource, SubnetMapping, Tags, labels,
};

const CROSS_ZONE: &str = "load_balancing.cross_zone.enabled";
const LOG_ENABLED: &str = "access_logs.s3.enabled";
const LOG_BUCKET: &str = "access_logs.s3.bucket";
const LOG_PREFIX: &str = "access_logs.s3.prefix";

async fn list(cloud: &Cloud, names: Option<Vec<String>>) -> Result<Vec<LoadBalancer>> {
    let page_size = names.is_none().then_some(elbv2::PAGE_SIZE);
    let call =
        cloud.session.elbv2().describe_load_balancers().set_names(names).set_page_size(page_size);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let mut wanted = BTreeMap::new();
    for resource in scope.wanted {
        if let Resource::NetworkLoadBalancer(balancer) = resource {
            wanted.insert(balancer.aws_name.clone(), balancer.name.clone());
        }
    }
    let names = wanted.keys().cloned().collect();
    let listed = elbv2::candidates(scope, names, LoadBalancer::load_balancer_name, |names| {
        list(cloud, names)
    })
    .await?;
    let arns = listed.iter().map(|balancer| text(balancer.load_balancer_arn())).collect();
    let is_named =
        |balancer: &&LoadBalancer| wanted.contains_key(&text(balancer.load_balancer_name()));
    let parts = Memo::default();
    let parts_of = |balancer: &LoadBalancer| {
        let arn = text(balancer.load_balancer_arn());
        parts.get(arn.clone(), Parts::read(scope, arn))
    };
    // Those with a wanted name are read whatever their tags say.
    let (mut tags, _) = tokio::try_join!(
        elbv2::tags_of(cloud, arns),
        try_join_all(listed.iter().filter(is_named).map(parts_of).collect::<Vec<_>>()),
    )?;
    let mut reads = vec![];
    for balancer in &listed {
        let arn = text(balancer.load_balancer_arn());
        let tags = tags.remove(&arn).unwrap_or_default();
        let mut resource = read(balancer, tags);
        // Creating it again would quietly return the one that holds the name, whoever owns that.
        if let Some(name) = wanted.get(&resource.aws_name) {
            resource.name.clone_from(name);
        }
        let details = details(balancer, &resource.tags);
        let found = cloud.found(arn, resource).with(details);
        if found.owner.is_cluster() || is_named(&balancer) {
            reads.push(parts_of(balancer).map_ok(|parts| parts.with(found)));
        }
    }
    gather(reads).await
}

fn read(balancer: &LoadBalancer, tags: Tags) -> NetworkLoadBalancer {
    let aws_name = text(balancer.load_balancer_name());
    let subnets = balancer.availability_zones().iter().map(|zone| {
        let addresses = zone.load_balancer_addresses();
        SubnetMapping {
            subnet: Ref::id(text(zone.subnet_id())),
            private_ipv4_address: addresses
                .iter()
                .find_map(|one| non_empty(one.private_ipv4_address())),
            allocation_id: addresses.iter().find_map(|one| non_empty(one.allocation_id())),
        }
    });
    NetworkLoadBalancer {
        name: tags.get("Name").unwrap_or(&aws_name).clone(),
        aws_name,
        internal: balancer.scheme() == Some(&Scheme::Internal),
        dual_stack: balancer.ip_address_type() == Some(&IpAddressType::Dualstack),
        subnets: subnets.collect(),
        security_groups: balancer.security_groups().iter().map(Ref::id).collect(),
        cross_zone: false,
        access_log: None,
        tags,
    }
}

fn details(balancer: &LoadBalancer, tags: &Tags) -> Details {
    Details {
        dns_name: text(balancer.dns_name()),
        dns_zone_id: text(balancer.canonical_hosted_zone_id()),
        revision: elbv2::revision(tags),
        ..Details::default()
    }
}

#[derive(Clone, Default)]
struct Parts {
    attributes: Vec<LoadBalancerAttribute>,
    listeners: Vec<Found>,
}

impl Parts {
    async fn read(scope: &Scope<'_>, arn: String) -> Result<Self> {
        let cloud = scope.cloud;
        if scope.depth == Depth::Everything {
            return Ok(Self::default());
        }
        let attributes = async {
            let call = cloud.session.elbv2().describe_load_balancer_attributes();
            Ok(call.load_balancer_arn(&arn).send().await?.attributes.unwrap_or_default())
        };
        let listeners = scope.read(Kind::Listener, || listener::observe(cloud, &arn));
        let (attributes, listeners) = tokio::try_join!(attributes, listeners)?;
        Ok(Self { attributes, listeners })
    }

    fn with(self, mut found: Found) -> Vec<Found> {
        let Self { attributes, listeners } = self;
        let value = |key| {
            text(attributes.iter().find(|one| one.key() == Some(key)).and_then(|one| one.value()))
        };
        if let Resource::NetworkLoadBalancer(balancer) = &mut found.resource {
            balancer.cross_zone = value(CROSS_ZONE) == "true";
            balancer.access_log = (value(LOG_ENABLED) == "true").then(|| AccessLog {
                bucket: value(LOG_BUCKET),
                prefix: value(LOG_PREFIX),
                interval_minutes: None,
            });
        }
        let owner = found.owner;
        listeners.into_iter().map(|listener| Found { owner, ..listener }).chain([found]).collect()
    }
}

fn mappings(balancer: &NetworkLoadBalancer) -> Option<Vec<types::SubnetMapping>> {
    let mappings = balancer.subnets.iter().map(|mapping| {
        types::SubnetMapping::builder()
            .subnet_id(mapping.subnet.label())
            .set_private_ipv4_address(mapping.private_ipv4_address.clone())
            .set_allocation_id(mapping.allocation_id.clone())
            .build()
    });
    Some(mappings.collect())
}

fn address_type(balancer: &NetworkLoadBalancer) -> IpAddressType {
    if balancer.dual_stack { IpAddressType::Dualstack } else { IpAddressType::Ipv4 }
}

pub async fn create(cloud: &Cloud, new: &NetworkLoadBalancer) -> Result<Found> {
    let call = (cloud.session.elbv2().create_load_balancer())
        .name(&new.aws_name)
        .r#type(LoadBalancerTypeEnum::Network)
        .scheme(if new.internal { Scheme::Internal } else { Scheme::InternetFacing })
        .ip_address_type(address_type(new))
        .set_subnet_mappings(mappings(new))
        .set_security_groups(Some(ids(&new.security_groups)))
        .set_tags(elbv2::tag_list(&new.tags));
    let balancer = required(call.send().await?.load_balancers.and_then(|mut all| all.pop()))?;
    let now = NetworkLoadBalancer { cross_zone: false, access_log: None, ..new.clone() };
    Ok(made(required(balancer.load_balancer_arn())?, now).with(details(&balancer, &new.tags)))
}

pub async fn update(
    cloud: &Cloud,
    arn: &str,
    old: &NetworkLoadBalancer,
    new: &NetworkLoadBalancer,
) -> Result<()> {
    let client = cloud.session.elbv2();
    if labels(&old.subnet_links()) != labels(&new.subnet_links()) {
        client
            .set_subnets()
            .load_balancer_arn(arn)
            .set_subnet_mappings(mappings(new))
            .send()
            .await?;
    }
    if old.dual_stack != new.dual_stack {
        client
            .set_ip_address_type()
            .load_balancer_arn(arn)
            .ip_address_type(address_type(new))
            .send()
            .await?;
    }
    if labels(&old.security_groups) != labels(&new.security_groups) {
        let call = client.set_security_groups().load_balancer_arn(arn);
        call.set_security_groups(Some(ids(&new.security_groups))).send().await?;
    }
    if (old.cross_zone, &old.access_log) != (new.cross_zone, &new.access_log) {
        let mut values = vec![
            (CROSS_ZONE, new.cross_zone.to_string()),
            (LOG_ENABLED, new.access_log.is_some().to_string()),
        ];
        if let Some(log) = &new.access_log {
            values.extend([(LOG_BUCKET, log.bucket.clone()), (LOG_PREFIX, log.prefix.clone())]);
        }
        let attribute =
            |(key, value)| LoadBalancerAttribute::builder().key(key).value(value).build();
        let call = client.modify_load_balancer_attributes().load_balancer_arn(arn);
        call.set_attributes(Some(values.into_iter().map(attribute).collect())).send().await?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, arn: &str) -> Result<()> {
    cloud.session.elbv2().delete_load_balancer().load_balancer_arn(arn).send().await?;
    Ok(())
}

impl Cloud {
    /// The private IPv4 and the IPv6 addresses of a network load balancer, sorted. With `wait`, once
    /// it is active and has an interface in each of its subnets.
    pub async fn balancer_addresses(
        &self,
        world: &World,
        balancer: &Ref,
        wait: bool,
    ) -> Result<Vec<String>> {
        let Some(Found { id: arn, resource: Resource::NetworkLoadBalancer(balancer), .. }) =
            world.target(balancer)
        else {
            return Ok(vec![]);
        };
        let description =
            format!("ELB {}", arn.split_once(":loadbalancer/").map_or("", |(_, path)| path));
        let interfaces =
            || network_interface::describe(self, vec![filter("description", [&description])]);
        let when_ready = || async {
            let (is_active, interfaces) = tokio::try_join!(is_active(self, arn), interfaces())?;
            match is_active && interfaces.len() >= balancer.subnets.len() {
                true => Ok(interfaces),
                false => {
                    Err(codes::pending(format!("the load balancer {} is not ready", balancer.name)))
                }
            }
        };
        let interfaces = if wait { self.wait_for(when_ready).await? } else { interfaces().await? };
        let mut addresses = vec![];
        for interface in &interfaces {
            addresses.extend(non_empty(interface.private_ip_address()));
            addresses.extend(
                interface.ipv6_addresses().iter().filter_map(|one| non_empty(one.ipv6_address())),
            );
        }
        addresses.sort();
        Ok(addresses)
    }
}

async fn is_active(cloud: &Cloud, arn: &str) -> Result<bool> {
    let call = cloud.session.elbv2().describe_load_balancers().load_balancer_arns(arn);
    let balancers = codes::if_present(call.send().await)?.and_then(|reply| reply.load_balancers);
    let Some(state) = balancers.and_then(|mut all| all.pop()?.state) else { return Ok(false) };
    match state.code() {
        Some(State::Failed) => {
            Err(Error::other(format!("{arn} failed to start: {}", text(state.reason()))))
        }
        code => Ok(matches!(code, Some(State::Active | State::ActiveImpaired))),
    }
}
