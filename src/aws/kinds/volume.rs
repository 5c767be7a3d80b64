//! The volumes of etcd and, for destroy, those that the cluster made for its pods.

use std::time::Duration;

use aws_sdk_ec2::types::{self, ResourceType, VolumeState, VolumeType};

use super::ec2::{filter, identify, owned, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Error, Result, codes, made, non_empty, required, text};
use crate::reconcile::Found;
use crate::resources::{Disk, Kind, Volume};

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let mut call = scope.cloud.session.ec2().describe_volumes().filters(owned(scope.cloud));
    if scope.depth < Depth::Everything {
        let names = scope.names(Kind::Volume);
        if names.is_empty() {
            return Ok(vec![]);
        }
        call = call.filters(filter("tag:Name", names));
    }
    let volumes = call.into_paginator().items().send().try_collect().await?;
    let stays = |volume: &&types::Volume| {
        let goes_with_instance = volume
            .attachments()
            .iter()
            .any(|attachment| attachment.delete_on_termination() == Some(true));
        let is_going = matches!(volume.state(), Some(VolumeState::Deleting | VolumeState::Deleted));
        !(is_going || (goes_with_instance && scope.depth == Depth::Everything))
    };
    Ok(volumes.iter().filter(stays).map(|volume| read(scope.cloud, volume)).collect())
}

fn read(cloud: &Cloud, volume: &types::Volume) -> Found {
    let disk = Disk {
        size_gib: volume.size().unwrap_or_default(),
        volume_type: text(volume.volume_type().map(VolumeType::as_str)),
        iops: volume.iops(),
        throughput: volume.throughput(),
        encrypted: volume.encrypted() == Some(true),
        kms_key: non_empty(volume.kms_key_id()),
    };
    let (id, name, tags) = identify(volume.volume_id(), volume.tags());
    cloud.found(id, Volume { name, zone: text(volume.availability_zone()), disk, tags })
}

pub async fn create(cloud: &Cloud, new: &Volume) -> Result<Found> {
    let disk = new.disk.effective();
    let call = (cloud.session.ec2().create_volume())
        .availability_zone(&new.zone)
        .size(disk.size_gib)
        .volume_type(disk.volume_type.as_str().into())
        .set_iops(disk.iops)
        .set_throughput(disk.throughput)
        .encrypted(disk.encrypted)
        .set_kms_key_id(disk.kms_key.clone())
        .tag_specifications(tagging(ResourceType::Volume, &new.tags));
    let id = required(call.send().await?.volume_id)?;
    if let Some(key) = &disk.kms_key {
        await_available(cloud, &id, key).await?;
    }
    Ok(made(id, new.clone()))
}

/// EC2 accepts a key that it cannot use, and the volume then fails or vanishes.
async fn await_available(cloud: &Cloud, id: &str, key: &str) -> Result<()> {
    let check = || async {
        let call = cloud.session.ec2().describe_volumes().filters(filter("volume-id", [id]));
        let failed = format!("{id} did not become available; check that EC2 may use the key {key}");
        match call.send().await?.volumes().first().and_then(types::Volume::state) {
            Some(VolumeState::Available | VolumeState::InUse) => Ok(()),
            None | Some(VolumeState::Creating) => Err(codes::pending(failed)),
            Some(_) => Err(Error::other(failed)),
        }
    };
    cloud.wait_out(Duration::from_secs(120), codes::is_pending, check).await
}

pub async fn update(cloud: &Cloud, id: &str, new: &Volume) -> Result<()> {
    let disk = new.disk.effective();
    let call = (cloud.session.ec2_unrepeatable().modify_volume())
        .volume_id(id)
        .size(disk.size_gib)
        .volume_type(disk.volume_type.as_str().into())
        .set_iops(disk.iops)
        .set_throughput(disk.throughput);
    call.send().await?;
    Ok(())
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2().delete_volume().volume_id(id).send().await?;
    Ok(())
}
