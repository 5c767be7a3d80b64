//! The life of a cluster or an instance group as a Terraform resource.
//!
//! State mirrors the configuration, in the user's own spelling. `revision` follows the meaning.

use std::marker::PhantomData;
use std::sync::Arc;

use super::backend::Backend;
use super::document::{self, Kind, attributes, define};
use super::{dialect, id_member, migration, next_revision, refuse_id, secrets, spelling};
use crate::operations::{self, Intent};
use crate::plugin::{
    Change, Configurable, Diagnostic, Failure, Form, Member, Outcome, Plan, Proposal, Resource,
    Schema, Type, Value, async_trait,
};
use crate::problem::{Path, Problem, Step};

pub struct SpecResource<K> {
    schema: Schema,
    /// The members that a manifest replaces.
    document_members: Vec<&'static str>,
    backend: Arc<Backend>,
    kind: PhantomData<fn() -> K>,
}

impl<K: Kind> SpecResource<K> {
    pub fn new(backend: &Arc<Backend>) -> Self {
        let mut members = document::members::<K>();
        let document_members = members.iter().map(|member| member.name).collect();
        members.extend(K::name_members().into_iter().chain(K::own_members()));
        let revision = "1 at first, and one more each time the meaning changes. Put it in the \
                        updater's `keepers`.";
        members.extend([
            id_member("The id to import by."),
            Member::computed("revision", Type::Number, revision),
            document::manifest_member(),
        ]);
        let schema = Schema::new(K::DESCRIPTION, members).version(K::SCHEMA_VERSION);
        Self { schema, document_members, backend: backend.clone(), kind: PhantomData }
    }

    fn id(state: &Value) -> Value {
        let names: Option<Vec<_>> = K::NAMES.iter().map(|name| state.get(name).text()).collect();
        names.map_or(Value::Unknown, |names| names.join("/").into())
    }

    fn failure(error: operations::Error, config: &Value) -> Failure {
        let operations::Error::Invalid(problems) = error else { return error.into() };
        let as_written = |problem| document::as_written::<K>(problem, config);
        problems.into_iter().map(as_written).collect::<Vec<_>>().into()
    }

    /// As much of the definition as is known, or none where an unknown may be what is missing.
    fn known_part(config: &Value) -> Result<Option<K::Definition>, Problem> {
        let is_picked = Self::id(config).is_known() || config.get("manifest").is_null();
        if !is_picked || !config.get("manifest").is_known() {
            return Ok(None);
        }
        match define::<K>(config) {
            Err(problem) => match problem.path.0.first() {
                Some(Step::Field(name)) if *config.get(name) == Value::Unknown => Ok(None),
                _ => Err(problem),
            },
            definition => definition.map(Some),
        }
    }

