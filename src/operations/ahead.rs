//! Reads that start before Terraform asks for them. It takes resources in turn, and groups only ten
//! at a time. Whoever needs something that failed here asks again, and sees the error.

use futures::future::join_all;
use tokio_util::sync::CancellationToken;

use super::observation::Purpose;
use super::{Error, Operations};
use crate::addons;

impl Operations {
    /// The specs, and what else every survey reads from the store.
    pub(super) fn fetch_ahead(&self, name: &str) {
        if self.0.fetched_ahead.get_or_default(name.to_owned()).set(()).is_err() {
            return;
        }
        let (operations, name) = (self.clone(), name.to_owned());
        tokio::spawn(async move {
            let store = operations.store(&name).await?;
            let (folder, layout) = (&store.folder, &store.layout);
            let mut wanted = vec![
                layout.config(),
                layout.record(),
                layout.completed_spec(),
                layout.kops_version(),
                layout.base.join(addons::INDEX),
            ];
            wanted.extend(folder.children(&layout.ssh_keys()).await?);
            wanted.extend(folder.children(&layout.groups()).await?);
            join_all(wanted.iter().map(|location| folder.read(location))).await;
            Ok::<_, Error>(())
        });
    }

    /// The updater's refresh, if the last updater has one.
    pub(super) fn look_ahead(&self, name: &str) {
        let (operations, name) = (self.clone(), name.to_owned());
        tokio::spawn(async move {
            let store = operations.store(&name).await?;
            let (record, cluster) = tokio::try_join!(store.record(), store.cluster())?;
            if let (true, Some(cluster)) = (record.watched, cluster) {
                let never = CancellationToken::new();
                tokio::try_join!(
                    // The survey would ask for these only once it has the groups.
                    Box::pin(operations.cluster_facts(&cluster)),
                    Box::pin(operations.survey_stored(&name, None, Purpose::Refresh, &never)),
                )?;
            }
            Ok::<_, Error>(())
        });
    }
}
