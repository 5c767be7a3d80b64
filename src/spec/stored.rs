//! What is added to a user's spec on its way into the state store, and taken off on the way back.

use std::collections::BTreeSet;

use serde_json::Value;

use super::assign::{STABLE, assign};
use super::shape::{Object, SpecValue};
use super::unset::OrSet;
use super::{Cluster, ClusterSpec, Metadata, v1alpha2};
use crate::facts::Facts;
use crate::problem::Problem;

/// The cluster as it stood before an update.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub configured: &'a Cluster,
    pub stored: &'a Cluster,
}

/// The spec to store: the configured one, with assigned values and safe defaults.
///
/// On an update, what both configurations leave unset stays as it is stored, so an adopted cluster
/// gains no default. What was removed returns to its default, unless it cannot change.
pub fn for_store(
    configured: &Cluster,
    config_base: &str,
    previous: Option<Previous<'_>>,
    facts: &Facts,
) -> Result<Cluster, Problem> {
    let configured = &as_read(configured)?;
    let mut cluster = configured.clone();
    if let Some(previous) = previous {
        keep_fixed_values(&mut cluster, previous.stored);
    }
    add_safe_defaults(&mut cluster.spec);
    if let Some(Previous { configured: before, stored }) = previous {
        let mut spec = cluster.spec.to_json();
        let [now, before] = [configured, &as_read(before)?].map(explicit_values);
        keep_unset(&mut spec, &now, &before, &lasting_values(stored, configured));
        cluster.spec = ClusterSpec::from_json(&spec)?;
    }
    cluster.spec.config_store.base.or_set(config_base);
    assign(&mut cluster, facts)?;
    Ok(cluster)
}

/// `configured` if the store holds what [`for_store`] makes of it, and else with the store's edits.
pub fn as_configured(stored: &Cluster, configured: &Cluster) -> Cluster {
    let Metadata { labels, annotations, .. } = stored.metadata.clone();
    let metadata = Metadata { labels, annotations, ..configured.metadata.clone() };
    // A configuration that could not be stored has nothing to hide behind.
    let spec = edited_spec(stored, configured).unwrap_or_else(|_| stored.spec.clone());
    Cluster { metadata: Metadata { name: stored.name().to_owned(), ..metadata }, spec }
}

fn edited_spec(stored: &Cluster, configured: &Cluster) -> Result<ClusterSpec, Problem> {
    let mut expected = configured.clone();
    expected.metadata.name = stored.name().to_owned();
    keep_fixed_values(&mut expected, stored);
    if matches!(expected.spec.kubernetes_version.as_str(), "" | STABLE) {
        expected.spec.kubernetes_version.clone_from(&stored.spec.kubernetes_version);
    }
    let expected = for_store(&expected, "", None, &Facts::default())?;

    let [expected, stored] = [as_read(&expected)?, as_read(stored)?].map(|it| it.spec.to_json());
    ClusterSpec::from_json(&with_edits(&configured.spec.to_json(), &expected, &stored))
}

/// The cluster as the store gives it back: a setting that has two names then has just one.
fn as_read(cluster: &Cluster) -> Result<Cluster, Problem> {
    v1alpha2::read_cluster(&v1alpha2::write_cluster(cluster))
}

/// RBAC needs no line here: it is kOps's own default.
fn add_safe_defaults(spec: &mut ClusterSpec) {
    spec.kubelet.get_or_insert_default().anonymous_auth.or_set(false);
    for member in spec.etcd_cluster.iter_mut().flat_map(|etcd| &mut etcd.member) {
        member.encrypted_volume.or_set(true);
    }
}

