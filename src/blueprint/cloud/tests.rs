//! Options that kOps's own scenarios do not use, and what Terraform's output cannot show.

use super::*;
use crate::facts::{Architecture, Facts, HostedZone, Image, MachineType};
use crate::release::{KOPS_1_36, KubernetesVersion};
use crate::resources::*;
use crate::spec::{self, Cluster, ClusterSpec, Metadata, SpecValue};

const CLUSTER: &str = "
configStore: {base: 's3://state/c.example.com'}
dnsZone: example.com
api: {publicName: api.c.example.com}
etcdClusters: [{name: main, etcdMembers: [{name: a, instanceGroup: control}]}]
networking:
  networkCIDR: 10.0.0.0/16
  subnets:
  - {name: inner, zone: eu-west-1a, type: Private, cidr: 10.0.1.0/24}
  - {name: outer, zone: eu-west-1a, type: Utility, cidr: 10.0.2.0/24}
";

/// Values are in the JSON names of kOps's internal types.
fn parse<T: SpecValue>(yaml: &str) -> T {
    T::from_json(&crate::yaml::parse(yaml).unwrap()).unwrap()
}

fn named(name: &str) -> Metadata {
    Metadata { name: name.into(), ..Metadata::default() }
}

fn group(name: &str, settings: &str) -> InstanceGroup {
    let yaml = format!("{{image: linux, machineType: m5.large, subnets: [inner], {settings}}}");
    InstanceGroup { metadata: named(name), spec: parse(&yaml) }
}

fn model(edit: impl FnOnce(&mut ClusterSpec)) -> Model {
    let mut spec = parse(CLUSTER);
    edit(&mut spec);
    let image = Image {
        id: "ami-1".into(),
        name: "linux".into(),
        architecture: Architecture::Amd64,
        root_device_name: "/dev/sda1".into(),
    };
    let zone = HostedZone { id: "Z1".into(), name: "example.com".into(), ..HostedZone::default() };
    Model {
        cluster: Cluster { metadata: named("c.example.com"), spec },
        groups: vec![group("control", "role: ControlPlane"), group("workers", "role: Node")],
        extra_objects: Vec::new(),
        ssh_public_key: None,
        kubernetes: KubernetesVersion::parse("1.34.0").unwrap(),
        release: &KOPS_1_36,
        facts: Facts {
            partition: "aws".into(),
            region: "eu-west-1".into(),
            hosted_zone: Some(zone),
            images: [("linux".into(), image)].into(),
            machine_types: [("m5.large".into(), MachineType::default())].into(),
            ..Facts::default()
        },
    }
}

/// The resources of one variant, from a list.
macro_rules! all {
    ($variant:ident in $resources:expr) => {
        Vec::from_iter($resources.unwrap().into_iter().filter_map(|resource| match resource {
            Resource::$variant(found) => Some(found),
            _ => None,
        }))
    };
}

fn names(model: &Model, kind: Kind) -> Vec<String> {
    let resources = infrastructure(model).unwrap().into_iter();
    resources.filter(|it| it.kind() == kind).map(|it| it.key().name).collect()
}

fn workers(settings: &str) -> Result<Vec<Resource>, Problem> {
    machines(&model(|_| {}), &group("workers", &format!("role: Node, {settings}")), Vec::new())
}

#[test]
fn each_kind_of_egress_becomes_the_default_route() {
    let gateway = RouteTarget::NatGateway(Ref::to(Kind::NatGateway, "eu-west-1a.c.example.com"));
    let cases = [
        ("", Some(gateway.clone())),
        ("nat-1", Some(gateway.clone())),
        ("eipalloc-1", Some(gateway)),
        ("i-1", Some(RouteTarget::Instance(Ref::id("i-1")))),
        ("tgw-1", Some(RouteTarget::TransitGateway(Ref::id("tgw-1")))),
        ("External", None),
    ];
    for (egress, expected) in cases {
        let model = model(|spec| spec.networking.subnet[0].egress = egress.into());
        let mut routes = all!(Route in infrastructure(&model)).into_iter();
        let private = routes.find(|route| route.table.label().starts_with("private-"));
        assert_eq!(private.map(|route| route.target), expected, "{egress}");
    }
}

