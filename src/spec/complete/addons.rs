//! Defaults of add-ons.

use super::Context;
use crate::problem::Problem;
use crate::spec::unset::OrSet;
use crate::spec::{AwsSpec, Cluster, ClusterAutoscalerConfig, NodeTerminationHandlerSpec};

/// Where the cluster's DNS service stands in the range of services.
pub(super) const DNS_SERVICE_OFFSET: u8 = 10;

pub(super) fn complete(cluster: &mut Cluster, context: &Context) -> Result<(), Problem> {
    cluster_dns(cluster, context)?;
    let (has_karpenter, spec) = (cluster.uses_karpenter(), &mut cluster.spec);
    spec.cloud_config.get_or_insert_default().manage_storage_classes.or_set(true);
    aws(spec.cloud_provider.aws.get_or_insert_default(), has_karpenter, context);
    if let Some(config) = spec.cluster_autoscaler.as_mut().filter(|it| it.enabled == Some(true)) {
        autoscaler(config, context);
    }
    if let Some(detector) = &mut spec.node_problem_detector {
        detector.enabled.or_set(false);
        detector.image.or_set(context.components.node_problem_detector_image);
        detector.cpu_request.or_set("20m");
        if let Some(limit) = context.components.node_problem_detector_cpu_limit {
            detector.cpu_limit.or_set(limit);
        }
        detector.memory_request.or_set("100Mi");
        detector.memory_limit.or_set("100Mi");
    }
    if let Some(karpenter) = &mut spec.karpenter {
        karpenter.image.or_set(context.components.karpenter_image);
        karpenter.log_encoding.or_set("console");
        karpenter.log_level.or_set("debug");
    }
    Ok(())
}

fn cluster_dns(cluster: &mut Cluster, context: &Context) -> Result<(), Problem> {
    let address = cluster.service_ip(DNS_SERVICE_OFFSET)?;
    let dns = cluster.spec.kube_dns.get_or_insert_default();
    dns.server_ip.or_set(&address.to_string());
    dns.domain.or_set(&cluster.spec.cluster_dns_domain);
    dns.provider.or_set("CoreDNS");
    dns.cache_max_size.or_set(1000);
    dns.cache_max_concurrent.or_set(150);
    dns.cpu_request.or_set("100m");
    dns.memory_request.or_set("70Mi");
    dns.memory_limit.or_set("170Mi");
    if context.ipv6 {
        // The VPC's own resolver.
        dns.upstream_nameservers.or_set(["fd00:ec2::253"]);
    }

    let cache = dns.node_local_dns.get_or_insert_default();
    cache.enabled.or_set(false);
    cache.image.or_set(context.components.node_local_dns_image);
    cache.cpu_request.or_set("25m");
    cache.memory_request.or_set("5Mi");
    if cache.enabled == Some(true) {
        cache.local_ip.or_set(if context.ipv6 { "fd00:90de:d95::1" } else { "169.254.20.10" });
        cache.forward_to_kube_dns.or_set(false);
    }
    Ok(())
}

fn aws(aws: &mut AwsSpec, has_karpenter: bool, context: &Context) {
    if context.ipv6 {
        aws.node_ip_families.or_set(["ipv6", "ipv4"]);
    }
    let storage = aws.ebs_csi_driver.get_or_insert_default();
    storage.version.or_set(context.components.ebs_csi_driver);
    // It cannot be turned off, and the completed spec does not say that it is on.
    storage.enabled = None;
    // Karpenter handles interruptions itself.
    if !has_karpenter {
        termination_handler(aws.node_termination_handler.get_or_insert_default(), context);
    }
}

fn termination_handler(handler: &mut NodeTerminationHandlerSpec, context: &Context) {
    handler.enabled.or_set(true);
    if handler.enabled == Some(false) {
        return;
    }
    handler.version.or_set(context.components.node_termination_handler);
    handler.cpu_request.or_set("50m");
    handler.memory_request.or_set("64Mi");
    handler.managed_asg_tag.or_set("aws-node-termination-handler/managed");
    handler.pod_termination_grace_period.or_set(-1);
    for on in [
        &mut handler.enable_scheduled_event_draining,
        &mut handler.enable_spot_interruption_draining,
        &mut handler.exclude_from_load_balancers,
    ] {
        on.or_set(true);
    }
    for off in [
        &mut handler.delete_sqs_msg_if_node_not_found,
        &mut handler.enable_out_of_service_taint,
        &mut handler.enable_prometheus_metrics,
        &mut handler.enable_rebalance_draining,
        &mut handler.enable_rebalance_monitoring,
        &mut handler.taint_node,
    ] {
        off.or_set(false);
    }
}

fn autoscaler(config: &mut ClusterAutoscalerConfig, context: &Context) {
    let version = context.components.cluster_autoscaler.get(context.minor());
    config.image.or_set(&format!("registry.k8s.io/autoscaling/cluster-autoscaler:{version}"));
    config.expander.or_set("random");
    if config.expander == "priority" {
        config.create_priority_expender_config.or_set(true);
    }
    config.max_node_provision_time.or_set("15m0s");
    config.new_pod_scale_up_delay.or_set("0s");
    config.scale_down_delay_after_add.or_set("10m0s");
    config.scale_down_unneeded_time.or_set("10m0s");
    config.scale_down_unready_time.or_set("20m0s");
    config.scale_down_utilization_threshold.or_set("0.5");
    config.skip_nodes_with_custom_controller_pods.or_set(true);
    config.skip_nodes_with_local_storage.or_set(true);
    config.skip_nodes_with_system_pods.or_set(true);
    config.aws_use_static_instance_list.or_set(false);
    config.balance_similar_node_groups.or_set(false);
    config.emit_per_nodegroup_metrics.or_set(false);
    config.ignore_daemon_sets_utilization.or_set(false);
}