/// What AWS cannot change in place has no default to return to. Nor has authorization: the change to
/// RBAC locks workloads out, so it has to be asked for.
fn keep_fixed_values(cluster: &mut Cluster, stored: &Cluster) {
    if cluster.spec.authorization.is_none() {
        cluster.spec.authorization.clone_from(&stored.spec.authorization);
    }
    cluster.spec.config_store.base.or_set(&stored.spec.config_store.base);
    for etcd in &mut cluster.spec.etcd_cluster {
        for member in &mut etcd.member {
            let mut members = stored.etcd_cluster(&etcd.name).into_iter().flat_map(|it| &it.member);
            let old = members.find(|old| old.name == member.name);
            member.encrypted_volume =
                member.encrypted_volume.or(old.and_then(|it| it.encrypted_volume));
        }
    }
    let (networking, old) = (&mut cluster.spec.networking, &stored.spec.networking);
    let same_range =
        networking.network_cidr.is_empty() || networking.network_cidr == old.network_cidr;
    if networking.network_id != old.network_id || !same_range {
        return;
    }
    networking.network_cidr.or_set(&old.network_cidr);
    networking.non_masquerade_cidr.or_set(&old.non_masquerade_cidr);
    for subnet in &mut networking.subnet {
        if let Some(old) = stored.subnet(&subnet.name).filter(|old| old.id == subnet.id) {
            subnet.cidr.or_set(&old.cidr);
        }
    }
}

fn explicit_values(configured: &Cluster) -> Value {
    let mut spec = configured.spec.to_json();
    if configured.spec.kubernetes_version == STABLE {
        spec["kubernetesVersion"] = Value::Null;
    }
    spec
}

/// The stored spec without what follows from other settings, and so is worked out again.
fn lasting_values(stored: &Cluster, configured: &Cluster) -> Value {
    let mut spec = stored.spec.clone();
    if spec.api.public_name == stored.default_public_name() {
        spec.api.public_name.clear();
    }
    if let Some(proxy) = &mut spec.networking.egress_proxy {
        proxy.proxy_excludes.clear();
    }
    if configured.spec.authorization.is_some() {
        spec.authorization = None;
    }
    // The ranges of another network are of no use.
    let mut ranges = configured.clone();
    keep_fixed_values(&mut ranges, stored);
    let networking = &mut spec.networking;
    networking.network_cidr.clone_from(&ranges.spec.networking.network_cidr);
    networking.non_masquerade_cidr.clone_from(&ranges.spec.networking.non_masquerade_cidr);
    for subnet in &mut networking.subnet {
        subnet.cidr = ranges.subnet(&subnet.name).map(|it| it.cidr.clone()).unwrap_or_default();
    }
    spec.to_json()
}

/// The item of a list that has the same name as `item`.
fn namesake<'a>(list: &'a Value, item: &Value) -> &'a Value {
    let mut same = list.as_array().into_iter().flatten().filter(|it| it["name"] == item["name"]);
    match (same.next(), same.next()) {
        (Some(only), None) if item["name"].is_string() => only,
        _ => &Value::Null,
    }
}

