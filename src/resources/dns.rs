//! Route 53. Zone ids have no `/hostedzone/` prefix, and record types are `A`, `AAAA` or `TXT`.

use super::Ref;

/// A zone that exists already. It is never created or deleted.
#[derive(Debug, Clone, PartialEq)]
pub struct DnsZone {
    pub id: String,
    /// The VPC that a private zone must be associated with.
    pub private_vpc: Option<Ref>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DnsAlias {
    pub zone_id: String,
    pub name: String,
    pub record_type: String,
    /// A Network or Classic load balancer.
    pub balancer: Ref,
}

/// A record that a controller in the cluster takes over. It is created if absent, and never changed.
#[derive(Debug, Clone, PartialEq)]
pub struct DnsPlaceholder {
    pub zone_id: String,
    pub name: String,
    pub record_type: String,
    pub ttl: i64,
    /// With its quotes, for a TXT record.
    pub value: String,
}

/// In lower case and without the final dot.
pub fn canonical_dns_name(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

/// Whether a dotted name is `domain` or lies under it.
pub fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
