//! An upgrade from one release line to the next.
//!
//! Instances of the old line go on running until the roll reaches them, and workers are still
//! launched from it while the control plane rolls. So what they need is kept until the last has gone.

use super::survey::Survey;
use super::{Error, Result};
use crate::blueprint::cloud;
use crate::model::Model;
use crate::progress::Progress;
use crate::release::Release;
use crate::store::Location;

/// The Kubernetes version by which the cluster is leaving another line than the model's.
pub(super) fn outgoing(
    recorded: Option<&str>,
    built: Option<&str>,
    model: &Model,
) -> Option<(String, &'static Release)> {
    recorded.into_iter().chain(built).find_map(|version| {
        let release = Release::for_kubernetes(version).ok()?;
        (release.kops_version != model.release.kops_version).then(|| (version.to_owned(), release))
    })
}

/// The line whose programs workers run while they are held back at a Kubernetes version.
///
/// That is the version's own, unless its workers could not join a new control plane: without DNS
/// they would look for their address in kops-controller's certificate, which no longer lists it.
/// They then get the new programs with the old kubelet, as they would from kOps.
pub(super) fn workers_release(version: &str, model: &Model) -> Result<&'static Release> {
    let own = Release::for_kubernetes(version)?;
    let can_join = own.capabilities.controller_server_name
        || !model.release.capabilities.controller_server_name
        || !model.cluster.uses_none_dns();
    Ok(if can_join { own } else { model.release })
}

impl Survey {
    /// Takes away what only the old line needed, once no instance can be running it.
    pub async fn leave_old_line(
        &mut self,
        manifests: &[Location],
        progress: &Progress,
    ) -> Result<()> {
        if self.record.outgoing.is_none() || self.held_back.is_some() {
            return Ok(());
        }
        let fleet = self.read_fleet().await?;
        let mut kept = self.groups.iter().flat_map(|group| group.machines(&fleet));
        if kept.any(|machine| machine.outdated) {
            return Ok(());
        }

        self.model.facts.outgoing_release = None;
        self.infrastructure = cloud::infrastructure(&self.model)?;
        let plan = self.diff(&self.infrastructure)?;
        plan.changes.iter().for_each(|change| progress.step(change));
        let applied = self.cloud.apply(&plan, &mut self.world).await;
        applied.map_err(|failures| Error::failed("Cannot finish the upgrade in AWS", failures))?;
        if self.policy.lifecycles.of_task("AddonManifest").writes() {
            self.remove_renamed(manifests).await?;
        }
        self.record.outgoing = None;
        Ok(())
    }

    /// Each add-on has a folder with one manifest. Other folders may hold the user's own channels.
    async fn remove_renamed(&self, manifests: &[Location]) -> Result<()> {
        let (folder, addons) = (&self.store.folder, self.store.layout.base.join("addons"));
        let addon_of = |file: &Location| Some(file.within(&addons)?.split_once('/')?.0.to_owned());
        let ours = Vec::from_iter(manifests.iter().filter_map(addon_of));
        for file in folder.children(&addons).await? {
            if !manifests.contains(&file) && addon_of(&file).is_some_and(|it| ours.contains(&it)) {
                folder.delete(&file).await?;
            }
        }
        Ok(())
    }
}
