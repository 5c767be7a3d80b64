//! The documents of one cluster in the state store.

use std::fmt::Display;
use std::sync::Arc;

use futures::future::try_join_all;
use serde_json::Value;

use super::{Buckets, Condition, Error, Folder, Layout, Location, Record, Result};
use crate::pki::{self, Keyset, Secret};
use crate::spec::{Cluster, InstanceGroup, v1alpha2};
use crate::yaml;

#[derive(Clone)]
pub struct ClusterStore {
    pub folder: Arc<Folder>,
    pub layout: Layout,
}

impl ClusterStore {
    pub fn new(buckets: Buckets, root: Location) -> Self {
        Self { folder: Arc::new(Folder::new(buckets, root.clone())), layout: Layout::at(root) }
    }

    /// The same store, with keys and secrets where this cluster keeps them.
    pub fn of(&self, cluster: &Cluster) -> Result<Self> {
        Ok(Self { folder: self.folder.clone(), layout: self.layout.of(cluster)? })
    }

    async fn parsed<T, E: Display>(
        &self,
        location: &Location,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let Some(object) = self.folder.read(location).await? else { return Ok(None) };
        parse(object.text(location)?).map(Some).map_err(|reason| Error::damaged(location, reason))
    }

    pub async fn text(&self, location: &Location) -> Result<Option<String>> {
        self.parsed(location, |text| Ok::<_, Error>(text.to_owned())).await
    }

    /// Writes or deletes, if that changes anything and no one else has written since it was read.
    pub async fn swap(&self, location: &Location, text: Option<&str>) -> Result<()> {
        let Some(text) = text else { return self.folder.delete(location).await };
        let found = self.folder.read_expecting(location, text.as_bytes()).await?;
        if found.as_ref().is_some_and(|found| *found.bytes == *text.as_bytes()) {
            return Ok(());
        }
        let condition = Condition::still(found.as_ref().map(|found| found.etag.as_str()));
        self.folder.write(location, text.as_bytes(), condition).await
    }

    /// Replaces a spec by [`Self::swap`], or creates it. Gives `false` if another run created it
    /// first: the caller then reads what that run wrote, and decides again.
    pub async fn write_spec(
        &self,
        location: &Location,
        spec: &Value,
        is_new: bool,
    ) -> Result<bool> {
        let text = yaml::write(spec);
        if !is_new {
            return self.swap(location, Some(&text)).await.map(|()| true);
        }
        match self.create(location, &text).await {
            Err(Error::Changed(_)) => {
                self.folder.list_again();
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    pub async fn cluster(&self) -> Result<Option<Cluster>> {
        let read = |text: &str| v1alpha2::read_cluster(&yaml::parse(text)?);
        let Some(mut cluster) = self.parsed(&self.layout.config(), read).await? else {
            return Ok(None);
        };
        // The default was AlwaysAllow before kOps 1.36, and a running cluster keeps what it has.
        if cluster.spec.authorization.is_none() {
            let built = self.of(&cluster)?.completed_cluster().await?;
            cluster.spec.authorization = built
                .and_then(|built| built.spec.authorization)
                .filter(|authorization| authorization.always_allow.is_some());
        }
        Ok(Some(cluster))
    }

    /// The spec that the cluster was last built from, if it has been.
    pub async fn completed_cluster(&self) -> Result<Option<Cluster>> {
        let read = |text: &str| v1alpha2::read_completed_cluster(yaml::parse(text)?);
        self.parsed(&self.layout.completed_spec(), read).await
    }

    /// Empty where the cluster has not been built.
    pub async fn completed_digest(&self) -> Result<String> {
        let found = self.folder.read(&self.layout.completed_spec()).await?;
        Ok(found.map(|object| hex::encode(pki::sha256(&object.bytes))).unwrap_or_default())
    }

    pub async fn group(&self, name: &str) -> Result<Option<InstanceGroup>> {
        self.group_at(&self.layout.groups().join(name)).await
    }

    /// In order of name.
    pub async fn groups(&self) -> Result<Vec<InstanceGroup>> {
        self.groups_in(&self.layout.groups()).await
    }

    pub async fn removed_groups(&self) -> Result<Vec<InstanceGroup>> {
        self.groups_in(&self.layout.removed_groups()).await
    }

    async fn groups_in(&self, folder: &Location) -> Result<Vec<InstanceGroup>> {
        let locations = self.folder.children(folder).await?;
        let groups = try_join_all(locations.iter().map(|location| self.group_at(location))).await?;
        Ok(groups.into_iter().flatten().collect())
    }

    async fn group_at(&self, location: &Location) -> Result<Option<InstanceGroup>> {
        self.parsed(location, |text| v1alpha2::read_group(&yaml::parse(text)?)).await
    }

    pub async fn extra_objects(&self) -> Result<Vec<Value>> {
        Ok(self.parsed(&self.layout.extra_objects(), yaml::parse_all).await?.unwrap_or_default())
    }

    pub async fn ssh_keys(&self) -> Result<Vec<String>> {
        let locations = self.folder.children(&self.layout.ssh_keys()).await?;
        let keys = try_join_all(locations.iter().map(|location| self.text(location))).await?;
        Ok(keys.into_iter().flatten().collect())
    }

    pub async fn keyset(&self, name: &str) -> Result<Option<Keyset>> {
        for stored_as in [Some(name), pki::legacy_name(name)].into_iter().flatten() {
            if let Some(keyset) = self
                .parsed(&self.layout.keyset(stored_as), |text| Keyset::parse(name, text))
                .await?
            {
                return Ok(Some(keyset));
            }
        }
        Ok(None)
    }

    pub async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        self.parsed(&self.layout.secret(name), |text| Secret::parse(name, text)).await
    }

    /// Fails if anything stands there: keys are never written over.
    pub async fn create(&self, location: &Location, text: &str) -> Result<()> {
        self.folder.write(location, text.as_bytes(), Condition::Nothing).await
    }

    pub async fn record(&self) -> Result<Record> {
        let location = self.layout.record();
        self.text(&location)
            .await?
            .map_or(Ok(Record::default()), |text| Record::parse(&location, &text))
    }

    pub async fn write_record(&self, record: &Record) -> Result<()> {
        self.swap(&self.layout.record(), Some(&record.to_json())).await
    }
}
