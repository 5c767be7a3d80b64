//! One cluster: what kOps was given, what it wrote, and our model of the same input.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use acceptance_tests::reference;
use serde_json::Value;
use terraform_provider_kops::facts::Facts;
use terraform_provider_kops::model::{File, Model};
use terraform_provider_kops::problem::Problem;
use terraform_provider_kops::release::{KubernetesVersion, Release};
use terraform_provider_kops::spec::manifest::Manifest;
use terraform_provider_kops::spec::{Map, complete};
use terraform_provider_kops::yaml;

use crate::{account, departures};

/// What a recorded store holds beside the output of an update.
const NOT_BUILT: [&str; 4] = ["config", "instancegroup/", "pki/", "secrets/"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// From kOps's own tests, with their made-up account, keys and version.
    Fixture,
    /// The state store that a released kOps wrote.
    Recording,
}

pub struct Scenario {
    pub folder: PathBuf,
    pub origin: Origin,
    pub release: &'static Release,
    /// The text of `input.yaml`.
    pub input: String,
    pub facts: Facts,
    /// The resources that kOps builds, by Terraform type and name. A recording has none.
    pub aws: Option<Value>,
    /// What kOps wrote, by path under the cluster's base. Files elsewhere go by their whole URL.
    pub store: Map<String>,
    base: String,
    ssh_public_key: Option<String>,
    claimed: RefCell<BTreeSet<String>>,
    model: OnceCell<Model>,
}

impl Scenario {
    pub fn load(folder: &Path, origin: Origin, release: &'static Release) -> Self {
        let input = read(&folder.join("input.yaml"));
        let documents = yaml::parse_all(&input).unwrap();
        let cluster = account::cluster_document(&documents);
        let base = format!("{}/", cluster["spec"]["configBase"].as_str().unwrap());
        let aws = (origin == Origin::Fixture)
            .then(|| serde_json::from_str(&read(&folder.join("aws.json"))).unwrap());
        let store = read_store(folder, origin, &base, cluster);
        let input = departures::with_stored_authorization(input, &store["cluster-completed.spec"]);
        let mut scenario = Self {
            folder: folder.into(),
            origin,
            release,
            facts: account::facts(&documents),
            store,
            ssh_public_key: ssh_public_key(folder, cluster, aws.as_ref()),
            input,
            aws,
            base,
            claimed: RefCell::default(),
            model: OnceCell::new(),
        };
        scenario.facts.kops_version = scenario.store["kops-version.txt"].trim().to_owned();
        scenario.facts.digests = scenario.digests();
        scenario.facts.downloads = vendor_files();
        scenario
    }

    /// The stored spec: the cluster, its groups and its extra objects.
    pub fn manifest(&self) -> Manifest {
        Manifest::parse(&self.input).unwrap_or_else(|problem| panic!("input.yaml: {problem}"))
    }

    pub fn model(&self) -> &Model {
        self.model.get_or_init(|| {
            let model = model_of(&self.input, self.release, self.facts.clone());
            let model = model.unwrap_or_else(|problem| panic!("{problem}"));
            Model { ssh_public_key: self.ssh_public_key.clone(), ..model }
        })
    }

    /// Compares each of our files with kOps's through `compare(path, kops, ours)`.
    /// A file of kOps's that no checker has passed through here is reported as missing.
    pub fn compare_files(
        &self,
        files: &[File],
        mut compare: impl FnMut(&str, &str, &str) -> Vec<String>,
    ) -> Vec<String> {
        let differences = |file: &File| {
            let path = file.url.strip_prefix(&self.base).unwrap_or(&file.url);
            let is_first = self.claimed.borrow_mut().insert(path.to_owned());
            match self.store.get(path) {
                _ if !is_first => vec![format!("{path}: we write this file twice")],
                Some(kops) => compare(path, kops, &file.content),
                None => vec![format!("{path}: only we have this file")],
            }
        };
        files.iter().flat_map(differences).collect()
    }

    pub fn unclaimed(&self) -> Vec<&str> {
        let claimed = self.claimed.borrow();
        self.store.keys().filter(|path| !claimed.contains(*path)).map(String::as_str).collect()
    }

