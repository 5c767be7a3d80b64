//! Fills in every default, as kOps does before it builds a cluster.

use super::{Cluster, InstanceGroup};
use crate::facts::Facts;
use crate::problem::Problem;
use crate::release::Release;

pub fn cluster(
    _stored: &Cluster,
    _groups: &[InstanceGroup],
    _release: &Release,
    _facts: &Facts,
) -> Result<Cluster, Problem> {
    todo!()
}

pub fn group(
    _stored: &InstanceGroup,
    _completed: &Cluster,
    _release: &Release,
    _facts: &Facts,
) -> Result<InstanceGroup, Problem> {
    todo!()
}
