//! The node termination handler, which drains a node before EC2 takes it away.
//!
//! It is one deployment that reads an SQS queue, or a pod on each node that watches the instance's
//! metadata.

use k8s_openapi::api::core::v1::SecurityContext;

use crate::addons::kit::*;
use crate::spec::NodeTerminationHandlerSpec as Spec;

const NAME: &str = "aws-node-termination-handler";
const APP: [(&str, &str); 2] =
    [("app.kubernetes.io/name", NAME), ("app.kubernetes.io/instance", NAME)];
const PODS: [(&str, &str); 3] = [APP[0], APP[1], (OS, "linux")];
const QUEUE_PODS: [(&str, &str); 3] = [APP[0], APP[1], ("kops.k8s.io/nth-mode", "sqs")];
const PROBE_PORT: i32 = 8080;
const METRICS_PORT: i32 = 9092;
const USER: i64 = 1000;

pub fn addon(model: &Model) -> Option<Addon> {
    let spec = model
        .cluster
        .aws()?
        .node_termination_handler
        .as_ref()
        .filter(|spec| spec.enabled == Some(true))?;
    let rules = [
        rule(CORE, "nodes", "get list patch update"),
        rule(CORE, "pods", "list get"),
        rule(CORE, "pods/eviction", "create"),
        rule("extensions", "daemonsets", "get"),
        rule("apps", "daemonsets", "get"),
        rule(CORE, "events", "create patch"),
    ];
    let queue = spec.is_queue_mode();
    let version = spec.version.text_or("");
    let labels = [
        APP[0],
        APP[1],
        ("app.kubernetes.io/version", &version),
        ("app.kubernetes.io/part-of", NAME),
    ];
    let addon = Addon::new("node-termination-handler.aws", "k8s-1.11").pruned().labelled(
        labels,
        objects![
            service_account(NAME).label("k8s-app", NAME),
            cluster_role(NAME, rules),
            cluster_role_binding(NAME, NAME, account(NAME)),
            if queue {
                json!(queue_reader(model, spec))
            } else {
                json!(metadata_watcher(model, spec))
            },
        ],
    );
    Some(addon.when(queue, |it| it.labelled(APP, objects![disruption_budget(NAME, QUEUE_PODS, 1)])))
}

fn queue_reader(model: &Model, spec: &Spec) -> Deployment {
    let handler = handler(model, spec, |it| {
        it.env("CHECK_TAG_BEFORE_DRAINING", true)
            .env("MANAGED_TAG", spec.managed_asg_tag.text_or(""))
            .env("USE_PROVIDER_ID", true)
    });
    let handler = handler
        .env("COMPLETE_LIFECYCLE_ACTION_DELAY_SECONDS", -1)
        .env("ENABLE_SQS_TERMINATION_DRAINING", true)
        .env("QUEUE_URL", queue_url(model))
        .env(
            "DELETE_SQS_MSG_IF_NODE_NOT_FOUND",
            spec.delete_sqs_msg_if_node_not_found.text_or(false),
        )
        .env("WORKERS", 10)
        .env("HEARTBEAT_INTERVAL", -1)
        .env("HEARTBEAT_UNTIL", -1)
        .env("SQS_MSG_VISIBILITY_TIMEOUT_SEC", 20)
        .port("liveness-probe", PROBE_PORT, "TCP")
        .port("metrics", METRICS_PORT, "TCP")
        .liveness(http_probe("/healthz", PROBE_PORT).delay(5).period(5))
        .security(unprivileged().user(USER));
    running(deployment(NAME, PODS), "deployment", handler, spec)
        .replicas(model.controller_replicas())
        .pod_labels(QUEUE_PODS)
        .cluster_critical()
        .spread_out(QUEUE_PODS)
        // Without a role of its own, it needs the control plane's.
        .when(!model.cluster.uses_service_account_roles(), |it| {
            it.on_control_plane()
                .host_network(true)
                .tolerations([CONTROL_PLANE, MASTER].map(tolerate))
        })
}