#[test]
fn an_address_that_the_user_brings_is_shared_and_not_owned() {
    let model = model(|spec| spec.networking.subnet[0].public_ip = "203.0.113.7".into());
    let shared = all!(Shared in infrastructure(&model));
    assert_eq!(shared[0].lookup, Lookup::PublicIp("203.0.113.7".into()));
    assert_eq!(shared[0].tags, parse("kubernetes.io/cluster/c.example.com: shared"));
    assert_eq!(all!(ElasticIp in infrastructure(&model)), []);
}

#[test]
fn without_subnet_tags_only_our_own_subnets_keep_their_identity() {
    let model = model(|spec| {
        spec.networking.network_id = "vpc-1".into();
        spec.networking.tag_subnets = Some(false);
        spec.networking.subnet[1].id = "subnet-1".into();
    });
    assert_eq!(all!(Subnet in infrastructure(&model))[0].tags, model.tags("inner.c.example.com"));
    assert!(all!(Shared in infrastructure(&model)).iter().all(|shared| shared.tags.is_empty()));
}

#[test]
fn external_dns_owns_the_placeholders_of_an_ipv6_cluster() {
    let model = model(|spec| {
        spec.networking.non_masquerade_cidr = "::/0".into();
        spec.external_dns = parse("provider: external-dns");
    });
    let expected = [
        "aaaa-api.c.example.com TXT",
        "aaaa-api.internal.c.example.com TXT",
        "aaaa-kops-controller.internal.c.example.com TXT",
        "api.c.example.com A",
        "api.c.example.com AAAA",
        "api.c.example.com TXT",
        "api.internal.c.example.com AAAA",
        "kops-controller.internal.c.example.com AAAA",
    ];
    assert_eq!(names(&model, Kind::DnsPlaceholder), expected);
}

#[test]
fn a_public_name_outside_the_zone_gets_no_placeholder() {
    let placeholders =
        |name: &str| names(&model(|spec| spec.api.public_name = name.into()), Kind::DnsPlaceholder);
    let internal = ["api.internal.c.example.com A", "kops-controller.internal.c.example.com A"];
    assert_eq!(placeholders("k8s.example.org"), internal);
    assert!(placeholders("k8s.example.com").contains(&"k8s.example.com A".to_owned()));
}

#[test]
fn without_dns_workers_reach_ciliums_etcd_through_the_load_balancer() {
    let model = model(|spec| {
        spec.networking.topology = parse("dns: None");
        spec.networking.cilium = parse("etcdManaged: true");
        spec.api.load_balancer = parse("{class: Network, type: Internal}");
    });
    let ports = all!(Listener in infrastructure(&model)).into_iter().map(|it| it.port);
    assert_eq!(Vec::from_iter(ports), [3988, 4003, 443]);
    let rule = "tcp 4003:4003 into masters.c.example.com from api-elb.c.example.com";
    assert!(names(&model, Kind::SecurityGroupRule).contains(&rule.into()));
    let balancer = &all!(NetworkLoadBalancer in infrastructure(&model))[0];
    assert!(balancer.internal && balancer.cross_zone);
    assert_eq!(balancer.subnets[0].subnet.label(), "inner.c.example.com");
}

#[test]
fn workers_cannot_reach_the_leases_etcd() {
    let model = model(|spec| spec.etcd_cluster.push(parse("name: leases")));
    let rules = all!(SecurityGroupRule in infrastructure(&model)).into_iter();
    let tcp = rules.filter(|rule| rule.protocol == "tcp").map(|it| (it.ports.from, it.ports.to));
    let expected = [(1, 2379), (2382, 2382), (2384, 4000), (4003, 4003), (4005, 65535)];
    assert_eq!(Vec::from_iter(tcp), expected);
}

