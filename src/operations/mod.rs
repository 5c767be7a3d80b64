//! What the resources do, in kOps's terms. Knows nothing of Terraform.

mod access;
mod adoption;
mod ahead;
mod assets;
mod cluster;
mod completion;
mod crossing;
mod desired;
mod destroy;
mod error;
mod exclusive;
mod files;
mod group;
mod inputs;
mod inspect;
mod intents;
mod keys;
mod observation;
mod outputs;
mod preview;
mod secrets;
mod survey;
mod update;
mod versions;

use std::sync::{Arc, OnceLock};

pub use error::{Error, Message, Result};
pub use inputs::*;
pub use outputs::*;
pub use preview::UpdaterPlan;
use tokio::sync::Mutex;

use crate::aws::{self, Connection, Lookups};
use crate::memo::Memo;
use crate::problem::Problem;
use crate::spec::Cluster;
use crate::store::{Buckets, ClusterStore, Location};

/// One for each configured provider. Cheap to clone, and makes no call until it is used.
#[derive(Clone)]
pub struct Operations(Arc<Shared>);

struct Shared {
    state_store: Location,
    aws: aws::Settings,
    assets: assets::Assets,
    backend: Memo<(), (Connection, Buckets)>,
    stores: Memo<String, ClusterStore>,
    lookups: Memo<String, Arc<Lookups>>,
    /// The updaters of one run take turns here, for as long as it takes, before they ask for the lease.
    turns: Memo<String, Arc<Mutex<()>>>,
    last_seen: Memo<String, observation::LastSeen>,
    fetched_ahead: Memo<String, Arc<OnceLock<()>>>,
    new_keysets: keys::NewKeysets,
    intents: intents::Intents,
}

impl Operations {
    /// Fails on a `state_store` that is not an S3 URL.
    pub fn new(settings: Settings) -> Result<Self, Problem> {
        let state_store = Location::parse(&settings.state_store).map_err(|error| {
            Problem::at("state_store", format!("must name the store, but {error}."))
        })?;
        let (backend, stores, lookups, turns, last_seen, fetched_ahead, new_keysets, intents) =
            Default::default();
        let (aws, assets) = (settings.aws, assets::Assets::new(settings.assets));
        Ok(Self(Arc::new(Shared {
            state_store,
            aws,
            assets,
            backend,
            stores,
            lookups,
            turns,
            last_seen,
            fetched_ahead,
            new_keysets,
            intents,
        })))
    }

    async fn backend(&self) -> Result<(Connection, Buckets)> {
        let open = async {
            let connection = Connection::open(&self.0.aws).await?;
            Ok((connection.clone(), Buckets::new(connection)))
        };
        self.0.backend.get((), open).await
    }

    async fn lookups(&self, cluster: &Cluster) -> Result<Arc<Lookups>> {
        let region = region_of(cluster)?;
        let new = async { Ok(Arc::new(Lookups::new(self.backend().await?.0.session(region)))) };
        self.0.lookups.get(region.to_owned(), new).await
    }

    async fn store(&self, cluster: &str) -> Result<ClusterStore> {
        let root = self.0.state_store.join(path_segment("cluster", cluster)?);
        self.0
            .stores
            .get(cluster.to_owned(), async { Ok(ClusterStore::new(self.backend().await?.1, root)) })
            .await
    }

    /// The stored cluster, with the store laid out as it says.
    async fn stored(&self, name: &str) -> Result<Option<(ClusterStore, Cluster)>> {
        let store = self.store(name).await?;
        match store.cluster().await? {
            Some(cluster) => Ok(Some((store.of(&cluster)?, cluster))),
            None => Ok(None),
        }
    }

    async fn existing(&self, name: &str) -> Result<(ClusterStore, Cluster)> {
        self.stored(name).await?.ok_or_else(|| {
            let store = &self.0.state_store;
            Error::failed(
                "No such cluster",
                format!("The state store {store} has no cluster {name:?}. If this configuration creates it, set cluster_name = kops_cluster.<name>.id, so that it is created first."),
            )
        })
    }

    /// Learns, ahead of the first write, how the state bucket wants to be written.
    async fn prepare_writes(&self) -> Result<()> {
        self.backend().await?.1.encrypts_by_default(&self.0.state_store).await?;
        Ok(())
    }
}

fn region_of(cluster: &Cluster) -> Result<&str> {
    let problem = || {
        Problem::at(
            "networking.subnet",
            "must have a subnet with a zone, which gives the cluster its region.",
        )
    };
    Ok(cluster.region().ok_or_else(problem)?)
}

/// Names also come from import ids and data sources, which no spec validation has seen.
fn path_segment<'a>(kind: &str, name: &'a str) -> Result<&'a str> {
    match matches!(name, "" | "." | "..") || name.contains('/') {
        true => Err(Error::failed(
            format!("Invalid {kind} name"),
            format!("{name:?} cannot be the name of a {kind}."),
        )),
        false => Ok(name),
    }
}
