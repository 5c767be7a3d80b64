//! The runtime classes beyond runc, and the agents that NVIDIA's GPUs need.

use k8s_openapi::api::core::v1::Toleration;
use k8s_openapi::api::node::v1::{RuntimeClass, Scheduling};

use super::*;
use crate::spec::InstanceGroup;

const NVIDIA: &str = "nvidia";
const GPU_NODES: [(&str, &str); 1] = [("kops.k8s.io/gpu", "1")];
const EXPORTER: &str = "dcgm-exporter";
const EXPORTER_PORT: i32 = 9400;

/// The DCGM fields to export: the name after `DCGM_FI_`, the Prometheus type and the help text.
const GPU_METRICS: [(&str, &str, &str); 24] = [
    ("DEV_SM_CLOCK", "gauge", "Multiprocessor clock in MHz"),
    ("DEV_MEM_CLOCK", "gauge", "Memory clock in MHz"),
    ("DEV_MEMORY_TEMP", "gauge", "Degrees Celsius of the memory"),
    ("DEV_GPU_TEMP", "gauge", "Degrees Celsius of the GPU"),
    ("DEV_POWER_USAGE", "gauge", "Watts drawn"),
    ("DEV_TOTAL_ENERGY_CONSUMPTION", "counter", "Millijoules used"),
    ("DEV_PCIE_REPLAY_COUNTER", "counter", "PCIe transfers repeated"),
    ("DEV_GPU_UTIL", "gauge", "Percent of the GPU in use"),
    ("DEV_MEM_COPY_UTIL", "gauge", "Percent of the memory bus in use"),
    ("DEV_ENC_UTIL", "gauge", "Percent of the encoder in use"),
    ("DEV_DEC_UTIL", "gauge", "Percent of the decoder in use"),
    ("DEV_XID_ERRORS", "gauge", "Code of the latest XID error"),
    ("DEV_FB_FREE", "gauge", "Free MiB of frame buffer"),
    ("DEV_FB_USED", "gauge", "Used MiB of frame buffer"),
    ("DEV_NVLINK_BANDWIDTH_TOTAL", "counter", "NVLink traffic over all lanes"),
    ("DEV_VGPU_LICENSE_STATUS", "gauge", "State of the vGPU licence"),
    ("DEV_UNCORRECTABLE_REMAPPED_ROWS", "counter", "Rows moved after uncorrectable errors"),
    ("DEV_CORRECTABLE_REMAPPED_ROWS", "counter", "Rows moved after correctable errors"),
    ("DEV_ROW_REMAP_FAILURE", "gauge", "1 if a row could not be moved"),
    ("PROF_GR_ENGINE_ACTIVE", "gauge", "Busy share of the graphics engine"),
    ("PROF_PIPE_TENSOR_ACTIVE", "gauge", "Busy share of the tensor pipe"),
    ("PROF_DRAM_ACTIVE", "gauge", "Busy share of the memory interface"),
    ("PROF_PCIE_TX_BYTES", "counter", "Bytes sent over PCIe"),
    ("PROF_PCIE_RX_BYTES", "counter", "Bytes received over PCIe"),
];

pub fn gvisor(model: &Model) -> Option<Addon> {
    model.groups.iter().any(InstanceGroup::has_gvisor).then(|| {
        let class = runtime_class("gvisor", "runsc", [("kops.k8s.io/gvisor", "1")], None);
        Addon::new("gvisor.addons.k8s.io", "k8s-1.20").objects(objects![class])
    })
}

pub fn nvidia(model: &Model) -> Option<Addon> {
    let of_groups = model.groups.iter().map(|group| &group.spec.containerd);
    let settings = [&model.cluster.spec.containerd].into_iter().chain(of_groups);
    let configs = Vec::from_iter(settings.filter_map(|it| it.as_ref()?.nvidia_gpu.as_ref()));
    configs.iter().find(|config| config.enabled == Some(true))?;

    // One daemon set serves every group, so the cluster's settings come first.
    let image = configs.iter().find_map(|config| config.device_plugin_image.text());
    let image = image.text_or(model.release.components.nvidia_device_plugin_image);
    let exporter = configs.iter().find_map(|config| config.dcgm_exporter.as_ref());
    let class = runtime_class(NVIDIA, NVIDIA, GPU_NODES, Some(gpu_toleration()));
    let addon = Addon::new("nvidia.addons.k8s.io", "k8s-1.16")
        .objects(objects![device_plugin(model, &image), class]);
    Some(addon.when(exporter.is_some_and(|it| it.enabled), |addon| with_exporter(addon, model)))
}

