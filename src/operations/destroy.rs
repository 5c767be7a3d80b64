//! Removing a cluster from AWS, and then from the state store.

use std::fmt::Display;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::files::discovery_documents;
use super::{DestroyOptions, Error, Operations, Result, UpdateOptions, region_of};
use crate::aws::kinds::{Cloud, Destroy, DnsScope, Extent};
use crate::reconcile::{Found, Ledger};
use crate::spec::Cluster;
use crate::store::{ClusterStore, Location};

struct Doomed {
    store: ClusterStore,
    cluster: Cluster,
    cloud: Cloud,
    scaling_groups: Vec<Found>,
}

impl Operations {
    /// The store stays whole until the network has gone, and the spec until AWS is clear, so that
    /// a destroy that fails can be run again.
    pub async fn destroy_cluster(
        &self,
        name: &str,
        options: &DestroyOptions,
        stop: &CancellationToken,
    ) -> Result<()> {
        let store = self.store(name).await?;
        let patience = UpdateOptions::default().lock_timeout;
        let (lease, doomed) =
            tokio::join!(self.lease(name, patience, stop), self.doomed(name, stop));
        let lease = lease?;
        let clear = async {
            // While the lease was waited for, the cluster may have changed, come or gone.
            let doomed = match doomed {
                Ok(Some(doomed)) if !lease.was_waited_for => Some(doomed),
                _ => {
                    store.folder.list_again();
                    self.doomed(name, stop).await?
                }
            };
            match doomed {
                Some(doomed) => self.clear(doomed, options).await,
                None => Ok(()),
            }
        };
        let outcome = match lease.guard(Box::pin(clear)).await? {
            Ok(()) => lease.release_deleting(store.layout.config()).await.map_err(Error::from),
            failure => {
                lease.release().await;
                failure
            }
        };
        // A replacement is created by this same process.
        store.folder.list_again();
        outcome
    }

    async fn doomed(&self, name: &str, stop: &CancellationToken) -> Result<Option<Doomed>> {
        let Some((store, cluster)) = self.stored(name).await? else { return Ok(None) };
        let session = self.backend().await?.0.session(region_of(&cluster)?);
        let cloud = Cloud::new(&session, name, stop.clone());
        let scaling_groups = cloud.scaling_groups().await.map_err(cannot_destroy)?;
        Ok(Some(Doomed { store, cluster, cloud, scaling_groups }))
    }

    async fn clear(&self, doomed: Doomed, options: &DestroyOptions) -> Result<()> {
        let Doomed { store, cluster, cloud, scaling_groups } = doomed;
        let wait = match options.count {
            0 => options.wait,
            count => options.wait.min(options.interval.saturating_mul(count)),
        };
        let destroy = Destroy { timeout: wait, poll_interval: options.interval };
        // The spec was read before the lease was held, and is checked while the machines stop.
        let current = async { current(&store).await.unwrap_or((cluster, None)) }.shared();
        let extent =
            current.clone().map(|(cluster, ledger)| Extent { dns: dns_scope(&cluster), ledger });
        // Listed only when no etcd is left to write a backup.
        let objects = async { self.objects_of(&store, &current.await.0, options).await };
        let (objects, rest_of_aws) = cloud
            .destroy(scaling_groups, &destroy, extent, objects)
            .await
            .map_err(cannot_destroy)?;
        let (objects, (_, buckets)) = (objects?, self.backend().await?);
        let (cleared, deleted) = tokio::join!(rest_of_aws, buckets.delete_all(&objects));
        cleared.map_err(cannot_destroy)?;
        Ok(deleted?)
    }

    /// All but the spec and the lease, which go last.
    async fn objects_of(
        &self,
        store: &ClusterStore,
        cluster: &Cluster,
        options: &DestroyOptions,
    ) -> Result<Vec<Location>> {
        let layout = &store.layout;
        let mut objects = store.folder.children(&layout.root).await?;
        if layout.base.within(&layout.root).is_none() && layout.base != layout.root {
            objects.extend(store.folder.children(&layout.base).await?);
        }
        objects.retain(|location| {
            layout.holds(location, !options.keep_backups)
                && *location != layout.config()
                && *location != layout.lease()
        });
        for document in discovery_documents(cluster) {
            // One that may not be read may still be deleted.
            if store.folder.exists(&document).await.unwrap_or(true) {
                objects.push(document);
            }
        }
        Ok(objects)
    }
}

/// The cluster, and the ledger if it is whole. Without that, all of IAM is listed.
async fn current(store: &ClusterStore) -> Option<(Cluster, Option<Ledger>)> {
    store.folder.catch_up(&store.layout.lease()).await.ok()?;
    let (cluster, record, built) =
        tokio::join!(store.cluster(), store.record(), store.completed_digest());
    let both = record.ok().zip(built.ok());
    Some((cluster.ok()??, both.and_then(|(record, built)| record.whole_ledger(&built).cloned())))
}

fn cannot_destroy(reason: impl Display) -> Error {
    let detail =
        format!("{reason}\n\nThe cluster is still in the state store. Destroy again to go on.");
    Error::failed("Cannot destroy the cluster", detail)
}

fn dns_scope(cluster: &Cluster) -> Option<DnsScope> {
    let names = [
        Some(&cluster.spec.api.public_name),
        cluster.bastion().map(|bastion| &bastion.bastion_public_name),
    ];
    cluster.publishes_dns_records().then(|| DnsScope {
        zone: Some(cluster.spec.dns_zone.clone()).filter(|zone| !zone.is_empty()),
        names: names.into_iter().flatten().filter(|name| !name.is_empty()).cloned().collect(),
    })
}
