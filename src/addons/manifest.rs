//! What every add-on's objects get on their way into its manifest.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::addon::Addon;
use super::amendments::Amendments;
use super::web_identity;
use crate::model::Model;
use crate::problem::Problem;
use crate::yaml;

pub const ADDON_LABEL: &str = "addon.kops.k8s.io/name";
pub const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";

pub fn objects(
    model: &Model,
    addon: &Addon,
    amendments: &Amendments,
) -> Result<Vec<Value>, Problem> {
    let mut objects = definitions(model, addon)?;
    objects.extend(addon.objects.iter().cloned());
    amendments.apply(addon.name, &mut objects);
    for object in objects.iter_mut().filter(|_| !addon.verbatim) {
        label(addon, object);
        if matches!(group_and_kind(object), ("apps", "Deployment" | "DaemonSet")) {
            object["spec"]["template"]["metadata"]["labels"]["kops.k8s.io/managed-by"] =
                json!("kops");
            assume_role(model, object);
            visit_images(object, &mut |image| *image = model.image(image));
        }
    }
    Ok(objects)
}

pub fn group_and_kind(object: &Value) -> (&str, &str) {
    let group = object["apiVersion"].as_str().and_then(|version| version.split_once('/'));
    (group.map_or("", |(group, _)| group), object["kind"].as_str().unwrap_or_default())
}

pub fn visit_images(workload: &mut Value, visit: &mut impl FnMut(&mut String)) {
    for list in ["initContainers", "containers"] {
        let containers = workload.pointer_mut(&format!("/spec/template/spec/{list}"));
        for container in containers.and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::String(image)) = container.get_mut("image") {
                visit(image);
            }
        }
    }
}

/// The custom resource definitions in the vendor's files, without their stored status.
fn definitions(model: &Model, addon: &Addon) -> Result<Vec<Value>, Problem> {
    let wanted = |object: &Value| {
        object["kind"] == "CustomResourceDefinition"
            && !addon.omitted_crds.iter().any(|name| object["metadata"]["name"] == *name)
    };
    let mut definitions = Vec::new();
    for file in &addon.crd_files {
        let unusable =
            |why: &str| Problem::new(format!("{} needs {}, which {why}", addon.name, file.url));
        let text =
            model.facts.downloads.get(file.url).ok_or_else(|| unusable("was not downloaded"))?;
        let objects = yaml::parse_all(text)
            .map_err(|problem| unusable(&format!("is not YAML: {problem}")))?;
        for definition in objects.into_iter().filter(wanted) {
            ObjectMeta::deserialize(&definition["metadata"])
                .map_err(|error| unusable(&format!("has unusable metadata: {error}")))?;
            definitions.push(definition);
        }
    }
    for definition in definitions.iter_mut().filter_map(Value::as_object_mut) {
        definition.remove("status");
    }
    Ok(definitions)
}

/// Pruning finds an add-on's objects by these labels.
fn label(addon: &Addon, object: &mut Value) {
    let labels = &mut object["metadata"]["labels"];
    labels[MANAGED_BY_LABEL] = json!("kops");
    labels[ADDON_LABEL] = json!(addon.name);
    for (key, value) in &addon.selector {
        labels[key] = json!(value);
    }
}

/// Gives a workload's pods the IAM role of their service account, if it has one.
fn assume_role(model: &Model, workload: &mut Value) {
    let text = |pointer| workload.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let role = model.service_account_role_arn(
        text("/metadata/namespace"),
        text("/spec/template/spec/serviceAccountName"),
    );
    let pod = &mut workload["spec"]["template"]["spec"];
    if let Some(role) = role
        && let Ok(mut spec) = serde_json::from_value(pod.clone())
    {
        web_identity::assume(&mut spec, &role);
        *pod = json!(spec);
    }
}
