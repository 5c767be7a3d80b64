//! The keysets and tokens that are made once for a cluster, and never again.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::try_join_all;
use jiff::Timestamp;

use super::{Error, Result};
use crate::blueprint::node::{TOKENS, keyset_names};
use crate::memo::Memo;
use crate::model::Model;
use crate::pki::{Keyset, Keysets, Secret};
use crate::store::ClusterStore;

/// Keysets that have been generated and perhaps not stored, by cluster and name.
#[derive(Clone, Default)]
pub(super) struct NewKeysets(Arc<Memo<(String, String), Keyset>>);

impl NewKeysets {
    /// RSA takes its time, which is otherwise spent waiting for the store and AWS.
    pub fn generate_ahead(&self, cluster: &str, names: BTreeSet<String>) {
        let (keysets, cluster) = (self.clone(), cluster.to_owned());
        tokio::spawn(async move {
            for name in names {
                // Whoever needs one that failed tries again, and sees the error.
                let _ = keysets.get(&cluster, &name).await;
            }
        });
    }

    async fn get(&self, cluster: &str, name: &str) -> Result<Keyset> {
        let generate = async {
            let name = name.to_owned();
            let made =
                tokio::task::spawn_blocking(move || Keyset::generate(&name, Timestamp::now()));
            Ok(made.await.map_err(|error| Error::failed("Cannot generate a key", error))??)
        };
        self.0.get((cluster.to_owned(), name.to_owned()), generate).await
    }
}

pub(super) struct Keys {
    cluster: String,
    new: NewKeysets,
    pub keysets: Keysets,
    pub missing_keysets: Vec<String>,
    pub missing_tokens: Vec<&'static str>,
}

impl Keys {
    /// A keyset that cannot be read is an error, never a missing one.
    pub async fn read(store: &ClusterStore, model: &Model, new: &NewKeysets) -> Result<Self> {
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
            cluster: model.cluster.name().to_owned(),
            new: new.clone(),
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
            Ok::<_, Error>((name.clone(), self.new.get(&self.cluster, name).await?))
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
