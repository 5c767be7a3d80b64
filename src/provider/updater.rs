//! `kops_cluster_updater`.

use std::sync::Arc;

use super::backend::Backend;
use super::updater_options::Settings;
use super::{cluster_name_member, hcl, id_member, migration, name_in, next_revision, refuse_id};
use crate::operations::{Outputs, UpdateOptions, UpdaterPlan};
use crate::plugin::{
    Change, Configurable, Diagnostic, Member, Outcome, Plan, Proposal, Resource, Schema, Type,
    Value, async_trait,
};
use crate::problem::Problem;
use crate::spec::Map;

enum Getter {
    Text(fn(&Outputs) -> &String),
    Map(fn(&Outputs) -> &Map<String>),
}

const GROUP_NAMES: &str = "autoscaling_group_names";

const OUTPUTS: [(&str, &str, Getter); 9] = [
    ("api_endpoint", "The URL of the Kubernetes API.", Getter::Text(|it| &it.api_endpoint)),
    ("ca_certificate", "The cluster's CA, as PEM.", Getter::Text(|it| &it.ca_certificate)),
    ("vpc_id", "The id of the VPC.", Getter::Text(|it| &it.vpc_id)),
    ("oidc_issuer", "The issuer of service account tokens.", Getter::Text(|it| &it.oidc_issuer)),
    (
        "oidc_provider_arn",
        "The ARN of the IAM OIDC provider.",
        Getter::Text(|it| &it.oidc_provider_arn),
    ),
    ("subnet_ids", "Subnet ids, by subnet name.", Getter::Map(|it| &it.subnet_ids)),
    (
        "security_group_ids",
        "Security group ids, by name.",
        Getter::Map(|it| &it.security_group_ids),
    ),
    ("iam_role_arns", "IAM role ARNs, by role name.", Getter::Map(|it| &it.iam_role_arns)),
    (
        GROUP_NAMES,
        "Auto Scaling group names, by instance group.",
        Getter::Map(|it| &it.autoscaling_group_names),
    ),
];

impl Getter {
    fn r#type(&self) -> Type {
        match self {
            Self::Text(_) => Type::String,
            Self::Map(_) => Type::String.map(),
        }
    }

    fn get(&self, outputs: &Outputs) -> Value {
        match self {
            Self::Text(get) => Some(get(outputs).as_str()).filter(|text| !text.is_empty()).into(),
            Self::Map(get) => Value::map(get(outputs).clone()),
        }
    }
}

pub struct Updater {
    schema: Schema,
    backend: Arc<Backend>,
}

