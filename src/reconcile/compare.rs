//! The settings in which a found resource differs from the wanted one, whose references are resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde_json::Value;

use super::{Field, Found, World, documents};
use crate::resources::*;

const UNSET: &str = "(unset)";

/// Whether an update has more to do than set tags.
pub fn settings_differ(found: &Found, resolved: &Resource) -> bool {
    !settings(found, resolved, &World::default()).is_empty()
}

/// The wanted tags that the resource lacks, or has with another value.
pub fn missing_tags(found: &Found, wanted: &Resource) -> Tags {
    let present = |key| found.resource.tags().and_then(|tags| tags.get(key));
    let wanted = wanted.tags().into_iter().flatten();
    let missing = wanted.filter(|(key, value)| present(*key) != Some(value));
    missing.map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub(super) fn tags(found: &Found, wanted: &Resource, stale: &[String]) -> Vec<Field> {
    let missing = missing_tags(found, wanted);
    let field = |key: &String| Field {
        name: format!("tags[{key:?}]"),
        old: show(&found.resource.tags().and_then(|tags| tags.get(key))),
        new: show(&missing.get(key)),
        immutable: false,
    };
    missing.keys().chain(stale).map(field).collect()
}

/// Compares the named fields of two values of one type.
macro_rules! compare {
    ($fields:ident.$how:ident($old:ident, $new:ident): $($field:ident),+) => {{
        $($fields.$how(stringify!($field), &$old.$field, &$new.$field);)+
    }};
}

pub(super) fn settings(found: &Found, resolved: &Resource, world: &World) -> Vec<Field> {
    use Resource as R;
    let mut fields = Fields { world, list: vec![] };
    if let Some(state) = found.details.unfinished {
        fields.push("state", state.to_owned(), "ready".to_owned(), false);
    }
    match (&found.resource, resolved) {
        (R::Vpc(old), R::Vpc(new)) => {
            compare!(fields.fixed(old, new): cidr);
            compare!(fields.value(old, new): dns_support, dns_hostnames);
        }
        (R::DhcpOptions(old), R::DhcpOptions(new)) => {
            compare!(fields.fixed(old, new): domain_name, domain_name_servers);
        }
        (R::DhcpOptionsAssociation(old), R::DhcpOptionsAssociation(new)) => {
            compare!(fields.link(old, new): options);
        }
        (R::Subnet(old), R::Subnet(new)) => fields.subnet(old, new),
        (R::InternetGateway(old), R::InternetGateway(new))
            if found.details.unfinished.is_none() =>
        {
            compare!(fields.fixed_link(old, new): vpc);
        }
        (
            R::EgressOnlyGateway(EgressOnlyGateway { vpc: old, .. }),
            R::EgressOnlyGateway(EgressOnlyGateway { vpc: new, .. }),
        )
        | (
            R::RouteTable(RouteTable { vpc: old, .. }),
            R::RouteTable(RouteTable { vpc: new, .. }),
        )
        | (
            R::SecurityGroup(SecurityGroup { vpc: old, .. }),
            R::SecurityGroup(SecurityGroup { vpc: new, .. }),
        ) => {
            fields.fixed_link("vpc", old, new);
        }
        (R::Route(old), R::Route(new)) => {
            fields.link("target", old.target.link(), new.target.link())
        }
        (R::RouteTableAssociation(old), R::RouteTableAssociation(new)) => {
            compare!(fields.link(old, new): table);
        }
        (R::NatGateway(old), R::NatGateway(new)) => {
            compare!(fields.fixed_link(old, new): subnet, address);
        }
        (R::Role(old), R::Role(new)) => {
            compare!(fields.document(old, new): trust_policy);
            compare!(fields.value(old, new): permissions_boundary);
        }
        (R::RolePolicy(old), R::RolePolicy(new)) => compare!(fields.document(old, new): document),
        (R::InstanceProfileRole(old), R::InstanceProfileRole(new)) => {
            compare!(fields.link(old, new): role);
        }
        (R::OidcProvider(old), R::OidcProvider(new)) => {
            compare!(fields.value(old, new): client_ids, thumbprints);
        }
        (R::Volume(old), R::Volume(new)) => {
            compare!(fields.fixed(old, new): zone);
            fields.volume(&old.disk, &new.disk.effective());
        }
        (R::LaunchTemplate(old), R::LaunchTemplate(new)) => {
            fields.launch_template(&old.effective(), &new.effective());
            fields.entries("instance_tags", &found.details.launch_tags, &new.tags);
        }
        (R::AutoScalingGroup(old), R::AutoScalingGroup(new)) => fields.auto_scaling_group(old, new),
        (R::LifecycleHook(old), R::LifecycleHook(new)) => {
            compare!(fields.value(old, new): transition, default_result, heartbeat_timeout);
        }
        (R::WarmPool(old), R::WarmPool(new)) => {
            compare!(fields.value(old, new): min_size, max_size)
        }
        (R::NetworkLoadBalancer(old), R::NetworkLoadBalancer(new)) => {
            fields.network_balancer(old, new)
        }
        (R::Listener(old), R::Listener(new)) => {
            compare!(fields.link(old, new): target_group);
            compare!(fields.value(old, new): certificate);
            if new.ssl_policy.is_some() {
                compare!(fields.value(old, new): ssl_policy);
            }
        }
        (R::TargetGroup(old), R::TargetGroup(new)) => {
            compare!(fields.fixed_link(old, new): vpc);
            compare!(fields.fixed(old, new): protocol, port);
            compare!(fields.value(old, new): health_check);
            let mut listed = old.attributes.clone();
            listed.retain(|key, _| new.attributes.contains_key(key));
            fields.entries("attributes", &listed, &new.attributes);
        }
        (R::ClassicLoadBalancer(old), R::ClassicLoadBalancer(new)) => {
            compare!(fields.fixed(old, new): internal);
            compare!(fields.links(old, new): subnets, security_groups);
            compare!(fields.entries(old, new): listeners);
            compare!(fields.value(old, new): health_check, idle_timeout, connection_draining, cross_zone);
            fields.access_log(&old.access_log, &new.access_log);
        }
        (R::DnsZone(old), R::DnsZone(DnsZone { private_vpc: Some(vpc), .. })) => {
            fields.links("private_vpc", old.private_vpc.as_slice(), std::slice::from_ref(vpc));
        }
        (R::DnsAlias(old), R::DnsAlias(new)) => compare!(fields.link(old, new): balancer),
        (R::DnsPlaceholder(old), R::DnsAlias(new)) => {
            fields.link("balancer", &Ref::id(&old.value), &new.balancer);
        }
        (R::Queue(old), R::Queue(new)) => {
            compare!(fields.value(old, new): retention_seconds);
            compare!(fields.document(old, new): policy);
        }
        (R::EventRule(old), R::EventRule(new)) => compare!(fields.document(old, new): pattern),
        (R::EventTarget(old), R::EventTarget(new)) => compare!(fields.link(old, new): queue),
        // The key of any other kind says all that there is to it.
        _ => {}
    }
    fields.list
}

fn show(value: &dyn Debug) -> String {
    let text = format!("{value:?}");
    match text.strip_prefix("Some(").and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => inner.to_owned(),
        None if text == "None" => UNSET.to_owned(),
        None => text,
    }
}

