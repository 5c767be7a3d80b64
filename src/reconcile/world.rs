//! What exists in AWS: observed once, then kept current by each change that is made.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};
use std::net::Ipv6Addr;

use ipnet::Ipv6Net;

use crate::resources::{CLUSTER_TAG, Key, Kind, Ref, Resource, Tags, VpcIpv6Block, ownership_tag};

/// The AWS Load Balancer Controller names the cluster in this tag, whatever others it is given.
pub const BALANCER_CONTROLLER_TAG: &str = "elbv2.k8s.aws/cluster";

/// Controllers copy the cluster's tags to what they make, and add one of these.
const CONTROLLER_TAGS: [&str; 5] = [
    BALANCER_CONTROLLER_TAG,
    "karpenter.k8s.aws/cluster",
    "karpenter.k8s.aws/ec2nodeclass",
    "kubernetes.io/created-for/pv/name",
    "kubernetes.io/service-name",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// Not the cluster's.
    Other,
    /// It bears no sign of anyone.
    Unknown,
    /// Made from within the cluster: destroyed with it, but never pruned.
    Controller,
    /// Made by this provider, or by kOps.
    Provider,
}

impl Owner {
    pub fn from_tags(cluster: &str, tags: &Tags) -> Self {
        let names_cluster = |key| tags.get(key).is_some_and(|value| value == cluster);
        let owned = match tags.get(&ownership_tag(cluster)) {
            Some(value) => value == "owned",
            None => names_cluster(CLUSTER_TAG) || names_cluster(BALANCER_CONTROLLER_TAG),
        };
        let from_controller = CONTROLLER_TAGS.iter().any(|key| tags.contains_key(*key));
        // People also tag their own resources with the older one alone.
        let has_both = names_cluster(CLUSTER_TAG) && tags.contains_key(&ownership_tag(cluster));
        if !owned {
            Self::Other
        } else if from_controller || !has_both {
            Self::Controller
        } else {
            Self::Provider
        }
    }

    pub fn is_cluster(self) -> bool {
        self >= Self::Controller
    }
}

/// A resource as AWS has it. It refers to others by id or, where calls take a name, by name.
#[derive(Debug, Clone)]
pub struct Found {
    /// What calls take: an id, an ARN or a name. Empty for a part that has none, and the
    /// zone's for a record.
    pub id: String,
    pub resource: Resource,
    pub owner: Owner,
    pub details: Details,
}

/// What AWS says of a resource besides its settings. Each applies to a few kinds.
#[derive(Debug, Clone, Default)]
pub struct Details {
    /// The state in which an interrupted run left it, if that needs an update to finish.
    pub unfinished: Option<&'static str>,
    /// It was created by this run, so other calls may not see it yet.
    pub fresh: bool,
    /// Of a load balancer, or of the target of an alias.
    pub dns_name: String,
    pub dns_zone_id: String,
    /// Of an alias.
    pub evaluates_target_health: bool,
    /// What some calls take instead of the id: a queue's URL, an event rule's ARN, a key pair's id.
    pub address: String,
    /// Of a VPC's IPv6 block.
    pub ipv6_cidr: Option<Ipv6Net>,
    /// Of a subnet's IPv6 block.
    pub association_id: Option<String>,
    pub host_names: HostNames,
    /// Those that a launch template gives to what it launches.
    pub launch_tags: Tags,
    /// The highest is current: a template's version, or kOps's revision of a load balancer or target group.
    pub revision: u64,
}

/// The settings that together make up a subnet's resource-based naming.
#[derive(Debug, Clone, Copy, Default)]
pub struct HostNames {
    pub from_ids: bool,
    /// An A record or, in a subnet with only IPv6, DNS64.
    pub for_ipv4: bool,
    pub for_ipv6: bool,
}

impl Found {
    pub fn new(id: impl Into<String>, resource: impl Into<Resource>, owner: Owner) -> Self {
        Self { id: id.into(), resource: resource.into(), owner, details: Details::default() }
    }

    pub fn with(self, details: Details) -> Self {
        Self { details, ..self }
    }

