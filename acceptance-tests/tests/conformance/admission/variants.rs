//! The add-ons of the clusters in `variants.yaml`, on each release line.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use terraform_provider_kops::model::Model;
use terraform_provider_kops::release::{LINES, Release};
use terraform_provider_kops::spec::Map;
use terraform_provider_kops::{addons, pki, yaml};

use crate::{account, say, scenario};

/// Users install these kinds themselves.
const FOREIGN_GROUP: &str = "gateway.networking.k8s.io/";

pub struct Variant(Value);

/// What `channels` is given.
pub struct Channel {
    pub index: String,
    pub objects: Vec<Value>,
}

pub fn all() -> Result<Vec<Variant>> {
    Ok(yaml::parse_all(include_str!("variants.yaml"))?.into_iter().map(Variant).collect())
}

impl Variant {
    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    /// The Kubernetes minors that it runs at, oldest first: by default, the last of each line.
    pub fn minors(&self) -> Vec<u64> {
        match self.0["minors"].as_array() {
            Some(minors) => minors.iter().filter_map(Value::as_u64).collect(),
            None => LINES.iter().map(|line| *line.kubernetes_minors.end()).collect(),
        }
    }

    pub fn model(&self, minor: u64) -> Result<Model> {
        let version = format!("1.{minor}.0");
        let release = Release::for_kubernetes(&version)?;
        let mut documents = yaml::parse_all(include_str!("cluster.yaml"))?;
        documents[0]["spec"]["kubernetesVersion"] = version.into();
        for (position, part) in [(0, "cluster"), (2, "workers")] {
            for (field, value) in self.0[part].as_object().into_iter().flatten() {
                documents[position]["spec"][field] = value.clone();
            }
        }
        if let Some(name) = self.0.get("clusterName") {
            documents[0]["metadata"]["name"] = name.clone();
        }
        let mut facts = account::facts(&documents);
        facts.kops_version = release.kops_version.into();
        scenario::model_of(&yaml::write_all(&documents), release, facts)
            .with_context(|| format!("complete {} at 1.{minor}", self.name()))
    }
}

impl Channel {
    /// With no vendors' files at all, it leaves out their custom resource definitions.
    pub fn of(mut model: Model, vendor_files: &Map<String>) -> Result<Self> {
        for file in addons::downloads(&model)? {
            let content = vendor_files.get(file.url).cloned();
            match &content {
                Some(text) => ensure!(
                    hex::encode(pki::sha256(text.as_bytes())) == file.sha256,
                    "{} has another digest",
                    file.url
                ),
                None if vendor_files.is_empty() => {}
                None => say(&format!("admission: the mirror lacks {}", file.url)),
            }
            model.facts.downloads.insert(file.url.into(), content.unwrap_or_default());
        }
        let scripts = Map::from([("nodes".into(), "#!/bin/bash\n".into())]);
        let mut files =
            addons::files(&model, &scripts, Some("keys: 3 rfc4106(gcm(aes)) 0123 128"))?;
        let index = files.pop().context("no index")?.content;
        let manifests = files.iter().map(|file| yaml::parse_all(&file.content));
        let mut objects = manifests.collect::<Result<Vec<_>, _>>()?.concat();
        objects.retain(|object| !object["apiVersion"].to_string().contains(FOREIGN_GROUP));
        Ok(Self { index, objects })
    }
}

/// Each object of every variant once, with the name of a variant that renders it.
pub fn distinct_objects(vendor_files: &Map<String>) -> Result<Vec<(String, Value)>> {
    let (mut seen, mut distinct) = (BTreeSet::new(), Vec::new());
    for variant in all()? {
        let known = distinct.len();
        for minor in variant.minors() {
            let name = format!("{} at 1.{minor}", variant.name());
            let channel = Channel::of(variant.model(minor)?, vendor_files).context(name.clone())?;
            let new = channel.objects.into_iter().filter(|object| seen.insert(object.to_string()));
            distinct.extend(new.map(|object| (name.clone(), object)));
        }
        ensure!(distinct.len() > known, "{} renders nothing new", variant.name());
    }
    Ok(distinct)
}
