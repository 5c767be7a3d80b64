//! The rules that a spec must keep. Each check reports all that it finds.

mod account;
mod addons;
mod change;
mod cluster_rules;
mod components;
mod etcd;
mod fields;
mod group_rules;
mod hosts;
mod networking;
mod permissions;
mod placement;
mod pod_networks;
mod report;
#[cfg(test)]
mod tests;

use self::report::collect;
use super::assign::assign;
use super::shape::SpecValue;
use super::{Cluster, ClusterSpec, InstanceGroup, InstanceGroupSpec, complete, lacking};
use crate::facts::Facts;
use crate::problem::Problem;

/// What can be told from a configured cluster alone, without AWS.
pub fn cluster(configured: &Cluster) -> Vec<Problem> {
    // Most rules are about what will take effect, so they see the defaults as well. Where those
    // stop short, a rule below says why, or the cluster is checked again with its facts.
    let mut cluster = configured.clone();
    let release = configured.release();
    if let Ok(release) = release {
        _ = assign(&mut cluster, &Facts::default());
        _ = complete::fill(&mut cluster, &[], release);
    }
    let problems = collect(|at| {
        fields::check(at, ClusterSpec::SHAPE, &configured.spec.to_json(), &fields::CLUSTER);
        cluster_rules::check(at, &cluster, release.as_ref().ok().copied());
        networking::check(at, &cluster);
        pod_networks::check(at, &cluster);
        components::check(at, &cluster);
        components::check_as_configured(at, &configured.spec);
    });
    let of_line = release.map_or_else(|it| vec![it], |it| lacking::refuse(&configured.spec, it));
    [of_line, problems].concat()
}

/// What can be told from a configured group alone.
pub fn group(configured: &InstanceGroup) -> Vec<Problem> {
    collect(|at| {
        fields::check(at, InstanceGroupSpec::SHAPE, &configured.spec.to_json(), &fields::GROUP);
        group_rules::check(at, configured);
    })
}

/// What a cluster loses by going to a later release line.
pub fn upgrade_warnings(previous: &Cluster, configured: &Cluster) -> Vec<Problem> {
    let line = |cluster: &Cluster| cluster.release().ok().map(|release| release.kops_version);
    match line(previous) == line(configured) {
        true => Vec::new(),
        false => lacking::left_behind(&configured.spec),
    }
}

/// What kOps accepts in a group, though it is unlikely to work.
pub fn group_warnings(configured: &InstanceGroup) -> Vec<Problem> {
    collect(|at| {
        at.refuse_if(
            !configured.has_api_server() && !cluster_rules::is_dns_name(configured.name()),
            "name",
            "is not a lower-case DNS name, so from Kubernetes 1.31 kops-controller refuses the \
             group's nodes their configuration. Use only a-z, 0-9, hyphens and dots.",
        );
    })
}

/// Whether the zones, VPC, subnets and DNS zone that a cluster names exist and fit. The rules of
/// [`cluster`] apply again, now that the ranges of an existing VPC are known.
pub fn cluster_in_account(given: &Cluster, facts: &Facts) -> Vec<Problem> {
    let mut assigned = given.clone();
    // A VPC or subnet that is missing is reported below.
    _ = assign(&mut assigned, facts);
    [cluster(&assigned), collect(|at| account::check(at, &assigned, facts))].concat()
}

/// Whether a completed group fits its completed cluster, its machine types and its image.
pub fn group_in_cluster(
    completed: &InstanceGroup,
    cluster: &Cluster,
    facts: &Facts,
) -> Vec<Problem> {
    let placed = collect(|at| placement::check_group(at, completed, cluster, facts));
    let of_line = cluster.release().map(|release| lacking::refuse(&completed.spec, release));
    [group(completed), of_line.unwrap_or_default(), placed].concat()
}

/// Whether a completed cluster and all its groups can be built. The paths are the cluster's.
pub fn whole(completed: &Cluster, groups: &[InstanceGroup]) -> Vec<Problem> {
    collect(|at| {
        // The groups decide whether the API gets a load balancer that nobody asked for.
        networking::check_api(&at.field("api"), completed);
        placement::check_all(at, completed, groups);
    })
}

/// Whether a group may go from one configured spec to another.
pub fn group_change(before: &InstanceGroup, after: &InstanceGroup) -> Vec<Problem> {
    collect(|at| change::group(at, before, after))
}

/// Whether a cluster that has been built may go from one completed spec to another.
pub fn cluster_change(before: &Cluster, after: &Cluster) -> Vec<Problem> {
    collect(|at| change::check(at, before, after))
}
