//! Defaults of what runs on every machine: containerd and the kubelet.

use super::Context;
use super::addons::DNS_SERVICE_OFFSET;
use crate::problem::Problem;
use crate::spec::unset::OrSet;
use crate::spec::{Cluster, ClusterSpec, Duration, KubeletConfig, overlay};

const EVICTION_THRESHOLDS: &str = "memory.available<100Mi,nodefs.available<10%,nodefs.inodesFree<5%,\
                                   imagefs.available<10%,imagefs.inodesFree<5%";

pub(super) fn complete(cluster: &mut Cluster, context: &Context) -> Result<(), Problem> {
    containerd(&mut cluster.spec, context);

    let worker = cluster.spec.kubelet.take().unwrap_or_default();
    let own = cluster.spec.control_plane_kubelet.take().unwrap_or_default();
    let mut control_plane = overlay(&worker, &own)?;
    if cluster.spec.networking.isolate_control_plane == Some(true) {
        control_plane.enable_debugging_handlers.or_set(false);
        control_plane.hairpin_mode.or_set("none");
    }
    // etcd-manager mounts etcd from images. The gate is open by default from 1.36.
    if context.minor() < 36 && cluster.supports_image_volumes() {
        control_plane.feature_gates.entry("ImageVolume".into()).or_insert("true".into());
    }
    cluster.spec.kubelet = Some(kubelet(worker, cluster, context)?);
    cluster.spec.control_plane_kubelet = Some(kubelet(control_plane, cluster, context)?);
    Ok(())
}

fn containerd(spec: &mut ClusterSpec, context: &Context) {
    let components = context.components;
    let sandbox_image = spec.mirrored_image(components.sandbox_image);
    let containerd = spec.containerd.get_or_insert_default();
    containerd.sandbox_image.or_set(&sandbox_image);
    containerd.log_level.or_set("info");
    // A containerd of the user's choice is not paired with our runc.
    if containerd.version.is_none() {
        let runtime = components.runtime.get(&context.version);
        containerd.version.or_set(runtime.containerd);
        containerd.runc.get_or_insert_default().version.or_set(runtime.runc);
    }
    if let Some(gpu) = containerd.nvidia_gpu.as_mut().filter(|gpu| gpu.enabled == Some(true)) {
        gpu.driver_package.or_set(components.nvidia_driver_package);
        gpu.device_plugin_image.or_set(components.nvidia_device_plugin_image);
    }
}

fn kubelet(
    mut kubelet: KubeletConfig,
    cluster: &Cluster,
    context: &Context,
) -> Result<KubeletConfig, Problem> {
    let spec = &cluster.spec;
    let cache = spec.kube_dns.as_ref().and_then(|dns| dns.node_local_dns.as_ref());
    kubelet.cluster_dns.or_set(&match cache.filter(|cache| cache.enabled == Some(true)) {
        Some(cache) => cache.local_ip.clone(),
        None => cluster.service_ip(DNS_SERVICE_OFFSET)?.to_string(),
    });
    kubelet.cluster_domain.or_set(&spec.cluster_dns_domain);
    kubelet.cgroup_driver.or_set("systemd");
    kubelet.cgroup_root.or_set("/");
    kubelet.cloud_provider.or_set("external");
    kubelet.enable_debugging_handlers.or_set(true);
    kubelet.eviction_hard.or_set(EVICTION_THRESHOLDS);
    kubelet.kubeconfig_path.or_set("/var/lib/kubelet/kubeconfig");
    kubelet.log_level.or_set(2);
    kubelet
        .pod_infra_container_image
        .or_set(&spec.mirrored_image(context.components.sandbox_image));
    kubelet.pod_manifest_path.or_set("/etc/kubernetes/manifests");
    kubelet.protect_kernel_defaults.or_set(true);
    (kubelet.allow_privileged, kubelet.docker_disable_shared_pid) = (None, None);
    context.open_feature_gates(&mut kubelet.feature_gates);
    if context.minor() < 34 {
        kubelet.register_schedulable.or_set(true);
    }

    // kOps turns graceful shutdown off under the Amazon VPC network.
    let amazon_vpc = spec.networking.amazon_vpc.is_some();
    if amazon_vpc || kubelet.shutdown_grace_period.is_none() {
        let (all, critical) = if amazon_vpc { (0, 0) } else { (30, 10) };
        kubelet.shutdown_grace_period.or_set(Duration::from_secs(all));
        kubelet.shutdown_grace_period_critical_pods.or_set(Duration::from_secs(critical));
    }
    Ok(kubelet)
}
