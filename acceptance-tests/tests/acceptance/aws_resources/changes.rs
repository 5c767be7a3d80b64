//! Each kind of resource goes through create, change, an empty plan and destroy.

use super::*;

const FIRST_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB";
const SECOND_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC";

fn certificate(sandbox: &Sandbox) -> Result<Value> {
    let upload =
        json!({ "ServerCertificateName": "api", "CertificateBody": "body", "PrivateKey": "key" });
    Ok(sandbox.aws("iam:UploadServerCertificate", upload)?["ServerCertificateMetadata"]["Arn"]
        .clone())
}

#[test]
fn groups() -> Result<()> {
    let sandbox = awkward_account()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    cluster.change(&sandbox, &format!("admin: {{publicKey: {FIRST_KEY}}}"))?;

    let more = "
cluster:
  cloudLabels: {team: blue}
  etcdClusters:
  - {name: main, etcdMembers: [{name: a, instanceGroup: control-plane, volumeSize: 40}]}
  - {name: events, etcdMembers: [{name: a, instanceGroup: control-plane}]}
nodes:
  warmPool: {minSize: 1, enableLifecycleHook: true}
  suspendProcesses: [AZRebalance]
  volumes: [{device: /dev/xvdd, size: 20, type: gp2}]
  maxInstanceLifetime: 48h
mixed:
  {role: Node, machineType: m5.large, minSize: 0, maxSize: 2, subnets: [a], maxPrice: '0.10',
   mixedInstancesPolicy: {instances: [m5.large, c5.large], onDemandAboveBase: 5}}
spot: {role: Node, machineType: m5.large, minSize: 0, maxSize: 2, subnets: [a], maxPrice: '0.10'}
";
    let writes = cluster.change(&sandbox, more)?;
    expect_among(
        &writes,
        "ModifyVolume PutWarmPool PutLifecycleHook SuspendProcesses CreateLaunchTemplateVersion",
    );
    expect_among(
        &writes,
        "CreateTags CreateOrUpdateTags TagRole TagInstanceProfile AddTags TagQueue TagResource",
    );

    let fewer = format!(
        "
admin: {{publicKey: {SECOND_KEY}}}
cluster: {{cloudLabels: null}}
nodes: {{warmPool: null, suspendProcesses: null, maxInstanceLifetime: null}}
mixed: {{mixedInstancesPolicy: null}}
spot: null"
    );
    let writes = cluster.change(&sandbox, &fewer)?;
    expect_among(
        &writes,
        "DeleteWarmPool DeleteLifecycleHook ResumeProcesses UpdateAutoScalingGroup",
    );
    expect_among(
        &writes,
        "ImportKeyPair DeleteKeyPair DeleteAutoScalingGroup DeleteLaunchTemplate",
    );
    expect_among(
        &writes,
        "DeleteTags UntagRole UntagInstanceProfile RemoveTags UntagQueue UntagResource",
    );
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn network_and_permissions() -> Result<()> {
    let sandbox = awkward_account()?;
    let document = json!({ "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "s3:ListBucket", "Resource": "*" }] });
    sandbox.aws(
        "iam:CreatePolicy",
        json!({ "PolicyName": "extra", "PolicyDocument": document.to_string() }),
    )?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    let subnets = cluster.specs["cluster"]["subnets"].clone();
    cluster.change(&sandbox, "{}")?;

    let more = r#"
cluster:
  additionalNetworkCIDRs: [172.21.0.0/16]
  subnets:
  - {name: a, zone: us-east-1a, type: Private, cidr: 172.20.32.0/19}
  - {name: utility-a, zone: us-east-1a, type: Utility, cidr: 172.20.0.0/22}
  - {name: b, zone: us-east-1b, type: Private, cidr: 172.21.32.0/19}
  - {name: utility-b, zone: us-east-1b, type: Utility, cidr: 172.21.0.0/22}
  topology: {bastion: {bastionPublicName: bastion.bank.example.com}}
  iam: {permissionsBoundary: 'arn:aws:iam::123456789012:policy/extra', useServiceAccountExternalPermissions: true}
  externalPolicies: {node: ['arn:aws:iam::123456789012:policy/extra']}
  additionalPolicies: {node: '[{"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["*"]}]'}
  serviceAccountIssuerDiscovery: {discoveryStore: 's3://kops-oidc/bank.example.com', enableAWSOIDCProvider: true}
  nodeTerminationHandler: {enableRebalanceDraining: true}
nodes: {subnets: [a, b]}
bastions: {role: Bastion, machineType: t3.medium, minSize: 1, maxSize: 1, subnets: [a]}
"#;
    let writes = cluster.change(&sandbox, more)?;
    expect_among(
        &writes,
        "AssociateVpcCidrBlock CreateNatGateway SetSubnets CreateLoadBalancer PutRule",
    );
    expect_among(
        &writes,
        "PutRolePermissionsBoundary AttachRolePolicy CreateOpenIDConnectProvider",
    );

    let writes = cluster.change(
        &sandbox,
        "cluster: {sshAccess: [10.1.0.0/16], kubernetesApiAccess: [10.1.0.0/16]}",
    )?;
    expect_among(&writes, "AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress");
    let rules = sandbox.aws("ec2:DescribeSecurityGroupRules", json!({}))?.to_string();
    assert!(!rules.contains("10.0.0.0/8"), "{rules}");

    let fewer = format!(
        "
cluster:
  {{additionalNetworkCIDRs: null, subnets: {subnets}, topology: {{bastion: null}}, iam: null, externalPolicies: null,
    additionalPolicies: null, serviceAccountIssuerDiscovery: {{enableAWSOIDCProvider: false}}, nodeTerminationHandler: null}}
nodes: {{subnets: [a]}}
bastions: null"
    );
    let writes = cluster.change(&sandbox, &fewer)?;
    expect_among(
        &writes,
        "DisassociateVpcCidrBlock DeleteSubnet DeleteNatGateway ReleaseAddress DeleteRouteTable",
    );
    expect_among(
        &writes,
        "DeleteLoadBalancer DeleteTargetGroup DeleteSecurityGroup ChangeResourceRecordSets",
    );
    expect_among(
        &writes,
        "DeleteRole DeleteInstanceProfile DetachRolePolicy DeleteOpenIDConnectProvider DeleteRule",
    );
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn api_load_balancers() -> Result<()> {
    let sandbox = awkward_account()?;
    let certificate = certificate(&sandbox)?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    let mut set = |settings: &str| {
        cluster.change(&sandbox, &format!("cluster: {{api: {{loadBalancer: {{{settings}}}}}}}"))
    };

    expect_among(&set("class: Classic")?, "ConfigureHealthCheck");
    let writes = set("idleTimeoutSeconds: 60, crossZoneLoadBalancing: true")?;
    assert_eq!(Vec::from_iter(writes), ["elb:ModifyLoadBalancerAttributes"]);
    let writes = set("class: Network, idleTimeoutSeconds: null")?;
    expect_among(
        &writes,
        "AttachLoadBalancerTargetGroups DetachLoadBalancers ChangeResourceRecordSets DeleteLoadBalancer",
    );
    expect_among(&set(&format!("sslCertificate: {certificate}"))?, "ModifyListener CreateListener");
    expect_among(
        &set("sslCertificate: null")?,
        "DeleteListener DetachLoadBalancerTargetGroups DeleteTargetGroup",
    );
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn ipv6_without_dns() -> Result<()> {
    let sandbox = awkward_account()?;
    let (empty, mut cluster) = (sandbox.inventory()?, Cluster::new(&sandbox, NAME)?);
    let ipv6 = "
cluster:
  nonMasqueradeCIDR: '::/0'
  dnsZone: null
  topology: {dns: {type: None}}
  subnets:
  - {name: a, zone: us-east-1a, type: DualStack, cidr: 172.20.32.0/19, ipv6CIDR: '/64#1'}
  - {name: only-a, zone: us-east-1a, type: Private, ipv6CIDR: '/64#1a'}
  - {name: utility-a, zone: us-east-1a, type: Utility, cidr: 172.20.0.0/22, ipv6CIDR: '/64#2'}
nodes: {subnets: [only-a], minSize: 0}
";
    expect_among(&cluster.change(&sandbox, ipv6)?, "CreateEgressOnlyInternetGateway");
    cluster.destroy(&sandbox, &empty)
}

#[test]
fn drift_is_shown_and_repaired() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    cluster.change(&sandbox, "{}")?;
    let table = id_of(&sandbox, "route-table", NAME)?;
    let role = format!("nodes.{NAME}");
    sandbox.aws(
        "ec2:DeleteRoute",
        json!({ "RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0" }),
    )?;
    sandbox.aws("iam:DeleteRolePolicy", json!({ "RoleName": role, "PolicyName": role }))?;
    sandbox.aws(
        "autoscaling:UpdateAutoScalingGroup",
        json!({ "AutoScalingGroupName": role, "MaxSize": 9 }),
    )?;

    assert!(!cluster.workspace.plan()?.changes().is_empty());
    let writes = cluster.change(&sandbox, "{}")?;
    assert_eq!(
        Vec::from_iter(writes),
        ["autoscaling:UpdateAutoScalingGroup", "ec2:CreateRoute", "iam:PutRolePolicy"]
    );
    Ok(())
}

#[test]
fn no_change_of_the_apis_names_cuts_it_off() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    cluster.change(&sandbox, "cluster: {api: {loadBalancer: {useForInternalApi: true}}}")?;
    cluster.change(&sandbox, "cluster: {api: {loadBalancer: {useForInternalApi: false}}}")?;
    let zone = zone_id(&sandbox)?;
    let records = sandbox.aws("route53:ListResourceRecordSets", json!({ "HostedZoneId": zone }))?;
    let mut records = records["ResourceRecordSets"].as_array().into_iter().flatten();
    let internal = records.find(|record| record["Name"] == format!("api.internal.{NAME}."));
    assert!(internal.is_some_and(|record| record["AliasTarget"].is_object()), "{internal:?}");

    cluster.edit("cluster: {api: {loadBalancer: null, dns: {}}}")?;
    cluster.workspace.edit("main.tf", WITHOUT_NODES, "")?;
    cluster.workspace.plan_fails(&["out of reach", "api_server"]).map(drop)
}

#[test]
fn nodes_and_controllers_get_settings_in_the_form_that_they_can_use() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let mut cluster = Cluster::new(&sandbox, NAME)?;
    let public = zone_id(&sandbox)?;
    let vpc = sandbox.seed_network("us-east-1", "10.0.0.0/16")?.vpc_id;
    let twin = json!({ "Name": "example.com", "CallerReference": "twin", "HostedZoneConfig": { "PrivateZone": true }, "VPC": { "VPCId": vpc, "VPCRegion": "us-east-1" } });
    sandbox.aws("route53:CreateHostedZone", twin)?;
    let settings = "
cluster:
  fileAssets: [{name: a, isBase64: true, content: 'YQ=='}]
  kubeAPIServer: {insecurePort: 0}
  clusterAutoscaler: {enabled: true}";
    cluster.change(&sandbox, settings)?;
    let store = sandbox.store(NAME)?;
    let config = yaml(&store["igconfig/control-plane/control-plane/nodeupconfig.yaml"]);
    assert_eq!(config["FileAssets"][0]["content"], "YQ");
    assert!(!config.to_string().contains("insecurePort"));
    let controller = &store["addons/dns-controller.addons.k8s.io/k8s-1.12.yaml"];
    assert!(controller.contains(&format!("--zone=*/{public}")), "{controller}");

    cluster.edit(
        "cluster: {clusterAutoscaler: null, addons: [{manifest: 's3://own/channel.yaml'}]}",
    )?;
    let plan = cluster.workspace.plan()?.outcome;
    assert!(plan.says("- cluster-autoscaler.addons.k8s.io keeps running"));
    assert!(plan.says("reads manifests/channels/kops-channels.yaml only when it boots"));
    Ok(())
}
