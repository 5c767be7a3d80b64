//! kOps's v1alpha2 documents, the form in which specs stand in manifests and in the state store.
//!
//! Reading adds no defaults, so that a document and the same spec in HCL give the same value.

mod links;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use serde_json::{Value, json};

use self::links::{Direction, Links, respell, unknown_key};
use super::shape::{OTHER_CLOUD, Object, SpecValue};
use super::{Cluster, ClusterSpec, InstanceGroup, InstanceGroupSpec, Metadata};
use crate::problem::{Path, Problem, Step};
use crate::yaml::Node;

pub const API_VERSION: &str = "kops.k8s.io/v1alpha2";
const UNKNOWN_SETTINGS_LIMIT: usize = 100;

static CLUSTER: LazyLock<Links> =
    LazyLock::new(|| Links::new(ClusterSpec::SHAPE, &tables::CLUSTER));
static GROUP: LazyLock<Links> =
    LazyLock::new(|| Links::new(InstanceGroupSpec::SHAPE, &tables::GROUP));

/// The path of a problem is the document's own: `spec.subnets[0].cidr`.
pub fn read_cluster(document: &Value) -> Result<Cluster, Problem> {
    read_cluster_from(document.clone(), None)
}

/// A completed spec, which any release of kOps may have written. No user wrote it, and it is never
/// written back, so the settings that this release does not know are passed over.
pub fn read_completed_cluster(mut document: Value) -> Result<Cluster, Problem> {
    for _ in 0..UNKNOWN_SETTINGS_LIMIT {
        match read_cluster(&document) {
            Err(problem) if remove_setting(&mut document, &problem.path).is_some() => {}
            outcome => return outcome,
        }
    }
    read_cluster(&document)
}

fn remove_setting(document: &mut Value, path: &Path) -> Option<Value> {
    let (Step::Field(name), parents @ [_, ..]) = path.0.split_last()? else { return None };
    let parent = parents.iter().try_fold(document, |value, step| match step {
        Step::Field(key) | Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })?;
    parent.as_object_mut()?.remove(name)
}

pub fn read_group(document: &Value) -> Result<InstanceGroup, Problem> {
    read_group_from(document.clone(), None)
}

pub(super) fn read_cluster_from(
    mut document: Value,
    source: Option<&Node>,
) -> Result<Cluster, Problem> {
    let metadata = read_metadata(&mut document, "Cluster", source)?;
    let mut spec: ClusterSpec = read_spec(&mut document["spec"], &CLUSTER, source)?;
    match &document["spec"]["cloudProvider"] {
        Value::Null => {}
        cloud if cloud == "aws" => _ = spec.cloud_provider.aws.get_or_insert_default(),
        Value::String(cloud) => {
            return Err(Problem::at("spec.cloudProvider", format!("{cloud:?} {OTHER_CLOUD}")));
        }
        _ => return Err(Problem::at("spec.cloudProvider", "must be the word aws")),
    }
    match &document["spec"]["externalDns"]["disable"] {
        Value::Bool(true) => spec.external_dns.get_or_insert_default().provider = "none".into(),
        Value::Bool(false) | Value::Null => {}
        _ => return Err(Problem::at("spec.externalDns.disable", "must be true or false")),
    }
    Ok(Cluster { metadata, spec })
}

pub(super) fn read_group_from(
    mut document: Value,
    source: Option<&Node>,
) -> Result<InstanceGroup, Problem> {
    let metadata = read_metadata(&mut document, "InstanceGroup", source)?;
    Ok(InstanceGroup { metadata, spec: read_spec(&mut document["spec"], &GROUP, source)? })
}

pub fn write_cluster(cluster: &Cluster) -> Value {
    let mut spec = CLUSTER.convert(&cluster.spec.to_json(), Direction::Write);
    if cluster.aws().is_some() {
        spec["cloudProvider"] = "aws".into();
    }
    if let Some(Value::Object(dns)) = spec.get_mut("externalDns")
        && dns.get("provider").is_some_and(|provider| provider == "none")
    {
        dns.remove("provider");
        dns.insert("disable".to_owned(), true.into());
    }
    write_document("Cluster", &cluster.metadata, spec)
}

