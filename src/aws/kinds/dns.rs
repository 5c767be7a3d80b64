//! Route 53 records, and the association of a private zone with the VPC.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_route53::types::builders::ResourceRecordSetBuilder;
use aws_sdk_route53::types::{
    AliasTarget, Change, ChangeAction, ChangeBatch, ResourceRecord, ResourceRecordSet, RrType, Vpc,
};

use super::observe::Scope;
use super::{Cloud, DnsScope, Error, Result, codes, gather, made, text};
use crate::reconcile::{Details, Found, Owner};
use crate::resources::{
    DnsAlias, DnsPlaceholder, DnsZone, Kind, Ref, Resource, canonical_dns_name, is_within,
};

/// Joins the values of a record that has several.
const VALUE_SEPARATOR: &str = "\n";

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let mut zones = vec![];
    let mut names: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for resource in scope.wanted {
        match resource {
            Resource::DnsZone(zone) => zones.push(zone),
            Resource::DnsAlias(DnsAlias { zone_id, name, .. })
            | Resource::DnsPlaceholder(DnsPlaceholder { zone_id, name, .. }) => {
                names.entry(zone_id).or_default().push(canonical_dns_name(name));
            }
            _ => {}
        }
    }
    let (zones, records) = tokio::try_join!(
        scope.read(Kind::DnsZone, || gather(
            zones.iter().map(|zone| observe_zone(cloud, zone)).collect()
        )),
        scope.read(Kind::DnsAlias, || {
            gather(names.iter().map(|(zone, names)| records(cloud, zone, names)).collect())
        }),
    )?;
    Ok([zones, records].concat())
}

/// Once for each VPC that a private zone is associated with; [`link`] picks among them.
async fn observe_zone(cloud: &Cloud, zone: &DnsZone) -> Result<Vec<Found>> {
    let with = |private_vpc| {
        Found::new(&zone.id, DnsZone { id: zone.id.clone(), private_vpc }, Owner::Other)
    };
    // Listing its records shows whether a public zone exists.
    if zone.private_vpc.is_none() {
        return Ok(vec![with(None)]);
    }
    let reply =
        codes::if_present(cloud.session.route53().get_hosted_zone().id(&zone.id).send().await)?;
    let Some(reply) = reply else { return Ok(vec![]) };
    let associated = reply.vpcs().iter().map(|vpc| vpc.vpc_id().map(Ref::id));
    Ok(associated.chain([None]).map(with).collect())
}

/// The records under the cluster's name, and under each of `names` that lies elsewhere.
async fn records(cloud: &Cloud, zone: &str, names: &[String]) -> Result<Vec<Found>> {
    let cluster = cloud.cluster.as_str();
    let elsewhere = names.iter().map(String::as_str).filter(|name| !is_within(name, cluster));
    let domains: BTreeSet<&str> = elsewhere.chain([cluster]).collect();
    gather(domains.into_iter().map(|domain| records_under(cloud, zone, domain)).collect()).await
}

/// Route 53 sorts names by their labels from the right, so a domain's records come together.
async fn records_under(cloud: &Cloud, zone: &str, domain: &str) -> Result<Vec<Found>> {
    let first =
        cloud.session.route53().list_resource_record_sets().hosted_zone_id(zone).max_items(100);
    let mut call = first.clone().start_record_name(domain);
    let mut found = vec![];
    loop {
        let page = call.send().await?;
        let is_ours = |name: &str| is_within(&canonical_dns_name(name), domain);
        let within = page.resource_record_sets().iter().filter(|record| is_ours(record.name()));
        for record in within {
            found.extend(read(zone, record));
            found.extend(occupied_by(zone, record));
        }
        if !page.next_record_name().is_some_and(is_ours) {
            return Ok(found);
        }
        call = (first.clone())
            .set_start_record_name(page.next_record_name)
            .set_start_record_type(page.next_record_type)
            .set_start_record_identifier(page.next_record_identifier);
    }
}

fn read(zone: &str, record: &ResourceRecordSet) -> Option<Found> {
    let is_plain = record.set_identifier().is_none();
    if !is_plain || !matches!(record.r#type(), RrType::A | RrType::Aaaa | RrType::Txt) {
        return None;
    }
    let (zone_id, name) = (zone.to_owned(), canonical_dns_name(record.name()));
    let record_type = record.r#type().as_str().to_owned();
    let Some(target) = record.alias_target() else {
        let values: Vec<_> = record.resource_records().iter().map(ResourceRecord::value).collect();
        let (ttl, value) = (record.ttl().unwrap_or_default(), values.join(VALUE_SEPARATOR));
        let record = DnsPlaceholder { zone_id, name, record_type, ttl, value };
        return Some(Found::new(zone, record, Owner::Other));
    };
    let details = Details {
        dns_name: target.dns_name().to_owned(),
        dns_zone_id: target.hosted_zone_id().to_owned(),
        evaluates_target_health: target.evaluate_target_health(),
        ..Details::default()
    };
    let alias = DnsAlias { zone_id, name, record_type, balancer: Ref::id(target.dns_name()) };
    Some(Found::new(zone, alias, Owner::Other).with(details))
}

