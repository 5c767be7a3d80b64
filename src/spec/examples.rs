//! Small valid specs for tests, to which each case adds its own v1alpha2 keys.

use serde_json::{Value, json};

use super::shape::Shape;
use super::{Cluster, InstanceGroup, v1alpha2};
use crate::facts::{Architecture, Facts, HostedZone, Image, MachineType};
use crate::yaml;

const CLUSTER: &str = "
cloudProvider: aws
kubernetesVersion: 1.34.1
networking: {cni: {}}
subnets: [{name: a, zone: eu-west-1a, type: Public}]
etcdClusters:
- {name: main, etcdMembers: [{name: a, instanceGroup: cp}]}
- {name: events, etcdMembers: [{name: a, instanceGroup: cp}]}
";

fn document(kind: &str, name: &str, spec: &str, changes: &str) -> Value {
    let mut spec = yaml::parse(spec).unwrap();
    let changes = yaml::parse(changes).unwrap();
    spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"apiVersion": v1alpha2::API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn cluster(changes: &str) -> Cluster {
    v1alpha2::read_cluster(&document("Cluster", "a.example.com", CLUSTER, changes)).unwrap()
}

pub fn group(name: &str, changes: &str) -> InstanceGroup {
    let document = document("InstanceGroup", name, "{role: Node, subnets: [a]}", changes);
    v1alpha2::read_group(&document).unwrap()
}

pub fn facts() -> Facts {
    let zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"].map(String::from);
    let machine_type = |(name, architecture, gpu): (&str, _, _)| {
        let (architectures, zones) = (vec![architecture], zones.clone().into());
        (name.to_owned(), MachineType { architectures, gpu, zones, ..Default::default() })
    };
    let image = |(id, architecture): (&str, _)| {
        let (name, root_device_name) = (String::new(), String::new());
        (id.to_owned(), Image { id: id.into(), name, architecture, root_device_name })
    };
    let machine_types = [
        ("c5.large", Architecture::Amd64, false),
        ("g5.xlarge", Architecture::Amd64, true),
        ("t4g.medium", Architecture::Arm64, false),
    ];
    let images = [("ami-amd", Architecture::Amd64), ("ami-arm", Architecture::Arm64)];
    Facts {
        region: "eu-west-1".into(),
        hosted_zone: Some(HostedZone {
            id: "Z1".into(),
            name: "example.com".into(),
            ..HostedZone::default()
        }),
        machine_types: machine_types.map(machine_type).into(),
        images: images.map(image).into(),
        zones: zones.into(),
        ..Facts::default()
    }
}

/// A value with every field set, but for those that validation refuses or that have two names.
pub fn filled(shape: Shape) -> Value {
    match shape {
        Shape::Bool => true.into(),
        Shape::Integer | Shape::IntOrString => 7.into(),
        Shape::String => "text".into(),
        Shape::Duration => "1m0s".into(),
        Shape::Quantity => "1Gi".into(),
        Shape::Enum(words) => words[0].into(),
        Shape::Optional(inner) => filled(*inner),
        Shape::List(item) => json!([filled(*item)]),
        Shape::Map(value) => json!({"control-plane": filled(*value)}),
        Shape::Struct(fields) => (fields.iter())
            .filter(|field| !field.unsupported && field.name() != "binaries_location")
            .filter(|field| !(field.hidden && field.name().starts_with("oidc_")))
            .map(|field| (field.json, filled(field.shape)))
            .collect(),
    }
}
