//! What clusters and instance groups share: each is a kOps document, given as attributes or as YAML.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value as Json;

use super::dialect::{self, Alias};
use super::hcl;
use crate::lock::locked;
use crate::operations::{self, Intent, Message, Operations};
use crate::plugin::{Form, Member, Type, Value, async_trait};
use crate::problem::{Path, Problem, Step};
use crate::spec::manifest::Manifest;
use crate::spec::shape::spec_structs;
use crate::spec::{Map, Metadata, SpecValue};

spec_structs! {
    pub struct LabelsAndAnnotations {
        /// Labels of the document in the state store.
        labels: Map<String> = "labels",
        /// Annotations of the document in the state store.
        annotations: Map<String> = "annotations",
    }
}

/// Values passed as `state` are a configuration, a plan or a state of the resource.
#[async_trait]
pub trait Kind: Send + 'static {
    type Spec: SpecValue;
    /// All that the resource puts in the state store.
    type Definition: Clone + PartialEq + Send + Sync;

    const NOUN: &str;
    const DESCRIPTION: &str;
    /// Above those of the Go providers, whose state Terraform would otherwise refuse.
    const SCHEMA_VERSION: i64;
    /// The attributes that name the object. Joined by `/`, they are its id.
    const NAMES: &[&str];
    const ALIASES: &[Alias];
    /// What kOps assigns. Where the configuration is silent, a value in the state stays.
    const ASSIGNED: &[&str];

    fn name_members() -> Vec<Member>;

    /// The resource's members that are not part of the document.
    fn own_members() -> Vec<Member> {
        Vec::new()
    }

    fn from_attributes(metadata: Metadata, spec: Self::Spec) -> Self::Definition;

    /// A problem's message reads on from "manifest".
    fn from_manifest(manifest: &Manifest, state: &Value) -> Result<Self::Definition, Problem>;

    /// Adds the members that are not part of the document.
    fn add_own(_definition: &mut Self::Definition, _state: &Value) -> Result<(), Problem> {
        Ok(())
    }

    fn parts(definition: &Self::Definition) -> (&Metadata, &Self::Spec);

    /// The manifest that gives the definition, with the resource's own document first.
    fn documents(definition: &Self::Definition, state: &Value) -> Vec<Json>;

    /// Where the resource's own document has what HCL has at `path`.
    fn document_path(path: &Path) -> Path;

    /// One form for all the spellings of a definition.
    fn canonical(definition: Self::Definition) -> Self::Definition;

    /// What is wrong with a definition, as far as can be told without AWS.
    fn problems(definition: &Self::Definition, is_complete: bool) -> Vec<Problem>;

    /// What a change to the document alone would not show.
    fn own_changed(_prior: &Value, _planned: &Value) -> bool {
        false
    }

    /// Adds the write-only values that a change is to store.
    fn add_write_only(_wanted: &mut Self::Definition, _prior: &Value, _config: &Value) {}

    /// Brings the members that are not part of the document up to date.
    fn refresh_own(_state: &mut Value, _configured: &Self::Definition, _stored: &Self::Definition) {
    }

    /// Drops what the Go providers put in the state unasked.
    fn upgrade_own(_state: &mut Value) {}

    async fn plan(
        operations: &Operations,
        state: &Value,
        intent: Intent<Self::Definition>,
    ) -> operations::Result<Vec<Message>>;

    async fn write(
        operations: &Operations,
        state: &Value,
        wanted: &Self::Definition,
        previous: Option<&Self::Definition>,
    ) -> operations::Result<()>;

    async fn read(
        operations: &Operations,
        state: &Value,
        configured: Option<&Self::Definition>,
    ) -> operations::Result<Option<Self::Definition>>;

    async fn delete(
        operations: &Operations,
        state: &Value,
        stop: &tokio_util::sync::CancellationToken,
    ) -> operations::Result<()>;
}

