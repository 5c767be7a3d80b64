//! Gathers the facts that a spec needs, fills in its defaults and validates it.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::{OptionFuture, try_join_all};

use super::error::{lines, refuse};
use super::survey::Specs;
use super::{ClusterDefinition, Error, Operations, Result, region_of, versions};
use crate::aws::Lookups;
use crate::facts::{Facts, Image, MachineType};
use crate::model::{Model, names};
use crate::problem::Problem;
use crate::release::{KubernetesVersion, Release};
use crate::spec::{Cluster, InstanceGroup, Role, complete, validate};
use crate::store::{Location, Pins};

type Images = BTreeMap<String, Image>;

impl Operations {
    /// The facts that do not depend on any group.
    pub(super) async fn cluster_facts(&self, cluster: &Cluster) -> Result<Facts> {
        let ((connection, buckets), lookups) =
            (self.backend().await?, self.lookups(cluster).await?);
        let spec = &cluster.spec;
        let discovery = spec
            .service_account_issuer_discovery
            .as_ref()
            .and_then(|found| Location::parse(&found.discovery_store).ok());
        let (identity, zones, vpc, hosted_zone, bucket_region) = tokio::join!(
            connection.identity(),
            lookups.zones(),
            OptionFuture::from(
                cluster
                    .shared_vpc()
                    .then(|| lookups.vpc(&spec.networking.network_id, cluster.name()))
            ),
            OptionFuture::from(
                cluster.publishes_dns_records().then(|| lookups.hosted_zone(cluster))
            ),
            OptionFuture::from(discovery.as_ref().map(|location| buckets.region(location))),
        );
        let identity = identity?;
        let bucket_region = bucket_region.transpose().map_err(|error| {
            Problem::at(
                "service_account_issuer_discovery.discovery_store",
                format!("cannot be used: {error}"),
            )
        })?;
        Ok(Facts {
            account_id: identity.account_id.clone(),
            partition: identity.partition.clone(),
            region: region_of(cluster)?.to_owned(),
            kops_base_url: versions::base_url(),
            zones: zones?,
            vpc: vpc.transpose()?.flatten(),
            hosted_zone: hosted_zone.transpose()?.flatten(),
            bucket_regions: discovery
                .map(|location| location.bucket)
                .zip(bucket_region)
                .into_iter()
                .collect(),
            ..Facts::default()
        })
    }

    /// The model of a stored cluster and some or all of its groups, before any digest is known.
    ///
    /// With it come the problems of each group that has any, and is then left out.
    pub(super) async fn complete(
        &self,
        definition: &ClusterDefinition,
        groups: &[InstanceGroup],
        kops_version: &str,
        pinned: &Pins,
    ) -> Result<(Model, BTreeMap<String, Vec<Problem>>)> {
        let stored = &definition.cluster;
        let release = stored.release()?;
        let lookups = self.lookups(stored).await?;
        let (facts, machine_types, images, instance_profile_roles) = tokio::try_join!(
            self.cluster_facts(stored),
            machine_types(&lookups, groups, pinned),
            images(&lookups, groups, pinned),
            profile_roles(&lookups, groups),
        )?;
        let mut facts = Facts {
            kops_version: kops_version.to_owned(),
            machine_types,
            images,
            instance_profile_roles,
            ..facts
        };
        refuse(validate::cluster_in_account(stored, &facts))?;
        let cluster = complete::cluster(stored, groups, release, &facts)?;

        let mut faulty = BTreeMap::new();
        let mut completed = Vec::new();
        for group in groups {
            match complete::group(group, &cluster, release, &facts) {
                Ok(group) => completed.push(group),
                Err(problem) => drop(faulty.insert(group.name().to_owned(), vec![problem])),
            }
        }
        // A default image is known only now.
        facts.images = self::images(&lookups, &completed, pinned).await?;
        for group in &completed {
            let problems = validate::group_in_cluster(group, &cluster, &facts);
            faulty.extend((!problems.is_empty()).then(|| (group.name().to_owned(), problems)));
        }
        completed.retain(|group| !faulty.contains_key(group.name()));

        let model = Model {
            kubernetes: KubernetesVersion::parse(&cluster.spec.kubernetes_version)?,
            cluster,
            groups: completed,
            extra_objects: definition.extra_objects.clone(),
            ssh_public_key: definition.ssh_public_key.clone(),
            release,
            facts,
        };
        Ok((model, faulty))
    }

