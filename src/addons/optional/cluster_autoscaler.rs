//! The cluster autoscaler, which sizes the workers' Auto Scaling groups.

use super::*;
use crate::spec::{ClusterAutoscalerConfig, InstanceGroup, Role};
use crate::yaml;

const ADDON: &str = "cluster-autoscaler.addons.k8s.io";
const NAME: &str = "cluster-autoscaler";
const PODS: [(&str, &str); 1] = [("app", NAME)];
const LABELS: [(&str, &str); 3] = [(NAME_LABEL, NAME), ("k8s-addon", ADDON), ("k8s-app", NAME)];
const PORT: i32 = 8085;

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.cluster_autoscaler.as_ref();
    let config = config.filter(|config| config.enabled == Some(true))?;
    let status_rules = [
        rule(CORE, "configmaps", "create"),
        rule(CORE, "configmaps", "delete get update").only("cluster-autoscaler-status"),
    ];
    let mut objects = objects![
        disruption_budget(NAME, [("k8s-app", NAME)], 1),
        service_account(NAME).with(|it| it.automount_service_account_token = Some(true)),
        cluster_role(NAME, rules()),
        cluster_role_binding(NAME, NAME, account(NAME)),
        role(NAME, status_rules),
        role_binding(NAME, NAME, account(NAME)),
        service(NAME, [(NAME_LABEL, NAME)], [port("http", PORT, "TCP").target(PORT)])
            .service_type("ClusterIP"),
    ];
    if config.expander == "priority" && config.create_priority_expender_config == Some(true) {
        let data = [("priorities", priorities(model, config))];
        objects.push(json!(config_map("cluster-autoscaler-priority-expander", data)));
    }
    objects.push(json!(workload(model, config)));
    Some(Addon::new(ADDON, "k8s-1.15").labelled(LABELS, objects))
}

fn rules() -> Vec<PolicyRule> {
    let read = "watch list get";
    let core =
        "namespaces pods services replicationcontrollers persistentvolumeclaims persistentvolumes";
    let storage = "storageclasses csinodes csidrivers csistoragecapacities volumeattachments";
    vec![
        rule(CORE, "events endpoints", "create patch"),
        rule(CORE, "pods/eviction", "create"),
        rule(CORE, "pods/status", "update"),
        rule(CORE, "endpoints", "get update").only(NAME),
        rule(CORE, "nodes", "watch list get update"),
        rule("resource.k8s.io", "resourceslices deviceclasses resourceclaims", read),
        rule(CORE, core, read),
        rule("batch", "jobs cronjobs", read),
        rule("batch extensions", "jobs", "get list patch watch"),
        rule("extensions", "replicasets daemonsets", read),
        rule("policy", "poddisruptionbudgets", "watch list"),
        rule("apps", "daemonsets replicasets statefulsets", read),
        rule("storage.k8s.io", storage, read),
        rule(CORE, "configmaps", "list watch get"),
        rule("coordination.k8s.io", "leases", "create"),
        rule("coordination.k8s.io", "leases", "get update").only(NAME),
    ]
}

fn workers(model: &Model) -> impl Iterator<Item = &InstanceGroup> {
    model.groups.iter().filter(|group| group.spec.role == Role::Node)
}

/// A YAML map from each priority, as a number, to patterns of group names.
fn priorities(model: &Model, config: &ClusterAutoscalerConfig) -> String {
    let mut priorities = config.custom_priority_expander_config.clone();
    if priorities.is_empty() {
        for group in workers(model).filter(|group| group.spec.autoscale.is_some()) {
            let peers = priorities.entry(group.spec.autoscale_priority.to_string()).or_default();
            peers.push(model.auto_scaling_group_name(group));
        }
    }
    let lines = priorities.iter().flat_map(|(priority, patterns)| {
        [format!("{priority}:")].into_iter().chain(patterns.iter().map(|text| list_item(text)))
    });
    Vec::from_iter(lines).join("\n")
}

