//! The rules that a spec must keep. Each check reports all that it finds.

use super::{Cluster, InstanceGroup};
use crate::facts::Facts;
use crate::problem::Problem;

/// What can be told from a configured cluster alone, before defaults and without AWS.
pub fn cluster(_configured: &Cluster) -> Vec<Problem> {
    todo!()
}

/// What can be told from a configured group alone.
pub fn group(_configured: &InstanceGroup) -> Vec<Problem> {
    todo!()
}

/// Whether the zones, VPC, subnets and DNS zone that a cluster names exist and fit.
pub fn cluster_in_account(_cluster: &Cluster, _facts: &Facts) -> Vec<Problem> {
    todo!()
}

/// Whether a completed group fits its completed cluster, its machine types and its image.
pub fn group_in_cluster(
    _group: &InstanceGroup,
    _cluster: &Cluster,
    _facts: &Facts,
) -> Vec<Problem> {
    todo!()
}

/// Whether a completed cluster and all its groups can be built.
pub fn whole(_cluster: &Cluster, _groups: &[InstanceGroup]) -> Vec<Problem> {
    todo!()
}

/// Whether a cluster that has been built may go from one stored spec to another.
pub fn cluster_change(_before: &Cluster, _after: &Cluster) -> Vec<Problem> {
    todo!()
}
