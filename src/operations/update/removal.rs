//! Drains the groups that were removed, and deletes what is no longer wanted.

use super::Run;
use crate::operations::survey::Survey;
use crate::operations::{Error, Result};
use crate::reconcile::Ledger;

impl Run<'_> {
    pub(super) async fn remove_and_prune(&mut self) -> Result<()> {
        let (survey, options) = (&self.survey, self.options);
        let leaving: Vec<_> =
            survey.leaving().filter(|group| options.removes(&group.name)).cloned().collect();
        if !leaving.is_empty() {
            let api = survey.api(options)?;
            let rollout = survey.rollout(&api, self.progress, self.stop);
            let mut roll = options.rolling_update.clone().unwrap_or_default();
            // An updater that skips both has been told not to count on the API.
            if options.rolling_update.is_none()
                && options.validate.is_none()
                && !rollout.api_answers().await
            {
                roll.cloud_only = true;
                self.progress.step("the Kubernetes API does not answer, and this updater skips it: removed groups are not drained");
            }
            for group in &leaving {
                rollout.vacate(group, &roll).await?;
            }
        }

        let wanted = [&survey.infrastructure[..], &self.machines].concat();
        let mut plan = survey.prune(&wanted, &leaving, |_| false);
        // What instances held at the start, the roll may have freed.
        if !plan.warnings.is_empty() {
            self.survey.fleet = self.survey.read_fleet().await?;
            plan = self.survey.prune(&wanted, &leaving, |_| false);
        }
        self.announce(&plan);
        let Survey { store, cloud, world, record, policy, .. } = &mut self.survey;
        cloud.apply(&plan, world).await.map_err(|failures| {
            Error::failed("Cannot remove what is no longer wanted", failures)
        })?;
        // Under a lifecycle override, IAM has not been searched for what the ledger may lack.
        let is_whole = Ledger::IAM.into_iter().all(|kind| policy.lifecycles.of(kind).writes());
        record.ledger = record.ledger.after_pruning(&wanted, world);
        record.built_spec = if is_whole { store.completed_digest().await? } else { String::new() };

        self.go_on()?;
        let Survey { store, removed, groups, .. } = &self.survey;
        for group in removed.iter().filter(|group| options.removes(&group.name)) {
            if !groups.iter().any(|kept| kept.name == group.name && kept.role == group.role) {
                for file in store
                    .folder
                    .children(&store.layout.node_configs(group.role.lowercase(), &group.name))
                    .await?
                {
                    store.folder.delete(&file).await?;
                }
            }
            store.folder.delete(&store.layout.removed_groups().join(&group.name)).await?;
        }
        Ok(())
    }
}
