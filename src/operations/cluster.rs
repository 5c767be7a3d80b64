//! A cluster's spec in the state store.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::error::refuse;
use super::intents::Planned;
use super::{ClusterDefinition, Error, Intent, Message, Operations, Result, secrets, versions};
use crate::blueprint::{cloud, node};
use crate::model::Model;
use crate::problem::Problem;
use crate::release::KubernetesVersion;
use crate::spec::stored::{Previous, as_configured, for_store};
use crate::spec::{Cluster, Metadata, complete, v1alpha2, validate};
use crate::store::ClusterStore;
use crate::yaml;

struct Checked {
    store: ClusterStore,
    /// As it is to be stored.
    cluster: Cluster,
    keysets: BTreeSet<String>,
}

impl Operations {
    /// Checks a planned cluster against the store and the account, and writes nothing.
    pub async fn plan_cluster(
        &self,
        name: &str,
        intent: Intent<ClusterDefinition>,
    ) -> Result<Vec<Message>> {
        let replaces =
            self.0.intents.with(name, |plan| matches!(plan.cluster, Some(Planned::Removed)));
        let mut warnings = Vec::new();
        let planned = match &intent {
            Intent::Keep => Planned::Unchanged,
            Intent::Unknown => Planned::Unknown,
            Intent::Destroy(_) => Planned::Removed,
            Intent::Create(wanted) | Intent::Update { wanted, .. } => {
                self.fetch_ahead(name);
                // Apply plans again just before it writes, and reports it if this fails.
                let (checked, _) = tokio::join!(
                    self.checked_cluster(wanted, intent.previous(), replaces),
                    self.prepare_writes(),
                );
                let cluster = checked?.cluster;
                warnings.extend(stays_open(&wanted.cluster, &cluster));
                if let Some(previous) = intent.previous() {
                    let losses = validate::upgrade_warnings(&previous.cluster, &wanted.cluster);
                    let warn =
                        |loss: &Problem| Message::new(format!("Cluster {name}"), loss.to_string());
                    warnings.extend(losses.iter().map(warn));
                }
                Planned::Written(ClusterDefinition { cluster, ..wanted.clone() })
            }
        };
        let configured = || intent.wanted().into_iter().chain(intent.previous());
        self.0.intents.with(name, |plan| {
            plan.cluster = Some(planned);
            plan.manages_ssh_key = configured().any(|it| it.ssh_public_key.is_some());
            plan.manages_extra_objects = configured().any(|it| !it.extra_objects.is_empty());
        });
        Ok(match intent {
            Intent::Destroy(known) => {
                let known = known.as_ref().map(|definition| &definition.cluster);
                Vec::from_iter(self.preview_destruction(name, known).await)
            }
            _ => warnings,
        })
    }

    /// Creates the cluster in the store where `previous` is `None`, and otherwise updates it.
    pub async fn write_cluster(
        &self,
        wanted: &ClusterDefinition,
        previous: Option<&ClusterDefinition>,
    ) -> Result<()> {
        let (Checked { store, cluster, keysets }, ()) =
            tokio::try_join!(self.checked_cluster(wanted, previous, false), self.prepare_writes())?;
        self.0.intents.note_write(cluster.name());
        if previous.is_none() {
            self.0.new_keysets.generate_ahead(cluster.name(), keysets);
        }
        // The spec goes first: of two runs that race, only the one that wins it writes the rest.
        let (stored, document) = (store.cluster().await?, v1alpha2::write_cluster(&cluster));
        if stored.as_ref() != Some(&cluster)
            && !store.write_spec(&store.layout.config(), &document, stored.is_none()).await?
        {
            return Box::pin(self.write_cluster(wanted, previous)).await;
        }
        let extra_objects = async {
            let had = previous.is_some_and(|previous| !previous.extra_objects.is_empty());
            if (had || !wanted.extra_objects.is_empty())
                && store.extra_objects().await? != wanted.extra_objects
            {
                let text =
                    Some(yaml::write_all(&wanted.extra_objects)).filter(|text| !text.is_empty());
                store.swap(&store.layout.extra_objects(), text.as_deref()).await?;
            }
            Ok(())
        };
        let kops_version = async {
            Ok(store
                .swap(&store.layout.chosen_kops_version(), wanted.kops_version.as_deref())
                .await?)
        };
        tokio::try_join!(secrets::write(&store, wanted, previous), extra_objects, kops_version)
            .map(drop)
    }

    /// The stored cluster as `configured` would spell it: with no assigned value, key or secret
    /// that it leaves unset. With `None`, all but the secrets.
    pub async fn read_cluster(
        &self,
        name: &str,
        configured: Option<&ClusterDefinition>,
    ) -> Result<Option<ClusterDefinition>> {
        self.fetch_ahead(name);
        if configured.is_some() {
            self.look_ahead(name);
        }
        let Some((store, cluster)) = self.stored(name).await? else { return Ok(None) };
        let Some(configured) = configured else {
            let cluster = Cluster { metadata: undated(&cluster.metadata), ..cluster };
            return Ok(Some(definition(&store, cluster).await?));
        };
        let cluster = as_spelled(&cluster, &configured.cluster);
        let (stored, secrets) = tokio::try_join!(
            definition(&store, cluster),
            secrets::read(&store, &configured.secrets)
        )?;
        let ssh_public_key = stored.ssh_public_key.zip(configured.ssh_public_key.as_ref()).map(
            |(stored, configured)| {
                if secrets::same_ssh_key(&stored, configured) { configured.clone() } else { stored }
            },
        );
        let extra_objects =
            if configured.extra_objects.is_empty() { Vec::new() } else { stored.extra_objects };
        Ok(Some(ClusterDefinition { ssh_public_key, extra_objects, secrets, ..stored }))
    }

