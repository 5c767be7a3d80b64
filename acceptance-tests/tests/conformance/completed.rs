//! The completed spec, that validation accepts it, and for a recorded store the stored specs too.

use std::fs;

use serde_json::Value;
use terraform_provider_kops::spec::manifest::Manifest;
use terraform_provider_kops::spec::{complete, stored, v1alpha2, validate};
use terraform_provider_kops::yaml;

use crate::compare;
use crate::scenario::{Origin, Scenario};

const COMPLETED: &str = "cluster-completed.spec";

pub fn check(scenario: &Scenario) -> Vec<String> {
    let mut cluster = scenario.model().cluster.clone();
    // The node checker sees these in the scheduler's own file, to which kOps moves them.
    let scheduler = cluster.spec.kube_scheduler.get_or_insert_default();
    (scheduler.qps, scheduler.burst) = (None, 0);
    let ours = v1alpha2::write_cluster(&cluster);
    let mut differences = documents(COMPLETED, &scenario.store[COMPLETED], ours);
    differences.extend(refusals(scenario));
    if scenario.origin == Origin::Recording {
        differences.extend(stored_specs(scenario));
    }
    differences
}

/// Takes the input through every step of a plan.
fn refusals(scenario: &Scenario) -> Vec<String> {
    // kOps's tests keep their stores in memory, under names that no discovery bucket may have.
    let manifest = Manifest::parse(&scenario.input.replace("memfs://", "s3://bucket/")).unwrap();
    let configured = &manifest.clusters[0];
    let mut facts = scenario.facts.clone();
    facts.bucket_regions.insert("bucket".into(), facts.region.clone());
    // Their one VPC holds the subnets of all scenarios, whose ranges overlap.
    if let Some(vpc) = &mut facts.vpc {
        vpc.subnets
            .retain(|it| configured.spec.networking.subnet.iter().any(|ours| ours.id == it.id));
    }

    let stored = stored::for_store(configured, "", None, &facts).unwrap();
    assert_eq!(stored::as_configured(&stored, configured), *configured);
    let cluster = complete::cluster(&stored, &manifest.groups, scenario.release, &facts).unwrap();
    let groups = &scenario.model().groups;
    let problems = [
        validate::cluster(configured),
        validate::cluster_in_account(&stored, &facts),
        manifest.groups.iter().flat_map(validate::group).collect(),
        groups
            .iter()
            .flat_map(|group| validate::group_in_cluster(group, &cluster, &facts))
            .collect(),
        validate::whole(&cluster, groups),
        validate::cluster_change(&cluster, &cluster),
    ];
    problems.concat().iter().map(|problem| format!("only we refuse: {problem}")).collect()
}

fn stored_specs(scenario: &Scenario) -> Vec<String> {
    let manifest = scenario.manifest();
    let cluster = stored::for_store(&manifest.clusters[0], "", None, &scenario.facts).unwrap();
    let groups = (manifest.groups.iter())
        .map(|group| (format!("instancegroup/{}", group.name()), v1alpha2::write_group(group)));
    let compare = |(path, ours): (String, Value)| {
        let kops = fs::read_to_string(scenario.folder.join("store").join(&path)).unwrap();
        documents(&path, &kops, ours)
    };
    groups.chain([("config".into(), v1alpha2::write_cluster(&cluster))]).flat_map(compare).collect()
}

fn documents(path: &str, kops: &str, mut ours: Value) -> Vec<String> {
    let mut kops = yaml::parse(kops).unwrap();
    // The store sets this as it writes.
    for document in [&mut kops, &mut ours] {
        document["metadata"]["creationTimestamp"].take();
    }
    compare::values(&format!("{path} "), &kops, &ours)
}
