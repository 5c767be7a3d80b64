//! How completed groups fit their cluster and the account.

use super::hosts;
use super::networking::named_subnet;
use super::report::At;
use crate::facts::Facts;
use crate::spec::{Cluster, InstanceGroup, Role};

pub fn check_group(at: &At, group: &InstanceGroup, cluster: &Cluster, facts: &Facts) {
    subnets(at, group, cluster);
    machines(at, group, facts);
    role(at, group, cluster);
    if let Some(pool) = cluster.warm_pool(group) {
        hosts::warm_pool_sizes(at, &pool);
        let off = "Set its max_size to 0 on this group.";
        let unfit = group.is_control_plane() || group.is_bastion();
        at.refuse_if(unfit, "warm_pool", format!("is only for Node and APIServer groups. {off}"));
        let spot = group.spec.max_price.is_some();
        at.refuse_if(
            pool.enable_lifecycle_hook && group.spec.role == Role::ApiServer,
            "warm_pool",
            format!("has a lifecycle hook, which nodeup never completes on an API server. {off}"),
        );
        at.refuse_if(spot, "warm_pool", format!("cannot hold spot instances. {off}"));
    }
    if let Ok(release) = cluster.release() {
        let image = facts.images.get(&group.spec.image).map_or("", |image| &image.name);
        at.refuse_if(
            !group.is_bastion() && release.node.dropped_systems.iter().any(|it| image.contains(it)),
            "image",
            format!("is {image}, whose system is too old for {release}. Choose a newer image."),
        );
    }
    if let Some(release) = cluster.release().ok().filter(|it| it.lacks("karpenter.enabled")) {
        let message = format!("is Karpenter, which is not supported on {release}. Remove it.");
        at.refuse_if(group.is_karpenter_managed(), "manager", message);
    }
    if group.is_karpenter_managed() && group.spec.min_size.is_some() {
        let gates = cluster.spec.karpenter.as_ref().map_or("", |it| &it.feature_gates);
        let settings = gates.split(',').filter_map(|gate| gate.split_once('='));
        let setting = settings.rev().find(|(name, _)| name.trim() == "StaticCapacity");
        at.refuse_if(
            !gates.is_empty()
                && setting.is_none_or(|(_, on)| !on.trim().eq_ignore_ascii_case("true")),
            "min_size",
            "needs StaticCapacity=true in the cluster's karpenter.feature_gates",
        );
    }
}

fn subnets(at: &At, group: &InstanceGroup, cluster: &Cluster) {
    for (at, name) in at.each("subnets", &group.spec.subnets) {
        named_subnet(&at, cluster, name);
    }
    at.refuse_if(
        group.spec.subnets.is_empty(),
        "subnets",
        "is required, since the cluster has only Utility subnets",
    );
    at.refuse_if(
        cluster.subnets_of(group).windows(2).any(|pair| pair[0].r#type != pair[1].r#type),
        "subnets",
        "must all be of one type. Make a group for each type.",
    );
}

fn role(at: &At, group: &InstanceGroup, cluster: &Cluster) {
    at.refuse_if(
        group.spec.role == Role::ApiServer && cluster.uses_none_dns(),
        "role",
        "cannot be APIServer while the cluster's DNS is None",
    );
    if !group.is_control_plane() {
        return;
    }
    for etcd in &cluster.spec.etcd_cluster {
        at.refuse_if(
            !etcd.member.iter().any(|it| it.instance_group.as_deref() == Some(group.name())),
            "role",
            format!(
                "is ControlPlane, but the etcd cluster {} has no member in {}. Add one.",
                etcd.name,
                group.name()
            ),
        );
    }
    at.refuse_if(
        cluster.zones_of(group).len() > 1,
        "subnets",
        "must be in one zone on the control plane, since its etcd volumes cannot move",
    );
}

fn machines(at: &At, group: &InstanceGroup, facts: &Facts) {
    let (spec, region) = (&group.spec, &facts.region);
    let image = facts.images.get(&spec.image);
    at.refuse_if(
        image.is_none(),
        "image",
        format!(
            "is {:?}, but this account sees no such image in {region}. Give an AMI's id, \
             <owner>/<name> or ssm:<parameter>.",
            spec.image
        ),
    );
    let mixed = spec.mixed_instances_policy.as_ref().map_or(&[][..], |policy| &policy.instances);
    let lists = [(at.field("machine_type"), &spec.machine_type)]
        .into_iter()
        .chain(at.each("mixed_instances_policy.instances", mixed));
    let main_type = facts.machine_types.get(&spec.machine_type);
    for (at, list) in lists {
        for name in list.split(',').filter(|name| !name.is_empty()) {
            let Some(machine_type) = facts.machine_types.get(name) else {
                at.refuse(format!(
                    "names {name}, but EC2 has no such machine type in {region}. Check the spelling."
                ));
                continue;
            };
            if let Some(image) = image {
                at.refuse_unless(
                    machine_type.architectures.contains(&image.architecture),
                    format!(
                        "names {name}, which cannot run the {} architecture of the image. Change one.",
                        image.architecture.as_str()
                    ),
                );
            }
            at.refuse_unless(
                main_type.is_none_or(|main_type| main_type.gpu == machine_type.gpu),
                format!("names {name}, but a group's machine types must all have a GPU, or none"),
            );
        }
    }
}

pub fn check_all(at: &At, cluster: &Cluster, groups: &[InstanceGroup]) {
    let control_planes = groups.iter().filter(|group| group.is_control_plane()).count();
    at.refuse_unless(control_planes > 0, "The cluster needs a group whose role is ControlPlane.");
    at.refuse_unless(
        control_planes < groups.len(),
        "The cluster needs a group whose role is Node.",
    );
    for (at, etcd) in at.each("etcd_cluster", &cluster.spec.etcd_cluster) {
        for (at, member) in at.each("member", &etcd.member) {
            let name = member.instance_group.as_deref().unwrap_or_default();
            at.refuse_if(
                !groups.iter().any(|group| group.name() == name && group.is_control_plane()),
                "instance_group",
                format!("is {name:?}, but there is no such ControlPlane group. Add it."),
            );
        }
    }
}
