//! The cluster's own settings: its name, its stores and its assets.

use super::report::At;
use super::{addons, etcd, hosts, permissions};
use crate::release::Release;
use crate::spec::{Cluster, ClusterSpec};

pub fn check(at: &At, cluster: &Cluster, release: Option<&Release>) {
    let spec = &cluster.spec;
    name(&at.field("name"), cluster);
    stores(at, spec);
    etcd::check(at, cluster, release);
    permissions::check(at, spec);
    issuer_discovery(&at.field("service_account_issuer_discovery"), spec);
    addons::check(at, cluster);
    if let Some(assets) = &spec.assets {
        at.refuse_if(
            assets.container_proxy.is_some() && assets.container_registry.is_some(),
            "assets.container_proxy",
            "cannot be used with container_registry. Keep one of them.",
        );
        assets
            .file_repository
            .iter()
            .for_each(|url| at.field("assets.file_repository").web_url(url));
    }
    hosts::cloud_labels(at, &spec.cloud_labels, None);
    hosts::containerd(at, spec.containerd.as_ref());
    hosts::file_assets(at, &spec.file_assets);
    hosts::hooks(at, &spec.hooks);
    hosts::rolling_update(at, spec.rolling_update.as_ref(), false);
    hosts::sysctl_parameters(at, &spec.sysctl_parameters);
}

pub fn is_dns_name(name: &str) -> bool {
    let is_label = |label: &str| {
        label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
            && !(label.is_empty() || label.starts_with('-') || label.ends_with('-'))
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

fn name(at: &At, cluster: &Cluster) {
    let name = cluster.name();
    at.refuse_unless(
        is_dns_name(name) && (name.contains('.') || cluster.uses_none_dns()),
        format!(
            "is {name:?}, but must be a lower-case DNS name, such as prod.example.com. It may be a \
             single word only if the topology's DNS type is None."
        ),
    );
}

/// The bucket of an `s3://` URL whose path stays within it.
fn s3_bucket<'a>(at: &At, url: &'a str) -> Option<&'a str> {
    let mut segments = url.strip_prefix("s3://").unwrap_or_default().split('/');
    let bucket = segments.next().filter(|bucket| !bucket.is_empty());
    let bucket = bucket.filter(|_| segments.all(|segment| segment != "." && segment != ".."));
    at.refuse_unless(
        bucket.is_some() || url.is_empty(),
        format!("is {url:?}, but must be s3://bucket/path, with no . or .. in the path"),
    );
    bucket
}

fn stores(at: &At, spec: &ClusterSpec) {
    let store = &spec.config_store;
    // The others follow from the base, which may be unknown as yet.
    if s3_bucket(&at.field("config_store.base"), &store.base).is_some() {
        s3_bucket(&at.field("config_store.keypairs"), &store.keypairs);
        s3_bucket(&at.field("config_store.secrets"), &store.secrets);
        for (at, etcd) in at.each("etcd_cluster", &spec.etcd_cluster) {
            let backups = etcd.backups.as_ref().map_or("", |backups| &backups.backup_store);
            s3_bucket(&at.field("backups.backup_store"), backups);
        }
    }
}

fn issuer_discovery(at: &At, spec: &ClusterSpec) {
    let Some(discovery) = &spec.service_account_issuer_discovery else { return };
    let bucket = s3_bucket(&at.field("discovery_store"), &discovery.discovery_store);
    at.refuse_if(
        bucket.is_some_and(|bucket| bucket.contains('.')),
        "discovery_store",
        "names a bucket with dots, which S3's certificate does not cover. Use one without.",
    );
    match (discovery.discovery_store.is_empty(), &discovery.discovery_service) {
        (false, Some(_)) => at.refuse("has both discovery_store and discovery_service. Keep one."),
        (true, None) => at.refuse_if(
            discovery.enable_aws_oidc_provider,
            "enable_aws_oidc_provider",
            "needs a discovery_store or a discovery_service",
        ),
        _ => {}
    }
}
