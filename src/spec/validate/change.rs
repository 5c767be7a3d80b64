//! Changes that a running cluster would not survive, or that AWS cannot make.

use ipnet::IpNet;

use super::report::At;
use crate::release::KubernetesVersion;
use crate::spec::queries::loose_version;
use crate::spec::{Cluster, EtcdClusterSpec, EtcdMemberSpec, InstanceGroup};

pub fn check(at: &At, before: &Cluster, after: &Cluster) {
    let [old, new] =
        [before, after].map(|it| KubernetesVersion::parse(&it.spec.kubernetes_version));
    if let (Ok(old), Ok(new)) = (old, new) {
        one_minor_up(&at.field("kubernetes_version"), &old.0, &new.0);
    }
    let (old, new) = (&before.spec.config_store, &after.spec.config_store);
    for (field, old, new) in [
        ("config_store.base", &old.base, &new.base),
        ("config_store.keypairs", &old.keypairs, &new.keypairs),
        ("config_store.secrets", &old.secrets, &new.secrets),
    ] {
        fixed(at, field, old.trim_end_matches('/'), new.trim_end_matches('/'));
    }
    networking(&at.field("networking"), before, after);

    for old in &before.spec.etcd_cluster {
        let message = format!("has lost {}, and would lose its data. Put it back.", old.name);
        at.refuse_if(after.etcd_cluster(&old.name).is_none(), "etcd_cluster", message);
    }
    for (at, new) in at.each("etcd_cluster", &after.spec.etcd_cluster) {
        if let Some(old) = before.etcd_cluster(&new.name) {
            etcd(&at, old, new);
        }
    }
}

pub fn group(at: &At, before: &InstanceGroup, after: &InstanceGroup) {
    let is_static = |group: &InstanceGroup| group.spec.min_size > Some(0);
    at.refuse_if(
        before.is_karpenter_managed()
            && after.is_karpenter_managed()
            && is_static(before) != is_static(after),
        "min_size",
        "cannot go between none and a count, since Karpenter refuses that change to a pool. \
         Give the group a new name.",
    );
}

fn fixed(at: &At, field: &str, old: &str, new: &str) {
    let message = format!("cannot change from {old:?} to {new:?} once it is built. Put it back.");
    at.refuse_if(old != new, field, message);
}

fn one_minor_up(at: &At, old: &semver::Version, new: &semver::Version) {
    let (major, minor) = (old.major, old.minor);
    at.refuse_unless(
        new.major == major && matches!(new.minor.checked_sub(minor), Some(0 | 1)),
        format!(
            "is {new}, but the cluster runs {old}. It can stay on {major}.{minor} or go up to \
             {major}.{}, one minor at a time.",
            minor.saturating_add(1)
        ),
    );
}

fn networking(at: &At, before: &Cluster, after: &Cluster) {
    let (old, new) = (&before.spec.networking, &after.spec.networking);
    fixed(at, "network_id", &old.network_id, &new.network_id);
    fixed(at, "network_cidr", &old.network_cidr, &new.network_cidr);
    fixed(
        at,
        "service_cluster_ip_range",
        &old.service_cluster_ip_range,
        &new.service_cluster_ip_range,
    );
    at.refuse_if(before.region() != after.region(), "subnet", "cannot move to another region");
    at.refuse_if(
        before.is_ipv6_only() != after.is_ipv6_only(),
        "non_masquerade_cidr",
        "cannot change between IPv4 and IPv6 once the cluster is built",
    );
    // Nodes keep the ranges that they were given, unless the VPC gives pods their addresses.
    if let (Ok(old), Ok(new)) = (old.pod_cidr.parse::<IpNet>(), new.pod_cidr.parse::<IpNet>())
        && after.spec.networking.amazon_vpc.is_none()
        && !after.uses_cilium_eni()
    {
        let message = format!("is {new}, but must still cover the {old} that pods use");
        at.refuse_if(!new.contains(&old), "pod_cidr", message);
    }
    for (at, new) in at.each("subnet", &new.subnet) {
        let made = |id: &str| id.is_empty() && new.id.is_empty();
        if let Some(old) = before.subnet(&new.name).filter(|old| made(&old.id)) {
            fixed(&at, "zone", &old.zone, &new.zone);
            fixed(&at, "cidr", &old.cidr, &new.cidr);
        }
    }
}

fn etcd(at: &At, old: &EtcdClusterSpec, new: &EtcdClusterSpec) {
    if let (Some(old), Some(new)) = (loose_version(&old.version), loose_version(&new.version)) {
        one_minor_up(&at.field("version"), &old, &new);
    }
    let mut kept = 0;
    for (at, new) in at.each("member", &new.member) {
        if let Some(old) = old.member.iter().find(|old| old.name == new.name) {
            member(&at, old, new);
            kept += 1;
        }
    }
    let count = old.member.len();
    at.refuse_if(
        kept * 2 <= count,
        "member",
        format!(
            "keeps {kept} of the {count} members that run now, so etcd would lose its quorum. Keep \
             more than half of them, by name."
        ),
    );
}

fn member(at: &At, old: &EtcdMemberSpec, new: &EtcdMemberSpec) {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    fixed(at, "instance_group", &text(&old.instance_group), &text(&new.instance_group));
    fixed(at, "kms_key_id", &text(&old.kms_key_id), &text(&new.kms_key_id));
    let [was, is] =
        [old, new].map(|member| member.encrypted_volume.unwrap_or_default().to_string());
    fixed(at, "encrypted_volume", &was, &is);
    if let (Some(old), Some(new)) = (old.volume_size, new.volume_size) {
        at.refuse_if(new < old, "volume_size", format!("cannot shrink. Keep at least {old}."));
    }
}
