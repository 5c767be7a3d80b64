//! Defaults of an instance group.

use std::collections::BTreeSet;

use crate::facts::{Architecture, Facts};
use crate::problem::Problem;
use crate::release::{KubernetesVersion, Release};
use crate::spec::unset::OrSet;
use crate::spec::{
    Cluster, InstanceGroup, InstanceManager, KubeletConfig, Role, SubnetType, overlay,
};

/// The machine types from which a group without one gets its own, best first. The facts must say
/// which zones offer them.
pub fn machine_type_candidates(stored: &InstanceGroup) -> &'static [&'static str] {
    match stored.spec.role {
        _ if !stored.spec.machine_type.is_empty() || stored.is_karpenter_managed() => &[],
        Role::Bastion => &["t3.micro", "t2.micro", "t4g.micro"],
        _ => &["t3.medium", "c5.large", "c4.large", "t4g.medium"],
    }
}

/// The facts must hold the group's machine types and, if it names one, its image.
pub fn group(
    stored: &InstanceGroup,
    completed: &Cluster,
    release: &Release,
    facts: &Facts,
) -> Result<InstanceGroup, Problem> {
    let mut group = stored.clone();
    group.spec.manager.get_or_insert(InstanceManager::CloudGroup);
    if !group.is_karpenter_managed() {
        let size = if group.is_control_plane() || group.is_bastion() { 1 } else { 2 };
        group.spec.min_size.or_set(size);
        group.spec.max_size.or_set(size);
    }
    group.spec.subnets.or_set(default_subnets(stored, completed));
    choose_machine_type(&mut group, completed, facts)?;

    if group.spec.image.is_empty() && completed.spec.follows_other_channel() {
        let message = "is required, since the cluster's channel is not fetched. Name an image.";
        return Err(Problem::at("image", message));
    }
    // An unknown machine type is left for validation to report.
    let first_type = group.spec.machine_type.split(',').next();
    let machine_type = first_type.and_then(|name| facts.machine_types.get(name));
    let minor = KubernetesVersion::parse(&completed.spec.kubernetes_version)?.minor();
    let images = release.components.machine_images.get(minor);
    group.spec.image.or_set(match machine_type.and_then(|it| it.architectures.first()) {
        Some(Architecture::Arm64) => images.arm64,
        Some(Architecture::Amd64) | None => images.amd64,
    });

    mark_runtimes(&mut group, completed, machine_type.is_some_and(|it| it.gpu));
    group.spec.kubelet = Some(kubelet(&group, completed)?);
    Ok(group)
}

/// Never the utility subnets. The dual-stack ones if the group needs IPv4, or there are no others.
fn default_subnets<'a>(group: &InstanceGroup, cluster: &'a Cluster) -> Vec<&'a str> {
    let without = |unwanted: SubnetType| -> Vec<_> {
        (cluster.spec.networking.subnet.iter())
            .filter(|it| it.r#type != Some(unwanted) && it.r#type != Some(SubnetType::Utility))
            .map(|subnet| subnet.name.as_str())
            .collect()
    };
    if group.has_api_server() && cluster.is_ipv6_only() {
        return without(SubnetType::Private);
    }
    let preferred = without(SubnetType::DualStack);
    if preferred.is_empty() { without(SubnetType::Utility) } else { preferred }
}

fn choose_machine_type(
    group: &mut InstanceGroup,
    cluster: &Cluster,
    facts: &Facts,
) -> Result<(), Problem> {
    let candidates = machine_type_candidates(group);
    if candidates.is_empty() {
        return Ok(());
    }
    let image = facts.images.get(&group.spec.image);
    let architecture = image.map_or(Architecture::Amd64, |image| image.architecture);
    let zones = cluster.zones_of(group);
    let fits = |name: &&&str| {
        facts.machine_types.get(**name).is_some_and(|it| {
            it.architectures.contains(&architecture)
                && zones.iter().all(|zone| it.zones.contains(*zone))
        })
    };
    let chosen = candidates.iter().find(fits).ok_or_else(|| {
        let message = format!(
            "is unset, and none of {} both runs the image and is offered in all the group's zones. \
             Choose a machine type.",
            candidates.join(", ")
        );
        Problem::at("machine_type", message)
    })?;
    group.spec.machine_type.or_set(chosen);
    Ok(())
}