/// A CNAME or a routed record leaves no room for a placeholder, and stands as one with no value.
fn occupied_by(zone: &str, record: &ResourceRecordSet) -> Vec<Found> {
    let types = match record.r#type() {
        RrType::Cname => vec!["A", "AAAA"],
        routed if record.set_identifier().is_some() => vec![routed.as_str()],
        _ => vec![],
    };
    let taken = |record_type: &str| DnsPlaceholder {
        zone_id: zone.to_owned(),
        name: canonical_dns_name(record.name()),
        record_type: record_type.to_owned(),
        ttl: 0,
        value: String::new(),
    };
    types
        .into_iter()
        .map(|record_type| Found::new(zone, taken(record_type), Owner::Other))
        .collect()
}

/// Points each alias at the load balancer that has its DNS name, and each zone at the cluster's VPC.
pub fn link(found: &mut Vec<Found>) {
    let host = |name: &str| canonical_dns_name(name).trim_start_matches("dualstack.").to_owned();
    let balancers: BTreeMap<String, (String, Owner)> = (found.iter())
        .filter(|one| matches!(one.kind(), Kind::NetworkLoadBalancer | Kind::ClassicLoadBalancer))
        .map(|one| (host(&one.details.dns_name), (one.id.clone(), one.owner)))
        .collect();
    let vpcs: BTreeSet<String> =
        found.iter().filter(|one| one.kind() == Kind::Vpc).map(|one| one.id.clone()).collect();
    found.retain_mut(|one| match &mut one.resource {
        // One that a destroy knows by its name needs no load balancer to vouch for it.
        Resource::DnsAlias(alias) if !one.owner.is_cluster() => {
            if let Some((id, owner)) = balancers.get(&host(&one.details.dns_name)) {
                alias.balancer = Ref::id(id);
                one.owner = *owner;
            }
            true
        }
        Resource::DnsZone(zone) => {
            zone.private_vpc.as_ref().is_none_or(|vpc| vpcs.contains(vpc.label()))
        }
        _ => true,
    });
}

pub async fn observe_for_destroy(cloud: &Cloud, scope: Option<&DnsScope>) -> Result<Vec<Found>> {
    let Some(scope) = scope else { return Ok(vec![]) };
    let names: Vec<String> = scope.names.iter().map(|name| canonical_dns_name(name)).collect();
    let mut found = vec![];
    for zone in zone_ids(cloud, scope.zone.as_deref()).await? {
        found.extend(codes::if_present(records(cloud, &zone, &names).await)?.unwrap_or_default());
    }
    found.retain(
        |one| !matches!(&one.resource, Resource::DnsPlaceholder(it) if it.value.is_empty()),
    );
    for record in &mut found {
        if let Resource::DnsAlias(DnsAlias { name, record_type, .. })
        | Resource::DnsPlaceholder(DnsPlaceholder { name, record_type, .. }) = &record.resource
        {
            // external-dns marks an AAAA record with a TXT record of this form.
            let name = name.strip_prefix("aaaa-").filter(|_| record_type == "TXT").unwrap_or(name);
            let is_marker = matches!(&record.resource, Resource::DnsPlaceholder(text) if text.value.contains("heritage=external-dns"));
            let is_named =
                names.iter().any(|named| named == name) || is_cluster_name(name, &cloud.cluster);
            if is_named && (record_type != "TXT" || is_marker) {
                record.owner = Owner::Controller;
            }
        }
    }
    Ok(found)
}

/// The names that kOps and its DNS controller publish.
fn is_cluster_name(name: &str, cluster: &str) -> bool {
    let Some(host) = name.strip_suffix(cluster).and_then(|rest| rest.strip_suffix('.')) else {
        return false;
    };
    let etcd_member = host.strip_prefix("etcd-").and_then(|rest| rest.strip_suffix(".internal"));
    matches!(host, "api" | "api.internal" | "bastion" | "kops-controller.internal")
        || etcd_member.is_some_and(|member| !member.contains('.'))
}