    pub fn unfinished_if(mut self, unfinished: bool, state: &'static str) -> Self {
        self.details.unfinished = unfinished.then_some(state);
        self
    }

    pub fn kind(&self) -> Kind {
        self.resource.kind()
    }

    /// Whether this is what the wanted resource, with its references resolved, stands for.
    pub fn is(&self, resolved: &Resource) -> bool {
        identity(&self.resource) == identity(resolved)
    }
}

/// The key under which a resource whose references are resolved is found.
pub(super) fn identity(resource: &Resource) -> Key {
    match resource.key() {
        // A name has one record of each type, alias or not.
        Key { kind: Kind::DnsPlaceholder, name } => Key { kind: Kind::DnsAlias, name },
        key => key,
    }
}

#[derive(Debug, Clone, Default)]
pub struct World {
    pub(super) cluster: String,
    found: BTreeMap<Key, Found>,
    /// Apart, since a shared resource can take over the name of an owned one.
    shared: BTreeMap<Key, Found>,
    keys_by_id: BTreeMap<String, Key>,
    /// Second copies, left by a lost reply or by an older revision.
    pub(super) surplus: Vec<Found>,
    /// Names whose copies cannot be told apart.
    pub(super) ambiguous: BTreeSet<Key>,
    /// The kinds that a lifecycle override kept from being read, and the refusal if there was one.
    pub(super) unread: BTreeMap<Kind, Option<String>>,
}

impl World {
    pub fn new(cluster: &str, found: Vec<Found>, unread: BTreeMap<Kind, Option<String>>) -> Self {
        let used: BTreeSet<String> = found
            .iter()
            // Every VPC has these parts, so they are no sign of use.
            .filter(|found| found.kind().parent() != Some(Kind::Vpc))
            .flat_map(|found| found.resource.links())
            .chain(found.iter().filter_map(|found| match &found.resource {
                Resource::DhcpOptionsAssociation(association) => Some(&association.options),
                _ => None,
            }))
            .map(|link| link.label().to_owned())
            .collect();
        // A volume can hold data whether or not anything names it.
        let is_used = |found: &Found| found.kind() == Kind::Volume || used.contains(&found.id);
        let standing = |found: &Found| (found.owner, found.details.revision, is_used(found));
        let rank = |found: &Found| (standing(found), found.details.unfinished.is_none());

        let mut world = Self { cluster: cluster.to_owned(), unread, ..Self::default() };
        let mut best = BTreeMap::new();
        for mut candidate in found {
            if matches!(candidate.resource, Resource::Shared(_)) {
                world.record(candidate);
                continue;
            }
            match best.entry(identity(&candidate.resource)) {
                Entry::Vacant(entry) => drop(entry.insert(candidate)),
                // Two look-ups can return the same resource.
                Entry::Occupied(entry) if entry.get().id == candidate.id => {}
                Entry::Occupied(mut entry) => {
                    if is_used(&candidate) && standing(&candidate) == standing(entry.get()) {
                        world.ambiguous.insert(entry.key().clone());
                    }
                    if rank(&candidate) > rank(entry.get()) {
                        std::mem::swap(entry.get_mut(), &mut candidate);
                    }
                    world.surplus.push(candidate);
                }
            }
        }
        best.into_values().for_each(|found| world.record(found));
        world
    }

    /// The id, ARN or name that AWS calls take for a resource, if it exists.
    pub fn id<'a>(&'a self, link: &'a Ref) -> Option<&'a str> {
        match link {
            Ref::Id(id) => Some(id),
            Ref::Named(_) => self.target(link).map(|found| found.id.as_str()),
        }
    }

    pub fn dns_name(&self, balancer: &Ref) -> Option<&str> {
        self.target(balancer).map(|found| found.details.dns_name.as_str())
    }

    /// That of the template's latest version.
    pub fn user_data(&self, template: &str) -> Option<&[u8]> {
        match &self.target(&Ref::to(Kind::LaunchTemplate, template))?.resource {
            Resource::LaunchTemplate(template) => Some(&template.user_data.0),
            _ => None,
        }
    }

