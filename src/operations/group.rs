//! An instance group's spec in the state store.

use std::slice;

use super::cluster::{already_there, dated, undated};
use super::error::refuse;
use super::intents::Planned;
use super::{ClusterDefinition, Intent, Message, Operations, Result, path_segment};
use crate::blueprint::node::check_user_data;
use crate::spec::queries::CLUSTER_LABEL;
use crate::spec::{Cluster, InstanceGroup, v1alpha2, validate};
use crate::store::ClusterStore;

impl Operations {
    /// Checks a planned group, and writes nothing. Where the cluster's plan is not known, the
    /// checks against it wait for apply.
    pub async fn plan_group(
        &self,
        cluster: &str,
        name: &str,
        intent: Intent<InstanceGroup>,
    ) -> Result<Vec<Message>> {
        let planned = match &intent {
            Intent::Keep => {
                self.check_kept_group(cluster, name).await?;
                Planned::Unchanged
            }
            Intent::Unknown => Planned::Unknown,
            Intent::Destroy(_) => Planned::Removed,
            Intent::Create(wanted) | Intent::Update { wanted, .. } => {
                if let Some(previous) = intent.previous() {
                    refuse(validate::group_change(previous, wanted))?;
                }
                self.fetch_ahead(cluster);
                let owner = match self.0.intents.with(cluster, |plan| plan.cluster.clone()) {
                    Some(Planned::Written(definition)) => Some(definition.cluster),
                    Some(Planned::Unchanged) => self.store(cluster).await?.cluster().await?,
                    _ => None,
                };
                match owner {
                    Some(owner) => {
                        let store = self.store(cluster).await?;
                        // Apply plans again just before it writes, and reports it if that fails.
                        tokio::join!(self.check_group(&store, owner, wanted), self.prepare_writes())
                            .0?
                    }
                    None => refuse(validate::group(wanted))?,
                }
                Planned::Written(wanted.clone())
            }
        };
        let late = self.0.intents.with(cluster, |plan| {
            plan.groups.insert(name.to_owned(), planned);
            intent.wanted().and(plan.late_group(name))
        });
        let doubts = intent.wanted().into_iter().flat_map(validate::group_warnings);
        let doubts = doubts
            .map(|problem| Message::new(format!("Instance group {name}"), problem.to_string()));
        Ok(doubts.chain(late).collect())
    }

    pub async fn write_group(
        &self,
        cluster: &str,
        wanted: &InstanceGroup,
        previous: Option<&InstanceGroup>,
    ) -> Result<()> {
        let ((store, owner), ()) = tokio::try_join!(self.existing(cluster), self.prepare_writes())?;
        let (checked, stored) =
            tokio::join!(self.check_group(&store, owner, wanted), store.group(wanted.name()));
        let stored = checked.and(stored.map_err(Into::into))?;
        self.0.intents.note_write(cluster);
        let location = store.layout.groups().join(wanted.name());
        let differs = stored.as_ref().is_some_and(|stored| {
            v1alpha2::write_group(&bare(stored)) != v1alpha2::write_group(&bare(wanted))
        });
        if differs && previous.is_none() {
            return Err(already_there(
                "kops_instance_group",
                &format!("{cluster}/{}", wanted.name()),
                &location.to_string(),
            ));
        }
        if differs || stored.is_none() {
            let mut metadata = dated(
                &wanted.metadata,
                stored.as_ref().map(|stored| (&stored.metadata, stored.spec != wanted.spec)),
            );
            metadata.labels.insert(CLUSTER_LABEL.to_owned(), cluster.to_owned());
            let group = InstanceGroup { metadata, spec: wanted.spec.clone() };
            if !store
                .write_spec(&location, &v1alpha2::write_group(&group), stored.is_none())
                .await?
            {
                return Box::pin(self.write_group(cluster, wanted, previous)).await;
            }
        }
        Ok(())
    }

    /// Without the `kops.k8s.io/cluster` label, creation time and generation.
    pub async fn read_group(&self, cluster: &str, name: &str) -> Result<Option<InstanceGroup>> {
        let store = self.store(cluster).await?;
        Ok(store.group(path_segment("group", name)?).await?.as_ref().map(bare))
    }

    /// Records that the group is to go. An updater drains and deletes it.
    pub async fn remove_group(&self, cluster: &str, name: &str) -> Result<()> {
        let store = self.store(cluster).await?;
        let location = store.layout.groups().join(path_segment("group", name)?);
        self.0.intents.note_write(cluster);
        self.0.intents.with(cluster, |plan| plan.groups_removed += 1);
        self.fetch_ahead(cluster);
        let (text, prepared) = tokio::join!(store.text(&location), self.prepare_writes());
        let Some(text) = prepared.and(text.map_err(Into::into))? else { return Ok(()) };
        let record = store.layout.removed_groups().join(name);
        let (record, delete) = (store.swap(&record, Some(&text)), store.folder.delete(&location));
        if !self.0.intents.with(cluster, |plan| plan.is_being_dismantled()) {
            record.await?;
            return Ok(delete.await?);
        }
        // A kill between the two leaves machines with no spec, which go with the cluster.
        let (recorded, deleted) = tokio::join!(record, delete);
        if recorded.is_err() && deleted.is_ok() {
            // The next run must find the group, to try again.
            store.create(&location, &text).await?;
        }
        Ok(recorded.and(deleted)?)
    }

    /// Refuses a change of the cluster that an unchanged group would no longer fit.
    async fn check_kept_group(&self, cluster: &str, name: &str) -> Result<()> {
        let Some(Planned::Written(planned)) =
            self.0.intents.with(cluster, |plan| plan.cluster.clone())
        else {
            return Ok(());
        };
        let Some((store, stored)) = self.stored(cluster).await? else { return Ok(()) };
        let Some(group) = store.group(name).await? else { return Ok(()) };
        match self.check_group(&store, planned.cluster, &group).await {
            Err(misfit) if self.check_group(&store, stored, &group).await.is_ok() => Err(misfit),
            _ => Ok(()),
        }
    }

    async fn check_group(
        &self,
        store: &ClusterStore,
        cluster: Cluster,
        group: &InstanceGroup,
    ) -> Result<()> {
        refuse(validate::group(group))?;
        let owner = format!("cluster {}", cluster.name());
        let completion = async {
            let kops_version = cluster.release()?.kops_version;
            // The facts are asked for again below, where a failure is reported.
            let pins = tokio::join!(store.record(), self.cluster_facts(&cluster)).0?.pins;
            let definition = ClusterDefinition { cluster, ..Default::default() };
            self.complete(&definition, slice::from_ref(group), kops_version, &pins).await
        };
        let (model, faulty) = completion.await.map_err(|error| error.in_spec_of(&owner))?;
        refuse(faulty.into_values().flatten().collect())?;
        Ok(model.groups.iter().try_for_each(|group| check_user_data(&model, group))?)
    }
}

fn bare(group: &InstanceGroup) -> InstanceGroup {
    let mut metadata = undated(&group.metadata);
    metadata.labels.remove(CLUSTER_LABEL);
    InstanceGroup { metadata, spec: group.spec.clone() }
}