async fn zone_ids(cloud: &Cloud, zone: Option<&str>) -> Result<Vec<String>> {
    let names: Vec<String> = match zone {
        Some(id) if !id.contains('.') => return Ok(vec![id.to_owned()]),
        Some(name) => vec![canonical_dns_name(name)],
        None => {
            let above = std::iter::successors(Some(cloud.cluster.as_str()), |name| {
                Some(name.split_once('.')?.1)
            });
            above.filter(|name| name.contains('.')).map(str::to_owned).collect()
        }
    };
    let mut ids = vec![];
    for name in names {
        let reply =
            cloud.session.route53().list_hosted_zones_by_name().dns_name(&name).send().await?;
        let named =
            reply.hosted_zones().iter().filter(|zone| canonical_dns_name(zone.name()) == name);
        ids.extend(named.map(|zone| zone.id().trim_start_matches("/hostedzone/").to_owned()));
    }
    Ok(ids)
}

pub async fn associate(cloud: &Cloud, new: &DnsZone) -> Result<()> {
    let id = text(new.private_vpc.as_ref().map(Ref::label));
    let vpc = Vpc::builder().vpc_id(id).vpc_region(cloud.session.region().into()).build();
    cloud
        .session
        .route53()
        .associate_vpc_with_hosted_zone()
        .hosted_zone_id(&new.id)
        .vpc(vpc)
        .send()
        .await?;
    Ok(())
}

async fn change(
    cloud: &Cloud,
    zone: &str,
    action: ChangeAction,
    record: ResourceRecordSetBuilder,
) -> Result<()> {
    let change = Change::builder().action(action).resource_record_set(record.build()?).build()?;
    let send = |changes| async {
        let call = cloud.session.route53().change_resource_record_sets().hosted_zone_id(zone);
        call.change_batch(ChangeBatch::builder().set_changes(Some(changes)).build()?)
            .send()
            .await?;
        Ok(())
    };
    let blames_a_record = |error: &Error| error.is("InvalidChangeBatch") || error.is_denied();
    cloud.record_changes.send(zone, change, blames_a_record, send).await
}

/// Route 53 has one code for every refused change.
fn says(phrase: &'static str) -> impl Fn(&Error) -> bool {
    move |error| error.is("InvalidChangeBatch") && error.message.contains(phrase)
}

fn alias_record(alias: &DnsAlias, target: &Details) -> Result<ResourceRecordSetBuilder> {
    let target = AliasTarget::builder()
        .dns_name(&target.dns_name)
        .hosted_zone_id(&target.dns_zone_id)
        .evaluate_target_health(target.evaluates_target_health);
    let record =
        ResourceRecordSet::builder().name(&alias.name).r#type(alias.record_type.as_str().into());
    Ok(record.alias_target(target.build()?))
}

fn plain_record(record: &DnsPlaceholder) -> Result<ResourceRecordSetBuilder> {
    let values = record
        .value
        .split(VALUE_SEPARATOR)
        .map(|value| ResourceRecord::builder().value(value).build());
    Ok(ResourceRecordSet::builder()
        .name(&record.name)
        .r#type(record.record_type.as_str().into())
        .ttl(record.ttl)
        .set_resource_records(Some(values.collect::<Result<_, _>>()?)))
}

pub async fn put_alias(cloud: &Cloud, new: &DnsAlias, linked: &[Found]) -> Result<()> {
    let balancer =
        linked.first().ok_or_else(|| Error::other("its load balancer does not exist"))?;
    change(cloud, &new.zone_id, ChangeAction::Upsert, alias_record(new, &balancer.details)?).await
}

pub async fn delete_alias(cloud: &Cloud, old: &DnsAlias, target: &Details) -> Result<()> {
    let outcome =
        change(cloud, &old.zone_id, ChangeAction::Delete, alias_record(old, target)?).await;
    codes::unless(says("not found"), outcome).map(drop)
}

/// Leaves the record alone if a controller got there first.
pub async fn create_placeholder(cloud: &Cloud, new: &DnsPlaceholder) -> Result<Found> {
    let outcome = change(cloud, &new.zone_id, ChangeAction::Create, plain_record(new)?).await;
    codes::unless(says("already exists"), outcome)?;
    Ok(made("", new.clone()))
}

pub async fn put_placeholder(cloud: &Cloud, new: &DnsPlaceholder) -> Result<()> {
    change(cloud, &new.zone_id, ChangeAction::Upsert, plain_record(new)?).await
}

/// A deletion must repeat the record's values, and a controller may have changed them since.
pub async fn delete_record(cloud: &Cloud, old: &DnsPlaceholder) -> Result<()> {
    let delete = async |record: &DnsPlaceholder| {
        let outcome =
            change(cloud, &old.zone_id, ChangeAction::Delete, plain_record(record)?).await;
        codes::unless(says("not found"), outcome).map(drop)
    };
    if codes::unless(says("do not match"), delete(old).await)?.is_some() {
        return Ok(());
    }
    for now in records_under(cloud, &old.zone_id, &old.name).await? {
        if let Resource::DnsPlaceholder(record) = &now.resource
            && !record.value.is_empty()
            && now.is(&old.clone().into())
        {
            delete(record).await?;
        }
    }
    Ok(())
}
