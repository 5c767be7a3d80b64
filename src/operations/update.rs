//! The updater's run: build, roll, remove, validate.

use std::time::Duration;

use futures::future::try_join_all;
use tokio_util::sync::CancellationToken;

use super::files::{Compared, write_stale};
use super::survey::Survey;
use super::{Error, Operations, Report, Result, UpdateOptions, versions};
use crate::aws::fleet::Fleet;
use crate::aws::kinds::Depth;
use crate::blueprint::{cloud, node};
use crate::problem::Problem;
use crate::progress::Progress;
use crate::reconcile::{Ledger, Lifecycle, Plan};
use crate::resources::{Kind, Resource};
use crate::rollout::RollOptions;
use crate::spec::Role;
use crate::store::{Lease, Location};

const CONTROL_PLANE_FIRST: [Role; 4] =
    [Role::Bastion, Role::ControlPlane, Role::ApiServer, Role::Node];

struct Run<'a> {
    survey: Survey,
    options: &'a UpdateOptions,
    progress: &'a Progress,
    stop: &'a CancellationToken,
    machines: Vec<Resource>,
    addon_manifests: Vec<Location>,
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
            let look = || self.survey_stored(name, options.apply.as_ref(), Depth::Leftovers, stop);
            let mut survey = look().await?;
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

    /// The zone needs the VPC, and the cluster's policies and records need the zone's id.
    async fn create_private_zone(&self, survey: &mut Survey) -> Result<()> {
        let vpc: Vec<_> = survey
            .infrastructure
            .iter()
            .filter(|resource| resource.kind() == Kind::Vpc)
            .cloned()
            .collect();
        let plan = survey.diff(&vpc)?;
        survey
            .cloud
            .apply(&plan, &mut survey.world)
            .await
            .map_err(|failures| Error::failed("Cannot build the cluster in AWS", failures))?;
        let cluster = &survey.model.cluster;
        Ok(self
            .lookups(cluster)
            .await?
            .create_private_zone(cluster, &survey.outputs().vpc_id)
            .await?)
    }

    /// Does `work` as the cluster's only writer.
    async fn exclusively<T>(
        &self,
        name: &str,
        patience: Duration,
        stop: &CancellationToken,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let turns =
            self.0.turns.get(name.to_owned(), async { Ok::<_, Error>(Default::default()) }).await?;
        let _turn = turns.lock().await;
        let lease = self.lease(name, patience, stop).await?;
        let outcome = lease.guard(work).await;
        lease.release().await;
        outcome?
    }

    /// Takes the lease, and forgets what the store held before.
    pub(super) async fn lease(
        &self,
        name: &str,
        patience: Duration,
        stop: &CancellationToken,
    ) -> Result<Lease> {
        let (store, (_, buckets)) = (self.store(name).await?, self.backend().await?);
        let lease = Lease::take(&buckets, &store.layout.lease(), patience, stop).await?;
        store.folder.list_again();
        Ok(lease)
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

        self.survey.record.unfinished = false;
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

    async fn build(&mut self) -> Result<()> {
        self.check_before_writing()?;
        let plan = self.survey.diff(&self.survey.infrastructure)?;
        self.announce(&plan);
        let Survey { store, cloud, world, keys, record, infrastructure, new_downloads, .. } =
            &mut self.survey;
        record.ledger = record.ledger.including(infrastructure);
        let places: Vec<_> = new_downloads
            .iter()
            .map(|(digest, text)| (store.layout.download(digest), text))
            .collect();
        let (applied, keysets, tokens, recorded, kept) = tokio::join!(
            cloud.apply(&plan, world),
            keys.create_keysets(store),
            keys.create_tokens(store),
            store.write_record(record),
            try_join_all(places.iter().map(|(place, text)| store.swap(place, Some(text)))),
        );
        applied.map_err(|failures| Error::failed("Cannot build the cluster in AWS", failures))?;
        keys.keysets = keysets?;
        tokens?;
        recorded.and(kept)?;
        self.build_machines().await
    }

    /// Finds what would otherwise fail with the cluster half changed.
    fn check_before_writing(&mut self) -> Result<()> {
        let Survey { model, keys, secrets, policy, built, .. } = &mut self.survey;
        if let Some((name, setting)) =
            node::required_secrets(model).into_iter().find(|(name, _)| !secrets.contains_key(*name))
        {
            let detail = format!(
                "{setting} needs the secret {name}. Give it in the secrets block of the kops_cluster."
            );
            return Err(Error::failed("A secret is missing", detail));
        }
        if !policy.lifecycles.of_task("Secret").writes() {
            keys.missing_tokens.clear();
        }
        let missing = keys.missing_keysets.join(", ");
        if !missing.is_empty() && !policy.lifecycles.of_task("Keypair").writes() {
            return Err(Error::failed(
                "Keysets are missing",
                format!("The lifecycle override of Keypair forbids making {missing}."),
            ));
        }
        // The nodes of a built cluster trust these. New ones would cut them off.
        let in_use = built.iter().flat_map(|built| {
            node::keyset_names(&crate::model::Model { cluster: built.clone(), ..model.clone() })
        });
        let lost: Vec<_> = in_use.filter(|name| keys.missing_keysets.contains(name)).collect();
        match lost.is_empty() {
            true => Ok(()),
            false => Err(Error::failed(
                "Keysets are missing",
                format!(
                    "The cluster was built with {}, which the state store no longer has. Restore them under pki/private from an earlier version of the bucket.",
                    lost.join(", ")
                ),
            )),
        }
    }

    async fn build_machines(&mut self) -> Result<()> {
        let survey = &self.survey;
        let addresses = survey.api_addresses(true).await?;
        let desired = survey.desired(&survey.keys.keysets, &addresses).await?;
        let plan = survey.diff(&desired.machines)?;
        let (files, held): (Vec<_>, Vec<_>) =
            desired.files().filter(|file| file.is_stale).partition(|file| survey.writes_file(file));
        for file in held {
            let difference =
                format!("{} in the state store is missing or differs", file.label(&survey.store));
            match survey.lifecycle_of(file) {
                Lifecycle::ExistsAndValidates => {
                    return Err(Error::failed("A lifecycle override forbids a change", difference));
                }
                Lifecycle::ExistsAndWarnIfChanges => self.warnings.push(difference),
                _ => {}
            }
        }
        for file in &files {
            self.progress.step(format_args!("write {}", file.label(&survey.store)));
        }
        self.announce(&plan);
        self.go_on()?;

        // An instance can boot only from a template whose hash matches the stored configuration.
        let is_index = |file: &&Compared| {
            desired.addon_index.as_ref().is_some_and(|index| index.location == file.location)
        };
        let (index, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_index);
        let Survey { store, cloud, world, record, .. } = &mut self.survey;
        record.ledger = record.ledger.including(&desired.machines);
        tokio::try_join!(write_stale(store, files), async {
            Ok(store.write_record(record).await?)
        })?;
        let (applied, indexed) = tokio::join!(cloud.apply(&plan, world), write_stale(store, index));
        applied.map_err(|failures| {
            Error::failed("Cannot build the cluster's groups in AWS", failures)
        })?;
        indexed?;
        self.addon_manifests = desired.addons.into_iter().map(|file| file.location).collect();
        self.machines = desired.machines;
        Ok(())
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
        let Survey { session, model, groups, record, .. } = &mut self.survey;
        let fleet = Fleet::read(session, model.cluster.name()).await?;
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

    async fn remove_and_prune(&mut self) -> Result<()> {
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
        let plan = survey.prune(&wanted, &leaving);
        self.announce(&plan);
        let Survey { cloud, world, record, .. } = &mut self.survey;
        cloud.apply(&plan, world).await.map_err(|failures| {
            Error::failed("Cannot remove what is no longer wanted", failures)
        })?;
        record.ledger = Ledger::of(&wanted);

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

impl Survey {
    fn lifecycle_of(&self, file: &Compared) -> Lifecycle {
        let task = match file.location.within(&self.store.layout.base.join("addons")) {
            Some("bootstrap-channel.yaml") => "BootstrapChannel",
            Some(_) => "AddonManifest",
            None => "ManagedFile",
        };
        self.policy.lifecycles.of_task(task)
    }

    pub fn writes_file(&self, file: &Compared) -> bool {
        self.lifecycle_of(file).writes()
    }
}
