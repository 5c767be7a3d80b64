//! A user's file of kOps documents.

use serde_json::Value;

use super::{Cluster, InstanceGroup};
use crate::problem::Problem;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Manifest {
    pub clusters: Vec<Cluster>,
    pub groups: Vec<InstanceGroup>,
    pub ssh_credentials: Vec<SshCredential>,
    /// Kubernetes objects that are not kOps's own. They become an add-on.
    pub extra_objects: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SshCredential {
    pub cluster_name: Option<String>,
    pub public_key: String,
}

impl Manifest {
    pub fn parse(_text: &str) -> Result<Self, Problem> {
        todo!()
    }
}