    /// The spec to store, if it is sound. One that `replaces` the stored cluster starts afresh.
    async fn checked_cluster(
        &self,
        wanted: &ClusterDefinition,
        previous: Option<&ClusterDefinition>,
        replaces: bool,
    ) -> Result<Checked> {
        let configured = &wanted.cluster;
        refuse(validate::cluster(configured))?;
        let store = self.store(configured.name()).await?;
        let (stored, facts) = tokio::join!(store.cluster(), self.cluster_facts(configured));
        let (stored, mut facts) = (stored?.filter(|_| !replaces), facts?);
        // The same cluster is taken up, so that a create that died needs no import.
        if let (Some(stored), None) = (&stored, previous)
            && !same_meaning(&as_spelled(stored, configured), configured)
        {
            return Err(already_there(
                "kops_cluster",
                configured.name(),
                &store.layout.config().to_string(),
            ));
        }

        refuse(validate::cluster_in_account(configured, &facts))?;
        let before = stored.as_ref().map(|stored| Previous {
            configured: previous.map_or(configured, |previous| &previous.cluster),
            stored,
        });
        let mut cluster = for_store(configured, &store.layout.root.to_string(), before, &facts)?;
        cluster.metadata = dated(
            &cluster.metadata,
            stored.as_ref().map(|stored| (&stored.metadata, stored.spec != cluster.spec)),
        );
        // Only this has the ranges that were assigned earlier, which a new subnet may overlap.
        refuse(validate::cluster_in_account(&cluster, &facts))?;
        let store = store.of(&cluster)?;

        let release = cluster.release()?;
        facts.kops_version = release.kops_version.to_owned();
        let mut problems: Vec<_> = wanted
            .kops_version
            .iter()
            .filter_map(|chosen| versions::check_chosen(release, chosen).err())
            .collect();
        let completed = complete::cluster(&cluster, &[], release, &facts)?;
        let kubernetes = KubernetesVersion::parse(&completed.spec.kubernetes_version)?;
        let (groups, extra_objects) = Default::default();
        let model = Model {
            cluster: completed.clone(),
            groups,
            extra_objects,
            ssh_public_key: None,
            kubernetes,
            release,
            facts,
        };
        let keysets = node::keyset_names(&model);
        problems.extend(cloud::check_policies(model).err());
        if !replaces {
            let (built, faults) =
                tokio::join!(store.completed_cluster(), secrets::check(&store, wanted));
            problems.extend(
                built?.iter().flat_map(|built| validate::cluster_change(built, &completed)),
            );
            problems.extend(faults?);
            problems.extend(versions::unfinished_upgrade(
                store.record().await?.upgrade.as_ref(),
                &completed.spec.kubernetes_version,
            ));
        }
        refuse(problems)?;
        Ok(Checked { store, cluster, keysets })
    }
}

/// The cluster with all that the store holds beside its spec, but for secrets.
pub(super) async fn definition(
    store: &ClusterStore,
    cluster: Cluster,
) -> Result<ClusterDefinition> {
    let chosen = store.layout.chosen_kops_version();
    let (ssh_keys, extra_objects, kops_version) =
        tokio::try_join!(store.ssh_keys(), store.extra_objects(), store.text(&chosen))?;
    // Of several keys none is the cluster's, so that the next apply puts the configured one alone.
    let ssh_public_key = <[String; 1]>::try_from(ssh_keys).ok().map(|[only]| only);
    Ok(ClusterDefinition {
        cluster,
        ssh_public_key,
        extra_objects,
        kops_version,
        secrets: Default::default(),
    })
}

fn stays_open(configured: &Cluster, stored: &Cluster) -> Option<Message> {
    let is_open = stored.spec.authorization.as_ref()?.always_allow.is_some();
    (is_open && configured.spec.authorization.is_none()).then(|| {
        Message::new(
            format!("{} keeps AlwaysAllow authorization", stored.name()),
            "Every authenticated user may do everything in it. To change that, set authorization \
             to rbac, which replaces the control plane.",
        )
    })
}

fn as_spelled(stored: &Cluster, configured: &Cluster) -> Cluster {
    let cluster = as_configured(stored, configured);
    Cluster { metadata: undated(&cluster.metadata), ..cluster }
}

fn same_meaning(a: &Cluster, b: &Cluster) -> bool {
    let document = |cluster: &Cluster| {
        v1alpha2::write_cluster(&Cluster {
            metadata: undated(&cluster.metadata),
            spec: cluster.spec.clone(),
        })
    };
    document(a) == document(b)
}

pub(super) fn undated(metadata: &Metadata) -> Metadata {
    Metadata { creation_timestamp: None, generation: 0, ..metadata.clone() }
}

/// With kOps's bookkeeping. `stored` is what is replaced, and whether its spec differs.
pub(super) fn dated(metadata: &Metadata, stored: Option<(&Metadata, bool)>) -> Metadata {
    let (creation_timestamp, generation) = match stored {
        Some((stored, differs)) => {
            (stored.creation_timestamp.clone(), stored.generation.saturating_add(differs.into()))
        }
        None => (Some(format!("{:.0}", Timestamp::now())), 0),
    };
    Metadata { creation_timestamp, generation, ..metadata.clone() }
}

pub(super) fn already_there(resource: &str, id: &str, location: &str) -> Error {
    Error::failed(
        format!("{id} already exists"),
        format!(
            "{location} holds a different spec, which was left as it is. To manage it here, import it:\n\n  \
             terraform import {resource}.<resource name> {id}\n\nOtherwise choose another name."
        ),
    )
}