/// Labels the nodes that have a GPU or gVisor, and keeps other pods off the GPU ones.
fn mark_runtimes(group: &mut InstanceGroup, cluster: &Cluster, has_gpu: bool) {
    let runtimes = cluster.spec.containerd.iter().chain(&group.spec.containerd);
    let mut gpus = runtimes.filter_map(|containerd| containerd.nvidia_gpu.as_ref());
    if has_gpu && gpus.any(|gpu| gpu.enabled == Some(true)) {
        group.spec.node_labels.insert("kops.k8s.io/gpu".into(), "1".into());
        if !group.spec.taints.iter().any(|taint| taint.starts_with("nvidia.com/gpu")) {
            group.spec.taints.push("nvidia.com/gpu:NoSchedule".into());
        }
    }
    if group.has_gvisor() {
        group.spec.node_labels.insert("kops.k8s.io/gvisor".into(), "1".into());
    }
}

/// The cluster's settings for the role, under the group's own. Taints add up.
fn kubelet(group: &InstanceGroup, cluster: &Cluster) -> Result<KubeletConfig, Problem> {
    let [common, control_plane, own] =
        [&cluster.spec.kubelet, &cluster.spec.control_plane_kubelet, &group.spec.kubelet]
            .map(|config| config.clone().unwrap_or_default());
    let mut base = if group.is_control_plane() { control_plane } else { common.clone() };
    if common.anonymous_auth == Some(false) {
        base.anonymous_auth = Some(false);
    }
    base.node_labels = cluster.spec.node_labels(group, false);
    let mut kubelet = overlay(&base, &own)?;
    (kubelet.allow_privileged, kubelet.docker_disable_shared_pid) = (None, None);
    // kOps lets only a group's own setting open the kubelet, never the cluster's.
    if base.anonymous_auth == Some(true) {
        kubelet.anonymous_auth = Some(false);
    }

    let of_role = match group.spec.role {
        Role::ControlPlane => Some("node-role.kubernetes.io/control-plane=:NoSchedule"),
        Role::ApiServer => Some("node-role.kubernetes.io/api-server=:NoSchedule"),
        _ if group.is_karpenter_managed() => Some("karpenter.sh/unregistered=:NoExecute"),
        Role::Node | Role::Bastion => None,
    };
    let given = [base.taints, common.taints, own.taints, group.spec.taints.clone()].concat();
    let taints: BTreeSet<_> = given.into_iter().chain(of_role.map(String::from)).collect();
    kubelet.taints = taints.into_iter().collect();
    Ok(kubelet)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release::KOPS_1_36;
    use crate::spec::{InstanceGroupSpec, complete, examples};

    fn completed(cluster: &str, changes: &str) -> InstanceGroupSpec {
        let facts = examples::facts();
        let cluster = complete::cluster(&examples::cluster(cluster), &[], &KOPS_1_36, &facts);
        group(&examples::group("g", changes), &cluster.unwrap(), &KOPS_1_36, &facts).unwrap().spec
    }

    #[test]
    fn machine_type_and_image_follow_each_other() {
        assert_eq!(completed("{}", "{}").machine_type, "c5.large");
        assert_eq!(completed("{}", "image: ami-arm").machine_type, "t4g.medium");
        assert!(completed("{}", "machineType: t4g.medium").image.contains("24.04-arm64"));
        assert!(completed("kubernetesVersion: 1.31.0", "{}").image.contains("22.04-amd64"));
    }

    #[test]
    fn only_the_stable_channel_has_a_default_image() {
        let facts = examples::facts();
        let cluster = examples::cluster("channel: alpha");
        let cluster = complete::cluster(&cluster, &[], &KOPS_1_36, &facts).unwrap();
        let image_of = |changes| {
            let completed = group(&examples::group("g", changes), &cluster, &KOPS_1_36, &facts);
            completed.map(|group| group.spec.image).map_err(|problem| problem.path.to_string())
        };
        assert_eq!(image_of("{}"), Err("image".into()));
        assert_eq!(image_of("image: ami-arm"), Ok("ami-arm".into()));
    }

    #[test]
    fn the_kubelet_merges_the_cluster_and_the_group() {
        let kubelet = completed(
            "{kubelet: {maxPods: 5, taints: [b:NoSchedule], featureGates: {A: 'true'}}, \
             containerd: {nvidiaGPU: {enabled: true}}}",
            "{machineType: g5.xlarge, taints: [a:NoSchedule], \
             kubelet: {maxPods: 9, featureGates: {B: 'true'}}}",
        );
        let kubelet = kubelet.kubelet.unwrap();
        assert_eq!((kubelet.max_pods, kubelet.feature_gates.len()), (Some(9), 2));
        assert_eq!(kubelet.taints, ["a:NoSchedule", "b:NoSchedule", "nvidia.com/gpu:NoSchedule"]);
        assert_eq!(kubelet.node_labels["kops.k8s.io/gpu"], "1");
    }
}
