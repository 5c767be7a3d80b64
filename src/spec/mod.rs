//! Clusters and instance groups as users describe them: types, v1alpha2, defaults and validation.

mod assign;
pub mod complete;
#[cfg(test)]
mod examples;
mod labels;
mod lacking;
pub mod manifest;
pub mod mirrors;
pub mod queries;
pub mod scalars;
pub mod shape;
pub mod stored;
#[cfg(test)]
mod tests;
mod types;
mod unset;
pub mod v1alpha2;
pub mod validate;

pub use scalars::{Duration, IntOrString, Quantity};
pub use shape::{Map, SpecValue};
pub use types::*;
pub use unset::overlay;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metadata {
    pub name: String,
    pub labels: Map<String>,
    pub annotations: Map<String>,
    pub creation_timestamp: Option<String>,
    pub generation: i64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cluster {
    pub metadata: Metadata,
    pub spec: ClusterSpec,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct InstanceGroup {
    pub metadata: Metadata,
    pub spec: InstanceGroupSpec,
}
