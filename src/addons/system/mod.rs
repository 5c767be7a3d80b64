//! The add-ons that most clusters get.

mod cloud_controller;
mod coredns;
mod dns_controller;
mod ebs_csi;
mod kops_controller;
mod leader_migration;
mod storage_classes;
mod termination_handler;

use k8s_openapi::api::core::v1::{LimitRange, LimitRangeItem, LimitRangeSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::kit::*;

/// The variable that points a control-plane pod at its own node's API server, which answers before
/// the pod network does.
const LOCAL_API_SERVER: [(&str, &str); 1] = [("KUBERNETES_SERVICE_HOST", "127.0.0.1")];

pub fn addons(model: &Model) -> Result<Vec<Addon>, Problem> {
    let mut addons = vec![kops_controller::addon(model)?, kubelet_api(), limit_range()];
    addons.extend(dns_controller::addon(model));
    addons.extend(leader_migration::addon(model));
    addons.extend(coredns::addon(model)?);
    addons.extend(termination_handler::addon(model));
    addons.extend(storage_classes::addon(model));
    addons.extend(cloud_controller::addon(model));
    addons.extend(ebs_csi::addon(model));
    Ok(addons)
}

/// Lets the API server reach kubelets that use webhook authorization.
fn kubelet_api() -> Addon {
    let role = "system:kubelet-api-admin";
    Addon::new("kubelet-api.rbac.addons.k8s.io", "k8s-1.9").objects(objects![cluster_role_binding(
        &format!("kops:{role}"),
        role,
        user("kubelet-api")
    )])
}

/// A CPU request for containers of the default namespace that make none.
fn limit_range() -> Addon {
    let containers = LimitRangeItem {
        type_: "Container".into(),
        default_request: Some([("cpu".into(), Quantity("100m".into()))].into()),
        ..Default::default()
    };
    let spec = Some(LimitRangeSpec { limits: vec![containers] });
    let range = LimitRange { spec, ..named("limits") }.namespace("default");
    Addon::new("limit-range.addons.k8s.io", "").file("v1.5.0").objects(objects![range])
}

/// The labels of one of kOps's own controllers, and of its pods.
fn controller_labels(model: &Model, name: &str) -> Map<String> {
    let (addon, version) =
        (format!("{name}.addons.k8s.io"), format!("v{}", model.kops_image_tag()));
    [("k8s-app", name), ("k8s-addon", &addon), ("version", &version)].into_map()
}
