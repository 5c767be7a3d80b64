//! The volumes of etcd members. etcd-manager finds them by their tags, and attaches them.

use super::Cloud;
use crate::model::tags::role_tags;
use crate::model::{Model, disks};
use crate::problem::{Path, Problem};
use crate::resources::{Disk, Volume};
use crate::spec::{EtcdMemberSpec, Role};

const DEFAULT_SIZE_GIB: i32 = 20;

impl Cloud<'_> {
    pub(super) fn add_etcd_volumes(&mut self) -> Result<(), Problem> {
        let model = self.model;
        for (index, etcd) in model.cluster.spec.etcd_cluster.iter().enumerate() {
            let members = Path::of("etcd_cluster").index(index).field("member");
            let mut names: Vec<_> = etcd.member.iter().map(|member| member.name.as_str()).collect();
            names.sort_unstable();
            for (index, member) in etcd.member.iter().enumerate() {
                let path = members.index(index);
                let name = model.qualified(&format!("{}.etcd-{}", member.name, etcd.name));
                let mut tags = model.tags(&name);
                tags.extend(role_tags(Role::ControlPlane));
                let membership = format!("{}/{}", member.name, names.join(","));
                tags.insert(format!("k8s.io/etcd/{}", etcd.name), membership);
                let (zone, disk) = (zone(model, member, &path)?, disk(member, &path)?);
                self.add(Volume { name, zone, disk, tags });
            }
        }
        Ok(())
    }
}

fn zone(model: &Model, member: &EtcdMemberSpec, path: &Path) -> Result<String, Problem> {
    let named = member.instance_group.as_deref();
    let group = model.groups.iter().find(|group| Some(group.name()) == named);
    let zones: Vec<_> = group.iter().flat_map(|group| model.cluster.zones_of(group)).collect();
    match zones[..] {
        [zone] => Ok(zone.to_owned()),
        _ => Err(path.field("instance_group").problem(
            "must name an instance group that is in exactly one zone, where the volume will be.",
        )),
    }
}

fn disk(member: &EtcdMemberSpec, path: &Path) -> Result<Disk, Problem> {
    let disk = disks::with_defaults(Disk {
        size_gib: member.volume_size.filter(|&size| size != 0).unwrap_or(DEFAULT_SIZE_GIB),
        volume_type: member.volume_type.clone().unwrap_or_default(),
        iops: member.volume_iops,
        throughput: member.volume_throughput,
        encrypted: member.encrypted_volume == Some(true),
        kms_key: member.kms_key_id.clone(),
    });
    if disk.kms_key.is_some() && !disk.encrypted {
        return Err(path.field("kms_key_id").problem("needs encrypted_volume to be true."));
    }
    match disks::excess(&disk) {
        Some((field, remedy)) => Err(path.field(&format!("volume_{field}")).problem(remedy)),
        None => Ok(disk),
    }
}
