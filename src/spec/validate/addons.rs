//! What add-ons need of each other and of the cluster.

use super::hosts;
use super::report::At;
use crate::spec::{AwsSpec, Cluster};

pub fn needs_cert_manager(at: &At, cluster: &Cluster, field: &str, enabled: Option<bool>) {
    let has_it = cluster.spec.cert_manager.as_ref().is_some_and(|it| it.enabled == Some(true));
    at.refuse_if(enabled == Some(true) && !has_it, field, "needs cert_manager to be enabled");
}

pub fn check(at: &At, cluster: &Cluster) {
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
    if let Some(aws) = cluster.aws() {
        aws_addons(&at.field("cloud_provider.aws"), aws, cluster);
    }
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