    /// The latest version of each launch template, by id.
    pub fn template_versions(&self) -> BTreeMap<String, u64> {
        let templates = self.all().filter(|found| found.kind() == Kind::LaunchTemplate);
        templates.map(|found| (found.id.clone(), found.details.revision)).collect()
    }

    pub fn target(&self, link: &Ref) -> Option<&Found> {
        match link {
            Ref::Named(key) => self.shared.get(key).or_else(|| self.found.get(key)),
            Ref::Id(id) => self.found.get(self.keys_by_id.get(id)?),
        }
    }

    pub(super) fn is_ours(&self, link: &Ref) -> bool {
        self.target(link).is_some_and(|found| found.owner == Owner::Provider)
    }

    pub(super) fn find(&self, resolved: &Resource) -> Option<&Found> {
        match resolved {
            Resource::Shared(_) => self.shared.get(&resolved.key()),
            _ => self.found.get(&identity(resolved)),
        }
    }

    /// All but the shared resources and the surplus.
    pub(super) fn all(&self) -> impl Iterator<Item = &Found> {
        self.found.values()
    }

    pub(super) fn all_shared(&self) -> impl Iterator<Item = &Found> {
        self.shared.values()
    }

    pub(super) fn is_read(&self, kind: Kind) -> bool {
        let is_skipped = |unread: &Kind| unread.task() == kind.task();
        !self.unread.keys().any(is_skipped)
            && kind.parent().is_none_or(|parent| self.is_read(parent))
    }

    /// The name of what a reference points to, or else its id.
    pub(super) fn name_of<'a>(&'a self, link: &'a Ref) -> &'a str {
        self.keys_by_id.get(link.label()).map_or(link.label(), |key| &key.name)
    }

    pub(super) fn display_key(&self, found: &Found) -> Key {
        found.resource.key_with(&|link| self.name_of(link))
    }

    /// The resource as AWS would have it: with ids in place of the names of what exists.
    pub(super) fn resolve(&self, wanted: &Resource) -> Resource {
        let mut resolved = wanted.clone();
        for link in resolved.links_mut() {
            if matches!(link, Ref::Named(key) if !key.kind.is_addressed_by_name())
                && let Some(found) = self.target(link)
            {
                *link = Ref::id(&found.id);
            }
        }
        if let Resource::Subnet(subnet) = &mut resolved
            && let Some(cidr) = &mut subnet.ipv6_cidr
        {
            let block = self.find(&VpcIpv6Block { vpc: subnet.vpc.clone() }.into());
            let within = block.and_then(|block| block.details.ipv6_cidr);
            if let Some(net) = cidr.parse().ok().or_else(|| numbered_block(within?, cidr)) {
                *cidr = net.to_string();
            }
        }
        resolved
    }

    pub(super) fn record(&mut self, found: Found) {
        let key = identity(&found.resource);
        if matches!(found.resource, Resource::Shared(_)) {
            self.shared.insert(key, found);
            return;
        }
        if key.kind.parent().is_none()
            && key.kind != Kind::DnsAlias
            && !key.kind.is_addressed_by_name()
        {
            self.keys_by_id.insert(found.id.clone(), key.clone());
        }
        self.found.insert(key, found);
    }

    pub(super) fn forget(&mut self, gone: &Found) {
        let key = identity(&gone.resource);
        self.surplus.retain(|found| found.id != gone.id);
        if self.found.get(&key).is_some_and(|found| found.id == gone.id) {
            self.found.remove(&key);
        }
    }
}

/// The block that `/64#1a` names within another.
fn numbered_block(within: Ipv6Net, notation: &str) -> Option<Ipv6Net> {
    let (length, number) = notation.strip_prefix('/')?.split_once('#')?;
    let length: u8 = length.parse().ok()?;
    let size = 1u128.checked_shl(128u32.checked_sub(length.into())?)?;
    let offset = u128::from_str_radix(number, 16).ok()?.checked_mul(size)?;
    let address = Ipv6Addr::from(u128::from(within.network()).checked_add(offset)?);
    Ipv6Net::new(address, length).ok().filter(|block| within.contains(block))
}