    /// kOps's files of this name under `igconfig/`, by group.
    pub fn group_files(&self, file_name: &str) -> Map<String> {
        let of_group = |(path, content): (&String, &String)| match Vec::from_iter(path.split('/'))[..]
        {
            ["igconfig", _role, group, name] if name == file_name => {
                Some((group.into(), content.clone()))
            }
            _ => None,
        };
        self.store.iter().filter_map(of_group).collect()
    }

    /// The digests that kOps arrived at, by URL: for its nodes' assets and for nodeup.
    fn digests(&self) -> Map<String> {
        let mut digests = Map::new();
        let mut add = |digest: &str, urls: &str| {
            digests.extend(urls.split(',').map(|url| (url.to_owned(), digest.to_owned())));
        };
        for config in self.group_files("nodeupconfig.yaml").values() {
            let config = yaml::parse(config).unwrap();
            let assets = members(&config["Assets"]).filter_map(Value::as_array).flatten();
            for (digest, urls) in assets.filter_map(|asset| asset.as_str()?.split_once('@')) {
                add(digest, urls);
            }
        }
        for template in self.aws.iter().flat_map(|aws| members(&aws["aws_launch_template"])) {
            for architecture in ["AMD64", "ARM64"] {
                let nodeup = &template["user_data"]["boot"]["nodeup"];
                let [digest, urls] =
                    ["HASH", "URL"].map(|part| &nodeup[format!("NODEUP_{part}_{architecture}")]);
                if let (Some(digest), Some(urls)) = (digest.as_str(), urls.as_str()) {
                    add(digest, urls);
                }
            }
        }
        digests
    }
}

/// Completes the stored spec in a manifest.
pub fn model_of(input: &str, release: &'static Release, facts: Facts) -> Result<Model, Problem> {
    let Manifest { clusters, mut groups, extra_objects, .. } = Manifest::parse(input)?;
    groups.sort_by(|left, right| left.name().cmp(right.name()));
    let cluster = complete::cluster(&clusters[0], &groups, release, &facts)?;
    let complete_group = |group| complete::group(group, &cluster, release, &facts);
    Ok(Model {
        groups: groups.iter().map(complete_group).collect::<Result<_, _>>()?,
        kubernetes: KubernetesVersion::parse(&cluster.spec.kubernetes_version)?,
        cluster,
        extra_objects,
        ssh_public_key: None,
        release,
        facts,
    })
}

fn members(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|object| object.values())
}

fn read_store(folder: &Path, origin: Origin, base: &str, cluster: &Value) -> Map<String> {
    let mut store = Map::new();
    match origin {
        Origin::Fixture => read_tree(&folder.join("store"), "memfs://", &mut store),
        Origin::Recording => {
            read_tree(&folder.join("store"), base, &mut store);
            let discovery = &cluster["spec"]["serviceAccountIssuerDiscovery"]["discoveryStore"];
            if let Some(url) = discovery.as_str() {
                read_tree(&folder.join("oidc"), &format!("{url}/"), &mut store);
            }
        }
    }
    let by_path =
        |(url, content): (String, _)| (url.strip_prefix(base).unwrap_or(&url).to_owned(), content);
    let is_built =
        |(path, _): &(String, _)| !NOT_BUILT.iter().any(|prefix| path.starts_with(prefix));
    store.into_iter().map(by_path).filter(is_built).collect()
}

/// kOps's tests leave the key out for some clusters. Those have no key pair and name none.
fn ssh_public_key(folder: &Path, cluster: &Value, aws: Option<&Value>) -> Option<String> {
    let was_given = aws?.get("aws_key_pair").is_some() || cluster["spec"]["sshKeyName"].is_string();
    was_given.then(|| read(&folder.join("ssh.pub")))
}

/// The vendors' files by URL, from the mirror beside the scenarios or else the one in `../shared`.
pub fn vendor_files() -> Map<String> {
    let beside = crate::root().join("../vendor-crds");
    let mirror = if beside.is_dir() { Some(beside) } else { reference("vendor-crds") };
    let mut files = Map::new();
    if let Some(mirror) = mirror {
        read_tree(&mirror, "https://raw.githubusercontent.com/", &mut files);
    }
    files
}

fn read_tree(folder: &Path, prefix: &str, files: &mut Map<String>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_tree(&entry.path(), &format!("{name}/"), files);
        } else {
            files.insert(name, read(&entry.path()));
        }
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
