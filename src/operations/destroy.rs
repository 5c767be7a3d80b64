//! Removing a cluster from AWS, and then from the state store.

use std::fmt::Display;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::files::discovery_documents;
use super::{DestroyOptions, Error, Operations, Result, UpdateOptions, region_of};
use crate::aws::kinds::{Cloud, Destroy, DnsScope, Extent};
use crate::reconcile::{Ledger, World};
use crate::spec::Cluster;
use crate::store::{ClusterStore, Location};

struct Doomed {
    store: ClusterStore,
    cluster: Cluster,
    cloud: Cloud,
    machines: World,
}

impl Operations {
    /// The store stays whole until AWS is clear, so that a destroy that fails can be run again.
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
        let machines = cloud.machines().await.map_err(cannot_destroy)?;
        Ok(Some(Doomed { store, cluster, cloud, machines }))
    }

    async fn clear(&self, doomed: Doomed, options: &DestroyOptions) -> Result<()> {
        let Doomed { store, cluster, cloud, machines } = doomed;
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
        let objects =
            cloud.destroy(machines, &destroy, extent, objects).await.map_err(cannot_destroy)?;
        Ok(self.backend().await?.1.delete_all(&objects?).await?)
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
    let whole = record.ok().filter(|record| built.is_ok_and(|built| built == record.built_spec));
    Some((cluster.ok()??, whole.map(|record| record.ledger)))
}

fn cannot_destroy(reason: impl Display) -> Error {
    let detail = format!("{reason}\n\nThe state store was kept. Destroy again to go on.");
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
