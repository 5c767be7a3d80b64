//! The EBS CSI driver: a controller that makes and attaches volumes, and a plugin that mounts them.

mod controller;
mod node;
mod permissions;

use k8s_openapi::api::storage::v1::{CSIDriver, CSIDriverSpec};

use crate::addons::kit::*;
use crate::spec::EbscsiDriverSpec as Spec;

const DRIVER: &str = "ebs.csi.aws.com";
const CONTROLLER: &str = "ebs-csi-controller";
const CONTROLLER_ACCOUNT: &str = "ebs-csi-controller-sa";
const NODE_ACCOUNT: &str = "ebs-csi-node-sa";
const APP: [(&str, &str); 2] = [
    ("app.kubernetes.io/name", "aws-ebs-csi-driver"),
    ("app.kubernetes.io/instance", "aws-ebs-csi-driver"),
];

pub fn addon(model: &Model) -> Option<Addon> {
    let spec =
        model.cluster.aws()?.ebs_csi_driver.as_ref().filter(|spec| spec.managed != Some(false))?;
    let driver = CSIDriverSpec {
        attach_required: Some(true),
        pod_info_on_mount: Some(false),
        node_allocatable_update_period_seconds: (model.kubernetes.minor() >= 35).then_some(10),
        ..Default::default()
    };
    let addon = Addon::new("aws-ebs-csi-driver.addons.k8s.io", "k8s-1.17")
        .labelled(labels(spec), permissions::objects())
        .objects(controller::metrics_services())
        .labelled(
            labels(spec),
            objects![
                disruption_budget(CONTROLLER, pods(CONTROLLER), 1),
                node::plugin(model, spec),
                controller::controller(model, spec),
                CSIDriver { spec: driver, ..named(DRIVER) },
            ],
        );
    Some(addon)
}

fn labels(spec: &Spec) -> Map<String> {
    let version = spec.version.text_or("");
    [
        APP[0],
        APP[1],
        ("app.kubernetes.io/version", &version),
        ("app.kubernetes.io/component", "csi-driver"),
    ]
    .into_map()
}

fn pods(app: &str) -> [(&str, &str); 3] {
    [("app", app), APP[0], APP[1]]
}

fn csi_container(name: &str, image: &str) -> Container {
    container(name, image)
        .pull_if_absent()
        .requests("10m", "40Mi")
        .limits("", "256Mi")
        .security(security().escalation(false).read_only_root(true))
        .logs_on_error()
}

/// The driver itself, in `mode` and listening on `endpoint`.
fn driver(model: &Model, spec: &Spec, mode: &str, endpoint: &str) -> Container {
    let image = format!("{}:{}", model.release.system_addons.ebs_driver, spec.version.text_or(""));
    csi_container("ebs-plugin", &image)
        .args([mode, "--endpoint=$(CSI_ENDPOINT)"])
        .env_if_set(
            "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
            model.cluster.is_ipv6_only().then_some("IPv6"),
        )
        .env("AWS_REGION", &model.facts.region)
        .env("CSI_ENDPOINT", endpoint)
        .env_from("CSI_NODE_NAME", field("spec.nodeName"))
        .port("healthz", 9808, "TCP")
}

fn health() -> Probe {
    http_probe("/healthz", "healthz")
}

/// Answers the driver's probes by asking it over its socket.
fn liveness_probe(model: &Model, socket_volume: &str) -> Container {
    csi_container("liveness-probe", model.release.system_addons.csi_liveness_probe)
        .flag("csi-address", "/csi/csi.sock")
        .mount(socket_volume, "/csi")
}