/// Quotes a pattern only if YAML would read it as something else.
fn list_item(pattern: &str) -> String {
    let plain = format!("- {pattern}");
    match yaml::parse(&plain) {
        Ok(read) if read == json!([pattern]) => plain,
        _ => format!("- {}", json!(pattern)),
    }
}

fn workload(model: &Model, config: &ClusterAutoscalerConfig) -> Deployment {
    let workload = deployment(NAME, PODS)
        .replicas(model.controller_replicas())
        .pod_labels(LABELS)
        .pod_annotations(scraped_on(PORT))
        .pod_annotations(&config.pod_annotations)
        .cluster_critical()
        .dns_policy("ClusterFirst")
        .service_account(NAME)
        .spread_out(PODS)
        .container(controller(model, config));
    if model.cluster.uses_service_account_roles() {
        workload.prefer_nodes(1, nodes("node-role.kubernetes.io/spot-worker", "DoesNotExist", ""))
    } else {
        borrowing_control_plane_role(workload)
    }
}

fn controller(model: &Model, config: &ClusterAutoscalerConfig) -> Container {
    let scaled = workers(model).filter(|group| group.spec.autoscale != Some(false));
    let health = http_probe("/health-check", "http").scheme("HTTP");
    container(NAME, config.image.text_or(""))
        .pull_if_absent()
        .command(["./cluster-autoscaler"])
        .command_flag("balance-similar-node-groups", config.balance_similar_node_groups)
        .command_flag("emit-per-nodegroup-metrics", config.emit_per_nodegroup_metrics)
        .command_flag("cloud-provider", "aws")
        .command_flag("aws-use-static-instance-list", config.aws_use_static_instance_list)
        .command_flag("expander", &config.expander)
        .each(scaled, |it, group| {
            let [min, max] =
                [group.spec.min_size, group.spec.max_size].map(Option::unwrap_or_default);
            it.command_flag(
                "nodes",
                format!("{min}:{max}:{}", model.auto_scaling_group_name(group)),
            )
        })
        .command_flag("ignore-daemonsets-utilization", config.ignore_daemon_sets_utilization)
        .command_flag("scale-down-utilization-threshold", &config.scale_down_utilization_threshold)
        .when(model.kubernetes.minor() >= 27, |it| {
            let skip = config.skip_nodes_with_custom_controller_pods;
            it.command_flag("skip-nodes-with-custom-controller-pods", skip)
        })
        .command_flag("skip-nodes-with-local-storage", config.skip_nodes_with_local_storage)
        .command_flag("skip-nodes-with-system-pods", config.skip_nodes_with_system_pods)
        .command_flag("scale-down-delay-after-add", &config.scale_down_delay_after_add)
        .command_flag("scale-down-unneeded-time", &config.scale_down_unneeded_time)
        .command_flag("scale-down-unready-time", &config.scale_down_unready_time)
        .command_flag("new-pod-scale-up-delay", &config.new_pod_scale_up_delay)
        .command_flag("max-node-provision-time", &config.max_node_provision_time)
        .command_flag(
            "cordon-node-before-terminating",
            config.cordon_node_before_terminating != Some(false),
        )
        .command(["--logtostderr=true", "--stderrthreshold=info", "--v=4"])
        .env("AWS_REGION", &model.facts.region)
        .port("http", PORT, "TCP")
        .liveness(health.period(10).timeout(1).successes(1).failures(3))
        .requests(config.cpu_request.text_or("100m"), config.memory_request.text_or("300Mi"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_stays_text() {
        assert_eq!(list_item(".*spot.*"), "- .*spot.*");
        for pattern in ["[a-c]-nodes", "a: b", "a #b", "a\n10:\n- b", "12", ""] {
            assert_eq!(yaml::parse(&list_item(pattern)), Ok(json!([pattern])));
        }
    }
}
