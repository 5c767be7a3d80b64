//! What an updater will do, told at plan.

use std::collections::BTreeMap;

use tokio_util::sync::CancellationToken;

use super::error::lines;
use super::intents::{ClusterPlan, Planned};
use super::survey::Specs;
use super::{Message, Operations, Result, UpdateOptions};
use crate::aws::kinds::Depth;
use crate::store::ClusterStore;

impl Operations {
    /// Warnings for the plan of an updater that will run.
    pub async fn preview(&self, name: &str, options: &UpdateOptions) -> Result<Vec<Message>> {
        let plan = self.0.intents.with(name, |plan| plan.clone());
        let (Some(apply), Some((store, specs))) =
            (&options.apply, self.planned_specs(name, plan).await?)
        else {
            return Ok(Vec::new());
        };
        if store.completed_cluster().await?.is_none() {
            return Ok(Vec::new());
        }
        let work = async {
            self.survey(store, specs, Some(apply), Depth::Leftovers, &CancellationToken::new())
                .await?
                .work(options)
                .await
        };
        let detail = match work.await {
            Ok(work) if work.plan.is_empty() => return Ok(Vec::new()),
            Ok(work) => lines(&work.plan.changes),
            Err(error) => format!("No preview: {}", error.into_message().detail),
        };
        Ok(vec![Message::new(format!("Changes to {name}"), detail)])
    }

    /// The stored specs with the planned ones over them. `None` where any of those is unknown.
    async fn planned_specs(
        &self,
        name: &str,
        plan: ClusterPlan,
    ) -> Result<Option<(ClusterStore, Specs)>> {
        let Some((store, cluster)) = self.stored(name).await? else { return Ok(None) };
        let mut specs = Specs::read(&store, cluster).await?;
        match plan.cluster {
            Some(Planned::Written(mut definition)) => {
                definition.ssh_public_key =
                    definition.ssh_public_key.or(specs.definition.ssh_public_key);
                specs.definition = definition;
            }
            Some(Planned::Unknown | Planned::Removed) => return Ok(None),
            Some(Planned::Unchanged) | None => {}
        }
        let mut groups: BTreeMap<_, _> =
            specs.groups.into_iter().map(|group| (group.name().to_owned(), group)).collect();
        for (name, planned) in plan.groups {
            match planned {
                Planned::Written(group) => drop(groups.insert(name, group)),
                Planned::Removed => specs.removed.extend(groups.remove(&name)),
                Planned::Unknown => return Ok(None),
                Planned::Unchanged => {}
            }
        }
        specs.groups = groups.into_values().collect();
        Ok(Some((store, specs)))
    }
}