#[test]
fn every_rule_from_an_access_list_is_on_a_port_where_stale_rules_are_revoked() {
    let mut model = model(|spec| {
        let list: Vec<String> = parse("[192.0.2.0/24, '2001:db8::/32', pl-1]");
        (spec.ssh_access, spec.node_port_access) = (list.clone(), list.clone());
        spec.api.access = list;
        spec.api.load_balancer = parse("{class: Network, type: Public, sslCertificate: arn}");
    });
    model.groups.push(group("bastions", "role: Bastion"));
    let groups = all!(SecurityGroup in infrastructure(&model));
    let rules = all!(SecurityGroupRule in infrastructure(&model));
    let listed = |rule: &&SecurityGroupRule| {
        rule.direction == Direction::Ingress && !matches!(rule.peer, Peer::Group(_))
    };
    assert_eq!(rules.iter().filter(listed).count(), 25);
    for rule in rules.iter().filter(listed) {
        let group = groups.iter().find(|group| group.name == rule.group.label()).unwrap();
        assert!(group.managed_ports.contains(&rule.ports), "{rule:?}");
    }
}

#[test]
fn every_rule_in_a_group_that_the_user_brings_is_marked_as_ours() {
    let mut model = model(|spec| spec.node_port_access = parse("[192.0.2.0/24]"));
    model.groups[1].spec.security_group_override = Some("sg-1".into());
    let mut rules = all!(SecurityGroupRule in infrastructure(&model));
    rules.retain(|rule| rule.group.label() == "sg-1");
    assert_eq!(rules.len(), 6);
    assert!(rules.iter().all(|rule| rule.tags[&ownership_tag("c.example.com")] == "owned"));
}

#[test]
fn china_has_its_own_arns_and_ec2_principal() {
    let mut model = model(|_| {});
    model.facts.partition = "aws-cn".into();
    let trust = &all!(Role in infrastructure(&model))[0].trust_policy;
    assert_eq!(trust["Statement"][0]["Principal"]["Service"], "ec2.amazonaws.com.cn");
    let policy = all!(RolePolicy in infrastructure(&model))[0].document.to_string();
    assert!(
        policy.contains("arn:aws-cn:s3:::state/c.example.com/*") && !policy.contains("arn:aws:")
    );
}

#[test]
fn a_store_outside_the_base_gets_its_own_grant() {
    let model = model(|spec| {
        spec.config_store.keypairs = "s3://state/c.example.com/pki".into();
        spec.config_store.secrets = "s3://vault/c/".into();
    });
    let policy = all!(RolePolicy in infrastructure(&model))[0].document.to_string();
    assert!(policy.contains(":::vault/c/*") && policy.contains(":::vault\""));
    assert!(!policy.contains("/pki"));
}

#[test]
fn imdsv2_is_required_unless_the_user_says_otherwise() {
    let tokens = |settings| all!(LaunchTemplate in workers(settings)).remove(0).metadata_tokens;
    assert_eq!(tokens(""), "required");
    assert_eq!(tokens("instanceMetadata: {httpPutResponseHopLimit: 2}"), "required");
    assert_eq!(tokens("instanceMetadata: {httpTokens: optional}"), "optional");
}

#[test]
fn an_extra_volume_can_outlive_its_instance() {
    let settings = "volumes: [{device: /dev/xvdd, size: 9, type: io2, deleteOnTermination: false}]";
    let disk = Disk {
        size_gib: 9,
        volume_type: "io2".into(),
        iops: Some(100),
        encrypted: true,
        ..Disk::default()
    };
    let expected = BlockDevice::Ebs { disk, delete_on_termination: false };
    assert_eq!(all!(LaunchTemplate in workers(settings))[0].block_devices["/dev/xvdd"], expected);
}

#[test]
fn a_named_key_pair_is_imported_only_when_its_public_key_is_given() {
    let mut model = model(|spec| spec.ssh_key_name = Some("team".into()));
    assert_eq!(all!(Shared in infrastructure(&model))[0].lookup, Lookup::Id("team".into()));
    model.ssh_public_key = Some("ssh-ed25519 AAAA".into());
    assert_eq!(all!(KeyPair in infrastructure(&model))[0].name, "team");
    model.cluster.spec.ssh_key_name = Some(String::new());
    assert_eq!(names(&model, Kind::KeyPair), [""; 0]);
}

