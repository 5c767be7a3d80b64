//! Has a real API server judge every add-on, in the variants that no fixture shows as well.

mod server;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use terraform_provider_kops::release::KOPS_1_36;
use terraform_provider_kops::spec::Map;
use terraform_provider_kops::{addons, pki, yaml};

use self::server::ApiServer;
use crate::{account, say, scenario};

/// Users install these kinds themselves.
const FOREIGN_GROUP: &str = "gateway.networking.k8s.io/";
/// Other objects need these to exist. All the rest are dry runs, so that variants do not meet.
const FOUNDATIONS: [&str; 2] = ["CustomResourceDefinition", "Namespace"];

#[test]
fn kubernetes_accepts_every_addon() -> Result<()> {
    let vendor_files = scenario::vendor_files();
    if vendor_files.is_empty() {
        say("admission: skipped, no vendor-crds");
        return Ok(());
    }
    let mut distinct = BTreeMap::new();
    for variant in yaml::parse_all(include_str!("variants.yaml"))? {
        let name = variant["name"].as_str().context("a variant has no name")?;
        let known = distinct.len();
        for object in objects(&variant, &vendor_files).with_context(|| format!("render {name}"))? {
            distinct.entry(object.to_string()).or_insert((name.to_owned(), object));
        }
        ensure!(distinct.len() > known, "{name} renders nothing new");
    }

    distinct.retain(|_, (_, object)| !object["apiVersion"].to_string().contains(FOREIGN_GROUP));
    let (foundations, others): (Vec<_>, Vec<_>) = distinct
        .into_values()
        .partition(|(_, object)| FOUNDATIONS.iter().any(|kind| object["kind"] == *kind));

    let mut server = ApiServer::start()?;
    apply_all(&mut server, &foundations, false)?;
    for (_, definition) in foundations.iter().filter(|(_, object)| object["kind"] != "Namespace") {
        server.wait_until_served(definition)?;
    }
    apply_all(&mut server, &others, true)?;

    let mut misspelled =
        others.into_iter().map(|(_, object)| object).find(|it| it["kind"] == "Deployment");
    let misspelled = misspelled.as_mut().context("no deployment was rendered")?;
    misspelled["spec"]["replica"] = 1.into();
    ensure!(server.apply(misspelled, true).is_err(), "the server lets unknown fields pass");
    Ok(())
}

/// Each object comes with the name of a variant that renders it.
fn apply_all(server: &mut ApiServer, objects: &[(String, Value)], dry_run: bool) -> Result<()> {
    let refusal = |(variant, object): &(String, Value)| {
        let error = server.apply(object, dry_run).err()?;
        Some(format!("{variant}: {} {}: {error:#}", object["kind"], object["metadata"]["name"]))
    };
    let refusals = Vec::from_iter(objects.iter().filter_map(refusal));
    ensure!(refusals.is_empty(), "refused:\n{}", refusals.join("\n"));
    Ok(())
}

fn objects(variant: &Value, vendor_files: &Map<String>) -> Result<Vec<Value>> {
    let documents = documents(variant)?;
    let mut facts = account::facts(&documents);
    facts.kops_version = KOPS_1_36.kops_version.into();
    let mut model = scenario::model_of(&yaml::write_all(&documents), &KOPS_1_36, facts)?;
    for file in addons::downloads(&model)? {
        let content = vendor_files.get(file.url).cloned();
        match &content {
            Some(text) => ensure!(
                hex::encode(pki::sha256(text.as_bytes())) == file.sha256,
                "{} has another digest",
                file.url
            ),
            None => say(&format!("admission: the mirror lacks {}", file.url)),
        }
        model.facts.downloads.insert(file.url.into(), content.unwrap_or_default());
    }
    let scripts = Map::from([("nodes".into(), "#!/bin/bash\n".into())]);
    let mut files = addons::files(&model, &scripts, Some("keys: 3 rfc4106(gcm(aes)) 0123 128"))?;
    let _index = files.pop();
    let manifests = files.iter().map(|file| yaml::parse_all(&file.content));
    Ok(manifests.collect::<Result<Vec<_>, _>>()?.concat())
}

fn documents(variant: &Value) -> Result<Vec<Value>> {
    let mut documents = yaml::parse_all(include_str!("cluster.yaml"))?;
    for (position, part) in [(0, "cluster"), (2, "workers")] {
        for (field, value) in variant[part].as_object().into_iter().flatten() {
            documents[position]["spec"][field] = value.clone();
        }
    }
    if let Some(name) = variant.get("clusterName") {
        documents[0]["metadata"]["name"] = name.clone();
    }
    Ok(documents)
}
