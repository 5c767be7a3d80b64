//! The add-ons and their index.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use terraform_provider_kops::addons::INDEX;
use terraform_provider_kops::blueprint::meaning::{object_meaning, object_name};
use terraform_provider_kops::model::Model;
use terraform_provider_kops::release::KOPS_1_36;
use terraform_provider_kops::spec::Map;
use terraform_provider_kops::{addons, pki, yaml};

use crate::scenario::{self, Scenario};
use crate::{account, compare};

/// Where the fixtures, which reduce a boot script to its values, name the script's group.
const BOOTED_GROUP: &str = "/boot/boot_config/InstanceGroupName";

pub fn check(scenario: &Scenario) -> Vec<String> {
    let groups = scenario.model().groups.iter().map(|group| group.name());
    let scripts = groups.map(|group| (group.to_owned(), stand_in_script(group))).collect();
    let files = match addons::files(scenario.model(), &scripts, None) {
        Ok(files) => files,
        Err(problem) => return vec![format!("addons: {problem}")],
    };
    scenario.compare_files(&files, |path, kops, ours| match path {
        INDEX => {
            let manifest = |path: &str| {
                files.iter().find(|file| file.url.ends_with(&format!("/addons/{path}")))
            };
            index(kops, ours, |path| manifest(path).map(|file| file.content.as_str()))
        }
        _ => manifests(path, kops, ours),
    })
}

/// The node checker compares boot scripts. Here each has only to reach its own group's node class.
fn stand_in_script(group: &str) -> String {
    format!("boot {group}\n")
}

/// Hashes follow our own bytes.
fn index<'a>(kops: &str, ours: &str, manifest: impl Fn(&str) -> Option<&'a str>) -> Vec<String> {
    let [mut kops, ours] = [kops, ours].map(|text| yaml::parse(text).unwrap());
    for entry in kops["spec"]["addons"].as_array_mut().unwrap() {
        if let Some(text) = manifest(entry["manifest"].as_str().unwrap()) {
            entry["manifestHash"] = json!(hex::encode(pki::sha256(text.trim().as_bytes())));
        }
    }
    compare::values(&format!("{INDEX} "), &object_meaning(kops), &ours)
}

/// Objects are matched by kind and name. `channels` applies them all, and retries those that fail.
fn manifests(path: &str, kops: &str, ours: &str) -> Vec<String> {
    let [kops, ours] = [kops, ours].map(objects);
    let names: BTreeSet<_> = kops.keys().chain(ours.keys()).collect();
    let compare =
        |name| compare::entries(&format!("{path} {name} "), kops.get(name), ours.get(name));
    names.into_iter().flat_map(compare).collect()
}

fn objects(manifest: &str) -> BTreeMap<String, Value> {
    let mut objects = BTreeMap::new();
    for mut object in yaml::parse_all(manifest).unwrap() {
        let booted = object["spec"]["userData"].pointer(BOOTED_GROUP).and_then(Value::as_str);
        if let Some(script) = booted.map(stand_in_script) {
            object["spec"]["userData"] = script.into();
        }
        let name = object_name(&object);
        let known = objects.insert(name.clone(), object_meaning(object));
        assert!(known.is_none(), "{name} is in one manifest twice");
    }
    objects
}

fn model_with_network(networking: Value) -> Model {
    let mut documents = yaml::parse_all(include_str!("admission/cluster.yaml")).unwrap();
    documents[0]["spec"]["networking"] = networking;
    scenario::model_of(&yaml::write_all(&documents), &KOPS_1_36, account::facts(&documents))
        .unwrap()
}

fn cilium_objects(model: &Model, password: Option<&str>) -> Option<BTreeMap<String, Value>> {
    let files = addons::files(model, &Map::new(), password).unwrap();
    files
        .iter()
        .find(|file| file.url.contains("/networking.cilium.io/"))
        .map(|file| objects(&file.content))
}

#[test]
fn the_cilium_password_becomes_a_secret_and_is_never_shown() {
    let model = model_with_network(json!({"cilium": {"enableEncryption": true}}));
    let objects = cilium_objects(&model, Some("keys: 3 rfc4106(gcm(aes)) 0123 128\r\n")).unwrap();
    let files = &objects["Secret kube-system/cilium-ipsec-keys"]["stringData"];
    assert_eq!(*files, json!({"keys": "3 rfc4106(gcm(aes)) 0123 128"}));

    let problem =
        addons::files(&model, &Map::new(), Some("3 cipher 0123 128")).unwrap_err().to_string();
    assert!(
        problem.starts_with("secrets.cilium_password") && !problem.contains("0123"),
        "{problem}"
    );
}

#[test]
fn cilium_extra_config_wins_and_stays_text() {
    let extra = json!({"enable-policy": "always", "note": "a: b\n---\nyes"});
    let model = model_with_network(json!({"cilium": {"extraConfig": extra}}));
    let settings =
        &cilium_objects(&model, None).unwrap()["ConfigMap kube-system/cilium-config"]["data"];
    assert_eq!(
        (&settings["enable-policy"], &settings["note"]),
        (&extra["enable-policy"], &extra["note"])
    );
}

#[test]
fn a_users_own_cilium_replaces_ours() {
    let mut model = model_with_network(json!({"cilium": {}}));
    assert!(cilium_objects(&model, None).is_some());
    let labels = json!({"addon.kops.k8s.io/name": "networking.cilium.io"});
    model.extra_objects.push(json!({"kind": "DaemonSet", "metadata": {"labels": labels}}));
    assert!(cilium_objects(&model, None).is_none());
}

#[test]
fn a_vendors_file_that_was_not_downloaded_is_named() {
    let model = model_with_network(json!({"calico": {}}));
    let problem = addons::files(&model, &Map::new(), None).unwrap_err();
    assert!(problem.message.contains(addons::downloads(&model).unwrap()[0].url), "{problem}");
}