fn metadata_watcher(model: &Model, spec: &Spec) -> DaemonSet {
    let handler = handler(model, spec, |it| it.env("METADATA_TRIES", 3))
        .env(
            "ENABLE_SPOT_INTERRUPTION_DRAINING",
            spec.enable_spot_interruption_draining.text_or(true),
        )
        .env("ENABLE_ASG_LIFECYCLE_DRAINING", true)
        .env("ENABLE_SCHEDULED_EVENT_DRAINING", spec.enable_scheduled_event_draining.text_or(true))
        .env("ENABLE_REBALANCE_MONITORING", spec.enable_rebalance_monitoring.text_or(false))
        .env("ENABLE_REBALANCE_DRAINING", spec.enable_rebalance_draining.text_or(false))
        .env("ENABLE_SQS_TERMINATION_DRAINING", false)
        .env("UPTIME_FROM_FILE", "/proc/uptime")
        .mount_read_only("uptime", "/proc/uptime")
        .security(unprivileged().super_privileged(model.selinux()));
    running(daemon_set(NAME, PODS), "daemonset", handler, spec)
        .strategy("RollingUpdate")
        .max_unavailable("25%")
        .node_critical()
        .host_network(true)
        .dns_policy("ClusterFirstWithHostNet")
        .linux_only()
        .require_nodes([nodes(COMPUTE_TYPE, "NotIn", "fargate")])
        .tolerations([tolerate("")])
        .volumes([host_path("uptime", "/proc/uptime", "")])
}

fn running<W: Workload + Meta>(workload: W, component: &str, handler: Container, spec: &Spec) -> W {
    let labels = [("k8s-app", NAME), ("app.kubernetes.io/component", component)];
    let handler = handler
        .env_if_set("WEBHOOK_TEMPLATE", &spec.webhook_template)
        .env_if_set("WEBHOOK_URL", &spec.webhook_url);
    workload
        .labels(labels)
        .pod_labels(labels)
        .service_account(NAME)
        .pod_security(pod_security().fs_group(USER))
        .container(handler)
}

/// `source` adds the variables that say which events count.
fn handler(model: &Model, spec: &Spec, source: impl FnOnce(Container) -> Container) -> Container {
    let image =
        format!("{}:{}", model.release.system_addons.termination_handler, spec.version.text_or(""));
    let handler = container(NAME, image)
        .pull_if_absent()
        .requests(&spec.cpu_request, &spec.memory_request)
        .limits("", &spec.memory_limit)
        .env_from("NODE_NAME", field("spec.nodeName"))
        .env_from("POD_NAME", field("metadata.name"))
        .env_from("NAMESPACE", field("metadata.namespace"))
        .env("ENABLE_PROBES_SERVER", spec.is_queue_mode())
        .env("PROBES_SERVER_PORT", PROBE_PORT)
        .env("PROBES_SERVER_ENDPOINT", "/healthz")
        .env("LOG_LEVEL", "info")
        .env("JSON_LOGGING", true)
        .env("LOG_FORMAT_VERSION", 2)
        .env("ENABLE_PROMETHEUS_SERVER", spec.enable_prometheus_metrics.text_or(false))
        .env("PROMETHEUS_SERVER_PORT", METRICS_PORT);
    source(handler)
        .env("DRY_RUN", false)
        .env("CORDON_ONLY", false)
        .env("TAINT_NODE", spec.taint_node.text_or(false))
        .env("ENABLE_OUT_OF_SERVICE_TAINT", spec.enable_out_of_service_taint.text_or(false))
        .env("EXCLUDE_FROM_LOAD_BALANCERS", spec.exclude_from_load_balancers.text_or(true))
        .env("DELETE_LOCAL_DATA", true)
        .env("IGNORE_DAEMON_SETS", true)
        .env("POD_TERMINATION_GRACE_PERIOD", spec.pod_termination_grace_period.text_or(-1))
        .env("NODE_TERMINATION_GRACE_PERIOD", 120)
        .env("EMIT_KUBERNETES_EVENTS", true)
}

fn unprivileged() -> SecurityContext {
    security().escalation(false).read_only_root(true).group(USER).non_root(true)
}

fn queue_url(model: &Model) -> String {
    let facts = &model.facts;
    let domain = if facts.region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    format!(
        "https://sqs.{}.{domain}/{}/{}",
        facts.region,
        facts.account_id,
        model.termination_queue_name()
    )
}
