use super::*;
use crate::facts::{Subnet, Vpc};
use crate::release::KOPS_1_36;
use crate::spec::examples;

/// Each case is a change to a valid spec, and the start of the one problem that it causes.
fn expect(cases: &[(&str, &str)], check: impl Fn(&str) -> Vec<Problem>) {
    assert_eq!(check("{}"), []);
    let wrong: Vec<_> = (cases.iter())
        .map(|(change, wanted)| (change, wanted, check(change)))
        .filter(|(_, wanted, found)| !matches!(&found[..], [only] if only.to_string().starts_with(*wanted)))
        .map(|(change, _, found)| (change, Vec::from_iter(found.iter().map(Problem::to_string))))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn completed(changes: &str) -> Cluster {
    complete::cluster(&examples::cluster(changes), &[], &KOPS_1_36, &examples::facts()).unwrap()
}

fn subnet(settings: &str) -> String {
    format!("subnets: [{{name: a, zone: eu-west-1a, type: Public, {settings}}}]")
}

fn main_etcd(members: &str, settings: &str) -> String {
    let member = |name| format!("{{name: {name}, instanceGroup: cp}}, ");
    let members: String = members.split(' ').map(member).collect();
    format!("etcdClusters: [{{name: main, etcdMembers: [{members}], {settings}}}]")
}

#[test]
fn a_cluster_alone() {
    let overlapping = "subnets: [{name: a, zone: eu-west-1a, type: Public, cidr: 172.20.0.0/19}, \
                       {name: b, zone: eu-west-1b, type: Public, cidr: 172.20.4.0/22}]";
    let regions = "subnets: [{name: a, zone: eu-west-1a, type: Public}, \
                   {name: b, zone: us-east-1a, type: Public}]";
    let cases = [
        ("kubernetesVersion: 1.37.0", "kubernetes_version is 1.37.0, but this provider supports"),
        ("kubernetesVersion: '1.34'", "kubernetes_version is \"1.34\", which is not a full"),
        ("sshAccess: [1.2.3.4]", "ssh_access[0] is 1.2.3.4, which has no prefix length"),
        ("kubernetesApiAccess: [pl-1, 10.0.0.1/8]", "api.access[1] is 10.0.0.1/8, which has host"),
        (overlapping, "networking.subnet[1].cidr is 172.20.4.0/22, which overlaps 172.20.0.0/19"),
        (regions, "networking.subnet[1].zone is \"us-east-1a\""),
        (
            &subnet("cidr: 10.0.0.0/24"),
            "networking.subnet[0].cidr is 10.0.0.0/24, which is outside",
        ),
        (&subnet("egress: nat-1"), "networking.subnet[0].egress is only for private"),
        (&subnet("ipv6CIDR: /64#g"), "networking.subnet[0].ipv6_cidr must be"),
        (&subnet("id: subnet-1"), "networking.network_id is required"),
        ("subnets: []", "networking.subnet is required"),
        ("networkCIDR: 100.80.0.0/16", "networking.non_masquerade_cidr is 100.64.0.0/10, which"),
        ("podCIDR: 10.0.0.0/16", "networking.pod_cidr is 10.0.0.0/16, but must lie within"),
        ("networking: {weave: {}}", "networking.weave is not supported. Move to"),
        ("networking: {gce: {}}", "networking.gcp is for another cloud"),
        ("networking: {calico: {}, cilium: {}}", "networking has calico and cilium"),
        ("networking: {kuberouter: {}}", "kube_proxy.enabled must be false"),
        ("networking: {cilium: {hubble: {}}}", "networking.cilium.hubble needs cert_manager"),
        ("networking: {cilium: {version: v1.16.0}}", "networking.cilium.version is \"v1.16.0\""),
        ("networking: {calico: {vxlanMode: Always}}", "networking.calico.vxlan_mode needs"),
        ("cloudConfig: {spotinstProduct: x}", "cloud_provider.aws.spotinst_product is for"),
        ("cloudConfig: {awsEBSCSIDriver: {enabled: false}}", "cloud_provider.aws.ebs_csi_driver"),
        ("{topology: {dns: {type: None}}, api: {loadBalancer: {}}}", "api.load_balancer.class"),
        ("configBase: s3://bucket/../other", "config_store.base is \"s3://bucket/../other\""),
        (&main_etcd("a b", ""), "etcd_cluster[0].member lists 2"),
        (&main_etcd("a/b", ""), "etcd_cluster[0].member[0].name is \"a/b\""),
        (&main_etcd("a", "version: 3.4.13"), "etcd_cluster[0].version is \"3.4.13\""),
        ("additionalPolicies: {node: '{}'}", "additional_policies[\"node\"] must be a JSON list"),
        ("externalPolicies: {worker: []}", "external_policies[\"worker\"] is not a role"),
        ("kubelet: {logFormat: xml}", "kubelet.log_format is \"xml\", but must be one of"),
        ("masterKubelet: {configureCbr0: false}", "control_plane_kubelet.configure_cbr0 is not"),
        ("kubeAPIServer: {authorizationMode: RBAC}", "kube_api_server.authorization_mode must"),
        ("kubeDNS: {serverIP: 10.0.0.10}", "kube_dns.server_ip is 10.0.0.10, but must be in"),
        ("kubeControllerManager: {podEvictionTimeout: 1m}", "kube_controller_manager.pod_eviction"),
        ("fileAssets: [{name: a, isBase64: true, content: a b}]", "file_assets[0].content is not"),
        ("topology: {dns: {type: None}}", "api.load_balancer is required when DNS is None"),
        ("iam: {legacy: true}", "iam.legacy is not supported"),
        ("karpenter: {enabled: true}", "karpenter.enabled needs iam."),
        ("rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}", "rolling_update.max_surge and"),
        ("cloudLabels: {Name: x}", "cloud_labels[\"Name\"] is a tag that kOps sets"),
    ];
    expect(&cases, |change| cluster(&examples::cluster(change)));
}

#[test]
fn every_patch_of_a_supported_minor_is_accepted() {
    for version in ["1.31.0", "v1.33.99", "1.36.0-rc.1", "1.36.250", "stable", "''"] {
        assert_eq!(cluster(&examples::cluster(&format!("kubernetesVersion: {version}"))), []);
    }
}

#[test]
fn all_problems_are_reported_at_once() {
    let broken = examples::cluster("{kubernetesVersion: 1.2.3, sshAccess: [x], updatePolicy: x}");
    assert_eq!(cluster(&broken).len(), 3);
}

#[test]
fn no_name_can_leave_its_place_in_the_store() {
    for name in ["", "..", "../other.example.com", "a/b.example.com", "a b.example.com", "a.b\n"] {
        let mut named = examples::cluster("{}");
        named.metadata.name = name.into();
        for problems in [cluster(&named), group(&examples::group(name, "{}"))] {
            assert_eq!(Vec::from_iter(problems.iter().map(|it| it.path.to_string())), ["name"]);
        }
    }
    let mixed_case = examples::group("my-Group", "{}");
    assert_eq!((group(&mixed_case).len(), group_warnings(&mixed_case).len()), (0, 1));
}

#[test]
fn a_cluster_in_its_account() {
    let existing = Subnet {
        id: "subnet-1".into(),
        zone: "eu-west-1a".into(),
        cidr: "10.0.0.0/24".into(),
        owned: false,
    };
    let vpc = Vpc { cidrs: vec!["10.0.0.0/16".into()], subnets: vec![existing] };
    let shared = |settings| format!("networkID: vpc-1\n{}", subnet(settings));
    let cases = [
        ("subnets: [{name: a, zone: eu-west-1z, type: Public}]", "networking.subnet[0].zone is"),
        ("networkID: vpc-2", "networking.network_id is vpc-2, but this account has no such VPC"),
        (&shared("id: subnet-2"), "networking.subnet[0].id is subnet-2, but vpc-1 has no such"),
        (&shared("id: subnet-1, cidr: 10.0.1.0/24"), "networking.subnet[0].cidr is 10.0.1.0/24"),
        (&shared("cidr: 10.0.0.0/20"), "networking.subnet[0].cidr is 10.0.0.0/20, which overlaps"),
        ("dnsZone: other.org", "dns_zone is other.org, but Route 53 has no such"),
    ];
    expect(&cases, |change| {
        let cluster = examples::cluster(change);
        let mut facts = examples::facts();
        facts.vpc = (cluster.spec.networking.network_id == "vpc-1").then(|| vpc.clone());
        facts.hosted_zone.take_if(|_| !cluster.spec.dns_zone.is_empty());
        cluster_in_account(&cluster, &facts)
    });
}

#[test]
fn a_group_in_its_cluster() {
    let cases = [
        ("minSize: 3", "max_size is 2, but must be at least the min_size of 3"),
        ("subnets: [b]", "subnets[0] is \"b\", but the cluster has no such subnet. Use one of: a"),
        ("machineType: c5.lrage", "machine_type names c5.lrage, but EC2 has no such machine type"),
        ("image: ami-gone", "image is \"ami-gone\", but this account sees no such image"),
        ("machineType: t4g.medium", "machine_type names t4g.medium, which cannot run the amd64"),
        ("mixedInstancesPolicy: {instances: [g5.xlarge]}", "mixed_instances_policy.instances[0]"),
        ("{role: Master, maxSize: 3}", "max_size can be at most 1"),
        ("{role: Bastion, warmPool: {}}", "warm_pool is only for"),
        ("{role: APIServer, warmPool: {enableLifecycleHook: true}}", "warm_pool has a lifecycle"),
        ("kubelet: {networkPluginName: cni}", "kubelet.network_plugin_name is not supported"),
        ("{role: Bastion, manager: Karpenter}", "role must be Node"),
        ("instanceMetadata: {httpPutResponseHopLimit: 0}", "instance_metadata.http_put_response"),
        ("volumes: [{device: /dev/xvdd}]", "volumes[0].size is required"),
        ("taints: ['a:b:c']", "taints[0] is"),
        ("hooks: [{name: x}]", "hooks[0] needs a manifest"),
        ("gcpProvisioningModel: SPOT", "gcp_provisioning_model is for another cloud"),
    ];
    let (cluster, facts) = (completed("{}"), examples::facts());
    expect(&cases, |change| {
        let mut stored = examples::group("cp", change);
        for (field, value) in
            [(&mut stored.spec.image, "ami-amd"), (&mut stored.spec.machine_type, "c5.large")]
        {
            if field.is_empty() {
                *field = value.into();
            }
        }
        let group = complete::group(&stored, &cluster, &KOPS_1_36, &facts).unwrap();
        group_in_cluster(&group, &cluster, &facts)
    });
}

#[test]
fn a_whole_cluster_needs_its_groups() {
    let groups = [examples::group("cp", "role: Master"), examples::group("nodes", "{}")];
    let found = |groups| whole(&completed("{}"), groups).len();
    assert_eq!([found(&groups), found(&groups[..1]), found(&groups[1..])], [0, 1, 3]);
}

#[test]
fn an_old_system_is_refused_only_on_the_line_that_dropped_it() {
    let mut facts = examples::facts();
    let old = "ubuntu/images/hvm-ssd/ubuntu-focal-20.04-amd64-server-20250624";
    facts.images.values_mut().for_each(|image| image.name = old.into());
    let stored = examples::group("gpu", "{image: ami-amd, machineType: c5.large}");
    let refused = |version: &str| {
        let given = examples::cluster(&format!("kubernetesVersion: {version}"));
        let release = given.release().unwrap();
        let cluster = complete::cluster(&given, &[], release, &facts).unwrap();
        let group = complete::group(&stored, &cluster, release, &facts).unwrap();
        let problems = group_in_cluster(&group, &cluster, &facts);
        Vec::from_iter(problems.iter().map(|problem| problem.path.to_string()))
    };
    assert_eq!(refused("1.30.8"), [""; 0]);
    assert_eq!(refused("1.31.0"), ["image"]);
}

#[test]
fn a_karpenter_pool_stays_static_or_dynamic() {
    let pool = |size| examples::group("pool", &format!("{{manager: Karpenter, minSize: {size}}}"));
    let found = |before, after| group_change(&pool(before), &pool(after)).len();
    assert_eq!([found(0, 0), found(1, 2), found(0, 1), found(2, 0)], [0, 0, 1, 1]);
}

#[test]
fn changes_to_a_built_cluster() {
    let base = main_etcd("a b c", "");
    let cases = [
        ("kubernetesVersion: 1.36.0", "kubernetes_version is 1.36.0, but the cluster runs 1.34.1"),
        (&subnet("cidr: 172.20.0.0/20"), "networking.subnet[0].cidr cannot change"),
        ("serviceClusterIPRange: 100.64.0.0/16", "networking.service_cluster_ip_range cannot"),
        (&main_etcd("a", ""), "etcd_cluster[0].member keeps 1 of the 3"),
        (&main_etcd("a x z", ""), "etcd_cluster[0].member keeps 1 of the 3"),
        (&main_etcd("a b c", "version: 3.5.31"), "etcd_cluster[0].version is 3.5.31"),
        ("etcdClusters: []", "etcd_cluster has lost main"),
    ];
    let check = |change: &str| {
        let change = if change == "{}" { "" } else { change };
        cluster_change(&completed(&base), &completed(&format!("{base}\n{change}")))
    };
    expect(&cases, check);
    for allowed in
        ["kubernetesVersion: 1.35.0", "kubernetesVersion: 1.34.0", &main_etcd("a b d e f", "")]
    {
        assert_eq!(check(allowed), []);
    }
}
