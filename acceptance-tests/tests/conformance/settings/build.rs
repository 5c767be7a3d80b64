//! Takes specs through the checks of a plan and the state store, to all that an apply would build.

use std::cell::OnceCell;
use std::sync::LazyLock;

use serde_json::Value;
use terraform_provider_kops::blueprint::cloud;
use terraform_provider_kops::blueprint::node::{self, Boot};
use terraform_provider_kops::model::{File, Model};
use terraform_provider_kops::pki::{CLUSTER_CA, Keyset, Secret};
use terraform_provider_kops::problem::Problem;
use terraform_provider_kops::resources::Resource;
use terraform_provider_kops::spec::{
    Cluster, InstanceGroup, Map, Metadata, RollingUpdate, SpecValue, v1alpha2, validate,
};
use terraform_provider_kops::{addons, rollout, yaml};

use super::schema::{CLUSTER, GROUP, Leaf};
use crate::{account, scenario};

const NAME: &str = "settings.example.com";
/// For the gossip settings, since only its name makes a cluster gossip.
const GOSSIP_NAME: &str = "settings.k8s.local";

/// Cheapest first, since most settings show in the first.
#[derive(Debug, Clone, Copy)]
pub enum Part {
    NodeConfiguration,
    StaticManifests,
    RollingUpdate,
    Machines,
    Infrastructure,
    Addons,
}

const PARTS: [Part; 6] = [
    Part::NodeConfiguration,
    Part::StaticManifests,
    Part::RollingUpdate,
    Part::Machines,
    Part::Infrastructure,
    Part::Addons,
];

#[derive(PartialEq)]
enum Output {
    Files(Vec<File>),
    Resources(Vec<Resource>),
    Paces(Vec<RollingUpdate>),
}

pub struct Build {
    model: Model,
    boot: Boot,
    outputs: [OnceCell<Result<Output, Problem>>; PARTS.len()],
}

impl Build {
    pub fn of(specs: &Value) -> Result<Self, Vec<Problem>> {
        let one = |problem| vec![problem];
        let (cluster, groups) = (cluster(specs).map_err(one)?, groups(specs).map_err(one)?);
        let mut documents = vec![v1alpha2::write_cluster(&cluster)];

        documents.extend(groups.iter().map(v1alpha2::write_group));
        let release = cluster.release().map_err(one)?;
        let mut facts = account::facts(&documents);
        facts.kops_version = release.kops_version.into();
        facts.images.iter_mut().for_each(|(name, image)| image.id = format!("ami-{name}"));
        refuse(validate::cluster(&cluster))?;
        if cluster.shared_vpc() {
            refuse(validate::cluster_in_account(&cluster, &facts))?;
        }
        refuse(groups.iter().flat_map(validate::group))?;

        let mut model =
            scenario::model_of(&yaml::write_all(&documents), release, facts).map_err(one)?;
        for group in &model.groups {
            refuse(validate::group_in_cluster(group, &model.cluster, &model.facts))?;
        }
        refuse(validate::whole(&model.cluster, &model.groups))?;

        let downloads = node::files_needing_digests(&model).map_err(one)?;
        model.facts.digests.extend(downloads.into_iter().map(|it| (it.url, "1".repeat(64))));
        Ok(Self { boot: boot(&model).map_err(one)?, model, outputs: Default::default() })
    }

    pub fn first_difference(&self, other: &Self) -> Result<Option<Part>, Problem> {
        for part in PARTS {
            if self.output(part)? != other.output(part)? {
                return Ok(Some(part));
            }
        }
        Ok(None)
    }

    fn output(&self, part: Part) -> Result<&Output, Problem> {
        self.outputs[part as usize].get_or_init(|| self.make(part)).as_ref().map_err(Clone::clone)
    }

    fn make(&self, part: Part) -> Result<Output, Problem> {
        let (model, boot, groups) = (&self.model, &self.boot, self.model.groups.iter());
        Ok(match part {
            Part::NodeConfiguration => {
                let configs = groups.filter_map(|it| node::config(model, it, boot).transpose());
                Output::Files(configs.collect::<Result<_, _>>()?)
            }
            Part::StaticManifests => {
                let mut files = node::files(model)?;
                // It repeats every setting, whether or not anything reads it.
                files.retain(|file| !file.url.ends_with("/cluster-completed.spec"));
                Output::Files(files)
            }
            Part::RollingUpdate => {
                Output::Paces(groups.map(|it| rollout::Group::of(model, it).settings).collect())
            }
            Part::Machines => {
                let machines = groups.filter(|group| !group.is_karpenter_managed()).map(|group| {
                    cloud::machines(model, group, node::user_data(model, group, boot, "")?)
                });
                Output::Resources(machines.collect::<Result<Vec<_>, _>>()?.concat())
            }
            Part::Infrastructure => Output::Resources(cloud::infrastructure(model)?),
            Part::Addons => {
                let mut model = model.clone();
                let wanted = addons::downloads(&model)?;
                model
                    .facts
                    .downloads
                    .extend(wanted.iter().map(|it| (it.url.into(), String::new())));
                let scripts = Map::from([(GROUP.into(), "#!/bin/bash\n".into())]);
                Output::Files(addons::files(&model, &scripts, None)?)
            }
        })
    }
}

/// The document that holds the leaf, as it is after being written, read and written again.
pub fn stored(specs: &Value, leaf: &Leaf) -> String {
    let document = if leaf.path.starts_with(CLUSTER) {
        let written = v1alpha2::write_cluster(&cluster(specs).unwrap());
        v1alpha2::write_cluster(&v1alpha2::read_cluster(&written).unwrap())
    } else {
        let written = v1alpha2::write_group(&group(GROUP, &specs[GROUP]).unwrap());
        v1alpha2::write_group(&v1alpha2::read_group(&written).unwrap())
    };
    document.to_string()
}

pub fn cluster_name(spec: &Value) -> &'static str {
    let gossips = spec["gossipConfig"].is_object() || spec["dnsControllerGossipConfig"].is_object();
    if gossips { GOSSIP_NAME } else { NAME }
}

fn cluster(specs: &Value) -> Result<Cluster, Problem> {
    let spec = &specs[CLUSTER];
    Ok(Cluster { metadata: named(cluster_name(spec)), spec: SpecValue::from_json(spec)? })
}

fn groups(specs: &Value) -> Result<Vec<InstanceGroup>, Problem> {
    let of_groups = specs.as_object().unwrap().iter().filter(|(name, _)| *name != CLUSTER);
    of_groups.map(|(name, spec)| group(name, spec)).collect()
}

fn group(name: &str, spec: &Value) -> Result<InstanceGroup, Problem> {
    Ok(InstanceGroup { metadata: named(name), spec: SpecValue::from_json(spec)? })
}

fn named(name: &str) -> Metadata {
    Metadata { name: name.into(), ..Default::default() }
}

fn boot(model: &Model) -> Result<Boot, Problem> {
    static KEYSET: LazyLock<Keyset> =
        LazyLock::new(|| Keyset::generate(CLUSTER_CA, Default::default()).unwrap());
    let keysets = node::keyset_names(model).into_iter().map(|name| (name, KEYSET.clone()));
    let secrets = node::required_secrets(model).into_iter();
    let secrets = secrets.map(|(name, _)| (name.to_owned(), Secret::new("secret")));
    Boot::new(model, keysets.collect(), &secrets.collect(), vec![])
}

fn refuse(problems: impl IntoIterator<Item = Problem>) -> Result<(), Vec<Problem>> {
    let problems = Vec::from_iter(problems);
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
