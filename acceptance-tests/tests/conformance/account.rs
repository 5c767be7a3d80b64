//! The made-up AWS account that kOps's tests run in, as the facts that a look-up would find there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use terraform_provider_kops::facts::{
    Architecture, Facts, HostedZone, Image, MachineType, Subnet, Vpc,
};

const VPC_ID: &str = "vpc-12345678";
const SUBNETS: [(&str, &str, &str); 3] = [
    ("subnet-12345678", "us-test-1a", "172.20.32.0/19"),
    ("subnet-abcdef", "us-test-1a", "172.20.4.0/22"),
    ("subnet-b2345678", "us-test-1b", "172.20.8.0/22"),
];
/// The id, the name, and whether the zone is private.
const HOSTED_ZONES: [(&str, &str, bool); 3] = [
    ("Z1AFAKE1ZON3YO", "example.com", false),
    ("Z2AFAKE1ZON3NO", "internal.example.com", true),
    ("Z3AFAKE1ZOMORE", "private.example.com", true),
];
/// Its one role has the same name.
const INSTANCE_PROFILE: &str = "kops-custom-node-role";
const DEFAULT_MACHINE_TYPES: [&str; 3] = ["m3.medium", "t2.medium", "t2.micro"];

pub fn cluster_document(documents: &[Value]) -> &Value {
    documents.iter().find(|document| document["kind"] == "Cluster").expect("a cluster")
}

/// For the cluster and the groups among these v1alpha2 documents.
pub fn facts(documents: &[Value]) -> Facts {
    let cluster = cluster_document(documents);
    let groups = Vec::from_iter(documents.iter().filter(|it| it["kind"] == "InstanceGroup"));
    let spec = &cluster["spec"];
    let first_zone = spec["subnets"][0]["zone"].as_str().unwrap_or("us-test-1a");
    let region = first_zone.trim_end_matches(char::is_alphabetic).to_owned();
    let zones: BTreeSet<_> = ["a", "b", "c"].map(|letter| format!("{region}{letter}")).into();
    let images = groups.iter().filter_map(|group| group["spec"]["image"].as_str());
    Facts {
        account_id: "123456789012".into(),
        partition: if region == "us-test-1" { "aws-test" } else { "aws" }.into(),
        vpc: (spec["networkID"] == VPC_ID).then(vpc),
        hosted_zone: hosted_zone(cluster),
        machine_types: machine_types(&groups, &zones),
        images: images.map(|name| (name.to_owned(), image(name))).collect(),
        instance_profile_roles: [(INSTANCE_PROFILE.into(), vec![INSTANCE_PROFILE.into()])].into(),
        bucket_regions: buckets(spec).map(|bucket| (bucket.to_owned(), region.clone())).collect(),
        region,
        zones,
        ..Facts::default()
    }
}

fn vpc() -> Vpc {
    let subnet = |(id, zone, cidr): (&str, &str, &str)| Subnet {
        id: id.into(),
        zone: zone.into(),
        cidr: cidr.into(),
        owned: false,
    };
    Vpc { cidrs: vec!["172.20.0.0/16".into()], subnets: SUBNETS.map(subnet).into() }
}

fn hosted_zone(cluster: &Value) -> Option<HostedZone> {
    let cluster_name = format!(".{}", cluster["metadata"]["name"].as_str()?);
    let wants_private = cluster["spec"]["topology"]["dns"]["type"] == "Private";
    let serves =
        |&(id, name, private): &(&str, &str, bool)| match cluster["spec"]["dnsZone"].as_str() {
            Some(named) => named == id || named.trim_end_matches('.') == name,
            None => private == wants_private && cluster_name.ends_with(&format!(".{name}")),
        };
    let closest = HOSTED_ZONES.into_iter().filter(serves).max_by_key(|(_, name, _)| name.len());
    closest.map(|(id, name, private)| HostedZone {
        id: id.into(),
        name: name.into(),
        private,
        has_twin: false,
    })
}

fn machine_types(groups: &[&Value], zones: &BTreeSet<String>) -> BTreeMap<String, MachineType> {
    let named = groups.iter().flat_map(|group| {
        let mixed = group["spec"]["mixedInstancesPolicy"]["instances"].as_array();
        mixed.into_iter().flatten().chain([&group["spec"]["machineType"]]).filter_map(Value::as_str)
    });
    let describe = |name: &str| MachineType {
        architectures: match name {
            "a1.large" | "m6g.xlarge" => vec![Architecture::Arm64],
            _ => vec![Architecture::Amd64],
        },
        gpu: name.starts_with("g4"),
        instance_store_disks: (name == "m3.medium").into(),
        zones: zones.clone(),
    };
    let names = named.flat_map(|names| names.split(',')).chain(DEFAULT_MACHINE_TYPES);
    names.map(|name| (name.to_owned(), describe(name))).collect()
}

/// The account has one image, which answers to every name.
fn image(name: &str) -> Image {
    Image {
        id: "ami-12345678".into(),
        name: name.split_once('/').map_or(name, |(_owner, name)| name).into(),
        architecture: Architecture::Amd64,
        root_device_name: "/dev/xvda".into(),
    }
}

fn buckets(spec: &Value) -> impl Iterator<Item = &str> {
    let stores = [&spec["configBase"], &spec["serviceAccountIssuerDiscovery"]["discoveryStore"]];
    stores.into_iter().filter_map(|url| url.as_str()?.strip_prefix("s3://")?.split('/').next())
}
