//! The work that an updater has yet to do.

use tokio_util::sync::CancellationToken;

use super::desired::Desired;
use super::observation::Purpose;
use super::survey::{Specs, Survey};
use super::{Message, Operations, Outputs, Report, Result, UpdateOptions};
use crate::pki::CLUSTER_CA;
use crate::reconcile::Plan;
use crate::resources::Kind;
use crate::rollout::Group;
use crate::spec::{Cluster, Map};
use crate::store::ClusterStore;

const UNFINISHED: &str = "the last run did not finish";
/// Terraform prints each line.
const MOST_PENDING: usize = 40;

/// All that the apply step would do.
pub(super) struct Work {
    pub plan: Plan,
    pub desired: Desired,
}

impl Operations {
    /// The updater's refresh. `None` where the cluster is gone.
    ///
    /// What keeps it from comparing is a warning, since an error would block a destroy too.
    pub async fn inspect(&self, name: &str, options: &UpdateOptions) -> Result<Option<Report>> {
        let Some((store, cluster)) = self.stored(name).await? else { return Ok(None) };
        let (record, report) =
            tokio::join!(store.record(), self.drift(store.clone(), cluster, options));
        let mut report = report.unwrap_or_else(|error| {
            let Message { summary, detail } = error.into_message();
            let warning = Message::new(
                format!("Cannot check {name} for drift"),
                format!("{summary}: {detail}"),
            );
            Report { warnings: vec![warning], ..Report::default() }
        });
        let does_anything = options.apply.is_some()
            || options.validate.is_some()
            || options.rolling_update.is_some();
        if does_anything && record.is_ok_and(|record| record.unfinished) {
            report.pending.insert(0, UNFINISHED.to_owned());
        }
        let more = report.pending.len().saturating_sub(MOST_PENDING);
        report.pending.truncate(MOST_PENDING);
        report.pending.extend((more > 0).then(|| format!("and {more} more")));
        Ok(Some(report))
    }

    async fn drift(
        &self,
        store: ClusterStore,
        cluster: Cluster,
        options: &UpdateOptions,
    ) -> Result<Report> {
        if !options.drift_detection {
            let mut report = Report::default();
            for old in store.removed_groups().await?.iter().filter(|it| options.removes(it.name()))
            {
                if store.group(old.name()).await?.is_none_or(|new| new.spec.role != old.spec.role) {
                    report.pending.push(removal(old.name()));
                }
            }
            return Ok(report);
        }
        let specs = Specs::read(&store, cluster).await?;
        let survey = self
            .survey(
                store,
                specs,
                options.apply.as_ref(),
                Purpose::Refresh,
                &CancellationToken::new(),
            )
            .await?;
        let mut report = Report { outputs: Some(survey.outputs()), ..Report::default() };
        if options.apply.is_some() {
            let Work { plan, desired } = survey.work(options).await?;
            report.warnings.extend(survey.left_alone(plan.warnings));
            report.pending.extend(plan.changes.iter().map(ToString::to_string));
            let stale = desired.files().filter(|file| file.is_stale && survey.writes_file(file));
            report.pending.extend(
                stale.map(|file| format!("write {} in the state store", file.label(&survey.store))),
            );
            report.pending.extend(
                survey
                    .leaving()
                    .filter(|group| options.removes(&group.name))
                    .map(|group| removal(&group.name)),
            );
            let may_have_leftovers = survey.record.unfinished
                || !survey.removed.is_empty()
                || survey.record.ledger.has_iam_beyond(&survey.infrastructure);
            if report.pending.is_empty() && !may_have_leftovers {
                self.note_settled(survey.model.cluster.name()).await;
            }
        }
        for group in survey.groups.iter().filter(|group| options.rolls(group)) {
            let outdated =
                group.machines(&survey.fleet).iter().filter(|machine| machine.outdated).count();
            report.pending.extend((outdated > 0).then(|| {
                format!("replace {outdated} outdated instance(s) of group {}", group.name)
            }));
        }
        Ok(report)
    }
}

fn removal(group: &str) -> String {
    format!("drain and delete the removed group {group}")
}

impl UpdateOptions {
    pub(super) fn rolls(&self, group: &Group) -> bool {
        group.terminates()
            && self.rolling_update.as_ref().is_some_and(|roll| roll.covers(&group.name))
    }

    pub(super) fn removes(&self, group: &str) -> bool {
        self.apply.is_some() && self.rolling_update.as_ref().is_none_or(|roll| roll.covers(group))
    }
}

impl Survey {
    /// Runs the blueprint and the diff as apply does. Keys that apply would make are stood in for.
    pub async fn work(&self, options: &UpdateOptions) -> Result<Work> {
        self.check_api_stays_reachable(options)?;
        let (keysets, addresses) =
            tokio::try_join!(self.keys.completed(), self.api_addresses(false))?;
        let desired = self.desired(&keysets, &addresses).await?;
        let wanted = [&self.infrastructure[..], &desired.machines].concat();
        let mut plan = self.diff(&wanted)?;
        let leaving = self.leaving().filter(|group| options.removes(&group.name));
        let pruned = self.prune(&wanted, leaving, |group| options.rolls(group));
        plan.changes.extend(pruned.changes);
        plan.warnings.extend(pruned.warnings);
        Ok(Work { plan, desired })
    }

    /// The warning for what differs or is surplus, and is not ours to change.
    pub fn left_alone(&self, mut findings: Vec<String>) -> Option<Message> {
        findings.sort();
        findings.dedup();
        let summary = format!("Left as it is in {}", self.model.cluster.name());
        (!findings.is_empty()).then(|| Message::new(summary, findings.join("\n")))
    }

    pub fn outputs(&self) -> Outputs {
        let ids = |kind| -> Map<String> {
            let of_kind = self.infrastructure.iter().filter(|resource| resource.kind() == kind);
            of_kind
                .filter_map(|resource| {
                    Some((resource.key().name, self.world.id(&resource.reference())?.to_owned()))
                })
                .collect()
        };
        let only = |kind| ids(kind).into_values().next().unwrap_or_default();
        let (model, subnets) = (&self.model, ids(Kind::Subnet));
        let subnet_id = |name: &str| subnets.get(&model.qualified(name)).cloned();
        Outputs {
            api_endpoint: self.api_endpoint(),
            ca_certificate: self
                .keys
                .keysets
                .get(CLUSTER_CA)
                .map(|keyset| keyset.certificates())
                .unwrap_or_default(),
            vpc_id: only(Kind::Vpc),
            subnet_ids: model
                .cluster
                .spec
                .networking
                .subnet
                .iter()
                .filter_map(|subnet| Some((subnet.name.clone(), subnet_id(&subnet.name)?)))
                .collect(),
            security_group_ids: ids(Kind::SecurityGroup),
            iam_role_arns: ids(Kind::Role)
                .into_keys()
                .map(|name| (name.clone(), model.iam_arn(&format!("role/{name}"))))
                .collect(),
            oidc_issuer: model.service_account_issuer().unwrap_or_default().to_owned(),
            oidc_provider_arn: only(Kind::OidcProvider),
            autoscaling_group_names: self
                .groups
                .iter()
                .filter_map(|group| Some((group.name.clone(), group.scaling_group.clone()?)))
                .collect(),
        }
    }
}
