//! Facts about the account that a spec refers to. Each is asked for once in a process.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aws_sdk_ec2::types::{
    self as ec2, ArchitectureType, ArchitectureValues, InstanceTypeInfo, LocationType,
};
use futures::future::try_join_all;
use tokio::sync::Mutex;

use super::filters::{filter, owned_by};
use super::{Error, Result, Session, hosted_zones};
use crate::facts::{Architecture, HostedZone, Image, MachineType, Subnet, Vpc};
use crate::memo::Memo;
use crate::model::image_source::ImageSource;
use crate::resources::ownership_tag;
use crate::spec::Cluster;

/// EC2 takes at most 200 values in the filters of one call.
const FILTER_VALUES: usize = 100;

/// A volume that outlives its instance, and goes with its cluster.
pub struct DataVolume {
    pub id: String,
    /// That of its claim, where it has one.
    pub name: String,
    pub size_gib: i32,
    pub holds_etcd: bool,
}

pub struct Lookups {
    session: Session,
    zones: Memo<(), BTreeSet<String>>,
    vpcs: Memo<(String, String), Option<Vpc>>,
    hosted_zones: Memo<hosted_zones::Query, Option<HostedZone>>,
    machine_types: Mutex<HashMap<String, Option<MachineType>>>,
    offerings: Memo<String, BTreeSet<String>>,
    images: Memo<String, Option<Image>>,
    profiles: Memo<String, Option<Vec<String>>>,
}

impl Lookups {
    pub fn new(session: Session) -> Self {
        let (zones, vpcs, hosted_zones, machine_types, offerings, images, profiles) =
            Default::default();
        Self { session, zones, vpcs, hosted_zones, machine_types, offerings, images, profiles }
    }

    pub async fn zones(&self) -> Result<BTreeSet<String>> {
        let ask = async {
            let reply = self.session.ec2().describe_availability_zones().send().await?;
            Ok(reply
                .availability_zones
                .into_iter()
                .flatten()
                .filter_map(|zone| zone.zone_name)
                .collect())
        };
        self.zones.get((), ask).await
    }

    pub async fn vpc(&self, id: &str, cluster: &str) -> Result<Option<Vpc>> {
        let ask = async {
            let (ec2, in_vpc) = (self.session.ec2(), filter("vpc-id", [id]));
            let vpcs = ec2.describe_vpcs().filters(in_vpc.clone()).into_paginator().items().send();
            let subnets = ec2.describe_subnets().filters(in_vpc).into_paginator().items().send();
            let (vpcs, subnets) = tokio::join!(vpcs.try_collect(), subnets.try_collect());
            let subnets = subnets?.into_iter().map(|found| subnet(found, cluster)).collect();
            Ok(vpcs?.first().map(|found| Vpc { cidrs: cidrs(found), subnets }))
        };
        self.vpcs.get((id.to_owned(), cluster.to_owned()), ask).await
    }

    pub async fn hosted_zone(&self, cluster: &Cluster) -> Result<Option<HostedZone>> {
        let query = hosted_zones::Query::of(cluster);
        self.hosted_zones.get(query.clone(), hosted_zones::find(&self.session, &query)).await
    }

    /// Makes the zone that `dns_zone` names. It outlives the cluster, as in kOps.
    pub async fn create_private_zone(&self, cluster: &Cluster, vpc_id: &str) -> Result<()> {
        hosted_zones::create_private(&self.session, &cluster.spec.dns_zone, vpc_id).await?;
        self.hosted_zones.forget(&hosted_zones::Query::of(cluster));
        Ok(())
    }

    pub async fn machine_types(
        &self,
        names: &BTreeSet<&str>,
    ) -> Result<BTreeMap<String, MachineType>> {
        let mut known = self.machine_types.lock().await;
        let missing: Vec<_> =
            names.iter().copied().filter(|name| !known.contains_key(*name)).collect();
        // By filter, since one unknown name among `InstanceTypes` fails the whole call.
        let calls = missing.chunks(FILTER_VALUES).map(|names| {
            let request = self
                .session
                .ec2()
                .describe_instance_types()
                .filters(filter("instance-type", names.iter().copied()));
            request.into_paginator().items().send().try_collect()
        });
        let found = try_join_all(calls).await?;
        known.extend(missing.iter().map(|name| ((*name).to_owned(), None)));
        known.extend(found.iter().flatten().filter_map(|info| {
            Some((info.instance_type()?.as_str().to_owned(), Some(machine_type(info))))
        }));
        Ok(names
            .iter()
            .filter_map(|name| Some(((*name).to_owned(), known.get(*name)?.clone()?)))
            .collect())
    }

    pub async fn zones_offering(&self, machine_type: &str) -> Result<BTreeSet<String>> {
        let ask = async {
            let request = self.session.ec2().describe_instance_type_offerings();
            let request = request
                .location_type(LocationType::AvailabilityZone)
                .filters(filter("instance-type", [machine_type]));
            let offerings = request.into_paginator().items().send().try_collect().await?;
            Ok(offerings.into_iter().filter_map(|offering| offering.location).collect())
        };
        self.offerings.get(machine_type.to_owned(), ask).await
    }

