//! The other tests mean little unless the sandbox refuses what AWS refuses.

use acceptance_tests::{Principal, Sandbox};
use anyhow::Result;
use serde_json::{Value, json};

fn expect_refusal(sandbox: &Sandbox, call: &str, params: Value, code: &str) {
    let refusal = sandbox.aws(call, params).expect_err(call).to_string();
    assert!(refusal.starts_with(&format!("{code}:")), "{call}: {refusal}");
}

#[test]
fn what_is_in_use_cannot_be_deleted() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let network = sandbox.seed_network("us-east-1", "10.0.0.0/16")?;
    let before = sandbox.inventory()?;
    let address = &sandbox.aws("ec2:DescribeAddresses", json!({}))?["Addresses"][0];
    let attached =
        json!({ "Filters": [{ "Name": "attachment.vpc-id", "Values": [network.vpc_id] }] });
    let gateways = sandbox.aws("ec2:DescribeInternetGateways", attached)?;
    let gateway = &gateways["InternetGateways"][0]["InternetGatewayId"];

    for (call, params) in [
        ("ec2:DeleteVpc", json!({ "VpcId": network.vpc_id })),
        ("ec2:DeleteSubnet", json!({ "SubnetId": network.public_subnets[0].id })),
        (
            "ec2:DetachInternetGateway",
            json!({ "VpcId": network.vpc_id, "InternetGatewayId": gateway }),
        ),
    ] {
        expect_refusal(&sandbox, call, params, "DependencyViolation");
    }
    let release = json!({ "AllocationId": address["AllocationId"] });
    expect_refusal(&sandbox, "ec2:ReleaseAddress", release, "InvalidIPAddress.InUse");
    sandbox.expect_inventory(&before)
}

#[test]
fn what_is_too_large_is_refused() -> Result<()> {
    let sandbox = Sandbox::start()?;
    sandbox.seed_role("operator", Principal::Admin, None)?;

    let statement = json!({ "Effect": "Allow", "Action": "s3:*", "Resource": "x".repeat(10_240) });
    let document = json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string();
    let policy = json!({ "RoleName": "operator", "PolicyName": "big", "PolicyDocument": document });
    expect_refusal(&sandbox, "iam:PutRolePolicy", policy, "LimitExceeded");

    let data = json!({ "UserData": "AAAA".repeat(16_384 / 3 + 1) });
    let template = json!({ "LaunchTemplateName": "big", "LaunchTemplateData": data });
    expect_refusal(&sandbox, "ec2:CreateLaunchTemplate", template, "InvalidUserData.Malformed");

    let role = json!({ "RoleName": "r".repeat(65), "AssumeRolePolicyDocument": "{}" });
    expect_refusal(&sandbox, "iam:CreateRole", role, "ValidationError");
    Ok(())
}

#[test]
fn buckets_keep_their_conditions_acls_and_regions() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let object = |bucket: &str, name: &str, value: &str| -> Value {
        json!({ "Bucket": bucket, "Key": "lease", "Body": "mine", name: value })
    };

    let first = object("kops-state", "IfNoneMatch", "*");
    sandbox.aws("s3:PutObject", first.clone())?;
    expect_refusal(&sandbox, "s3:PutObject", first, "PreconditionFailed");
    let stale = object("kops-state", "IfMatch", "\"stale\"");
    expect_refusal(&sandbox, "s3:PutObject", stale, "PreconditionFailed");

    let public = object("kops-state", "ACL", "public-read");
    expect_refusal(&sandbox, "s3:PutObject", public, "AccessControlListNotSupported");
    sandbox.aws("s3:PutObject", object("kops-oidc", "ACL", "public-read"))?;

    sandbox.seed_bucket("far-away", "eu-west-1", false)?;
    let head = sandbox.aws("s3:HeadBucket", json!({ "Bucket": "far-away" }))?;
    assert_eq!(head["BucketRegion"], "eu-west-1");
    Ok(())
}

#[test]
fn accounts_are_separate_and_compare_equal_when_built_alike() -> Result<()> {
    let (one, other) = (Sandbox::start()?, Sandbox::start()?);
    let first = one.seed_network("us-east-1", "10.0.0.0/16")?;
    assert!(other.expect_inventory(&one.inventory()?).is_err());

    let second = other.seed_network("us-east-1", "10.0.0.0/16")?;
    assert_ne!(first.vpc_id, second.vpc_id);
    other.expect_inventory(&one.inventory()?)
}
