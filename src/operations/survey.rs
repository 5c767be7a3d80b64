//! A cluster as it is wanted and as it is, read once. Refresh, preview and apply all start here.

use std::collections::BTreeSet;

use futures::FutureExt;
use futures::future::{join_all, try_join_all};
use tokio_util::sync::CancellationToken;

use super::cluster::definition;
use super::files::discovery_documents;
use super::keys::Keys;
use super::observation::{Purpose, Question};
use super::secrets::{CILIUM_PASSWORD, UNCHANGED};
use super::{ApplyOptions, ClusterDefinition, Error, Operations, Result, crossing, versions};
use crate::aws::Session;
use crate::aws::fleet::Fleet;
use crate::aws::kinds::Cloud;
use crate::blueprint::{cloud, node};
use crate::model::Model;
use crate::pki::Secret;
use crate::reconcile::{self, Lifecycles, Plan, Policy, World};
use crate::release::KubernetesVersion;
use crate::resources::Resource;
use crate::spec::{Cluster, InstanceGroup, Map, Role};
use crate::store::{ClusterStore, Pins, Record};
use crate::{addons, rollout};

/// The specs to build from.
pub(super) struct Specs {
    pub definition: ClusterDefinition,
    pub groups: Vec<InstanceGroup>,
    pub removed: Vec<InstanceGroup>,
}

impl Specs {
    pub async fn read(store: &ClusterStore, cluster: Cluster) -> Result<Self> {
        let (definition, groups, removed) =
            tokio::join!(definition(store, cluster), store.groups(), store.removed_groups());
        Ok(Self { definition: definition?, groups: groups?, removed: removed? })
    }
}

pub(super) struct Survey {
    pub store: ClusterStore,
    pub session: Session,
    pub cloud: Cloud,
    pub model: Model,
    /// What workers are built from while the control plane is being upgraded.
    pub held_back: Option<Model>,
    pub groups: Vec<rollout::Group>,
    /// Recorded as removed. One whose Auto Scaling group is wanted again is only forgotten.
    pub removed: Vec<rollout::Group>,
    pub infrastructure: Vec<Resource>,
    pub world: World,
    pub fleet: Fleet,
    pub policy: Policy,
    pub keys: Keys,
    pub secrets: Map<Secret>,
    /// The stored record, with this survey's pins and upgrade.
    pub record: Record,
    /// The completed spec that the cluster was last built from.
    pub built: Option<Cluster>,
    /// Vendors' files by digest, where the store lacks them.
    pub new_downloads: Map<String>,
}

impl Operations {
    pub(super) async fn survey(
        &self,
        store: ClusterStore,
        specs: Specs,
        apply: Option<&ApplyOptions>,
        purpose: Purpose,
        stop: &CancellationToken,
    ) -> Result<Survey> {
        let lifecycles = apply.map(ApplyOptions::lifecycles).transpose()?.unwrap_or_default();
        let owner = format!("cluster {}", specs.definition.cluster.name());
        self.take_survey(store, specs, apply, lifecycles, purpose, stop)
            .await
            .map_err(|error| error.in_spec_of(&owner))
    }

    pub(super) async fn survey_stored(
        &self,
        name: &str,
        apply: Option<&ApplyOptions>,
        purpose: Purpose,
        stop: &CancellationToken,
    ) -> Result<Survey> {
        let (store, cluster) = self.existing(name).await?;
        let specs = Specs::read(&store, cluster).await?;
        self.survey(store, specs, apply, purpose, stop).await
    }

