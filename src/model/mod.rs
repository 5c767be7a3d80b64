//! The completed cluster with its facts: the one input of the blueprint and the add-ons.

pub mod disks;
pub mod etcd_ports;
pub mod image_source;
pub mod images;
pub mod labels;
pub mod launch;
pub mod names;
pub mod service_accounts;
pub mod tags;

use serde_json::Value;

use crate::facts::Facts;
use crate::release::{KubernetesVersion, Release};
use crate::spec::{Cluster, InstanceGroup};

#[derive(Debug, Clone)]
pub struct Model {
    pub cluster: Cluster,
    /// In order of name.
    pub groups: Vec<InstanceGroup>,
    /// The objects under `clusteraddons/`.
    pub extra_objects: Vec<Value>,
    /// In OpenSSH's form.
    pub ssh_public_key: Option<String>,
    pub kubernetes: KubernetesVersion,
    pub release: &'static Release,
    pub facts: Facts,
}

/// An object that the state store, or a store that the cluster names, is to hold.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// In full: `s3://bucket/key`.
    pub url: String,
    pub content: String,
}

impl Model {
    /// The lines whose programs may be running: two during an upgrade from one to the next.
    pub fn running_releases(&self) -> impl Iterator<Item = &'static Release> + use<> {
        self.facts.outgoing_release.into_iter().chain([self.release])
    }

    /// A file at `path` under the cluster's base in the state store.
    pub fn file(&self, path: &str, content: String) -> File {
        let base = self.cluster.spec.config_store.base.trim_end_matches('/');
        File { url: format!("{base}/{path}"), content }
    }
}

/// Where kops-controller answers nodes that ask to join.
pub const KOPS_CONTROLLER_PORT: u16 = 3988;
