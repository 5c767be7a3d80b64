//! The operator, which does the work that is needed once per cluster.

use super::*;

const PODS: [(&str, &str); 2] = [("io.cilium/app", "operator"), ("name", OPERATOR)];
pub(super) const LABELS: [(&str, &str); 4] = [PODS[0], PODS[1], PART_OF[0], (APP_NAME, OPERATOR)];

pub(super) fn objects(cilium: &Cilium) -> Vec<Value> {
    let (model, spec) = (cilium.model, cilium.spec);
    let operator = cilium
        .daemon(OPERATOR, "operator")
        .flag("debug", "$(CILIUM_DEBUG)")
        .flag("eni-tags", model.cloud_label_list())
        .env_from("CILIUM_DEBUG", optional_config_map_key(CONFIG, "debug"))
        .envs(api_server_variables(model))
        .when(spec.enable_prometheus_metrics, |it| {
            it.host_port("prometheus", OPERATOR_METRICS_PORT, "TCP")
        })
        .liveness(cilium.health(OPERATOR_PORT).delay(60).period(10).timeout(3))
        .readiness(cilium.health(OPERATOR_PORT).delay(0).period(5).timeout(3).failures(5))
        .mount_read_only("cilium-config-path", CONFIG_DIRECTORY)
        .mounts(cilium.etcd_mounts())
        .security(confined());
    let deployment =
        running_as(cilium.secured(deployment(OPERATOR, PODS), "RuntimeDefault"), OPERATOR, true)
            .replicas(model.controller_replicas())
            .strategy("RollingUpdate")
            .max_surge("25%")
            .max_unavailable("50%")
            .pod_labels(LABELS)
            .pod_annotations(&spec.operator_pod_annotations)
            .host_network(true)
            .cluster_critical()
            .on_control_plane()
            .require_apart(pods_in(HOSTNAME, matching([PODS[0]])))
            .when(!cilium.from_chart, |it| it.spread_out(PODS))
            .tolerations(
                [CONTROL_PLANE, MASTER, NOT_READY, UNINITIALIZED, NOT_READY_TAINT].map(tolerate),
            )
            .container(operator)
            .volumes([config_map_volume("cilium-config-path", CONFIG)])
            .volumes(cilium.etcd_volumes());
    objects![deployment, disruption_budget(OPERATOR, PODS, 1)]
}
