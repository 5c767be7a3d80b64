//! The cluster takes all that is its own, and nothing else.

use acceptance_tests::{Effect, Fault};

use super::*;

fn owned_tags(resource_type: &str) -> Value {
    let tags = json!([{ "Key": format!("kubernetes.io/cluster/{NAME}"), "Value": "owned" }, { "Key": "KubernetesCluster", "Value": NAME }]);
    json!([{ "ResourceType": resource_type, "Tags": tags }])
}

#[test]
fn neighbours_with_longer_names_survive() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut neighbours = [
        Cluster::new(&sandbox, "eu.bank.example.com")?,
        Cluster::new(&sandbox, "bank.example.com-b.example.com")?,
    ];
    for neighbour in &mut neighbours {
        neighbour.change(&sandbox, "{}")?;
    }
    let (before, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    cluster.change(&sandbox, "{}")?;
    cluster.destroy(&sandbox, &before)?;
    neighbours.iter().try_for_each(|neighbour| neighbour.workspace.expect_empty_plan().map(drop))
}

#[test]
fn what_controllers_make_is_no_drift_but_goes_with_the_cluster() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    cluster.change(&sandbox, "{}")?;
    let subnet = id_of(&sandbox, "subnet", &format!("utility-a.{NAME}"))?;
    let nodes = id_of(&sandbox, "security-group", &format!("nodes.{NAME}"))?;

    let group = json!({ "GroupName": "k8s-elb-a1", "Description": "x", "VpcId": id_of(&sandbox, "vpc", NAME)?, "TagSpecifications": owned_tags("security-group") });
    let group = &sandbox.aws("ec2:CreateSecurityGroup", group)?["GroupId"];
    let from_group = json!([{ "IpProtocol": "-1", "UserIdGroupPairs": [{ "GroupId": group }] }]);
    sandbox.aws(
        "ec2:AuthorizeSecurityGroupIngress",
        json!({ "GroupId": nodes, "IpPermissions": from_group }),
    )?;
    let listeners = json!([{ "Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 30080 }]);
    let tags = &owned_tags("")[0]["Tags"];
    let balancer = json!({ "LoadBalancerName": "a1", "Listeners": listeners, "Subnets": [subnet], "SecurityGroups": [group], "Tags": tags });
    sandbox.aws("elb:CreateLoadBalancer", balancer)?;
    sandbox.aws("ec2:CreateVolume", json!({ "AvailabilityZone": "us-east-1a", "Size": 1, "TagSpecifications": owned_tags("volume") }))?;
    sandbox.aws(
        "ec2:CreateNetworkInterface",
        json!({ "SubnetId": subnet, "TagSpecifications": owned_tags("network-interface") }),
    )?;
    let of_cilium = json!([{ "ResourceType": "network-interface", "Tags": [{ "Key": "KubernetesCluster", "Value": NAME }] }]);
    sandbox.aws(
        "ec2:CreateNetworkInterface",
        json!({ "SubnetId": subnet, "TagSpecifications": of_cilium }),
    )?;
    sandbox.aws(
        "ec2:CreateTags",
        json!({ "Resources": [subnet], "Tags": [{ "Key": "audited", "Value": "yes" }] }),
    )?;

    cluster.workspace.expect_empty_plan()?;
    let writes = cluster.change(&sandbox, "nodes: {maxSize: 3}")?;
    assert_eq!(Vec::from_iter(writes), ["autoscaling:UpdateAutoScalingGroup"]);
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn what_controllers_make_while_their_machines_stop_goes_too() -> Result<()> {
    let settle_ms_after = [("autoscaling:DeleteAutoScalingGroup", 600_000)].into();
    let sandbox = Sandbox::with(Settings { settle_ms_after, ..Settings::default() })?;
    let (empty, cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    cluster.workspace.apply()?;
    let waiting = Fault::new(Effect::Hold).on("ec2:DescribeInstances").mentioning("shutting-down");
    sandbox.inject(waiting.nth(2))?;
    let mut running = cluster.workspace.spawn(&["destroy", "-auto-approve"])?;
    running.wait_for_hold(&sandbox)?.context("the instances were not waited for")?;
    sandbox.aws("ec2:CreateVolume", json!({ "AvailabilityZone": "us-east-1a", "Size": 1, "TagSpecifications": owned_tags("volume") }))?;
    // An inventory finishes what AWS has under way.
    assert!(sandbox.inventory()?.keys().any(|name| name.starts_with("volume")));
    sandbox.clear_faults()?;
    running.wait()?.succeeded()?;
    sandbox.expect_inventory(&empty)
}

#[test]
fn a_load_balancer_outlasts_the_aliases_that_only_it_vouches_for() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (empty, cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    cluster.workspace.apply()?;
    let balancer = &sandbox.aws("elbv2:DescribeLoadBalancers", json!({}))?["LoadBalancers"][0];
    let target = json!({ "DNSName": balancer["DNSName"], "HostedZoneId": balancer["CanonicalHostedZoneId"], "EvaluateTargetHealth": false });
    let record = json!({ "Name": format!("other.{NAME}"), "Type": "A", "AliasTarget": target });
    let batch = json!({ "Changes": [{ "Action": "CREATE", "ResourceRecordSet": record }] });
    sandbox.aws(
        "route53:ChangeResourceRecordSets",
        json!({ "HostedZoneId": zone_id(&sandbox)?, "ChangeBatch": batch }),
    )?;

    sandbox.inject(Fault::new(Effect::Deny).on("route53:Change*").mentioning("other."))?;
    cluster.workspace.run(&["destroy", "-auto-approve"])?.failed_with(&["other."])?;
    sandbox.clear_faults()?;
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn a_shared_network_is_left_as_it_was() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let network = sandbox.seed_network("us-east-1", "172.20.0.0/16")?;
    let group = json!({ "GroupName": "brought", "Description": "x", "VpcId": network.vpc_id });
    let group = sandbox.aws("ec2:CreateSecurityGroup", group)?["GroupId"].clone();
    let rules = || {
        sandbox.aws(
            "ec2:DescribeSecurityGroupRules",
            json!({ "Filters": [{ "Name": "group-id", "Values": [group] }] }),
        )
    };
    // Other clusters read these too, so they must stay.
    for (subnets, kind, role) in [
        (&network.private_subnets, "Private", "internal-elb"),
        (&network.public_subnets, "Utility", "elb"),
    ] {
        let tags = json!([{ "Key": "SubnetType", "Value": kind }, { "Key": format!("kubernetes.io/role/{role}"), "Value": "1" }]);
        sandbox.aws("ec2:CreateTags", json!({ "Resources": [subnets[0].id], "Tags": tags }))?;
    }
    let (before, rules_before) = (sandbox.inventory()?, rules()?["SecurityGroupRules"].clone());

    let (private, public) = (&network.private_subnets[0].id, &network.public_subnets[0].id);
    let own_subnets = [
        format!("cidr: 172.20.255.0/24, egress: {}", network.nat_gateway_id),
        "cidr: 172.20.254.0/24".to_owned(),
    ];
    for [private, utility] in [own_subnets, [format!("id: {private}"), format!("id: {public}")]] {
        let shared = format!(
            "
cluster:
  networkID: {}
  subnets:
  - {{name: a, zone: us-east-1a, type: Private, {private}}}
  - {{name: utility-a, zone: us-east-1a, type: Utility, {utility}}}
nodes: {{securityGroupOverride: {group}}}",
            network.vpc_id
        );
        let mut cluster = Cluster::new(&sandbox, NAME)?;
        cluster.change(&sandbox, &shared)?;
        cluster.destroy(&sandbox, &before)?;
        assert_eq!(rules()?["SecurityGroupRules"], rules_before);
    }
    let ours = json!({ "Filters": [{ "Name": "key", "Values": [format!("kubernetes.io/cluster/{NAME}")] }, { "Name": "value", "Values": ["shared"] }] });
    assert_eq!(sandbox.aws("ec2:DescribeTags", ours)?["Tags"], json!([]));
    Ok(())
}

#[test]
fn a_blocked_destroy_names_the_blocker_and_can_be_run_again() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    let impatient = "resource \"kops_cluster\" \"this\" {\ndelete {\nwait = \"8s\"\n}\n}\n";
    cluster.workspace.write("cluster_override.tf", impatient)?;
    cluster.change(&sandbox, "{}")?;
    let interface = json!({ "SubnetId": id_of(&sandbox, "subnet", &format!("a.{NAME}"))?, "Description": "a database" });
    let id = &sandbox.aws("ec2:CreateNetworkInterface", interface)?["NetworkInterface"]["NetworkInterfaceId"];

    let blocker = [id.as_str().context("no id")?, "a database"];
    cluster.workspace.run(&["destroy", "-auto-approve"])?.failed_with(&blocker)?;
    assert!(sandbox.store(NAME)?.contains_key("config"));
    sandbox.aws("ec2:DeleteNetworkInterface", json!({ "NetworkInterfaceId": id }))?;
    cluster.destroy(&sandbox, &empty)
}
