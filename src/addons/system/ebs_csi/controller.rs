//! The controller and its sidecars.

use super::*;

const SOCKET_VOLUME: &str = "socket-dir";
const SOCKET_DIRECTORY: &str = "/var/lib/csi/sockets/pluginproxy/";
const CLIENT_LIMITS: &str = "--kube-api-qps=20 --kube-api-burst=100";

/// The containers serve metrics on consecutive ports, in this order.
pub fn metrics_services() -> Vec<Value> {
    let suffixes = [
        "",
        "-provisioner",
        "-attacher",
        "-resizer",
        "-liveness-probe",
        "-snapshotter",
        "-volumemodifier",
    ];
    let metrics = |(suffix, number): (&str, i32)| {
        let name = format!("{CONTROLLER}{suffix}");
        let service =
            service(&name, [("app", CONTROLLER)], [port("metrics", number, "").target(number)]);
        json!(service.service_type("ClusterIP").label("app", &name).annotations(scraped_on(number)))
    };
    suffixes.into_iter().zip(3301..).map(metrics).collect()
}

pub fn controller(model: &Model, spec: &Spec) -> Deployment {
    let liveness_probe = liveness_probe(model, SOCKET_VOLUME)
        .fixed_args("--probe-timeout=60s --metrics-address=0.0.0.0:3305")
        .port("metrics-lp", 3305, "TCP");
    // Without a role of its own, it needs the control plane's.
    let own_role = model.cluster.uses_service_account_roles();
    let eligible = |role| if own_role { Default::default() } else { nodes_with(role) };
    let controller = deployment(CONTROLLER, pods(CONTROLLER))
        .replicas(model.controller_replicas())
        .history(10)
        .strategy("RollingUpdate")
        .max_unavailable(1)
        .pod_labels(labels(spec))
        .pod_annotations(&spec.pod_annotations)
        .linux_only()
        .service_account(CONTROLLER_ACCOUNT)
        .cluster_critical()
        .require_nodes([CONTROL_PLANE, MASTER].map(|role| eligible(role).and(OS, "In", "linux")))
        .prefer_nodes(1, nodes(COMPUTE_TYPE, "NotIn", "fargate auto hybrid"))
        .prefer_apart(100, pods_in(HOSTNAME, matching_expression("app", "In", CONTROLLER)))
        .spread_out(pods(CONTROLLER))
        .pod_security(pod_security().fs_group(1000).group(1000).user(1000).non_root(true))
        .container(plugin(model, spec))
        .each(sidecars(model, spec), Workload::container)
        .container(liveness_probe)
        .volumes([empty_dir(SOCKET_VOLUME)]);
    if !own_role {
        return controller.host_network(true).tolerations([tolerate("")]);
    }
    controller
        .tolerations([
            tolerate(CRITICAL_ADDONS_ONLY),
            tolerate("").effect("NoExecute").seconds(300),
        ])
        .when(model.cluster.uses_karpenter(), |it| {
            it.tolerations([MASTER, CONTROL_PLANE].map(tolerate))
        })
}

fn plugin(model: &Model, spec: &Spec) -> Container {
    let plugin = driver(model, spec, "controller", &format!("unix://{SOCKET_DIRECTORY}csi.sock"))
        .flag("k8s-tag-cluster-id", model.cluster.name())
        .flag("extra-tags", model.cloud_label_list());
    serving(plugin, "metrics", 3301)
        .fixed_args("--batching=true --logging-format=text --v=5")
        .env_from("AWS_ACCESS_KEY_ID", optional_secret_key("aws-secret", "key_id"))
        .env_from("AWS_SECRET_ACCESS_KEY", optional_secret_key("aws-secret", "access_key"))
        .env_from("AWS_EC2_ENDPOINT", optional_config_map_key("aws-meta", "endpoint"))
        .env_from(
            "AWS_SAGEMAKER_ENDPOINT",
            optional_config_map_key("aws-meta", "sagemaker_endpoint"),
        )
        .liveness(health().delay(10).timeout(60).period(10).failures(10))
        .readiness(health().delay(10).timeout(60).period(10).failures(5))
}

fn sidecars(model: &Model, spec: &Spec) -> Vec<Container> {
    let images = &model.release.system_addons;
    let sidecar = |name, image| {
        csi_container(name, image).env("ADDRESS", format!("{SOCKET_DIRECTORY}csi.sock"))
    };
    let provisioner = sidecar("csi-provisioner", images.csi_provisioner)
        .fixed_args("--timeout=60s --csi-address=$(ADDRESS) --v=5 --feature-gates=Topology=true")
        .fixed_args("--extra-create-metadata --leader-election=true --default-fstype=ext4")
        .flag("kube-api-qps", spec.kube_api_qps.text_or(20))
        .flag("kube-api-burst", spec.kube_api_burst.text_or(100))
        .fixed_args("--worker-threads=100 --retry-interval-max=30m")
        .flag("feature-gates", "VolumeAttributesClass=false")
        .env("ENABLE_VAC_FALLBACK", true);
    let attacher = sidecar("csi-attacher", images.csi_attacher)
        .fixed_args("--timeout=6m --csi-address=$(ADDRESS) --v=5 --leader-election=true")
        .fixed_args(CLIENT_LIMITS)
        .fixed_args("--worker-threads=100 --retry-interval-max=5m")
        .flag("feature-gates", "MutableCSINodeAllocatableCount=true");
    let snapshotter = sidecar("csi-snapshotter", images.csi_snapshotter)
        .fixed_args("--csi-address=$(ADDRESS) --leader-election=true --v=5 --extra-create-metadata")
        .fixed_args(CLIENT_LIMITS)
        .fixed_args("--worker-threads=100 --retry-interval-max=30m");
    let resizer = sidecar("csi-resizer", images.csi_resizer)
        .fixed_args("--timeout=60s --extra-modify-metadata --csi-address=$(ADDRESS) --v=5")
        .fixed_args("--handle-volume-inuse-error=false --leader-election=true")
        .fixed_args(CLIENT_LIMITS)
        .fixed_args("--workers=100 --retry-interval-max=30m")
        .flag("feature-gates", "VolumeAttributesClass=false")
        .env("ENABLE_VAC_FALLBACK", true);
    let snapshots =
        model.cluster.spec.snapshot_controller.as_ref().and_then(|it| it.enabled) == Some(true);
    let mut sidecars =
        vec![serving(provisioner, "metrics-prov", 3302), serving(attacher, "metrics-attach", 3303)];
    sidecars.extend(snapshots.then(|| serving(snapshotter, "metrics-snap", 3306)));
    sidecars.push(serving(resizer, "metrics-resizer", 3304));
    sidecars
}

/// Shares the driver's socket and serves metrics on a port.
fn serving(container: Container, port_name: &str, port: i32) -> Container {
    container
        .flag("http-endpoint", format!("0.0.0.0:{port}"))
        .port(port_name, port, "TCP")
        .mount(SOCKET_VOLUME, SOCKET_DIRECTORY)
        .security(security().escalation(false).read_only_root(true).seccomp("RuntimeDefault"))
}
