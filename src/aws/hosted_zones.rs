//! A cluster's zone in Route 53: found without listing the account's, or made if it is private.

use std::time::Duration;

use aws_sdk_route53::types as route53;

use super::lookups::none_on;
use super::{Error, Result, Session, wait_out};
use crate::facts::HostedZone;
use crate::spec::Cluster;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Query {
    /// An id, a name, or empty for the closest zone above the cluster's name.
    pub dns_zone: String,
    pub cluster: String,
    pub private: bool,
}

impl Query {
    pub fn of(cluster: &Cluster) -> Self {
        let (dns_zone, private) = (cluster.spec.dns_zone.clone(), cluster.uses_private_dns());
        Self { dns_zone, cluster: cluster.name().to_owned(), private }
    }
}

pub(super) async fn find(session: &Session, query: &Query) -> Result<Option<HostedZone>> {
    let Query { dns_zone, cluster, private } = query;
    if !dns_zone.is_empty() && !dns_zone.contains('.') {
        let ask = async {
            Ok(session.route53().get_hosted_zone().id(dns_zone).send().await?.hosted_zone.map(zone))
        };
        return none_on(&["NoSuchHostedZone", "InvalidInput"], ask).await;
    }

    let named = dns_zone.trim_end_matches('.').to_lowercase();
    let parents =
        std::iter::successors(Some(cluster.as_str()), |name| Some(name.split_once('.')?.1));
    let candidates: Vec<_> = if named.is_empty() { parents.collect() } else { vec![&named] };
    // One listing from the registered domain covers all the names below it.
    let (below_top, top) =
        candidates.split_at(candidates.iter().filter(|name| name.contains('.')).count());
    for names in [below_top, top] {
        let mut zones = zones_named(session, names).await?;
        let others: Vec<_> = zones.extract_if(.., |zone| zone.private != *private).collect();
        let longest = zones.iter().map(|zone| zone.name.len()).max();
        zones.retain(|zone| Some(zone.name.len()) == longest);
        match &zones[..] {
            [] => {}
            [only] => {
                let has_twin = others.iter().any(|other| other.name == only.name);
                return Ok(Some(HostedZone { has_twin, ..only.clone() }));
            }
            [first, ..] => {
                let ids: Vec<_> = zones.iter().map(|zone| zone.id.as_str()).collect();
                let (name, ids) = (&first.name, ids.join(", "));
                return Err(Error::other(format!(
                    "several hosted zones are named {name}. Set dns_zone to the id of one: {ids}"
                )));
            }
        }
    }
    Ok(None)
}

pub(super) async fn create_private(session: &Session, name: &str, vpc_id: &str) -> Result<()> {
    let vpc = route53::Vpc::builder().vpc_id(vpc_id).vpc_region(session.region().into()).build();
    let request = session.route53().create_hosted_zone().name(name).vpc(vpc);
    let request =
        request.hosted_zone_config(route53::HostedZoneConfig::builder().private_zone(true).build());
    let request = request.caller_reference(format!("{vpc_id}-{:x}", fastrand::u64(..)));
    // Route 53 may not know a new VPC yet.
    let send = || async { Ok(request.clone().send().await?) };
    match wait_out(Duration::from_secs(60), |error| error.is("InvalidVPCId"), send).await {
        // An earlier try, whose reply was lost, has made it.
        Err(error) if error.is("HostedZoneAlreadyExists") => Ok(()),
        result => result.map(drop),
    }
}

/// `names` is a name followed by its parents.
async fn zones_named(session: &Session, names: &[&str]) -> Result<Vec<HostedZone>> {
    let (Some(longest), Some(shortest)) = (names.first(), names.last()) else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    let mut from = (Some((*shortest).to_owned()), None);
    loop {
        let request = session
            .route53()
            .list_hosted_zones_by_name()
            .set_dns_name(from.0)
            .set_hosted_zone_id(from.1);
        let page = request.send().await?;
        found.extend(
            page.hosted_zones
                .into_iter()
                .map(zone)
                .filter(|zone| names.contains(&zone.name.as_str())),
        );
        let more = page
            .next_dns_name
            .as_deref()
            .is_some_and(|next| listing_order(next) <= listing_order(longest));
        if !page.is_truncated || !more {
            return Ok(found);
        }
        from = (page.next_dns_name, page.next_hosted_zone_id);
    }
}

/// Route 53 sorts zones by their labels in reverse: `com.example.`.
fn listing_order(name: &str) -> String {
    name.trim_end_matches('.').rsplit('.').flat_map(|label| [label, "."]).collect()
}

fn zone(found: route53::HostedZone) -> HostedZone {
    HostedZone {
        id: found.id.trim_start_matches("/hostedzone/").to_owned(),
        name: found.name.trim_end_matches('.').to_owned(),
        private: found.config.is_some_and(|config| config.private_zone),
        has_twin: false,
    }
}
