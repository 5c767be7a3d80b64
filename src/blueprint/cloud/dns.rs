//! The cluster's records in Route 53.

use super::{Cloud, load_balancers, network};
use crate::model::Model;
use crate::model::service_accounts::AwsClient;
use crate::problem::Problem;
use crate::resources::{DnsAlias, DnsPlaceholder, DnsZone, Ref, canonical_dns_name, is_within};

/// What a name resolves to until a controller in the cluster knows the real address.
pub const PLACEHOLDER_IPV4: &str = "203.0.113.123";
pub const PLACEHOLDER_IPV6: &str = "fd00:dead:add::";
const PLACEHOLDER_TTL: i64 = 10;

#[derive(Clone, Copy)]
struct Family {
    record_type: &'static str,
    placeholder: &'static str,
    /// What external-dns puts before the name of the TXT record that says who owns a record.
    owner_prefix: &'static str,
}

const IPV4: Family = Family { record_type: "A", placeholder: PLACEHOLDER_IPV4, owner_prefix: "" };
const IPV6: Family =
    Family { record_type: "AAAA", placeholder: PLACEHOLDER_IPV6, owner_prefix: "aaaa-" };

/// The zone that the cluster publishes records in, if it does.
pub fn zone_id(model: &Model) -> Option<&str> {
    let zone = model.facts.hosted_zone.as_ref();
    zone.filter(|_| model.cluster.publishes_dns_records()).map(|zone| zone.id.as_str())
}

/// A private zone needs a VPC, so the user cannot be asked to create it before the cluster.
/// Until it is among the facts, the blueprint holds no records and no grants for it.
pub fn zone_to_create(model: &Model) -> Option<&str> {
    let name = &model.cluster.spec.dns_zone;
    let is_missing = model.cluster.uses_private_dns() && model.facts.hosted_zone.is_none();
    // Without a dot it is an id, and a new zone would get another.
    (is_missing && name.contains('.')).then_some(name)
}

/// Whether a name lies under neither the cluster's name nor its zone's.
fn is_foreign(model: &Model, name: &str) -> bool {
    let name = canonical_dns_name(name);
    let is_under = |domain: &str| is_within(&name, &canonical_dns_name(domain));
    let in_zone = model.facts.hosted_zone.as_ref().is_some_and(|zone| is_under(&zone.name));
    !in_zone && !is_under(model.cluster.name())
}

impl Cloud<'_> {
    pub(super) fn add_dns(&mut self) -> Result<(), Problem> {
        let model = self.model;
        let cluster = &model.cluster;
        let bastion_name = cluster.bastion().map(|bastion| &bastion.bastion_public_name);
        let bastion =
            bastion_name.filter(|name| !name.is_empty()).zip(load_balancers::bastion(model));
        if !cluster.publishes_dns_records() {
            return match bastion {
                Some(_) => Err(Problem::at(
                    "networking.topology.bastion.bastion_public_name",
                    "needs a hosted zone, and this cluster publishes no DNS records. Remove it, \
                     and use the name of the bastion's load balancer.",
                )),
                None => Ok(()),
            };
        }
        if zone_to_create(model).is_some() {
            return Ok(());
        }
        let zone = self.add_zone()?;
        if let Some((name, balancer)) = bastion {
            self.add_aliases(&zone, name, &balancer);
        }
        let api = load_balancers::api(model);
        let internal = if cluster.is_ipv6_only() { IPV6 } else { IPV4 };
        match &api {
            Some(balancer) => self.add_aliases(&zone, &cluster.spec.api.public_name, balancer),
            // Route 53 would refuse the record, and the cluster boots without it.
            None if is_foreign(model, &cluster.spec.api.public_name) => {}
            None => {
                self.add_placeholder(&zone, &cluster.spec.api.public_name, IPV4);
                self.add_placeholder(&zone, &cluster.spec.api.public_name, internal);
            }
        }
        match api.filter(|_| cluster.uses_load_balancer_for_internal_api()) {
            Some(balancer) => self.add_aliases(&zone, &cluster.api_internal_name(), &balancer),
            None => self.add_placeholder(&zone, &cluster.api_internal_name(), internal),
        }
        self.add_placeholder(&zone, &model.qualified("kops-controller.internal"), internal);
        Ok(())
    }

    fn add_zone(&mut self) -> Result<String, Problem> {
        let model = self.model;
        let zone = model.facts.hosted_zone.as_ref().ok_or_else(|| {
            Problem::at("dns_zone", "names no hosted zone in this account. Create the zone first.")
        })?;
        let private_vpc = model.cluster.uses_private_dns().then(|| network::vpc(model));
        self.add(DnsZone { id: zone.id.clone(), private_vpc });
        Ok(zone.id.clone())
    }

    fn add_aliases(&mut self, zone: &str, name: &str, balancer: &Ref) {
        for family in [IPV4, IPV6] {
            self.add(DnsAlias {
                zone_id: zone.to_owned(),
                name: name.to_owned(),
                record_type: family.record_type.to_owned(),
                balancer: balancer.clone(),
            });
        }
    }

    /// A name that exists from the start is never cached as missing.
    fn add_placeholder(&mut self, zone: &str, name: &str, family: Family) {
        let record = |name: String, record_type: &str, value: String| DnsPlaceholder {
            zone_id: zone.to_owned(),
            name,
            record_type: record_type.to_owned(),
            ttl: PLACEHOLDER_TTL,
            value,
        };
        self.add(record(name.to_owned(), family.record_type, family.placeholder.to_owned()));
        if self.model.calls_aws(AwsClient::ExternalDns) {
            let cluster = self.model.cluster.name();
            let owner = format!("\"heritage=external-dns,external-dns/owner=kops-{cluster}\"");
            self.add(record(format!("{}{name}", family.owner_prefix), "TXT", owner));
        }
    }
}
