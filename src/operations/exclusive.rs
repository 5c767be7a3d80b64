//! One writer at a time for each cluster.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Operations, Result};
use crate::store::Lease;

impl Operations {
    /// Does `work` as the cluster's only writer.
    pub(super) async fn exclusively<T>(
        &self,
        name: &str,
        patience: Duration,
        stop: &CancellationToken,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let turns = self.0.turns.get_or_default(name.to_owned());
        let _turn = turns.lock().await;
        let lease = self.lease(name, patience, stop).await?;
        let outcome = lease.guard(work).await;
        lease.release().await;
        outcome?
    }

    /// What was read of the store before this may be outdated.
    pub(super) async fn lease(
        &self,
        name: &str,
        patience: Duration,
        stop: &CancellationToken,
    ) -> Result<Lease> {
        let (store, (_, buckets)) = (self.store(name).await?, self.backend().await?);
        Ok(Lease::take(&buckets, &store.layout.lease(), patience, stop).await?)
    }
}
