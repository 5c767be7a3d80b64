use super::*;
use crate::spec::examples::filled;

fn full_cluster() -> Cluster {
    let spec = ClusterSpec::from_json(&filled(ClusterSpec::SHAPE)).unwrap();
    Cluster { metadata: Metadata { name: "a".into(), generation: 2, ..Default::default() }, spec }
}

fn full_group() -> InstanceGroup {
    let spec = InstanceGroupSpec::from_json(&filled(InstanceGroupSpec::SHAPE)).unwrap();
    InstanceGroup { metadata: full_cluster().metadata, spec }
}

#[test]
fn every_field_survives_writing_and_reading() {
    let (mut cluster, group) = (full_cluster(), full_group());
    cluster.spec.external_dns.as_mut().unwrap().provider = "none".into();
    assert_eq!(read_cluster(&write_cluster(&cluster)).unwrap(), cluster);
    assert_eq!(read_group(&write_group(&group)).unwrap(), group);
}

#[test]
fn values_take_their_v1alpha2_form() {
    let (cluster, group) = (write_cluster(&full_cluster()), write_group(&full_group()));
    let cases = [
        (&cluster, "/DisableSubnetTags", json!(false)),
        (&cluster, "/additionalPolicies", json!({"master": "text"})),
        (&cluster, "/cloudProvider", json!("aws")),
        (&cluster, "/fileAssets/0/roles", json!(["ControlPlane"])),
        (&cluster, "/hooks/0/disabled", json!(false)),
        (&cluster, "/hooks/0/roles", json!(["Master"])),
        (&cluster, "/kubeAPIServer/oidcGroupsClaim", json!("text")),
        (&cluster, "/kubeAPIServer/oidcRequiredClaim", json!(["control-plane=text"])),
        (&cluster, "/networking/cilium/disableMasquerade", json!(false)),
        (&cluster, "/topology/dns", json!({"type": "Public"})),
        (&group, "/hooks/0/disabled", json!(true)),
        (&group, "/role", json!("Master")),
        (&group, "/rootVolumeSize", json!(7)),
    ];
    for (document, pointer, wanted) in cases {
        assert_eq!(document["spec"].pointer(pointer), Some(&wanted), "{pointer}");
    }
}

#[test]
fn hcl_paths_are_shown_as_the_document_has_them() {
    let cases = [
        (Path::of("name"), "metadata.name"),
        (Path::of("networking.subnet").index(1).field("ipv6_cidr"), "spec.subnets[1].ipv6CIDR"),
        (Path::of("cloud_provider.aws.warm_pool.min_size"), "spec.warmPool.minSize"),
        (Path::of("cloud_labels").key("a.b"), "spec.cloudLabels[\"a.b\"]"),
    ];
    for (path, wanted) in cases {
        assert_eq!(cluster_path(&path).to_string(), wanted);
    }
    assert_eq!(group_path(&Path::of("root_volume.size")).to_string(), "spec.rootVolumeSize");
}
