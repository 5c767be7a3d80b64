//! The cluster's name, its stores, etcd, permissions and add-ons.

use serde_json::Value;

use super::hosts;
use super::report::At;
use crate::release::Release;
use crate::release::node::Etcd;
use crate::spec::{AwsSpec, Cluster, ClusterSpec, Map};

const ROLE_KEYS: [&str; 4] = ["control-plane", "apiserver", "node", "bastion"];

pub fn check(at: &At, cluster: &Cluster, release: Option<&Release>) {
    let spec = &cluster.spec;
    name(&at.field("name"), cluster);
    stores(at, spec);
    etcd(at, cluster, release);
    permissions(at, spec);
    issuer_discovery(&at.field("service_account_issuer_discovery"), spec);
    addons(at, cluster);
    if let Some(aws) = cluster.aws() {
        aws_addons(&at.field("cloud_provider.aws"), aws, cluster);
    }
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

fn etcd(at: &At, cluster: &Cluster, release: Option<&Release>) {
    let clusters = &cluster.spec.etcd_cluster;
    let Some(first) = clusters.first() else { return };
    at.refuse_if(cluster.etcd_cluster("main").is_none(), "etcd_cluster", "needs one named main");
    at.unique("etcd_cluster", clusters, |etcd| &etcd.name);
    for (at, etcd) in at.each("etcd_cluster", clusters) {
        let count = etcd.member.len();
        at.refuse_if(
            count > 0 && count % 2 == 0,
            "member",
            format!("lists {count}, but etcd's quorum needs an odd number: 1, 3 or 5"),
        );
        at.unique("member", &etcd.member, |member| &member.name);
        for (at, member) in at.each("member", &etcd.member) {
            at.field("name").file_name(&member.name);
        }
        at.refuse_if(
            etcd.version != first.version,
            "version",
            format!(
                "is {:?}, but {} has {:?}. Give all the same.",
                etcd.version, first.name, first.version
            ),
        );
        let Some(release) = release else { continue };
        let names = release.node.etcd_clusters;
        at.refuse_if(
            !etcd.name.is_empty() && !names.contains(&etcd.name.as_str()),
            "name",
            format!("is {:?}, but on {release} must be one of: {}", etcd.name, names.join(", ")),
        );
        if !etcd.version.is_empty() {
            etcd_version(&at.field("version"), &etcd.version, release.node.etcd_versions);
        }
    }
}

fn etcd_version(at: &At, text: &str, minors: &[Etcd]) {
    let given = text.trim_start_matches('v').parse().ok();
    let runs = minors.iter().flat_map(Etcd::all).any(|known| Some(known) == given);
    let newest: Vec<_> = minors.iter().map(|etcd| etcd.newest.to_string()).collect();
    at.refuse_unless(
        runs,
        format!(
            "is {text:?}, which etcd-manager does not run. Use {}, or remove it to get the \
             recommended one.",
            newest.join(" or ")
        ),
    );
}

fn by_role<'a, 't, T>(at: &At<'a>, field: &str, map: &'t Map<T>) -> Vec<(At<'a>, &'t T)> {
    let place = |(role, value): (&String, _)| {
        let at = at.field(field).key(role);
        let message = format!("is not a role. Use one of: {}", ROLE_KEYS.join(", "));
        at.refuse_unless(ROLE_KEYS.contains(&role.as_str()), message);
        (at, value)
    };
    map.iter().map(place).collect()
}

fn policy_statements(at: &At, policy: &str) {
    let has_effect =
        |statement: &Value| statement["Effect"] == "Allow" || statement["Effect"] == "Deny";
    match serde_json::from_str(policy) {
        Ok(Value::Array(statements)) => at.refuse_unless(
            statements.iter().all(has_effect),
            "has a statement whose Effect is neither Allow nor Deny",
        ),
        Ok(_) => at.refuse("must be a JSON list of statements, not a whole policy"),
        Err(error) => at.refuse(format!("is not valid JSON: {error}")),
    }
}

fn permissions(at: &At, spec: &ClusterSpec) {
    for (at, policy) in by_role(at, "additional_policies", &spec.additional_policies) {
        policy_statements(&at, policy);
    }
    for (at, arns) in by_role(at, "external_policies", &spec.external_policies) {
        arns.iter().for_each(|arn| at.arn(arn, &["policy"]));
    }
    if let Some(aws) = spec.authentication.as_ref().and_then(|it| it.aws.as_ref()) {
        let at = at.field("authentication.aws");
        let unread = !aws.identity_mappings.is_empty() && !aws.backend_mode.contains("CRD");
        at.refuse_if(unread, "backend_mode", "must include CRD for identity_mappings to apply");
        for (at, mapping) in at.each("identity_mappings", &aws.identity_mappings) {
            at.field("arn").arn(&mapping.arn, &["role", "user"]);
        }
    }
    let Some(iam) = &spec.iam else { return };
    let (field, accounts) =
        ("iam.service_account_external_permissions", &iam.service_account_external_permissions);
    at.unique(field, accounts, |account| format!("{}/{}", account.namespace, account.name));
    for (at, account) in at.each(field, accounts) {
        let Some(aws) = &account.aws else { continue };
        let both_or_neither = aws.policy_ar_ns.is_empty() == aws.inline_policy.is_empty();
        at.refuse_if(both_or_neither, "aws", "needs either policy ARNs or an inline policy");
        if !aws.inline_policy.is_empty() {
            policy_statements(&at.field("aws.inline_policy"), &aws.inline_policy);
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

pub fn needs_cert_manager(at: &At, cluster: &Cluster, field: &str, enabled: Option<bool>) {
    let has_it = cluster.spec.cert_manager.as_ref().is_some_and(|it| it.enabled == Some(true));
    at.refuse_if(enabled == Some(true) && !has_it, field, "needs cert_manager to be enabled");
}

fn addons(at: &At, cluster: &Cluster) {
    let spec = &cluster.spec;
    let applied_by_pod = cluster.release().is_ok_and(|it| it.capabilities.channels_pod);
    for (at, addon) in at.each("addons", &spec.addons) {
        let is_local = applied_by_pod && addon.manifest.starts_with("file://");
        at.refuse_if(is_local, "manifest", "is a local file, which nodes cannot read. Use a URL.");
    }
    let secure_metrics = spec.metrics_server.as_ref().filter(|it| it.insecure != Some(true));
    needs_cert_manager(at, cluster, "metrics_server", secure_metrics.and_then(|it| it.enabled));
    let snapshots = spec.snapshot_controller.as_ref().and_then(|it| it.enabled);
    needs_cert_manager(at, cluster, "snapshot_controller", snapshots);

    let cert_manager = spec.cert_manager.as_ref().filter(|it| it.enabled == Some(true));
    for (field, needs_role) in [
        ("karpenter.enabled", cluster.uses_karpenter()),
        (
            "cert_manager.hosted_zone_ids",
            cert_manager.is_some_and(|it| !it.hosted_zone_ids.is_empty()),
        ),
    ] {
        at.refuse_if(
            needs_role && !cluster.uses_service_account_roles(),
            field,
            "needs iam.use_service_account_external_permissions to be true",
        );
    }
    at.refuse_if(
        spec.external_dns.as_ref().is_some_and(|dns| dns.provider == "external-dns")
            && !cluster.publishes_dns_records(),
        "external_dns.provider",
        "can be external-dns only with Public or Private DNS, not with None or gossip",
    );
}

fn aws_addons(at: &At, aws: &AwsSpec, cluster: &Cluster) {
    let balancers = aws.load_balancer_controller.as_ref().and_then(|it| it.enabled);
    needs_cert_manager(at, cluster, "load_balancer_controller", balancers);
    let webhook = aws.pod_identity_webhook.as_ref().map(|it| it.enabled);
    needs_cert_manager(at, cluster, "pod_identity_webhook", webhook);

    at.refuse_if(
        cluster.uses_karpenter()
            && aws.node_termination_handler.as_ref().is_some_and(|it| it.enabled != Some(false)),
        "node_termination_handler",
        "cannot run beside Karpenter, which handles interruptions itself. Remove it.",
    );
    if let Some(handler) = cluster.termination_queue() {
        at.refuse_if(
            handler.enable_spot_interruption_draining == Some(false),
            "node_termination_handler.enable_spot_interruption_draining",
            "can be false only if enable_sqs_termination_draining is false too",
        );
        at.refuse_if(
            handler.enable_rebalance_monitoring == Some(true)
                && handler.enable_rebalance_draining != Some(true),
            "node_termination_handler.enable_rebalance_monitoring",
            "needs enable_rebalance_draining while events come from a queue",
        );
    }
    if let Some(pool) = &aws.warm_pool {
        hosts::warm_pool_sizes(at, pool);
        at.refuse_if(
            !pool.additional_images.is_empty(),
            "warm_pool.additional_images",
            "belongs on the instance groups. Move it there.",
        );
    }
}