    /// A model's specs, completed for another Kubernetes version. They are not validated again,
    /// since they may have settings that only the model's own line has.
    pub(super) async fn at_version(
        &self,
        model: &Model,
        specs: &Specs,
        version: &str,
        release: &'static Release,
        pinned: &Pins,
    ) -> Result<Model> {
        let mut stored = specs.definition.cluster.clone();
        version.clone_into(&mut stored.spec.kubernetes_version);
        let cluster = complete::cluster(&stored, &specs.groups, release, &model.facts)?;
        let complete = |group| complete::group(group, &cluster, release, &model.facts);
        let groups: Vec<_> = specs.groups.iter().map(complete).collect::<Result<_, Problem>>()?;
        let lookups = self.lookups(&stored).await?;
        let images = images(&lookups, &groups, pinned).await?;
        Ok(Model {
            kubernetes: KubernetesVersion::parse(version)?,
            cluster,
            groups,
            release,
            facts: Facts { images, ..model.facts.clone() },
            ..model.clone()
        })
    }

    /// The model of a cluster with all its groups, if it can be built.
    pub(super) async fn complete_whole(
        &self,
        definition: &ClusterDefinition,
        groups: &[InstanceGroup],
        kops_version: &str,
        pinned: &Pins,
    ) -> Result<Model> {
        // The kops CLI can write the store too.
        refuse(validate::cluster(&definition.cluster))?;
        let (model, faulty) = self.complete(definition, groups, kops_version, pinned).await?;
        if !faulty.is_empty() {
            let each = faulty.iter().flat_map(|(name, problems)| {
                problems.iter().map(move |problem| format!("{name}: {problem}"))
            });
            return Err(Error::failed("Invalid instance group", lines(each)));
        }
        refuse(validate::whole(&model.cluster, &model.groups))?;
        Ok(model)
    }
}

async fn machine_types(
    lookups: &Lookups,
    groups: &[InstanceGroup],
    pinned: &Pins,
) -> Result<BTreeMap<String, MachineType>> {
    let undecided = groups.iter().filter(|group| group.spec.machine_type.is_empty());
    let candidates: BTreeSet<&str> =
        undecided.flat_map(complete::machine_type_candidates).copied().collect();
    let names = groups.iter().flat_map(InstanceGroup::machine_types);
    let (known, new): (BTreeSet<_>, _) = (names.chain(candidates.iter().copied()))
        .partition(|name| pinned.machine_types.contains_key(*name));
    let offerings = try_join_all(candidates.iter().map(|name| lookups.zones_offering(name)));
    let (mut found, offerings) = tokio::try_join!(lookups.machine_types(&new), offerings)?;
    let pins = pinned.machine_types.iter().filter(|(name, _)| known.contains(name.as_str()));
    found.extend(pins.map(|(name, machine)| (name.clone(), machine.clone())));
    for (name, zones) in candidates.into_iter().zip(offerings) {
        found.entry(name.to_owned()).and_modify(|machine| machine.zones = zones);
    }
    Ok(found)
}

async fn images(lookups: &Lookups, groups: &[InstanceGroup], pinned: &Pins) -> Result<Images> {
    let named: BTreeSet<_> =
        groups.iter().map(|group| &group.spec.image).filter(|text| !text.is_empty()).collect();
    let found = try_join_all(named.into_iter().map(|text| async move {
        let image = match pinned.images.get(text) {
            Some(image) => Some(image.clone()),
            None => lookups.image(text).await?,
        };
        Ok::<_, Error>(image.map(|image| (text.clone(), image)))
    }));
    Ok(found.await?.into_iter().flatten().collect())
}

async fn profile_roles(
    lookups: &Lookups,
    groups: &[InstanceGroup],
) -> Result<BTreeMap<String, Vec<String>>> {
    let workers = groups.iter().filter(|group| group.spec.role == Role::Node);
    let profiles: BTreeSet<_> = workers.filter_map(names::existing_profile_name).collect();
    let found = try_join_all(profiles.into_iter().map(|name| async move {
        Ok::<_, Error>(lookups.roles_of_profile(name).await?.map(|roles| (name.to_owned(), roles)))
    }));
    Ok(found.await?.into_iter().flatten().collect())
}
