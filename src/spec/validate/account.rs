//! Whether what a cluster names exists in the account.

use super::report::{At, overlap};
use crate::facts::{Facts, Vpc};
use crate::spec::assign::{missing_subnet, missing_vpc};
use crate::spec::complete::missing_hosted_zone;
use crate::spec::{Cluster, NetworkingSpec};

pub fn check(at: &At, cluster: &Cluster, facts: &Facts) {
    let networking = &cluster.spec.networking;
    for (at, subnet) in at.each("networking.subnet", &networking.subnet) {
        let zones = Vec::from_iter(facts.zones.iter().map(String::as_str)).join(", ");
        let message = format!("is {}, but this account's zones are: {zones}", subnet.zone);
        at.refuse_if(!facts.zones.contains(&subnet.zone), "zone", message);
    }
    match &facts.vpc {
        _ if !cluster.shared_vpc() => {}
        Some(vpc) => shared_vpc(&at.field("networking"), networking, vpc),
        None => at.add(missing_vpc(&networking.network_id, facts)),
    }
    // A private zone needs the VPC, so one that is given by name is made with the cluster.
    let will_be_made = cluster.uses_private_dns() && cluster.spec.dns_zone.contains('.');
    if cluster.publishes_dns_records() && facts.hosted_zone.is_none() && !will_be_made {
        at.add(missing_hosted_zone(cluster));
    }
}

fn shared_vpc(at: &At, networking: &NetworkingSpec, vpc: &Vpc) {
    at.refuse_if(
        !vpc.cidrs.contains(&networking.network_cidr),
        "network_cidr",
        format!(
            "is {}, but {} has {}. Remove it to use the VPC's own.",
            networking.network_cidr,
            networking.network_id,
            vpc.cidrs.join(", ")
        ),
    );
    for (index, (at, subnet)) in at.each("subnet", &networking.subnet).into_iter().enumerate() {
        if subnet.id.is_empty() {
            let clashes = |cidr: &str| match (cidr.parse(), subnet.cidr.parse()) {
                (Ok(theirs), Ok(ours)) => overlap(&theirs, &ours),
                _ => false,
            };
            for other in vpc.subnets.iter().filter(|it| !it.owned && clashes(&it.cidr)) {
                at.field("cidr").refuse(format!(
                    "is {}, which overlaps {} of {}. Choose a free range, or give that id.",
                    subnet.cidr, other.cidr, other.id
                ));
            }
            continue;
        }
        let Some(found) = vpc.subnets.iter().find(|found| found.id == subnet.id) else {
            at.add(missing_subnet(networking, index, &subnet.id));
            continue;
        };
        for (field, given, actual) in
            [("zone", &subnet.zone, &found.zone), ("cidr", &subnet.cidr, &found.cidr)]
        {
            let message = format!("is {given}, but {} has {actual}. Use that.", subnet.id);
            at.refuse_if(!given.is_empty() && given != actual, field, message);
        }
    }
}