fn runtime_class(
    name: &str,
    handler: &str,
    nodes: impl Pairs,
    toleration: Option<Toleration>,
) -> RuntimeClass {
    let scheduling = Scheduling {
        node_selector: Some(nodes.into_map()),
        tolerations: toleration.map(|toleration| vec![toleration]),
    };
    RuntimeClass { handler: handler.into(), scheduling: Some(scheduling), ..named(name) }
}

fn gpu_toleration() -> Toleration {
    tolerate("nvidia.com/gpu").effect("NoSchedule")
}

fn gpu_agent(name: &str, pods: impl Pairs) -> DaemonSet {
    daemon_set(name, pods)
        .strategy("RollingUpdate")
        .node_selector(GPU_NODES)
        .tolerations([gpu_toleration()])
        .pod(|pod| pod.runtime_class_name = NVIDIA.text())
}

fn device_plugin(model: &Model, image: &str) -> DaemonSet {
    let sockets = "/var/lib/kubelet/device-plugins";
    let plugin = container("nvidia-device-plugin-ctr", image)
        .flag("fail-on-init-error", false)
        .security(confined().super_privileged(model.selinux()))
        .mount("device-plugin", sockets);
    gpu_agent("nvidia-device-plugin-daemonset", [("name", "nvidia-device-plugin-ds")])
        .node_critical()
        .container(plugin)
        .volumes([host_path("device-plugin", sockets, "")])
}

fn with_exporter(addon: Addon, model: &Model) -> Addon {
    let release = &model.release.optional_addons;
    let (metrics_name, reader) = ("exporter-metrics-config-map", "dcgm-exporter-read-cm");
    let metrics = GPU_METRICS.map(|(name, kind, help)| format!("DCGM_FI_{name}, {kind}, {help}\n"));
    let pods = [(NAME_LABEL, EXPORTER), (COMPONENT_LABEL, EXPORTER)];
    let resources = "/var/lib/kubelet/pod-resources";
    let health = http_probe("/health", EXPORTER_PORT).delay(45);
    let as_root = security().add_capabilities("SYS_ADMIN").non_root(false).user(0);
    let exporter = container("exporter", release.dcgm_exporter)
        .pull_if_absent()
        .args(["-f", "/etc/dcgm-exporter/dcp-metrics-included.csv"])
        .env("DCGM_EXPORTER_KUBERNETES", true)
        .env("DCGM_EXPORTER_LISTEN", format!(":{EXPORTER_PORT}"))
        .port("metrics", EXPORTER_PORT, "")
        .security(as_root.super_privileged(model.selinux()))
        .mount_read_only("pod-gpu-resources", resources)
        .liveness(health.clone().period(5))
        .readiness(health);
    let metrics_port = port("metrics", EXPORTER_PORT, "TCP").target(EXPORTER_PORT);
    addon.objects(objects![config_map(metrics_name, [("metrics", metrics.concat())])]).labelled(
        pods.into_iter().chain([(VERSION_LABEL, release.dcgm_exporter_version)]),
        objects![
            service_account(EXPORTER),
            role(reader, [rule(CORE, "configmaps", "get").only(metrics_name)]),
            role_binding(EXPORTER, reader, account(EXPORTER)),
            service(EXPORTER, [(NAME_LABEL, EXPORTER)], [metrics_port]).service_type("ClusterIP"),
            gpu_agent(EXPORTER, pods)
                .service_account(EXPORTER)
                .container(exporter)
                .volumes([host_path("pod-gpu-resources", resources, "")]),
        ],
    )
}
