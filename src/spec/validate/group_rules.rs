//! An instance group on its own.

use super::hosts;
use super::report::At;
use crate::spec::{InstanceGroup, InstanceGroupSpec, InstanceManager, Role};

pub fn check(at: &At, group: &InstanceGroup) {
    let spec = &group.spec;
    at.field("name").file_name(group.name());
    role(at, group);
    capacity(at, spec);
    attachments(at, spec);
    labels_and_taints(at, spec);
    if spec.manager == Some(InstanceManager::Karpenter) {
        karpenter(at, spec);
    }
    at.refuse_if(
        !matches!(spec.tenancy.as_str(), "" | "default") && spec.machine_type.starts_with("t2."),
        "tenancy",
        "must be default for a t2 machine type",
    );
    hosts::cloud_labels(at, &spec.cloud_labels, Some(group.name()));
    hosts::containerd(at, spec.containerd.as_ref());
    hosts::file_assets(at, &spec.file_assets);
    hosts::hooks(at, &spec.hooks);
    hosts::rolling_update(at, spec.rolling_update.as_ref(), group.is_control_plane());
    hosts::security_groups(
        at,
        &spec.additional_security_groups,
        spec.security_group_override.as_ref(),
    );
    hosts::sysctl_parameters(at, &spec.sysctl_parameters);
}

fn role(at: &At, group: &InstanceGroup) {
    let spec = &group.spec;
    if group.is_control_plane() {
        at.refuse_if(spec.subnets.is_empty(), "subnets", "is required for the control plane");
        for (field, size) in [("min_size", spec.min_size), ("max_size", spec.max_size)] {
            let message =
                "can be at most 1 on the control plane. Add a group for each etcd member.";
            at.refuse_if(size > Some(1), field, message);
        }
    }
    let gvisor = spec.containerd.as_ref().and_then(|config| config.g_visor.as_ref());
    at.refuse_if(
        gvisor.is_some_and(|it| it.enabled == Some(true)) && spec.role != Role::Node,
        "containerd.g_visor",
        "is only for groups whose role is Node",
    );
}

fn capacity(at: &At, spec: &InstanceGroupSpec) {
    if let (Some(least), Some(most)) = (spec.min_size, spec.max_size) {
        let message = format!("is {most}, but must be at least the min_size of {least}");
        at.refuse_if(most < least, "max_size", message);
    }
    at.refuse_if(
        spec.max_instance_lifetime.is_some_and(|it| it.as_secs() != 0 && it.as_secs() < 86400),
        "max_instance_lifetime",
        "must be at least 24h, or 0 for no limit",
    );
    let Some(policy) = &spec.mixed_instances_policy else { return };
    let at = at.field("mixed_instances_policy");
    at.refuse_if(
        spec.max_size.is_some_and(|most| policy.on_demand_base > Some(most.into())),
        "on_demand_base",
        "must not be greater than max_size",
    );
}

fn attachments(at: &At, spec: &InstanceGroupSpec) {
    at.unique("volumes", &spec.volumes, |volume| &volume.device);
    at.unique("volume_mounts", &spec.volume_mounts, |mount| &mount.path);
    if let Some(profile) = spec.iam.as_ref().and_then(|iam| iam.profile.as_ref()) {
        at.field("iam.profile").arn(profile, &["instance-profile"]);
    }
    for (at, balancer) in at.each("external_load_balancers", &spec.external_load_balancers) {
        match (&balancer.load_balancer_name, &balancer.target_group_arn) {
            (Some(name), None) => {
                at.refuse_if(
                    name.len() > 32,
                    "load_balancer_name",
                    "can have at most 32 characters",
                );
            }
            (None, Some(arn)) => at.field("target_group_arn").arn(arn, &["targetgroup"]),
            _ => at.refuse("needs either a load_balancer_name or a target_group_arn"),
        }
    }
}

fn labels_and_taints(at: &At, spec: &InstanceGroupSpec) {
    for key in spec.node_labels.keys() {
        let at = at.field("node_labels").key(key);
        at.refuse_unless(
            key.matches('/').count() <= 1,
            "can have only one slash, after its prefix",
        );
    }
    at.unique("taints", &spec.taints, |taint| taint);
    for (at, taint) in at.each("taints", &spec.taints) {
        at.refuse_unless(
            taint.matches(':').count() <= 1 && taint.matches('=').count() <= 1,
            format!("is {taint:?}, but must have the form key=value:Effect"),
        );
    }
}

fn karpenter(at: &At, spec: &InstanceGroupSpec) {
    at.refuse_if(spec.role != Role::Node, "role", "must be Node in a group that Karpenter manages");
    for (field, size) in [("min_size", spec.min_size), ("max_size", spec.max_size)] {
        at.refuse_if(size == Some(0), field, "cannot be 0 with Karpenter. Leave it unset.");
    }
    let image = spec.image.trim();
    at.refuse_if(
        image.contains("://") || image == "ssm:" || image.starts_with('/') || image.ends_with('/'),
        "image",
        "must be an AMI's id, ssm:<parameter>, <name> or <owner>/<name>",
    );
}