    /// The newest image that matches.
    pub async fn image(&self, text: &str) -> Result<Option<Image>> {
        let ask = async {
            // Publishers deprecate images by age, which must not strand a configuration.
            let request = self.session.ec2().describe_images().include_deprecated(true);
            let request = match ImageSource::parse(text) {
                ImageSource::Id(id) => request.image_ids(id),
                ImageSource::Named { owner, name } => {
                    request.owners(owner).filters(filter("name", [name]))
                }
                ImageSource::Parameter(name) => {
                    let reply = self.session.ssm().get_parameter().name(name).send().await?;
                    request.image_ids(
                        reply.parameter.and_then(|found| found.value).unwrap_or_default(),
                    )
                }
            };
            let images = request.into_paginator().items().send().try_collect().await?;
            Ok(images
                .into_iter()
                .max_by(|a, b| a.creation_date.cmp(&b.creation_date))
                .and_then(image))
        };
        let absent = [
            "ParameterNotFound",
            "InvalidAMIID.NotFound",
            "InvalidAMIID.Malformed",
            "InvalidAMIID.Unavailable",
            "InvalidUserID.Malformed",
        ];
        self.images.get(text.to_owned(), none_on(&absent, ask)).await
    }

    pub async fn volumes_of(&self, cluster: &str) -> Result<Vec<DataVolume>> {
        let request = self.session.ec2().describe_volumes().filters(owned_by(cluster));
        let volumes = request.into_paginator().items().send().try_collect().await?;
        let is_kept = |volume: &&ec2::Volume| {
            !volume.attachments().iter().any(|it| it.delete_on_termination() == Some(true))
        };
        Ok(volumes.iter().filter(is_kept).map(data_volume).collect())
    }

    pub async fn roles_of_profile(&self, name: &str) -> Result<Option<Vec<String>>> {
        let ask = async {
            let reply = self
                .session
                .iam()
                .get_instance_profile()
                .instance_profile_name(name)
                .send()
                .await?;
            Ok(reply
                .instance_profile
                .map(|found| found.roles.into_iter().map(|role| role.role_name).collect()))
        };
        self.profiles.get(name.to_owned(), none_on(&["NoSuchEntity"], ask)).await
    }
}

pub(super) async fn none_on<T>(
    codes: &[&str],
    call: impl Future<Output = Result<Option<T>>>,
) -> Result<Option<T>> {
    call.await.or_else(|error: Error| if error.is_any(codes) { Ok(None) } else { Err(error) })
}

fn cidrs(vpc: &ec2::Vpc) -> Vec<String> {
    let associated = vpc.cidr_block_association_set().iter().filter(|block| {
        block.cidr_block_state().and_then(|state| state.state())
            == Some(&ec2::VpcCidrBlockStateCode::Associated)
    });
    let others = associated
        .filter_map(|block| block.cidr_block())
        .filter(|cidr| Some(*cidr) != vpc.cidr_block());
    vpc.cidr_block().into_iter().chain(others).map(str::to_owned).collect()
}

fn subnet(found: ec2::Subnet, cluster: &str) -> Subnet {
    let key = ownership_tag(cluster);
    Subnet {
        owned: found
            .tags()
            .iter()
            .any(|tag| tag.key() == Some(&key) && tag.value() == Some("owned")),
        id: found.subnet_id.unwrap_or_default(),
        zone: found.availability_zone.unwrap_or_default(),
        cidr: found.cidr_block.unwrap_or_default(),
    }
}

fn machine_type(info: &InstanceTypeInfo) -> MachineType {
    let count = |value: Option<i32>| u32::try_from(value.unwrap_or(0)).unwrap_or(0);
    let supported = info
        .processor_info()
        .iter()
        .flat_map(|processor| processor.supported_architectures())
        .cloned()
        .collect::<Vec<_>>();
    let kinds = [
        (ArchitectureType::X8664, Architecture::Amd64),
        (ArchitectureType::Arm64, Architecture::Arm64),
    ];
    let disks = info.instance_storage_info().into_iter().flat_map(|storage| storage.disks());
    MachineType {
        architectures: kinds
            .into_iter()
            .filter(|(kind, _)| supported.contains(kind))
            .map(|(_, ours)| ours)
            .collect(),
        gpu: info.gpu_info().is_some(),
        instance_store_disks: disks.map(|disk| count(disk.count())).sum(),
        zones: BTreeSet::new(),
    }
}

fn image(found: ec2::Image) -> Option<Image> {
    Some(Image {
        id: found.image_id?,
        name: found.name.unwrap_or_default(),
        architecture: match found.architecture? {
            ArchitectureValues::X8664 => Architecture::Amd64,
            ArchitectureValues::Arm64 => Architecture::Arm64,
            _ => return None,
        },
        root_device_name: found.root_device_name?,
    })
}

fn data_volume(volume: &ec2::Volume) -> DataVolume {
    let tag = |key: &str| volume.tags().iter().find(|tag| tag.key() == Some(key))?.value();
    let claim = tag("kubernetes.io/created-for/pvc/namespace")
        .zip(tag("kubernetes.io/created-for/pvc/name"));
    DataVolume {
        id: volume.volume_id().unwrap_or_default().to_owned(),
        name: claim.map_or_else(
            || tag("Name").unwrap_or("unnamed").to_owned(),
            |(namespace, name)| format!("{namespace}/{name}"),
        ),
        size_gib: volume.size().unwrap_or(0),
        holds_etcd: volume
            .tags()
            .iter()
            .filter_map(|tag| tag.key())
            .any(|key| key.starts_with("k8s.io/etcd/")),
    }
}
