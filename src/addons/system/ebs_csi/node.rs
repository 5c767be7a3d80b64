//! The plugin on each node.

use super::*;

const NAME: &str = "ebs-csi-node";
const KUBELET: &str = "/var/lib/kubelet";
/// The first Graviton generation, which the driver's image does not run on.
const UNSUPPORTED_TYPES: &str = "a1.medium a1.large a1.xlarge a1.2xlarge a1.4xlarge";

pub fn plugin(model: &Model, spec: &Spec) -> DaemonSet {
    let plugin_directory = format!("{KUBELET}/plugins/{DRIVER}/");
    let plugin = driver(model, spec, "node", "unix:/csi/csi.sock")
        .flag("csi-mount-point-prefix", format!("{KUBELET}/plugins/kubernetes.io/csi/{DRIVER}/"))
        .flag("volume-attach-limit", spec.volume_attach_limit)
        .fixed_args("--logging-format=text --v=5")
        .mounts([mount("kubelet-dir", KUBELET).propagation("Bidirectional")])
        .mount("plugin-dir", "/csi")
        .mount("device-dir", "/dev")
        .liveness(health().delay(10).timeout(3).period(10).failures(5))
        .readiness(health().timeout(3).period(5).failures(3))
        .security(privileged().read_only_root(true))
        .pre_stop(&["/bin/aws-ebs-csi-driver", "pre-stop-hook"]);
    let registrar =
        csi_container("node-driver-registrar", model.release.system_addons.csi_registrar)
            .fixed_args(
                "--csi-address=$(ADDRESS) --kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)",
            )
            .fixed_args("--http-endpoint=0.0.0.0:9809 --v=5")
            .env("ADDRESS", "/csi/csi.sock")
            .env("DRIVER_REG_SOCK_PATH", format!("{plugin_directory}csi.sock"))
            .port("healthz-ndr", 9809, "")
            .liveness(http_probe("/healthz", "healthz-ndr").delay(30).period(90).timeout(15))
            .mount("plugin-dir", "/csi")
            .mount("registration-dir", "/registration")
            .mount("probe-dir", &plugin_directory);
    // Off the host's network the driver cannot read the instance's metadata, and takes the zone from the node.
    let eligible = if spec.host_network { Default::default() } else { nodes_with(ZONE) };
    let eligible = eligible.and(COMPUTE_TYPE, "NotIn", "fargate auto hybrid").and(
        "node.kubernetes.io/instance-type",
        "NotIn",
        UNSUPPORTED_TYPES,
    );
    daemon_set(NAME, pods(NAME))
        .history(10)
        .strategy("RollingUpdate")
        .max_unavailable("10%")
        .pod_labels(labels(spec))
        .pod_annotations(&spec.pod_annotations)
        .require_nodes([eligible])
        .linux_only()
        .service_account(NODE_ACCOUNT)
        .grace_period(30)
        .node_critical()
        .tolerations([tolerate("")])
        .host_network(spec.host_network)
        .pod_security(pod_security().fs_group(0).group(0).user(0).non_root(false))
        .container(plugin)
        .container(registrar)
        .container(liveness_probe(model, "plugin-dir"))
        .volumes([
            host_path("kubelet-dir", KUBELET, "Directory"),
            host_path("plugin-dir", &plugin_directory, "DirectoryOrCreate"),
            host_path("registration-dir", &format!("{KUBELET}/plugins_registry/"), "Directory"),
            host_path("device-dir", "/dev", "Directory"),
            empty_dir("probe-dir"),
        ])
}
