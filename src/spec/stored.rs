//! What is added to a user's spec on its way into the state store.

use super::Cluster;
use crate::facts::Facts;
use crate::problem::Problem;

/// The cluster as it stood before an update.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub configured: &'a Cluster,
    pub stored: &'a Cluster,
}

/// The spec to store: the configured one, with assigned values and safe defaults.
pub fn for_store(
    _configured: &Cluster,
    _config_base: &str,
    _previous: Option<Previous<'_>>,
    _facts: &Facts,
) -> Result<Cluster, Problem> {
    todo!()
}

/// The stored spec without the values that [`for_store`] adds where `configured` is silent.
pub fn as_configured(_stored: &Cluster, _configured: &Cluster) -> Cluster {
    todo!()
}
