//! kOps's v1alpha2 documents, the form in which specs stand in manifests and in the state store.

use serde_json::Value;

use super::{Cluster, InstanceGroup};
use crate::problem::Problem;

pub fn read_cluster(_document: &Value) -> Result<Cluster, Problem> {
    todo!()
}

pub fn write_cluster(_cluster: &Cluster) -> Value {
    todo!()
}

pub fn read_group(_document: &Value) -> Result<InstanceGroup, Problem> {
    todo!()
}

pub fn write_group(_group: &InstanceGroup) -> Value {
    todo!()
}