    async fn take_survey(
        &self,
        store: ClusterStore,
        specs: Specs,
        apply: Option<&ApplyOptions>,
        lifecycles: Lifecycles,
        purpose: Purpose,
        stop: &CancellationToken,
    ) -> Result<Survey> {
        let version_file = store.layout.kops_version();
        let index_file = store.layout.base.join(addons::INDEX);
        let (mut record, built, built_spec, last_writer, index) = tokio::try_join!(
            store.record(),
            store.completed_cluster(),
            store.completed_digest(),
            store.text(&version_file),
            store.text(&index_file),
        )?;
        let adopts = built.is_some() && record.pins.kops_version.is_empty();
        if let Some(generation) = apply
            .and_then(|apply| apply.repin.clone())
            .filter(|given| *given != record.pins.generation)
        {
            record.pins = Pins { generation, ..Pins::default() };
        }
        let mut model = self
            .pinned_model(&specs.definition, &specs.groups, &record.pins, last_writer.as_deref())
            .await?;
        if apply.is_some_and(|apply| !apply.allow_kops_downgrade) {
            versions::refuse_downgrade(&model.facts.kops_version, last_writer.as_deref())?;
        }

        let built_version = built.as_ref().map(|built| built.spec.kubernetes_version.as_str());
        (record.outgoing, model.facts.outgoing_release) =
            crossing::outgoing(record.outgoing.as_deref(), built_version, &model).unzip();

        let infrastructure = cloud::infrastructure(&model)?;
        let mut everything = infrastructure.clone();
        for group in &model.groups {
            everything.extend(cloud::machines(&model, group, Vec::new())?);
        }
        let session = self.backend().await?.0.session(&model.facts.region);
        let cloud = Cloud::new(&session, model.cluster.name(), stop.clone());
        let cluster = specs.definition.cluster.name();
        let whole_ledger = record.whole_ledger(&built_spec).cloned();
        let observe = || {
            let (wanted, lifecycles, ledger) = (&everything, &lifecycles, whole_ledger.as_ref());
            self.observe(&cloud, Question { cluster, wanted, lifecycles, ledger }, purpose)
        };
        let discovery = discovery_documents(&model.cluster);
        let mut seen = None;
        if adopts {
            let (world, _) = seen.insert(observe().await?);
            let running = self.running_pins(&store, &model, &specs.groups, world).await?;
            model.facts.images.extend(running.images.clone());
            record.pins = Pins { generation: record.pins.generation, ..running };
        }
        let ((world, fleet), keys, secrets, digests, (downloads, new_downloads), _) = tokio::try_join!(
            async {
                match seen {
                    Some(seen) => Ok(seen),
                    None => observe().await,
                }
            },
            Keys::read(&store, &model, &self.0.new_keysets),
            supplied_secrets(&store, &specs.definition),
            self.digests(&model, &record.pins),
            self.downloads(&store, &model),
            // They are in another bucket, and would otherwise cost a round trip later.
            join_all(discovery.iter().map(|it| store.folder.read(it))).map(Ok),
        )?;
        (model.facts.digests, model.facts.downloads) = (digests, downloads);
        let listed = addons::listed_in(&index.unwrap_or_default());
        model.facts.listed_addons = listed.into_iter().map(|addon| addon.name).collect();

        let groups: Vec<_> =
            model.groups.iter().map(|group| rollout::Group::of(&model, group)).collect();
        record.upgrade = versions::upgrade(
            record.upgrade.as_ref(),
            built_version,
            &model.kubernetes,
            &groups,
            &fleet,
        );
        let held_back = match &record.upgrade {
            Some(upgrade) => {
                Some(self.workers_model(&model, &specs, &upgrade.from, &record.pins).await?)
            }
            None => None,
        };
        let facts = || held_back.iter().chain([&model]).map(|model| &model.facts);
        record.pins.images = facts().flat_map(|facts| facts.images.clone()).collect();
        record.pins.machine_types.clone_from(&model.facts.machine_types);
        record.pins.digests = facts().flat_map(|facts| facts.digests.clone()).collect();
        let unnamed = specs
            .groups
            .iter()
            .zip(&model.groups)
            .filter(|(stored, _)| stored.spec.image.is_empty());
        let chosen = |(stored, completed): (_, &InstanceGroup)| {
            (image_choice(stored, model.kubernetes.minor()), completed.spec.image.clone())
        };
        record.pins.default_images = unnamed.map(chosen).collect();
        record.pins.kops_version.clone_from(&model.facts.kops_version);

        let removed = specs.removed.iter().map(|group| rollout::Group::of(&model, group)).collect();
        let policy = Policy { lifecycles, ledger: record.ledger.clone() };
        Ok(Survey {
            store,
            session,
            cloud,
            model,
            held_back,
            groups,
            removed,
            infrastructure,
            world,
            fleet,
            policy,
            keys,
            secrets,
            record,
            built,
            new_downloads,
        })
    }

    pub(super) async fn pinned_model(
        &self,
        definition: &ClusterDefinition,
        groups: &[InstanceGroup],
        pins: &Pins,
        last_writer: Option<&str>,
    ) -> Result<Model> {
        let release = definition.cluster.release()?;
        let kops_version = versions::kops_version(
            release,
            definition.kops_version.as_deref(),
            &pins.kops_version,
            last_writer,
        );
        let minor =
            KubernetesVersion::parse(definition.cluster.kubernetes_version_or_stable())?.minor();
        let mut groups = groups.to_vec();
        for group in groups.iter_mut().filter(|group| group.spec.image.is_empty()) {
            group.spec.image =
                pins.default_images.get(&image_choice(group, minor)).cloned().unwrap_or_default();
        }
        self.complete_whole(definition, &groups, &kops_version, pins).await
    }

    /// The cluster as it would be had its Kubernetes version not changed.
    async fn workers_model(
        &self,
        new: &Model,
        specs: &Specs,
        version: &str,
        pins: &Pins,
    ) -> Result<Model> {
        let release = crossing::workers_release(version, new)?;
        let mut model = self.at_version(new, specs, version, release, pins).await?;
        model.facts.kops_version =
            versions::kops_version(release, Some(&new.facts.kops_version), "", None);
        model.facts.digests = self.digests(&model, pins).await?;
        Ok(model)
    }

