//! The keysets and tokens that are made once for a cluster, and never again.

use futures::future::try_join_all;
use jiff::Timestamp;

use super::{Error, Result};
use crate::blueprint::node::{TOKENS, keyset_names};
use crate::model::Model;
use crate::pki::{Keyset, Keysets, Secret};
use crate::store::ClusterStore;

pub(super) struct Keys {
    pub keysets: Keysets,
    pub missing_keysets: Vec<String>,
    pub missing_tokens: Vec<&'static str>,
}

impl Keys {
    /// A keyset that cannot be read is an error, never a missing one.
    pub async fn read(store: &ClusterStore, model: &Model) -> Result<Self> {
        let names = keyset_names(model);
        let places = TOKENS.map(|name| store.layout.secret(name));
        let (found, present) = tokio::try_join!(
            try_join_all(names.iter().map(|name| store.keyset(name))),
            try_join_all(places.iter().map(|place| store.folder.exists(place))),
        )?;
        let keysets: Keysets = names
            .iter()
            .zip(found)
            .filter_map(|(name, keyset)| Some((name.clone(), keyset?)))
            .collect();
        Ok(Self {
            missing_keysets: names.into_iter().filter(|name| !keysets.contains_key(name)).collect(),
            missing_tokens: TOKENS
                .into_iter()
                .zip(present)
                .filter(|(_, present)| !present)
                .map(|(name, _)| name)
                .collect(),
            keysets,
        })
    }

    /// All keysets, with new ones for those that are missing. Nothing is stored.
    pub async fn completed(&self) -> Result<Keysets> {
        let new = try_join_all(self.missing_keysets.iter().map(|name| async {
            let name = name.clone();
            let made = tokio::task::spawn_blocking(|| {
                Keyset::generate(&name, Timestamp::now()).map(|keyset| (name, keyset))
            });
            Ok::<_, Error>(
                made.await.map_err(|error| Error::failed("Cannot generate a key", error))??,
            )
        }));
        Ok(self.keysets.clone().into_iter().chain(new.await?).collect())
    }

    pub async fn create_keysets(&self, store: &ClusterStore) -> Result<Keysets> {
        let keysets = self.completed().await?;
        let new = keysets.iter().filter(|(name, _)| self.missing_keysets.contains(name));
        let writes = new.map(|(name, keyset)| async {
            store.create(&store.layout.keyset(name), &keyset.to_yaml()).await
        });
        try_join_all(writes.collect::<Vec<_>>()).await?;
        Ok(keysets)
    }

    pub async fn create_tokens(&self, store: &ClusterStore) -> Result<()> {
        let writes = self.missing_tokens.iter().map(|name| async {
            Ok::<_, Error>(
                store.create(&store.layout.secret(name), &Secret::token()?.to_json()).await?,
            )
        });
        try_join_all(writes).await.map(drop)
    }
}
