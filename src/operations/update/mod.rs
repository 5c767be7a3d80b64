//! The updater's run: build, roll, remove, validate.

mod addons;
mod build;
mod removal;

use tokio_util::sync::CancellationToken;

use super::observation::Purpose;
use super::survey::Survey;
use super::{Error, Operations, Report, Result, UpdateOptions, versions};
use crate::blueprint::cloud;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::reconcile::Plan;
use crate::resources::Resource;
use crate::rollout::RollOptions;
use crate::spec::Role;
use crate::store::Location;

const CONTROL_PLANE_FIRST: [Role; 4] =
    [Role::Bastion, Role::ControlPlane, Role::ApiServer, Role::Node];

struct Run<'a> {
    survey: Survey,
    options: &'a UpdateOptions,
    progress: &'a Progress,
    stop: &'a CancellationToken,
    machines: Vec<Resource>,
    addon_manifests: Vec<Location>,
    written_files: Vec<Location>,
    warnings: Vec<String>,
}

impl Operations {
    pub async fn update(
        &self,
        name: &str,
        options: &UpdateOptions,
        stop: &CancellationToken,
    ) -> Result<Report> {
        let progress = &Progress::open(name, options.log_file.as_deref())
            .map_err(|error| Problem::at("log_file", format!("cannot be opened: {error}")))?;
        let work = Box::pin(async {
            progress.step("reading AWS and the state store");
            let look = || self.survey_stored(name, options.apply.as_ref(), Purpose::Apply, stop);
            let store = self.store(name).await?;
            let lease = store.layout.lease();
            store.folder.forget_unlisted();
            // Most often the store is as this process last saw it.
            let (survey, has_changed) = tokio::join!(look(), store.folder.catch_up(&lease));
            let mut survey = if has_changed? { look().await? } else { survey? };
            if let (Some(zone), Some(_)) = (cloud::zone_to_create(&survey.model), &options.apply) {
                progress.step(format_args!("create the private zone {zone}"));
                self.create_private_zone(&mut survey).await?;
                survey = look().await?;
            }
            Run {
                survey,
                options,
                progress,
                stop,
                machines: Vec::new(),
                addon_manifests: Vec::new(),
                written_files: Vec::new(),
                warnings: Vec::new(),
            }
            .finish()
            .await
        });
        let outcome = self.exclusively(name, options.lock_timeout, stop, work).await;
        match &outcome {
            Ok(_) => progress.step("done"),
            Err(error) => {
                progress.step(format_args!("failed: {}", error.clone().into_message().detail))
            }
        }
        outcome
    }

    /// The cluster stays: `kops_cluster` destroys it.
    pub fn delete_updater(&self, name: &str) {
        self.0.intents.with(name, |plan| plan.updater_deleted = true);
    }
}

impl Run<'_> {
    async fn finish(mut self) -> Result<Report> {
        let options = self.options;
        self.begin_record()?;
        match options.apply {
            Some(_) => self.build().await?,
            None => self.save_record().await?,
        }
        let may_mark_later = self.await_addons().await?;
        // Nothing in a new cluster is outdated.
        let roll = options.rolling_update.as_ref().filter(|_| self.survey.built.is_some());
        if self.survey.held_back.is_some() {
            self.roll(&CONTROL_PLANE_FIRST[..3], roll).await?;
            self.release_workers().await?;
        }
        self.roll(&CONTROL_PLANE_FIRST, roll).await?;
        if options.apply.is_some() {
            self.remove_and_prune().await?;
            self.survey.leave_old_line(&self.addon_manifests, self.progress).await?;
        }
        if let Some(validate) = &options.validate {
            let api = self.survey.api(options)?;
            self.survey.rollout(&api, self.progress, self.stop).validate(validate).await?;
        }

        self.survey.record.unfinished = may_mark_later;
        if roll.is_some_and(|roll| roll.force) {
            self.survey.record.forced.clear();
        }
        self.save_record().await?;
        let warnings = self.survey.left_alone(self.warnings);
        Ok(Report {
            outputs: Some(self.survey.outputs()),
            pending: Vec::new(),
            warnings: warnings.into_iter().collect(),
        })
    }

    /// Notes what a later run must know if this one dies.
    fn begin_record(&mut self) -> Result<()> {
        let Survey { record, groups, removed, fleet, .. } = &mut self.survey;
        record.unfinished = true;
        let apply = self.options.apply.as_ref();
        record.watched = self.options.drift_detection
            && apply.is_none_or(|apply| apply.lifecycle_overrides.is_empty());
        let Some(roll) = &self.options.rolling_update else { return Ok(()) };
        let is_known =
            |name: &&String| groups.iter().chain(&*removed).any(|group| group.name == **name);
        if let Some(name) = roll.instance_groups.iter().find(|name| !is_known(name)) {
            return Err(Problem::at(
                "rolling_update.instance_groups",
                format!("names {name:?}, which is not a group of this cluster."),
            )
            .into());
        }
        if !roll.force {
            record.forced.clear();
        } else if record.forced.is_empty() {
            let covered = groups.iter().filter(|group| roll.covers(&group.name));
            record.forced = covered
                .flat_map(|group| group.machines(fleet))
                .map(|machine| machine.id.clone())
                .collect();
        }
        Ok(())
    }

    async fn save_record(&self) -> Result<()> {
        self.go_on()?;
        Ok(self.survey.store.write_record(&self.survey.record).await?)
    }

    fn go_on(&self) -> Result<()> {
        match self.stop.is_cancelled() {
            true => Err(Error::failed(
                "Stopped",
                "The run was stopped. The next apply goes on from here.",
            )),
            false => Ok(()),
        }
    }

    fn announce(&mut self, plan: &Plan) {
        plan.changes.iter().for_each(|change| self.progress.step(change));
        self.warnings.extend(plan.warnings.iter().cloned());
    }

    async fn roll(&self, roles: &[Role], options: Option<&RollOptions>) -> Result<()> {
        let Some(options) = options else { return Ok(()) };
        let api = self.survey.api(self.options)?;
        Ok(self
            .survey
            .rollout(&api, self.progress, self.stop)
            .roll(roles, options, &self.survey.record.forced)
            .await?)
    }

    /// Moves the workers' templates to the new version, if the whole control plane now runs it.
    async fn release_workers(&mut self) -> Result<()> {
        let fleet = self.survey.read_fleet().await?;
        let Survey { model, groups, record, .. } = &mut self.survey;
        record.upgrade =
            versions::upgrade(record.upgrade.as_ref(), None, &model.kubernetes, groups, &fleet);
        if record.upgrade.is_some() {
            self.progress
                .step("workers stay on their version until the whole control plane is new");
        } else if self.options.apply.is_some() {
            self.survey.held_back = None;
            self.build_machines().await?;
        }
        Ok(())
    }
}