pub fn write_group(group: &InstanceGroup) -> Value {
    let spec = GROUP.convert(&group.spec.to_json(), Direction::Write);
    write_document("InstanceGroup", &group.metadata, spec)
}

/// Where a Cluster document has what HCL has at `path`.
pub fn cluster_path(path: &Path) -> Path {
    document_path(&CLUSTER, path)
}

/// Where an InstanceGroup document has what HCL has at `path`.
pub fn group_path(path: &Path) -> Path {
    document_path(&GROUP, path)
}

fn document_path(links: &Links, path: &Path) -> Path {
    let in_metadata = ["name", "labels", "annotations"].map(Step::from);
    let (part, steps) = match path.0.first() {
        Some(first) if in_metadata.contains(first) => ("metadata", path.0.clone()),
        Some(first) if *first == Step::from("cloud_provider") && path.0.len() <= 2 => {
            ("spec", vec!["cloudProvider".into()])
        }
        _ => ("spec", links.external_path(&path.0)),
    };
    Path([vec![part.into()], steps].concat())
}

fn read_spec<T: SpecValue>(
    spec: &mut Value,
    links: &Links,
    source: Option<&Node>,
) -> Result<T, Problem> {
    links.check(spec, &Path::of("spec"), source)?;
    T::from_json(&links.convert(spec, Direction::Read))
        .map_err(|problem| document_path(links, &problem.path).problem(problem.message))
}

/// Also checks the document's frame. What only an API server would fill in is passed over.
pub(super) fn read_metadata(
    document: &mut Value,
    kind: &str,
    source: Option<&Node>,
) -> Result<Metadata, Problem> {
    if document["apiVersion"] != API_VERSION && document["apiVersion"] != "kops/v1alpha2" {
        return Err(Problem::at("apiVersion", format!("must be {API_VERSION}")));
    }
    if document["kind"] != kind {
        return Err(Problem::at("kind", format!("must be {kind}")));
    }
    check_keys(document, &Path::default(), "apiVersion kind metadata spec")?;
    let (at, metadata) = (Path::of("metadata"), &mut document["metadata"]);
    let known = "name labels annotations creationTimestamp generation namespace uid resourceVersion \
                 selfLink finalizers managedFields ownerReferences";
    check_keys(metadata, &at, known)?;
    let generation = metadata["generation"].as_i64().unwrap_or_default();
    respell(metadata, &at, source);
    fn read<T: SpecValue + Default>(metadata: &Value, key: &str) -> Result<T, Problem> {
        match &metadata[key] {
            Value::Null => Ok(T::default()),
            value => T::from_json(value).map_err(|problem| problem.under(key).under("metadata")),
        }
    }
    Ok(Metadata {
        name: read(metadata, "name")?,
        labels: read(metadata, "labels")?,
        annotations: read(metadata, "annotations")?,
        creation_timestamp: read(metadata, "creationTimestamp")?,
        generation,
    })
}

/// `known` has spaces between its keys.
pub(super) fn check_keys(object: &Value, at: &Path, known: &str) -> Result<(), Problem> {
    let entries = object.as_object().ok_or_else(|| at.problem("must be a map of settings"))?;
    match entries.keys().find(|key| !known.split(' ').any(|known| known == *key)) {
        Some(key) => Err(at.field(key).problem(unknown_key(key, known.split(' ').collect()))),
        None => Ok(()),
    }
}

fn write_document(kind: &str, metadata: &Metadata, spec: Value) -> Value {
    fn entry<T: SpecValue>(key: &str, value: &T) -> Option<(String, Value)> {
        (!value.is_unset()).then(|| (key.to_owned(), value.to_json()))
    }
    let entries = [
        entry("annotations", &metadata.annotations),
        entry("creationTimestamp", &metadata.creation_timestamp),
        entry("generation", &metadata.generation),
        entry("labels", &metadata.labels),
        entry("name", &metadata.name),
    ];
    let metadata: Object = entries.into_iter().flatten().collect();
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec})
}