#[test]
fn the_spot_price_moves_to_the_group_when_instances_are_mixed() {
    let template = all!(LaunchTemplate in workers("maxPrice: '0.1'")).remove(0);
    assert_eq!(template.spot, Some(Spot { max_price: "0.1".into(), ..Spot::default() }));

    let mixed = "maxPrice: '0.1', mixedInstancesPolicy: \
                 {instanceRequirements: {cpu: {max: '8'}, memory: {min: 2G, max: 4Gi}}}";
    assert_eq!(all!(LaunchTemplate in workers(mixed))[0].spot, None);
    let requirements = InstanceRequirements {
        cpu_max: Some(8),
        memory_min_mib: 2000,
        memory_max_mib: Some(4295),
        ..InstanceRequirements::default()
    };
    let expected = MixedInstances {
        requirements: Some(requirements),
        spot_max_price: Some("0.1".into()),
        ..MixedInstances::default()
    };
    assert_eq!(all!(AutoScalingGroup in workers(mixed))[0].mixed_instances, Some(expected));
}

#[test]
fn what_aws_would_refuse_half_way_is_refused_first() {
    type Edit = fn(&mut ClusterSpec);
    let cases: [(Edit, &str); 8] = [
        (
            |spec| spec.networking.subnet.truncate(1),
            "networking.subnet[0] needs exactly one Utility",
        ),
        (|spec| spec.networking.subnet[0].egress = "vgw-1".into(), "networking.subnet[0].egress"),
        (
            |spec| {
                spec.networking.subnet[0].additional_routes =
                    parse("[{cidr: 0.0.0.0/0, target: tgw-1}]")
            },
            "networking.subnet[0].additional_routes[0].cidr already has another target",
        ),
        (
            |spec| spec.etcd_cluster[0].member[0].volume_iops = Some(10_001),
            "etcd_cluster[0].member[0].volume_iops can be at most 10000",
        ),
        (
            |spec| spec.etcd_cluster[0].member[0].volume_throughput = Some(751),
            "etcd_cluster[0].member[0].volume_throughput can be at most 750",
        ),
        (|spec| spec.cloud_labels = parse("team: 'a,b'"), "cloud_labels[\"team\"] holds ','"),
        (|spec| spec.cloud_labels = parse("'aws:team': a"), "VPC c.example.com would have the tag"),
        (
            |spec| {
                let statements = format!(r#"[{{"Resource": "{}"}}]"#, "x".repeat(7000));
                spec.additional_policies.insert("control-plane".into(), statements);
            },
            "additional_policies[\"control-plane\"] brings the inline policies of the role masters",
        ),
    ];
    for (edit, start) in cases {
        let message = infrastructure(&model(edit)).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn a_group_with_more_labels_than_tags_allow_is_refused() {
    let labels = Vec::from_iter((0..50).map(|number| format!("label{number}: x"))).join(", ");
    let problem = workers(&format!("nodeLabels: {{{labels}}}")).unwrap_err();
    assert!(problem.message.contains("AWS allows 50"), "{problem}");
}

#[test]
fn only_a_private_zone_is_created_when_it_is_missing() {
    let mut model = model(|_| {});
    model.facts.hosted_zone = None;
    assert_eq!(zone_to_create(&model), None);
    assert!(infrastructure(&model).unwrap_err().to_string().starts_with("dns_zone "));
    model.cluster.spec.networking.topology = parse("dns: Private");
    assert_eq!(zone_to_create(&model), Some("example.com"));
    assert_eq!(names(&model, Kind::DnsPlaceholder), [""; 0]);
}

#[test]
fn workers_cannot_share_an_instance_profile_with_the_control_plane() {
    let mut model = model(|_| {});
    let profile: Option<spec::IamProfileSpec> =
        parse("profile: arn:aws:iam::1:instance-profile/a/b");
    model.groups.iter_mut().for_each(|group| group.spec.iam = profile.clone());
    assert!(infrastructure(&model).unwrap_err().message.contains("iam.profile names b,"));
}
