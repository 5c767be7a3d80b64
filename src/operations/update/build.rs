//! Brings AWS and the store to what is wanted: first the infrastructure, then files and machines.

use futures::FutureExt;
use futures::future::try_join_all;

use super::Run;
use crate::blueprint::node;
use crate::operations::files::{Compared, write_stale};
use crate::operations::survey::Survey;
use crate::operations::{Error, Operations, Result};
use crate::reconcile::{Action, Lifecycle};
use crate::resources::Kind;

impl Operations {
    /// The zone needs the VPC, and the cluster's policies and records need the zone's id.
    pub(super) async fn create_private_zone(&self, survey: &mut Survey) -> Result<()> {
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
}

impl Run<'_> {
    pub(super) async fn build(&mut self) -> Result<()> {
        self.check_before_writing()?;
        let mut plan = self.survey.diff(&self.survey.infrastructure)?;
        plan.postpone_nat_gateways();
        self.announce(&plan);
        let Survey { store, cloud, world, keys, record, infrastructure, new_downloads, .. } =
            &mut self.survey;
        record.ledger = record.ledger.including(infrastructure);
        let places: Vec<_> = new_downloads
            .iter()
            .map(|(digest, text)| (store.layout.download(digest), text))
            .collect();
        let recording = async { store.write_record(record).await.map_err(Error::from) }.shared();
        let is_recorded = recording.clone().map(|outcome| outcome.is_ok()).shared();
        let (applied, keysets, tokens, recorded, kept) = tokio::join!(
            cloud.apply_with_ledger(&plan, world, is_recorded),
            keys.create_keysets(store),
            keys.create_tokens(store),
            recording,
            try_join_all(places.iter().map(|(place, text)| store.swap(place, Some(text)))),
        );
        recorded?;
        applied.map_err(|failures| Error::failed("Cannot build the cluster in AWS", failures))?;
        keys.keysets = keysets?;
        tokens?;
        kept?;
        self.build_machines().await
    }

    /// Finds what would otherwise fail with the cluster half changed.
    fn check_before_writing(&mut self) -> Result<()> {
        self.survey.check_api_stays_reachable(self.options)?;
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

    pub(super) async fn build_machines(&mut self) -> Result<()> {
        let survey = &self.survey;
        let addresses = survey.api_addresses(true).await?;
        let desired = survey.desired(&survey.keys.keysets, &addresses).await?;
        let postponed = (survey.infrastructure.iter())
            .filter(|resource| matches!(resource.kind(), Kind::NatGateway | Kind::Route));
        let mut plan = survey.diff(&Vec::from_iter(postponed.chain(&desired.machines).cloned()))?;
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
            self.written_files.push(file.location.clone());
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
        let failed = |failures| Error::failed("Cannot build the cluster's groups in AWS", failures);
        // Nothing boots from a new template until it has its group.
        let templates = plan.take(Action::Create, Kind::LaunchTemplate);
        let (written, recorded, applied) = tokio::join!(
            write_stale(store, files),
            store.write_record(record),
            cloud.apply(&templates, world),
        );
        written?;
        recorded?;
        applied.map_err(failed)?;
        let (applied, indexed) = tokio::join!(cloud.apply(&plan, world), write_stale(store, index));
        applied.map_err(failed)?;
        indexed?;
        self.addon_manifests = desired.addons.into_iter().map(|file| file.location).collect();
        self.machines = desired.machines;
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