    /// The configuration, with the prior values of what kOps assigns.
    fn propose(&self, prior: &Value, config: &Value) -> Value {
        let assigned = match config.get("manifest") {
            Value::Unknown if !prior.is_null() => &Value::Unknown,
            manifest if manifest.text().is_some() => &Value::Null,
            _ => prior,
        };
        let mut planned = keep_assigned(config.clone(), assigned, &self.schema.r#type);
        self.schema.r#type.clear_write_only(&mut planned);
        planned.with("id", Self::id(config))
    }

    fn intent(prior: &Value, planned: &Value, config: &Value) -> Outcome<Intent<K::Definition>> {
        // How a cluster is destroyed is no part of its meaning.
        let is_inert = |name| ["delete", "deletion_protection"].contains(&name);
        if !planned.entries().all(|(name, value)| is_inert(name) || value.is_known()) {
            return Ok(Intent::Unknown);
        }
        let mut wanted = define::<K>(planned)?;
        let previous = (!prior.is_null()).then(|| define::<K>(prior)).transpose()?;
        let meaning = |definition: &K::Definition| K::canonical(definition.clone());
        if previous.as_ref().map(meaning) == Some(meaning(&wanted))
            && !K::own_changed(prior, planned)
        {
            return Ok(Intent::Keep);
        }
        K::add_write_only(&mut wanted, prior, config);
        Ok(match previous {
            Some(previous) => Intent::Update { previous, wanted },
            None => Intent::Create(wanted),
        })
    }

    /// Checks only what is to be written: `terraform destroy` makes an ordinary plan first, and a
    /// spec that today's rules would refuse must not stand in its way.
    async fn check(
        &self,
        state: &Value,
        intent: Intent<K::Definition>,
        warnings: &mut Vec<Diagnostic>,
    ) -> operations::Result<()> {
        let operations = self.backend.if_live().filter(|_| Self::id(state).is_known());
        let problems = match (&intent, &operations) {
            (Intent::Create(wanted) | Intent::Update { wanted, .. }, None) => {
                K::problems(wanted, true)
            }
            (Intent::Unknown, _) => match Self::known_part(state) {
                Ok(Some(part)) => K::problems(&part, false),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        if !problems.is_empty() {
            return Err(operations::Error::Invalid(problems));
        }
        if let Some(operations) = operations {
            warnings.extend(K::plan(&operations, state, intent).await?.into_iter().map(Into::into));
        }
        Ok(())
    }

    fn refuse_if_protected(prior: &Value) -> Outcome<()> {
        if !prior.get("deletion_protection").is_true() {
            return Ok(());
        }
        let message = "is true. To destroy or replace the cluster, first apply it as false.";
        let problem = Problem::at("deletion_protection", message);
        Err(Diagnostic::about("The cluster is protected", problem).into())
    }

    /// The state, with the store's document in place of its own.
    fn with_document(&self, state: &Value, stored: &K::Definition) -> Value {
        let mut state = state.clone();
        for name in self.document_members.iter().chain(&["manifest"]) {
            state.take(name);
        }
        state.with_all(&attributes::<K>(stored))
    }
}

impl<K: Kind> Configurable for SpecResource<K> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn validate(&self, config: &Value) -> Outcome<()> {
        refuse_id(config)?;
        secrets::check_write_only(config)?;
        let is_empty = |name: &&&str| config.get(name).is_zero();
        Failure::check(
            K::NAMES.iter().filter(is_empty).map(|it| Problem::at(it, "must not be empty")),
        )?;
        let is_given = |name: &&&str| !dialect::is_unset(config.get(name));
        let has_attributes = self.document_members.iter().any(|name| !config.get(name).is_zero());
        if *config.get("manifest") == Value::from("") && !has_attributes {
            return Err(Problem::at("manifest", "is empty").into());
        }
        if config.get("manifest").text().is_some() {
            let message = "cannot be set beside manifest; put the setting in the manifest";
            let beside = self.document_members.iter().filter(is_given);
            Failure::check(beside.map(|name| Problem::at(name, message)))?;
        }
        Ok(Self::known_part(config).map(drop)?)
    }
}

#[async_trait]
impl<K: Kind> Resource for SpecResource<K> {
    fn upgrade(&self, stored: Value) -> Value {
        // A revision of 0 is a real one, and a state with none would pass for an import.
        let revision = stored.get("revision").as_integer().unwrap_or(1);
        let mut state = migration::reshape(stored, &self.schema.r#type).with("revision", revision);
        K::upgrade_own(&mut state);
        state
    }

    fn import(&self, id: &str) -> Outcome<Value> {
        self.backend.live()?;
        let names: Vec<_> = id.split('/').collect();
        if names.len() != K::NAMES.len() || names.contains(&"") {
            let detail = format!("The id of the {} is <{}>.", K::NOUN, K::NAMES.join(">/<"));
            return Err(Diagnostic::new("Invalid import id", detail).into());
        }
        let names = K::NAMES.iter().zip(names).map(|(attribute, name)| (*attribute, name.into()));
        Ok(Value::object(names).with("id", id))
    }

    async fn read(&self, state: &Value, _: &mut Vec<Diagnostic>) -> Outcome<Value> {
        let Some(operations) = self.backend.if_live() else { return Ok(state.clone()) };
        let is_imported = state.get("revision").is_null();
        let configured = define::<K>(state).ok().filter(|_| !is_imported);
        let stored = K::read(&operations, state, configured.as_ref()).await;
        Ok(match (stored.map_err(|error| Diagnostic::from(error.into_message()))?, configured) {
            (None, _) => Value::Null,
            (Some(stored), Some(configured)) => spelling::refreshed::<K>(state, configured, stored)
                .unwrap_or_else(|stored| self.with_document(state, &stored)),
            (Some(stored), None) => {
                let mut state = self.with_document(state, &stored);
                let configured = define::<K>(&state)?;
                K::refresh_own(&mut state, &configured, &stored);
                if is_imported { state.with("revision", 1) } else { state }
            }
        })
    }

    async fn plan(&self, proposal: &Proposal, warnings: &mut Vec<Diagnostic>) -> Outcome<Plan> {
        let Proposal { prior, config, inherited } = proposal;
        let planned = self.propose(prior, config);
        let renamed = K::NAMES.iter().filter(|name| prior.get(name) != config.get(name));
        let replace: Vec<_> = renamed.filter(|_| !prior.is_null()).map(|it| Path::of(it)).collect();
        if !replace.is_empty() {
            // Terraform plans the new object in a call of its own.
            self.plan_delete(prior, warnings).await?;
            return Ok(Plan { state: planned.with("revision", Value::Unknown), replace });
        }
        let mut intent = Self::intent(prior, &planned, config)?;
        let revision = match &intent {
            Intent::Keep => prior.get("revision").clone(),
            Intent::Unknown if !prior.is_null() => Value::Unknown,
            _ => next_revision(prior),
        };
        if let (Intent::Update { previous, wanted }, true) = (&intent, inherited) {
            let (stored, wanted) = (attributes::<K>(previous), attributes::<K>(wanted));
            warnings.extend(migration::zeros_taking_effect(&stored, &wanted));
        }
        if !matches!(intent, Intent::Keep) && !config.get("secrets").is_known() {
            intent = Intent::Unknown;
        }
        self.check(&planned, intent, warnings).await.map_err(|it| Self::failure(it, config))?;
        Ok(Plan { state: planned.with("revision", revision), replace })
    }

    async fn plan_delete(&self, prior: &Value, warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
        Self::refuse_if_protected(prior)?;
        Ok(self.check(prior, Intent::Destroy(define::<K>(prior).ok()), warnings).await?)
    }

    async fn apply(&self, change: &Change, _: &mut Vec<Diagnostic>) -> Outcome<Value> {
        let Change { prior, planned, config } = change;
        let operations = self.backend.live()?;
        let written = match &Self::intent(prior, planned, config)? {
            Intent::Create(wanted) => K::write(&operations, planned, wanted, None).await,
            Intent::Update { previous, wanted } => {
                K::write(&operations, planned, wanted, Some(previous)).await
            }
            _ => Ok(()),
        };
        written.map_err(|error| Self::failure(error, config))?;
        Ok(planned.clone())
    }

    async fn delete(&self, prior: &Value) -> Outcome<()> {
        Self::refuse_if_protected(prior)?;
        Ok(K::delete(&self.backend.live()?, prior, &self.backend.stop).await?)
    }
}

fn keep_assigned(mut config: Value, prior: &Value, r#type: &Type) -> Value {
    if prior.is_null() {
        return config;
    }
    for member in r#type.members() {
        let before = prior.get(member.name);
        match (member.form, config.get(member.name)) {
            (Form::OptionalComputed, Value::Null) => config.set(member.name, before),
            (Form::Block | Form::Blocks, Value::List(bodies)) => {
                let kept = bodies.iter().map(|body| {
                    keep_assigned(body.clone(), same_block(body, before), &member.r#type)
                });
                config.set(member.name, Value::list(kept));
            }
            _ => {}
        }
    }
    config
}

/// The prior block that stands for the same thing, wherever it was in the list.
fn same_block<'a>(body: &Value, prior: &'a Value) -> &'a Value {
    let keys = ["name", "id", "provider_id"];
    if *prior == Value::Unknown || keys.iter().any(|key| !body.get(key).is_known()) {
        return if prior.is_null() { prior } else { &Value::Unknown };
    }
    let is_same = |it: &&Value| keys.iter().all(|key| it.get(key).text() == body.get(key).text());
    prior.items().iter().find(is_same).unwrap_or(&Value::Null)
}
