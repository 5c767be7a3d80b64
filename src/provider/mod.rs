//! The provider block, resources and data sources.

mod backend;
mod cluster;
mod dialect;
mod document;
mod functions;
mod group;
mod hcl;
mod kube_config;
mod migration;
mod scalars;
mod secrets;
mod settings;
mod spec_resource;
mod spec_source;
mod spelling;
mod status;
mod updater;
mod updater_options;

use std::sync::Arc;

use self::backend::Backend;
use self::cluster::ClusterKind;
use self::group::GroupKind;
use self::kube_config::KubeConfig;
use self::spec_resource::SpecResource;
use self::spec_source::SpecSource;
use crate::plugin::{DataSource, Form, Member, Provider, Resource, Type, Value};
use crate::problem::Problem;

pub fn provider() -> Provider {
    let backend = Arc::new(Backend::default());
    let resources: [(_, Box<dyn Resource>); _] = [
        ("kops_cluster", Box::new(SpecResource::<ClusterKind>::new(&backend))),
        ("kops_instance_group", Box::new(SpecResource::<GroupKind>::new(&backend))),
        ("kops_cluster_updater", Box::new(updater::Updater::new(&backend))),
    ];
    let data_sources: [(_, Box<dyn DataSource>); _] = [
        ("kops_cluster", Box::new(SpecSource::<ClusterKind>::new(&backend))),
        ("kops_instance_group", Box::new(SpecSource::<GroupKind>::new(&backend))),
        ("kops_cluster_status", Box::new(status::ClusterStatus::new(&backend))),
        ("kops_kube_config", Box::new(KubeConfig::new(&backend))),
    ];
    let kube_config: Box<dyn DataSource> = Box::new(KubeConfig::new(&backend));
    Provider {
        resources: resources.into(),
        data_sources: data_sources.into(),
        ephemeral_resources: [("kops_kube_config", kube_config)].into(),
        functions: [("instance_groups", functions::instance_groups())].into(),
        block: Box::new(settings::SettingsBlock::new(backend)),
    }
}

/// The id of every data source, as in the Go provider.
const NO_ID: &str = "-";

/// Optional only because the Go provider's is. [`refuse_id`] keeps it from being set.
fn id_member(description: &'static str) -> Member {
    Member::new(Form::OptionalComputed, "id", Type::String, description)
}

fn refuse_id(config: &Value) -> Result<(), Problem> {
    match config.get("id") {
        Value::Null => Ok(()),
        _ => Err(Problem::at("id", "is set by the provider; remove it")),
    }
}

fn cluster_name_member() -> Member {
    Member::required("cluster_name", Type::String, "The name of the cluster.")
}

/// A name that is known and not empty.
fn name_in<'a>(value: &'a Value, attribute: &str) -> Result<&'a str, Problem> {
    value.get(attribute).text().ok_or_else(|| Problem::at(attribute, "must not be empty"))
}

fn next_revision(prior: &Value) -> Value {
    prior.get("revision").as_integer().unwrap_or(0).saturating_add(1).into()
}
