//! What a plan will lead to, told before apply. It runs the same blueprint and diff as apply does.

mod addons;
mod destruction;
mod hazards;
mod keepers;
mod summary;
mod text;

use std::collections::BTreeMap;

use tokio_util::sync::CancellationToken;

use super::intents::{ClusterPlan, Planned};
use super::observation::Purpose;
use super::survey::Specs;
use super::{Error, Message, Operations, Result, UpdateOptions};
use crate::blueprint::cloud;
use crate::spec::{Map, Role};
use crate::store::{ClusterStore, Pins};

/// What the plan of an updater knows of it.
pub struct UpdaterPlan<'a> {
    pub options: &'a UpdateOptions,
    /// `None` where the map itself is not known yet, and for each value that is not.
    pub keepers: Option<Map<Option<String>>>,
    pub will_run: bool,
}

impl Operations {
    /// The warnings for an updater's plan. An error only where apply is sure to fail.
    pub async fn preview(&self, name: &str, updater: UpdaterPlan<'_>) -> Result<Vec<Message>> {
        let options = updater.options;
        let plan = self.0.intents.with(name, |plan| {
            plan.updater_planned |= options.apply.is_some();
            plan.clone()
        });
        // Terraform plans again during apply, when the user has already agreed.
        if plan.is_being_applied || options.apply.is_none() {
            return Ok(Vec::new());
        }
        let mut messages = Vec::from_iter(keepers::missing(&plan, &updater));
        if !updater.will_run {
            return Ok(messages);
        }
        let title = format!("What apply will do to {name}");
        let no_preview =
            |reason: String| Message::new(&title, format!("It cannot be told yet: {reason}"));
        let unknown = plan.unknown();
        if !unknown.is_empty() {
            messages.push(no_preview(format!(
                "inputs of {} are not known until apply. Nodes may be replaced.",
                text::names(&unknown)
            )));
            return Ok(messages);
        }
        let Some((store, specs)) = self.planned_specs(name, &plan).await? else {
            messages.push(no_preview(
                "the cluster is neither in the state store nor ahead of this updater in the plan."
                    .to_owned(),
            ));
            return Ok(messages);
        };
        refuse_removing_etcd_member(&plan, &specs)?;
        let failed = |error: Error| {
            let Message { summary, detail } = error.into_message();
            no_preview(format!(
                "unless a part of the plan that comes later mends it, apply will fail.\n\n{summary}: {detail}"
            ))
        };

        let outside: Vec<_> = specs
            .groups
            .iter()
            .map(|group| group.name().to_owned())
            .filter(|name| !plan.groups.contains_key(name))
            .collect();
        if !store.folder.exists(&store.layout.completed_spec()).await? {
            messages.push(
                self.first_build(&specs)
                    .await
                    .map_or_else(failed, |text| Message::new(&title, text)),
            );
            return Ok(messages);
        }
        let mut survey = match self
            .survey(
                store,
                specs,
                options.apply.as_ref(),
                Purpose::Preview,
                &CancellationToken::new(),
            )
            .await
        {
            Ok(survey) => survey,
            Err(error) => {
                messages.push(failed(error));
                return Ok(messages);
            }
        };
        // Workers get the new version in this same run if it replaces the whole control plane.
        let mut serving = survey
            .groups
            .iter()
            .filter(|group| matches!(group.role, Role::ControlPlane | Role::ApiServer));
        if serving.all(|group| options.rolls(group)) {
            survey.held_back = None;
        }
        match survey.work(options).await {
            Ok(work) => {
                let replacements = summary::replacements(&survey, &work, options);
                messages.extend(
                    summary::of_changes(&survey, &work, &replacements, &outside, options)
                        .map(|text| Message::new(&title, text)),
                );
                messages.extend(hazards::scale_downs(&survey));
                messages.extend(hazards::unread_until_boot(&survey, &work, &replacements));
                messages.extend(hazards::blocking_budgets(&survey, &replacements, options).await);
            }
            // A destroy plans first, so what is wrong with an unchanged configuration must not stop it.
            Err(error) if plan.changed_groups().is_empty() && !plan.changes_cluster() => {
                messages.push(failed(error))
            }
            Err(error) => return Err(error),
        }
        Ok(messages)
    }

    /// The stored specs with the planned ones over them.
    async fn planned_specs(
        &self,
        name: &str,
        plan: &ClusterPlan,
    ) -> Result<Option<(ClusterStore, Specs)>> {
        let stored = match self.stored(name).await? {
            Some((store, cluster)) => Some(Specs::read(&store, cluster).await?),
            None => None,
        };
        let mut specs = match (stored, plan.cluster.clone()) {
            (Some(stored), Some(Planned::Written(mut definition))) => {
                // What the configuration has never set stays as it is stored.
                if !plan.manages_ssh_key {
                    definition.ssh_public_key = stored.definition.ssh_public_key;
                }
                if !plan.manages_extra_objects {
                    definition.extra_objects = stored.definition.extra_objects;
                }
                Specs { definition, groups: stored.groups, removed: stored.removed }
            }
            (None, Some(Planned::Written(definition))) => {
                Specs { definition, groups: Vec::new(), removed: Vec::new() }
            }
            (Some(stored), _) => stored,
            (None, _) => return Ok(None),
        };
        let mut groups: BTreeMap<_, _> =
            specs.groups.into_iter().map(|group| (group.name().to_owned(), group)).collect();
        for (name, planned) in &plan.groups {
            match planned {
                Planned::Written(group) => drop(groups.insert(name.clone(), group.clone())),
                Planned::Removed => specs.removed.extend(groups.remove(name)),
                Planned::Unchanged | Planned::Unknown => {}
            }
        }
        specs.groups = groups.into_values().collect();
        Ok(Some((self.store(name).await?.of(&specs.definition.cluster)?, specs)))
    }

    async fn first_build(&self, specs: &Specs) -> Result<String> {
        let model =
            self.pinned_model(&specs.definition, &specs.groups, &Pins::default(), None).await?;
        let mut resources = cloud::infrastructure(&model)?;
        for group in &model.groups {
            resources.extend(cloud::machines(&model, group, Vec::new())?);
        }
        Ok(summary::of_new_cluster(&model, &resources))
    }
}

fn refuse_removing_etcd_member(plan: &ClusterPlan, specs: &Specs) -> Result<()> {
    for etcd in &specs.definition.cluster.spec.etcd_cluster {
        let mut groups = etcd.member.iter().filter_map(|member| member.instance_group.as_ref());
        if let Some(group) =
            groups.find(|group| matches!(plan.groups.get(*group), Some(Planned::Removed)))
        {
            return Err(Error::failed(
                "A group that holds an etcd member cannot be removed",
                format!(
                    "Group {group} holds a member of the etcd cluster {}. Keep the group, or first take the member out of etcd_cluster.",
                    etcd.name
                ),
            ));
        }
    }
    Ok(())
}