struct Fields<'a> {
    world: &'a World,
    list: Vec<Field>,
}

impl Fields<'_> {
    fn push(&mut self, name: &str, old: String, new: String, immutable: bool) {
        self.list.push(Field { name: name.to_owned(), old, new, immutable });
    }

    /// Marks what `compare` finds as something that AWS cannot change.
    fn immutably(&mut self, compare: impl FnOnce(&mut Self)) {
        let known = self.list.len();
        compare(self);
        self.list.iter_mut().skip(known).for_each(|field| field.immutable = true);
    }

    fn value<T: PartialEq + Debug>(&mut self, name: &str, old: &T, new: &T) {
        if old != new {
            self.push(name, show(old), show(new), false);
        }
    }

    fn fixed<T: PartialEq + Debug>(&mut self, name: &str, old: &T, new: &T) {
        self.immutably(|fields| fields.value(name, old, new));
    }

    fn entries<K: Ord + Debug, V: PartialEq + Debug>(
        &mut self,
        name: &str,
        old: &BTreeMap<K, V>,
        new: &BTreeMap<K, V>,
    ) {
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            self.value(&format!("{name}[{key:?}]"), &old.get(key), &new.get(key));
        }
    }

    fn document(&mut self, name: &str, old: &Value, new: &Value) {
        if let Some((old, new)) = documents::difference(old, new) {
            self.push(name, old, new, false);
        }
    }

    fn link(&mut self, name: &str, old: &Ref, new: &Ref) {
        self.links(name, std::slice::from_ref(old), std::slice::from_ref(new));
    }

    fn fixed_link(&mut self, name: &str, old: &Ref, new: &Ref) {
        self.immutably(|fields| fields.link(name, old, new));
    }

    fn links(&mut self, name: &str, old: &[Ref], new: &[Ref]) {
        if labels(old) != labels(new) {
            let names = |links: &[Ref]| {
                let names: Vec<_> = links.iter().map(|link| self.world.name_of(link)).collect();
                if names.is_empty() { UNSET.to_owned() } else { names.join(" + ") }
            };
            self.push(name, names(old), names(new), false);
        }
    }

    fn subnet(&mut self, old: &Subnet, new: &Subnet) {
        compare!(self.fixed_link(old, new): vpc);
        compare!(self.fixed(old, new): zone);
        let network = |subnet: &Subnet| subnet.cidr.as_deref().map(canonical_cidr);
        self.fixed("cidr", &network(old), &network(new));
        match (&old.ipv6_cidr, &new.ipv6_cidr) {
            (Some(_), Some(_)) => compare!(self.fixed(old, new): ipv6_cidr),
            _ => compare!(self.value(old, new): ipv6_cidr),
        }
        compare!(self.value(old, new): assign_ipv6_on_creation, resource_based_naming);
    }

    /// EC2 reports a value for each setting that was left to it, and may encrypt by default.
    fn volume(&mut self, old: &Disk, new: &Disk) {
        match new.size_gib < old.size_gib {
            true => compare!(self.fixed(old, new): size_gib),
            false => compare!(self.value(old, new): size_gib),
        }
        compare!(self.value(old, new): volume_type);
        if new.iops.is_some() {
            compare!(self.value(old, new): iops);
        }
        if new.throughput.is_some() {
            compare!(self.value(old, new): throughput);
        }
        if new.encrypted {
            compare!(self.fixed(old, new): encrypted);
        }
        // It reports a key by its ARN, which ends in its id but shows no alias.
        if let (Some(arn), Some(key)) = (&old.kms_key, &new.kms_key)
            && !(key.contains("alias/") || arn.ends_with(key))
        {
            self.fixed("kms_key", arn, key);
        }
    }

    fn launch_template(&mut self, old: &LaunchTemplate, new: &LaunchTemplate) {
        compare!(self.value(old, new): image_id, instance_type, associate_public_ip, ipv6_address_count);
        compare!(self.value(old, new): ebs_optimized, detailed_monitoring, cpu_credits, tenancy, spot);
        compare!(self.value(old, new): metadata_tokens, metadata_hop_limit, metadata_ipv6);
        compare!(self.entries(old, new): block_devices);
        compare!(self.links(old, new): security_groups);
        self.links("key_pair", old.key_pair.as_slice(), new.key_pair.as_slice());
        self.links(
            "instance_profile",
            old.instance_profile.as_slice(),
            new.instance_profile.as_slice(),
        );
        if old.user_data != new.user_data {
            self.push("user_data", "(hidden)".to_owned(), "(changed)".to_owned(), false);
        }
    }

    fn auto_scaling_group(&mut self, old: &AutoScalingGroup, new: &AutoScalingGroup) {
        compare!(self.link(old, new): launch_template);
        compare!(self.links(old, new): subnets, target_groups, classic_load_balancers);
        compare!(self.value(old, new): min_size, max_size, metrics, suspended_processes);
        compare!(self.value(old, new): protect_from_scale_in, capacity_rebalance, max_instance_lifetime);
        self.value("mixed_instances", &old.effective_mix(), &new.effective_mix());
    }

    fn network_balancer(&mut self, old: &NetworkLoadBalancer, new: &NetworkLoadBalancer) {
        compare!(self.fixed(old, new): internal);
        compare!(self.value(old, new): dual_stack, cross_zone);
        self.access_log(&old.access_log, &new.access_log);
        // One that was created without security groups can never have any.
        match old.security_groups.is_empty() {
            true => self.immutably(|fields| compare!(fields.links(old, new): security_groups)),
            false => compare!(self.links(old, new): security_groups),
        }
        self.links("subnets", &old.subnet_links(), &new.subnet_links());
        for new in &new.subnets {
            if let Some(old) = old.subnets.iter().find(|old| old.subnet == new.subnet) {
                compare!(self.fixed(old, new): allocation_id);
                if new.private_ipv4_address.is_some() {
                    compare!(self.fixed(old, new): private_ipv4_address);
                }
            }
        }
    }

    fn access_log(&mut self, old: &Option<AccessLog>, new: &Option<AccessLog>) {
        let place = |log: &AccessLog| format!("{}/{}", log.bucket, log.prefix);
        self.value("access_log", &old.as_ref().map(place), &new.as_ref().map(place));
        let interval = |log: &Option<AccessLog>| log.as_ref()?.interval_minutes;
        if let (Some(old), Some(new @ 1..)) = (interval(old), interval(new)) {
            self.value("access_log.interval", &old, &new);
        }
    }
}
