//! The pause between writing the add-ons and rolling the nodes that they mark.

use super::Run;
use crate::addons::{self, Listed};
use crate::operations::Result;

impl Run<'_> {
    /// Whether one may yet mark nodes that this updater is to replace.
    pub(super) async fn await_addons(&mut self) -> Result<bool> {
        let (survey, options) = (&self.survey, self.options);
        let drains = options.rolling_update.as_ref().is_some_and(|roll| !roll.cloud_only);
        if survey.built.is_none() || !(drains || options.validate.is_some()) {
            return Ok(false);
        }
        let base = &survey.store.layout.base;
        let index = survey.store.text(&base.join(addons::INDEX)).await?;
        let mut listed = addons::listed_in(&index.unwrap_or_default());
        listed.retain(|addon| addon.needs_rolling_update.is_some());
        let hashes = listed.iter().map(|it| (it.name.clone(), it.manifest_hash.clone())).collect();
        let api = survey.api(options)?;
        let behind = survey.rollout(&api, self.progress, self.stop).await_addons(&hashes).await?;
        let behind = behind.unwrap_or_else(|| {
            let is_changed = |addon: &Listed| {
                survey.model.facts.listed_addons.contains(&addon.name)
                    && self.written_files.contains(&base.join("addons").join(&addon.manifest))
            };
            listed.into_iter().filter(is_changed).map(|addon| addon.name).collect()
        });
        self.warnings.extend(behind.iter().map(|name| {
            format!(
                "the cluster was not seen to install the new {name}, so the nodes that it marks \
                 are left for the updater's next run"
            )
        }));
        Ok(drains && !behind.is_empty())
    }
}