/// The members that a manifest replaces.
pub fn members<K: Kind>() -> Vec<Member> {
    let mut members = hcl::members::<LabelsAndAnnotations>();
    members.extend(hcl::members::<K::Spec>());
    for path in K::ASSIGNED {
        mark_assigned(&mut members, path);
    }
    dialect::with_old_members(members, K::ALIASES)
}

fn mark_assigned(members: &mut [Member], path: &str) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    for member in members.iter_mut().filter(|member| member.name == name) {
        match member.r#type.members_mut() {
            Some(inner) => mark_assigned(inner, rest),
            None => member.form = Form::OptionalComputed,
        }
    }
}

pub fn manifest_member() -> Member {
    let description = "kOps YAML, in place of the spec's attributes. Of several documents, the one \
                       of this kind and name is used.";
    Member::optional("manifest", Type::String, description)
}

/// What a state says should be in the store. Unknown parts read as unset.
pub fn define<K: Kind>(state: &Value) -> Result<K::Definition, Problem> {
    let mut definition = match state.get("manifest").text() {
        Some(text) => parse(text)
            .and_then(|manifest| K::from_manifest(&manifest, state))
            .map_err(|problem| problem.under("manifest"))?,
        None => {
            let today = dialect::modernise(state.clone(), K::ALIASES)?;
            let LabelsAndAnnotations { labels, annotations } = hcl::read(&today)?;
            let name = today.get("name").text().unwrap_or_default().to_owned();
            let metadata = Metadata { name, labels, annotations, ..Metadata::default() };
            let spec = hcl::read(&today).map_err(|problem| as_written::<K>(problem, state))?;
            K::from_attributes(metadata, spec)
        }
    };
    K::add_own(&mut definition, state)?;
    Ok(definition)
}

/// Hundreds of groups may share one file, and each asks for it several times.
pub fn parse(text: &str) -> Result<Arc<Manifest>, Problem> {
    const REMEMBERED: usize = 16;
    static RECENT: Mutex<VecDeque<(String, Arc<Manifest>)>> = Mutex::new(VecDeque::new());
    let mut recent = locked(&RECENT);
    if let Some((_, manifest)) = recent.iter().find(|(known, _)| known == text) {
        return Ok(manifest.clone());
    }
    let manifest = Arc::new(Manifest::parse(text)?);
    recent.push_front((text.to_owned(), manifest.clone()));
    recent.truncate(REMEMBERED);
    Ok(manifest)
}

/// The document as attributes, in today's spelling.
pub fn attributes<K: Kind>(definition: &K::Definition) -> Value {
    let (metadata, spec) = K::parts(definition);
    let marks = LabelsAndAnnotations {
        labels: metadata.labels.clone(),
        annotations: metadata.annotations.clone(),
    };
    hcl::write(spec).with_all(&hcl::write(&marks))
}

/// The same problem, at the place where the user wrote the setting.
pub fn as_written<K: Kind>(problem: Problem, config: &Value) -> Problem {
    if config.get("manifest").text().is_none() {
        return dialect::path_like(problem.path, config, K::ALIASES).problem(problem.message);
    }
    let outside = K::name_members().into_iter().chain(K::own_members());
    let mut outside = outside.map(|member| Step::from(member.name));
    match problem.path.0.first() {
        Some(first) if outside.all(|name| name != *first) => {
            let place = K::document_path(&problem.path);
            Problem::at("manifest", format!("has an error: {place} {}", problem.message))
        }
        _ => problem,
    }
}

/// The one document among `found` that a resource named `name` stands for.
pub fn only<T>(mut found: impl Iterator<Item = T>, kind: &str, name: &str) -> Result<T, Problem> {
    match (found.next(), found.next()) {
        (Some(document), None) => Ok(document),
        (None, _) => Err(Problem::new(format!(
            "has no {kind} named {name:?}; name must equal the document's metadata.name"
        ))),
        _ => Err(Problem::new(format!("has more than one {kind} named {name:?}; keep one"))),
    }
}

/// Without what the store itself keeps up to date.
pub fn without_bookkeeping(metadata: Metadata) -> Metadata {
    Metadata { creation_timestamp: None, generation: 0, ..metadata }
}