impl Updater {
    pub fn new(backend: &Arc<Backend>) -> Self {
        let pending = "The work that a refresh found. While there is any, the updater runs.";
        let mut members = vec![
            id_member("The cluster's name."),
            cluster_name_member(),
            Member::computed("revision", Type::Number, "How many times the updater has run."),
            Member::computed(
                "provider_version",
                Type::String,
                "The provider's version at the last run.",
            ),
            Member::computed("pending", Type::String.list(), pending),
        ];
        members.extend(hcl::members::<Settings>());
        members.extend(
            OUTPUTS.map(|(name, about, getter)| Member::computed(name, getter.r#type(), about)),
        );
        let description =
            "Builds a cluster on AWS, validates it and replaces its outdated instances.";
        Self { schema: Schema::new(description, members).version(1), backend: backend.clone() }
    }
}

fn options(state: &Value) -> Result<UpdateOptions, Problem> {
    hcl::read::<Settings>(state).map(Into::into)
}

fn is_unchanged(prior: &Value, config: &Value) -> bool {
    config.is_known()
        && prior.get("cluster_name") == config.get("cluster_name")
        && hcl::read::<Settings>(prior) == hcl::read(config)
}

/// `None` where it depends on an unknown.
fn will_run(prior: &Value, config: &Value) -> Option<bool> {
    if prior.is_null() || !prior.get("pending").is_zero() {
        return Some(true);
    }
    config.is_known().then(|| !is_unchanged(prior, config))
}

/// An output that turns unknown replaces what refers to it, so one stays known unless the updater's
/// own attributes show that it may change. Other resources' plans cannot decide this: apply plans
/// again without them.
fn may_change(output: &str, prior: &Value, config: &Value) -> bool {
    let keys =
        |keepers: &Value| keepers.entries().map(|(key, _)| key.to_owned()).collect::<Vec<_>>();
    let keepers = config.get("keepers");
    let has_other_groups =
        *keepers == Value::Unknown || keys(keepers) != keys(prior.get("keepers"));
    let is_refreshed = matches!(config.get("drift_detection"), Value::Null | Value::Bool(true));
    prior.get(output).is_zero()
        || prior.get("cluster_name") != config.get("cluster_name")
        || (output == GROUP_NAMES && has_other_groups)
        || !is_refreshed
}

impl Configurable for Updater {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        refuse_id(config)?;
        let apply = options(config)?.apply.filter(|_| config.get("apply").is_known());
        Ok(apply.map_or(Ok(()), |apply| apply.lifecycles().map(drop))?)
    }
}

#[async_trait]
impl Resource for Updater {
    fn upgrade(&self, stored: Value) -> Value {
        migration::reshape(stored, &self.schema.r#type)
    }

    fn import(&self, id: &str) -> Outcome<Value> {
        self.backend.live()?;
        Ok(Value::object([("id", id.into()), ("cluster_name", id.into()), ("revision", 1.into())]))
    }

    async fn read(&self, state: &Value, warnings: &mut Vec<Diagnostic>) -> Outcome<Value> {
        let Some(operations) = self.backend.if_live() else { return Ok(state.clone()) };
        let (cluster, options) =
            (name_in(state, "cluster_name")?, options(state).unwrap_or_default());
        let Some(report) = operations.inspect(cluster, &options).await? else {
            return Ok(Value::Null);
        };
        warnings.extend(report.warnings.into_iter().map(Into::into));
        let mut state = state.clone().with("pending", Value::list(report.pending));
        if let Some(outputs) = &report.outputs {
            OUTPUTS.iter().for_each(|(name, _, getter)| state.set(name, getter.get(outputs)));
        }
        Ok(state)
    }

    async fn plan(&self, proposal: &Proposal, warnings: &mut Vec<Diagnostic>) -> Outcome<Plan> {
        let Proposal { prior, config, .. } = proposal;
        let runs = will_run(prior, config);
        let mut state = config.clone().with("id", config.get("cluster_name"));
        for (name, ..) in OUTPUTS {
            let is_open = runs != Some(false) && may_change(name, prior, config);
            state.set(name, if is_open { &Value::Unknown } else { prior.get(name) });
        }
        let of_the_run = [
            ("revision", next_revision(prior)),
            ("provider_version", env!("CARGO_PKG_VERSION").into()),
            ("pending", Value::Unknown),
        ];
        for (name, value) in of_the_run {
            match runs {
                Some(true) => state.set(name, value),
                Some(false) => state.set(name, prior.get(name)),
                None => state.set(name, Value::Unknown),
            }
        }
        if let Some(operations) = self.backend.if_live()
            && let Some(cluster) = config.get("cluster_name").text()
        {
            let keepers = Some(config.get("keepers")).filter(|keepers| **keepers != Value::Unknown);
            let entry =
                |(key, value): (&str, &Value)| (key.to_owned(), value.text().map(str::to_owned));
            let keepers = keepers.map(|keepers| keepers.entries().map(entry).collect());
            let plan =
                UpdaterPlan { options: &options(config)?, keepers, will_run: runs != Some(false) };
            let preview = match operations.preview(cluster, plan).await {
                // `terraform destroy` makes this plan too, and pending work must not block it.
                Err(error) if is_unchanged(prior, config) => vec![error.into_message()],
                preview => preview?,
            };
            warnings.extend(preview.into_iter().map(Into::into));
        }
        Ok(Plan { state, replace: Vec::new() })
    }

    async fn apply(&self, change: &Change, warnings: &mut Vec<Diagnostic>) -> Outcome<Value> {
        let operations = self.backend.live()?;
        let mut state = change.planned.clone();
        if state.get("revision") == change.prior.get("revision") {
            return Ok(state);
        }
        let (cluster, options) = (name_in(&state, "cluster_name")?, options(&state)?);
        let report = operations.update(cluster, &options, &self.backend.stop).await?;
        warnings.extend(report.warnings.into_iter().map(Into::into));
        state.set("pending", Value::list(report.pending));
        let mut stale = Vec::new();
        for (name, _, getter) in OUTPUTS {
            match (state.get(name), report.outputs.as_ref().map(|outputs| getter.get(outputs))) {
                (Value::Unknown, found) => state.set(name, found),
                (planned, Some(found)) if *planned != found => stale.push(name),
                _ => {}
            }
        }
        if !stale.is_empty() {
            let detail = format!(
                "This run changed {}. Terraform still has the planned values: apply again to pass \
                 the new ones on.",
                stale.join(", "),
            );
            warnings.push(Diagnostic::new("Outputs of the updater changed", detail));
        }
        Ok(state)
    }

    async fn delete(&self, prior: &Value) -> Outcome<()> {
        if let Some((operations, cluster)) =
            self.backend.if_live().zip(prior.get("cluster_name").text())
        {
            operations.delete_updater(cluster);
        }
        Ok(())
    }
}
