//! Calico: an agent on each node, its controllers, and Typha to spare the API server.

mod node;
mod permissions;

use k8s_openapi::api::core::v1::{ConfigMapEnvSource, EnvFromSource};

use super::*;
use crate::spec::CalicoNetworkingSpec as Spec;

const NODE: &str = "calico-node";
const CONTROLLERS: &str = "calico-kube-controllers";
const TYPHA: &str = "calico-typha";
const TYPHA_PORT: i32 = 5473;
const CONFIG: &str = "calico-config";
/// Exists only with eBPF, when there is no kube-proxy to serve the API's service address.
const API_ENDPOINT: &str = "kubernetes-services-endpoint";

pub fn addon(model: &Model, spec: &Spec) -> Addon {
    Addon::network("networking.projectcalico.org", "k8s-1.25")
        .pruned()
        .crds(model.release.networks.calico_crds)
        .when(spec.bpf_enabled, |it| {
            it.objects(objects![config_map(API_ENDPOINT, api_server_variables(model))])
        })
        .objects(objects![config(model, spec)])
        .objects(permissions::objects())
        .labelled(app(NODE), objects![node::daemons(model, spec)])
        .labelled(
            app(CONTROLLERS),
            objects![controllers(model, spec), disruption_budget(CONTROLLERS, app(CONTROLLERS), 1)],
        )
        .when(spec.typha_replicas != 0, |it| {
            it.labelled(
                app(TYPHA),
                objects![
                    service(TYPHA, app(TYPHA), [port(TYPHA, TYPHA_PORT, "TCP").target(TYPHA)]),
                    typha(model, spec),
                    disruption_budget(TYPHA, app(TYPHA), 1),
                ],
            )
        })
}

fn app(name: &str) -> [(&str, &str); 1] {
    [("k8s-app", name)]
}

fn config(model: &Model, spec: &Spec) -> ConfigMap {
    let backend = if uses_bgp(spec) { "bird" } else { &spec.encapsulation_mode };
    config_map(
        CONFIG,
        [
            ("typha_service_name", if spec.typha_replicas == 0 { "none" } else { TYPHA }),
            ("calico_backend", backend),
            // 0 asks Calico to detect it.
            ("veth_mtu", &spec.mtu.text_or(0)),
            ("cni_network_config", network_config(model, spec).trim_end()),
        ],
    )
}

fn uses_bgp(spec: &Spec) -> bool {
    spec.encapsulation_mode == "ipip"
}

/// Calico's installer replaces the words between double underscores.
fn network_config(model: &Model, spec: &Spec) -> String {
    let ipv6 = model.cluster.is_ipv6_only();
    let mut ipam = match ipv6 {
        true => json!({"type": "host-local", "ranges": [[{"subnet": "usePodCidrIPv6"}]]}),
        false => json!({"type": "calico-ipam"}),
    };
    ipam["assign_ipv4"] = json!((!ipv6).to_string());
    ipam["assign_ipv6"] = json!(ipv6.to_string());
    let mut calico = json!({
        "type": "calico",
        "log_level": "info",
        "log_file_path": "/var/log/calico/cni/cni.log",
        "datastore_type": "kubernetes",
        "nodename": "__KUBERNETES_NODE_NAME__",
        "mtu": "__CNI_MTU__",
        "ipam": ipam,
        "policy": {"type": "k8s"},
        "kubernetes": {"kubeconfig": "__KUBECONFIG_FILEPATH__"},
    });
    if spec.allow_ip_forwarding {
        calico["container_settings"] = json!({"allow_ip_forwarding": true});
    }
    let ports = json!({"type": "portmap", "snat": true, "capabilities": {"portMappings": true}});
    let mut plugins = vec![calico, ports];
    if model.release.networks.calico_limits_bandwidth {
        plugins.push(json!({"type": "bandwidth", "capabilities": {"bandwidth": true}}));
    }
    // The MTU has to end up as a number.
    cni_config("k8s-pod-network", "0.3.1", &plugins).replace("\"__CNI_MTU__\"", "__CNI_MTU__")
}