    async fn digests(&self, model: &Model, pins: &Pins) -> Result<Map<String>> {
        let each = node::files_needing_digests(model)?.into_iter().map(|download| async move {
            let known = self
                .0
                .assets
                .given_digest(&download.url)
                .or_else(|| pins.digests.get(&download.url).cloned());
            let digest = match known {
                Some(digest) => digest,
                None => self.0.assets.digest(&download).await?,
            };
            Ok::<_, Error>((download.url, digest))
        });
        Ok(try_join_all(each).await?.into_iter().collect())
    }

    /// The vendors' files by URL, and by digest those that had to be fetched.
    async fn downloads(
        &self,
        store: &ClusterStore,
        model: &Model,
    ) -> Result<(Map<String>, Map<String>)> {
        let each = addons::downloads(model)?.into_iter().map(|file| async move {
            let digest =
                self.0.assets.given_digest(file.url).unwrap_or_else(|| file.sha256.to_owned());
            let kept = store.text(&store.layout.download(&digest)).await?;
            let (text, new) = match kept
                .filter(|text| hex::encode(crate::pki::sha256(text.as_bytes())) == digest)
            {
                Some(text) => (text, None),
                None => self
                    .0
                    .assets
                    .download(file.url, &digest)
                    .await
                    .map(|text| (text.clone(), Some((digest, text))))?,
            };
            Ok::<_, Error>(((file.url.to_owned(), text), new))
        });
        let (all, new): (Map<_>, Vec<_>) = try_join_all(each).await?.into_iter().unzip();
        Ok((all, new.into_iter().flatten().collect()))
    }
}

/// What a group's default image depends on. While that stands, a later release's default changes nothing.
fn image_choice(group: &InstanceGroup, kubernetes_minor: u64) -> String {
    format!("{} {} 1.{kubernetes_minor}", group.name(), group.machine_types().join(","))
}

/// The secrets that shape other files. A planned value stands in for the stored one.
async fn supplied_secrets(
    store: &ClusterStore,
    definition: &ClusterDefinition,
) -> Result<Map<Secret>> {
    let mut secrets = Map::new();
    for (name, planned) in definition.secrets.named().collect::<Vec<_>>() {
        let secret = match planned {
            _ if ![node::ENCRYPTION_CONFIG, CILIUM_PASSWORD].contains(&name) => None,
            Some(text) if text != UNCHANGED => Some(Secret::new(text)),
            _ => store.secret(name).await?,
        };
        secrets.extend(secret.map(|secret| (name.to_owned(), secret)));
    }
    Ok(secrets)
}

impl Survey {
    /// Each group with the model that it is built from.
    pub fn builds(&self) -> impl Iterator<Item = (&Model, &InstanceGroup)> {
        let is_worker = |group: &&InstanceGroup| group.spec.role == Role::Node;
        let workers = self.held_back.as_ref().unwrap_or(&self.model);
        let others = self
            .model
            .groups
            .iter()
            .filter(move |group| !is_worker(group))
            .map(|group| (&self.model, group));
        others.chain(workers.groups.iter().filter(is_worker).map(move |group| (workers, group)))
    }

    /// The removed groups that are not wanted again.
    pub fn leaving(&self) -> impl Iterator<Item = &rollout::Group> {
        self.removed.iter().filter(|old| {
            !self
                .groups
                .iter()
                .any(|group| group.name == old.name && group.scaling_group == old.scaling_group)
        })
    }

    pub fn diff(&self, wanted: &[Resource]) -> Result<Plan> {
        reconcile::diff(wanted, &self.world, &self.policy).map_err(|problems| {
            Error::Invalid(problems).in_spec_of(&format!("change to {}", self.model.cluster.name()))
        })
    }

    /// Spares what the instances of the groups that stay hold. One that `is_rolled` will let go of
    /// what its old template gave it.
    pub fn prune<'a>(
        &self,
        wanted: &[Resource],
        removed: impl IntoIterator<Item = &'a rollout::Group>,
        is_rolled: impl Fn(&rollout::Group) -> bool,
    ) -> Plan {
        let removed: BTreeSet<_> =
            removed.into_iter().filter_map(|group| group.scaling_group.clone()).collect();
        let mut held = BTreeSet::new();
        for group in &self.groups {
            let machines = group.machines(&self.fleet).iter();
            for footing in machines.filter_map(|machine| self.fleet.footings.get(&machine.id)) {
                held.insert(footing.subnet.as_str());
                if !is_rolled(group) {
                    held.extend(footing.from_template.iter().map(String::as_str));
                }
            }
        }
        reconcile::prune(wanted, &self.world, &self.policy, &removed, &held)
    }

    /// The instances as they are now.
    pub async fn read_fleet(&self) -> Result<Fleet> {
        let known = self.world.template_versions();
        Ok(Fleet::read(&self.session, self.model.cluster.name(), &known).await?)
    }
}
