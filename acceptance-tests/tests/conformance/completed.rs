//! The completed spec, and for a recorded store the stored specs as well.

use serde_json::Value;
use terraform_provider_kops::spec::{stored, v1alpha2};
use terraform_provider_kops::yaml;

use crate::compare;
use crate::scenario::{Origin, Scenario};

pub fn check(scenario: &Scenario) -> Vec<String> {
    let mut cluster = scenario.model().cluster.clone();
    // The node checker sees these in the scheduler's own file, to which kOps moves them.
    let scheduler = cluster.spec.kube_scheduler.get_or_insert_default();
    (scheduler.qps, scheduler.burst) = (None, 0);
    let mut differences =
        file(scenario, "cluster-completed.spec", v1alpha2::write_cluster(&cluster));
    if scenario.origin == Origin::Recording {
        differences.extend(stored_specs(scenario));
    }
    differences
}

fn stored_specs(scenario: &Scenario) -> Vec<String> {
    let manifest = scenario.manifest();
    let cluster = stored::for_store(&manifest.clusters[0], "", None, &scenario.facts).unwrap();
    let groups = manifest.groups.iter().flat_map(|group| {
        file(scenario, &format!("instancegroup/{}", group.name()), v1alpha2::write_group(group))
    });
    groups.chain(file(scenario, "config", v1alpha2::write_cluster(&cluster))).collect()
}

fn file(scenario: &Scenario, path: &str, mut ours: Value) -> Vec<String> {
    let mut kops = yaml::parse(&scenario.store[path]).unwrap();
    // The store sets this as it writes.
    for document in [&mut kops, &mut ours] {
        document["metadata"]["creationTimestamp"].take();
    }
    compare::values(&format!("{path} "), &kops, &ours)
}
