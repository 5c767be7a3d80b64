//! The pod networks. kubenet and `cni` install nothing.

mod amazon_vpc;
mod calico;
mod cilium;
mod flannel;
mod kindnet;
mod kopeio;
mod kube_router;

use k8s_openapi::api::core::v1::Volume;

use super::kit::*;
use super::manifest::ADDON_LABEL;

const CNI_PROGRAMS: &str = "/opt/cni/bin";
const CNI_CONFIGS: &str = "/etc/cni/net.d";
const KERNEL_MODULES: &str = "/lib/modules";
const XTABLES_LOCK: &str = "/run/xtables.lock";
const BPF_FILESYSTEM: &str = "/sys/fs/bpf";

pub fn addon(model: &Model, cilium_password: Option<&str>) -> Result<Option<Addon>, Problem> {
    let networking = &model.cluster.spec.networking;
    let cilium = networking.cilium.as_ref().map(|spec| cilium::addon(model, spec, cilium_password));
    let kopeio = networking.kopeio.as_ref().map(|_| kopeio::addon(model));
    let replaceable = cilium.transpose()?.or(kopeio).filter(|addon| !is_replaced(model, addon));
    Ok(replaceable
        .or(networking.amazon_vpc.as_ref().map(|spec| amazon_vpc::addon(model, spec)))
        .or(networking.calico.as_ref().map(|spec| calico::addon(model, spec)))
        .or(networking.flannel.as_ref().map(|spec| flannel::addon(model, spec)))
        .or(networking.kindnet.as_ref().map(|spec| kindnet::addon(model, spec)))
        .or(networking.kube_router.as_ref().map(|_| kube_router::addon(model))))
}

/// Whether the user's extra objects include their own copy of the add-on.
fn is_replaced(model: &Model, addon: &Addon) -> bool {
    model.extra_objects.iter().any(|object| object["metadata"]["labels"][ADDON_LABEL] == addon.name)
}

fn kernel_modules() -> Volume {
    host_path("lib-modules", KERNEL_MODULES, "")
}

/// Shared with the host, so that only one program changes iptables at a time.
fn xtables_lock() -> Volume {
    host_path("xtables-lock", XTABLES_LOCK, "FileOrCreate")
}

/// Where a pod reaches the API server while services do not work yet.
fn api_server_variables(model: &Model) -> [(&'static str, String); 2] {
    [
        ("KUBERNETES_SERVICE_HOST", model.cluster.api_internal_name()),
        ("KUBERNETES_SERVICE_PORT", "443".into()),
    ]
}

/// The text of a CNI configuration list.
fn cni_config(name: &str, version: &str, plugins: &[Value]) -> String {
    format!("{:#}\n", json!({"name": name, "cniVersion": version, "plugins": plugins}))
}