fn calico_container(model: &Model, spec: &Spec, name: &str, repository: &str) -> Container {
    let (registry, version) = (
        spec.registry.text_or("docker.io"),
        spec.version.text_or(model.release.networks.calico_version),
    );
    container(name, format!("{registry}/calico/{repository}:{version}")).pull_if_absent()
}

fn with_api_endpoint(container: Container) -> Container {
    let config_map_ref =
        Some(ConfigMapEnvSource { name: API_ENDPOINT.into(), optional: Some(true) });
    Container {
        env_from: Some(vec![EnvFromSource { config_map_ref, ..Default::default() }]),
        ..container
    }
}

fn controllers(model: &Model, spec: &Spec) -> Deployment {
    let status = |check| exec_probe(&["/usr/bin/check-status", check]).period(10);
    let controllers = calico_container(model, spec, CONTROLLERS, "kube-controllers")
        .env("ENABLED_CONTROLLERS", "node,loadbalancer")
        .env("DATASTORE_TYPE", "kubernetes")
        .liveness(status("-l").delay(10).failures(6).timeout(10))
        .readiness(status("-r"))
        .security(security().non_root(true));
    deployment(CONTROLLERS, app(CONTROLLERS))
        .replicas(1)
        .strategy("Recreate")
        .with(|it| {
            let pod = it.template().metadata.get_or_insert_default();
            (pod.name, pod.namespace) = (CONTROLLERS.text(), KUBE_SYSTEM.text());
        })
        .require_nodes([CONTROL_PLANE, MASTER].map(|role| nodes_with(role).and(OS, "In", "linux")))
        .tolerations([tolerate(CRITICAL_ADDONS_ONLY)])
        .tolerations([MASTER, CONTROL_PLANE].map(tolerate_no_schedule))
        .service_account(CONTROLLERS)
        .pod_security(pod_security().seccomp("RuntimeDefault"))
        .cluster_critical()
        .container(controllers)
}

fn typha(model: &Model, spec: &Spec) -> Deployment {
    // Typha drops its clients gradually over this time.
    const SHUTDOWN_SECONDS: i64 = 300;
    let metrics_port = nonzero(spec.typha_prometheus_metrics_port).unwrap_or(9093);
    let health = |path| http_probe(path, 9098).host("localhost").timeout(10);
    let typha = with_api_endpoint(calico_container(model, spec, TYPHA, "typha"))
        .port(TYPHA, TYPHA_PORT, "TCP")
        .when(spec.typha_prometheus_metrics_enabled, |it| it.port("metrics", metrics_port, "TCP"))
        .env("TYPHA_LOGSEVERITYSCREEN", "info")
        .env("TYPHA_LOGFILEPATH", "none")
        .env("TYPHA_LOGSEVERITYSYS", "none")
        .env("TYPHA_CONNECTIONREBALANCINGMODE", "kubernetes")
        .env("TYPHA_DATASTORETYPE", "kubernetes")
        .env("TYPHA_HEALTHENABLED", true)
        .env("TYPHA_SHUTDOWNTIMEOUTSECS", SHUTDOWN_SECONDS)
        .env("TYPHA_PROMETHEUSMETRICSENABLED", spec.typha_prometheus_metrics_enabled)
        .env("TYPHA_PROMETHEUSMETRICSPORT", metrics_port)
        .liveness(health("/liveness").period(30).delay(30))
        .readiness(health("/readiness").period(10))
        .security(security().non_root(true).escalation(false));
    deployment(TYPHA, app(TYPHA))
        .replicas(spec.typha_replicas)
        .history(2)
        .strategy("RollingUpdate")
        .max_surge("100%")
        .max_unavailable(1)
        .pod_annotations([("cluster-autoscaler.kubernetes.io/safe-to-evict", true)])
        .linux_only()
        .host_network(true)
        .grace_period(SHUTDOWN_SECONDS)
        .tolerations([
            tolerate(CRITICAL_ADDONS_ONLY),
            tolerate("").effect("NoSchedule"),
            tolerate("").effect("NoExecute"),
        ])
        .service_account(NODE)
        .cluster_critical()
        .pod_security(pod_security().fs_group(65534).seccomp("RuntimeDefault"))
        .container(typha)
}
