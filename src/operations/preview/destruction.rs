//! The data that goes with a cluster.

use super::text::{counted, section};
use crate::operations::{Message, Operations, Result};
use crate::spec::Cluster;

impl Operations {
    /// Never fails, since nothing here may stand in the way of a destroy.
    pub(in crate::operations) async fn preview_destruction(
        &self,
        name: &str,
        known: Option<&Cluster>,
    ) -> Option<Message> {
        let detail = match self.data_of(name, known).await {
            Ok(sections) => sections?,
            Err(error) => format!(
                "Its etcd volumes, backups and persistent volumes go with it. They could not be listed: {}",
                error.into_message().detail
            ),
        };
        Some(Message::new(format!("Destroying {name} deletes its data"), detail))
    }

    async fn data_of(&self, name: &str, known: Option<&Cluster>) -> Result<Option<String>> {
        let stored = match known.filter(|cluster| cluster.region().is_some()) {
            Some(cluster) => Some((self.store(name).await?.of(cluster)?, cluster.clone())),
            None => self.stored(name).await?,
        };
        let Some((store, cluster)) = stored else { return Ok(None) };
        let (lookups, folder) = (self.lookups(&cluster).await?, store.layout.backups());
        let (volumes, backups) =
            tokio::join!(lookups.volumes_of(name), store.folder.children(&folder));
        let (etcd, persistent): (Vec<_>, Vec<_>) =
            volumes?.into_iter().partition(|volume| volume.holds_etcd);
        let lines = |volumes: &[crate::aws::DataVolume]| -> Vec<_> {
            volumes
                .iter()
                .map(|volume| format!("{} ({}, {} GiB)", volume.name, volume.id, volume.size_gib))
                .collect()
        };
        let backups = Some(backups?.len())
            .filter(|count| *count > 0)
            .map(|count| format!("{folder}/ ({})", counted(count, "object")));
        let sections = [
            section("etcd volumes", &lines(&etcd)),
            section("Persistent volumes", &lines(&persistent)),
            section("etcd backups, unless delete.keep_backups is set", &Vec::from_iter(backups)),
        ];
        Ok(sections.into_iter().flatten().reduce(|text, section| format!("{text}\n\n{section}")))
    }
}