fn keep_unset(target: &mut Value, now: &Value, before: &Value, stored: &Value) {
    match target {
        Value::Object(entries) => {
            let stored_keys = stored.as_object().into_iter().flat_map(Object::keys);
            let keys: BTreeSet<_> = entries.keys().chain(stored_keys).cloned().collect();
            for key in keys {
                if now[&key].is_null() && before[&key].is_null() {
                    entries.insert(key.clone(), stored[&key].clone());
                } else if let Some(value) = entries.get_mut(&key) {
                    keep_unset(value, &now[&key], &before[&key], &stored[&key]);
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                let [now, before, stored] = [now, before, stored].map(|list| namesake(list, item));
                if !stored.is_null() {
                    keep_unset(item, now, before, stored);
                }
            }
        }
        _ => {}
    }
}

/// `configured`, but with the stored value wherever that is not the expected one.
fn with_edits(configured: &Value, expected: &Value, stored: &Value) -> Value {
    match (expected, stored) {
        _ if expected == stored => configured.clone(),
        (Value::Object(expected_entries), Value::Object(stored_entries)) => {
            let configured_keys = configured.as_object().into_iter().flat_map(Object::keys);
            let keys = expected_entries.keys().chain(stored_entries.keys()).chain(configured_keys);
            let edited: Object = (keys.collect::<BTreeSet<_>>().into_iter())
                .map(|key| {
                    (key.clone(), with_edits(&configured[key], &expected[key], &stored[key]))
                })
                .filter(|(_, value)| !value.is_null())
                .collect();
            if edited.is_empty() && configured.is_null() { Value::Null } else { edited.into() }
        }
        (Value::Array(_), Value::Array(items)) => (items.iter())
            .map(|item| with_edits(namesake(configured, item), namesake(expected, item), item))
            .collect(),
        _ => stored.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::examples::cluster;

    fn store(configured: &Cluster, previous: Option<(&Cluster, &Cluster)>) -> Cluster {
        let previous = previous.map(|(configured, stored)| Previous { configured, stored });
        let stored = for_store(configured, "s3://b/a", previous, &Facts::default()).unwrap();
        let stored = as_read(&stored).unwrap();
        assert_eq!(as_configured(&stored, configured), *configured);
        stored
    }

    fn cidrs(cluster: &Cluster) -> Vec<&str> {
        cluster.spec.networking.subnet.iter().map(|subnet| subnet.cidr.as_str()).collect()
    }

    fn anonymous_kubelet(cluster: &Cluster) -> Option<bool> {
        cluster.spec.kubelet.as_ref()?.anonymous_auth
    }

    fn subnets(names: &[&str]) -> String {
        let subnet = |name: &&str| {
            let (kind, letter) = name.split_once('-').unwrap();
            format!("{{name: {name}, type: {kind}, zone: eu-west-1{letter}}}, ")
        };
        format!("subnets: [{}]", names.iter().map(subnet).collect::<String>())
    }

    #[test]
    fn a_new_cluster_gets_ranges_and_safe_defaults() {
        let stored = store(&cluster(&subnets(&["Private-b", "Private-a", "Utility-a"])), None);
        assert_eq!(cidrs(&stored), ["172.20.128.0/18", "172.20.64.0/18", "172.20.0.0/21"]);
        assert_eq!(anonymous_kubelet(&stored), Some(false));
        assert_eq!(stored.spec.etcd_cluster[0].member[0].encrypted_volume, Some(true));
        assert!(stored.spec.authorization.unwrap().rbac.is_some());
        assert_eq!(stored.spec.api.public_name, "api.a.example.com");
    }

    #[test]
    fn assigned_ranges_stay_when_a_subnet_is_added() {
        let before = cluster(&subnets(&["Public-b", "Public-c", "Public-d"]));
        let after = cluster(&subnets(&["Public-a", "Public-b", "Public-c", "Public-d"]));
        let first = store(&before, None);
        let second = store(&after, Some((&before, &first)));
        assert_eq!(cidrs(&second), [&["172.20.192.0/18"], &cidrs(&first)[..]].concat());
    }

    #[test]
    fn an_adopted_cluster_keeps_what_it_has() {
        let configured = cluster("kubernetesVersion: stable");
        let mut adopted = store(&configured, None);
        adopted.spec.kubernetes_version = "1.31.2".into();
        adopted.spec.kubelet = None;
        adopted.spec.etcd_cluster[0].member[0].encrypted_volume = None;
        assert_eq!(store(&configured, Some((&configured, &adopted))), adopted);
    }

    #[test]
    fn a_removed_setting_returns_to_its_default() {
        let plain = cluster("{}");
        for setting in [
            "kubelet: {anonymousAuth: true, maxPods: 9}",
            "topology: {dns: {type: None}}",
            "egressProxy: {httpProxy: {host: proxy}, excludes: corp}",
            "kubeAPIServer: {oidcClientID: x}",
            "cloudLabels: {team: x}",
        ] {
            let (special, fresh) = (cluster(setting), store(&plain, None));
            let stored = store(&special, Some((&plain, &fresh)));
            assert_eq!(stored, store(&special, None), "{setting}");
            assert_eq!(store(&plain, Some((&special, &stored))), fresh, "{setting}");
        }
    }

    #[test]
    fn an_edit_in_the_store_shows() {
        let configured = cluster("{}");
        let mut stored = store(&configured, None);
        stored.spec.kubelet.as_mut().unwrap().anonymous_auth = Some(true);
        stored.spec.ssh_access = vec!["0.0.0.0/0".into()];
        let edited = cluster("{kubelet: {anonymousAuth: true}, sshAccess: [0.0.0.0/0]}");
        assert_eq!(as_configured(&stored, &configured), edited);
        assert_eq!(anonymous_kubelet(&store(&configured, Some((&edited, &stored)))), Some(false));
    }
}
