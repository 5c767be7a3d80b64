//! Wanted files beside what the store holds.

use futures::future::try_join_all;

use super::{Error, Result};
use crate::blueprint::meaning::same_meaning;
use crate::blueprint::node::DISCOVERY_PATHS;
use crate::model::File;
use crate::spec::Cluster;
use crate::store::{ClusterStore, Condition, Location};

#[derive(Clone)]
pub(super) struct Compared {
    pub location: Location,
    pub wanted: String,
    pub stored: Option<String>,
    pub is_stale: bool,
    pub public: bool,
}

impl Compared {
    pub async fn with(store: &ClusterStore, file: File) -> Result<Self> {
        let location = Location::parse(&file.url)?;
        let found = store.folder.read_expecting(&location, file.content.as_bytes()).await?;
        let stored = found.and_then(|object| object.text(&location).ok().map(str::to_owned));
        let is_stale = !stored.as_ref().is_some_and(|stored| same_meaning(stored, &file.content));
        Ok(Self { location, wanted: file.content, stored, is_stale, public: false })
    }

    pub async fn all(store: &ClusterStore, files: Vec<File>) -> Result<Vec<Self>> {
        try_join_all(files.into_iter().map(|file| Self::with(store, file))).await
    }

    /// What the store holds once this is written. Hashes follow these bytes.
    pub fn text(&self) -> &str {
        self.stored.as_deref().filter(|_| !self.is_stale).unwrap_or(&self.wanted)
    }

    /// The path within the cluster's base, or the whole URL for a file elsewhere.
    pub fn label(&self, store: &ClusterStore) -> String {
        self.location
            .within(&store.layout.base)
            .map_or_else(|| self.location.to_string(), str::to_owned)
    }
}

pub(super) fn discovery_documents(cluster: &Cluster) -> Vec<Location> {
    let discovery = cluster.spec.service_account_issuer_discovery.iter();
    let folders = discovery.filter_map(|found| Location::parse(&found.discovery_store).ok());
    folders.flat_map(|folder| DISCOVERY_PATHS.map(|path| folder.join(path))).collect()
}

pub(super) async fn write_stale<'a>(
    store: &ClusterStore,
    files: impl IntoIterator<Item = &'a Compared>,
) -> Result<()> {
    let writes = files.into_iter().filter(|file| file.is_stale).map(|file| async {
        match file.public {
            true => store.folder.publish(&file.location, file.wanted.as_bytes()).await,
            false => {
                store
                    .folder
                    .write(&file.location, file.wanted.as_bytes(), Condition::Anything)
                    .await
            }
        }
    });
    try_join_all(writes.collect::<Vec<_>>()).await.map(drop).map_err(Error::from)
}
