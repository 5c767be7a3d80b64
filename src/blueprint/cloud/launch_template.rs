//! What the instances of a group are launched with.

use std::collections::BTreeMap;

use super::network::has_ipv6;
use super::{firewall, group_problem, key_pair, narrow};
use crate::model::{Model, disks};
use crate::problem::Problem;
use crate::resources::{BlockDevice, Disk, Kind, LaunchTemplate, Ref, Spot, UserData};
use crate::spec::{InstanceGroup, InstanceGroupSpec, VolumeSpec};

pub fn for_group(
    model: &Model,
    group: &InstanceGroup,
    user_data: Vec<u8>,
) -> Result<LaunchTemplate, Problem> {
    let spec = &group.spec;
    let image = model.facts.images.get(&spec.image).ok_or_else(|| {
        group_problem(group, "image", &format!("is {:?}, which matches no AMI.", spec.image))
    })?;
    let instance_type = spec.machine_type.split(',').next().filter(|name| !name.is_empty());
    let mut block_devices = instance_store(model, group, instance_type)?;
    let root = BlockDevice::Ebs { disk: model.root_disk(group), delete_on_termination: true };
    block_devices.insert(image.root_device_name.clone(), root);
    block_devices.extend(spec.volumes.iter().map(|it| (it.device.clone(), extra_volume(it))));

    let uses_ipv6 = model.cluster.subnets_of(group).into_iter().any(has_ipv6);
    let metadata = spec.instance_metadata.clone().unwrap_or_default();
    Ok(LaunchTemplate {
        name: model.auto_scaling_group_name(group),
        image_id: image.id.clone(),
        instance_type: instance_type.map(str::to_owned),
        key_pair: key_pair::name(model)?.map(|name| Ref::to(Kind::KeyPair, name)),
        instance_profile: Some(Ref::to(Kind::InstanceProfile, model.instance_profile_name(group))),
        security_groups: firewall::instance_groups(model, group),
        associate_public_ip: model.associates_public_ip(group),
        ipv6_address_count: uses_ipv6.into(),
        block_devices,
        ebs_optimized: spec.root_volume.as_ref().and_then(|root| root.optimization),
        detailed_monitoring: spec.detailed_instance_monitoring == Some(true),
        metadata_tokens: metadata.http_tokens.unwrap_or_else(|| "required".to_owned()),
        metadata_hop_limit: metadata.http_put_response_hop_limit.map_or(1, narrow),
        metadata_ipv6: uses_ipv6,
        cpu_credits: spec.cpu_credits.clone().filter(|credits| !credits.is_empty()),
        tenancy: Some(spec.tenancy.clone()).filter(|tenancy| !tenancy.is_empty()),
        spot: spot(spec),
        user_data: UserData(user_data),
        tags: model.group_tags(group),
        tags_interfaces: model.release.capabilities.full_instance_tags,
    })
}

/// With mixed instances, the Auto Scaling group buys the spot capacity instead.
fn spot(spec: &InstanceGroupSpec) -> Option<Spot> {
    let price = spec.max_price.clone().filter(|price| !price.is_empty());
    price.filter(|_| spec.mixed_instances_policy.is_none()).map(|max_price| Spot {
        max_price,
        duration_minutes: spec.spot_duration_in_minutes.map(narrow),
        interruption_behavior: spec.instance_interruption_behavior.clone(),
    })
}

fn instance_store(
    model: &Model,
    group: &InstanceGroup,
    instance_type: Option<&str>,
) -> Result<BTreeMap<String, BlockDevice>, Problem> {
    let Some(name) = instance_type else { return Ok(BTreeMap::new()) };
    let machine = model.facts.machine_types.get(name).ok_or_else(|| {
        let message = format!("is {name:?}, which {} does not offer.", model.facts.region);
        group_problem(group, "machine_type", &message)
    })?;
    let disks = (0..machine.instance_store_disks).zip('c'..='z').map(|(number, letter)| {
        (format!("/dev/sd{letter}"), BlockDevice::InstanceStore(format!("ephemeral{number}")))
    });
    Ok(disks.collect())
}

fn extra_volume(volume: &VolumeSpec) -> BlockDevice {
    let encrypted = volume.encrypted != Some(false);
    let disk = disks::with_defaults(Disk {
        size_gib: narrow(volume.size),
        volume_type: volume.r#type.clone(),
        iops: volume.iops.map(narrow),
        throughput: volume.throughput.map(narrow),
        encrypted,
        kms_key: volume.key.clone().filter(|_| encrypted),
    });
    BlockDevice::Ebs { disk, delete_on_termination: volume.delete_on_termination != Some(false) }
}
