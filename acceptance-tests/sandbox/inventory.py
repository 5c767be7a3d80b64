"""Everything in the account, in a form that is the same for two accounts built alike."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .account import Account
from .call import Json, tag_map
from .services import autoscaling, balancers, compute, iam, route53, s3

# Kind, id, name and description.
Item = tuple[str, str, str, Json]

EC2_KINDS = {
    "vpc": ("Vpcs", "VpcId"),
    "dhcp-options": ("DhcpOptions", "DhcpOptionsId"),
    "subnet": ("Subnets", "SubnetId"),
    "internet-gateway": ("InternetGateways", "InternetGatewayId"),
    "egress-only-gateway": ("EgressOnlyInternetGateways", "EgressOnlyInternetGatewayId"),
    "address": ("Addresses", "AllocationId"),
    "nat-gateway": ("NatGateways", "NatGatewayId"),
    "route-table": ("RouteTables", "RouteTableId"),
    "security-group": ("SecurityGroups", "GroupId"),
    "key-pair": ("KeyPairs", "KeyPairId"),
    "volume": ("Volumes", "VolumeId"),
    "launch-template": ("LaunchTemplates", "LaunchTemplateId"),
    "network-interface": ("NetworkInterfaces", "NetworkInterfaceId"),
}
# Members that differ from run to run. User data holds certificates.
VARYING = re.compile(
    r".*(Time|Date|Timestamp|AssociationId|ClientToken|VersionNumber|IpAddressCount|RoleId)"
    r"|PublicIp|PrivateIp.*|NatGatewayAddresses|NetworkInterfaceId|InstanceProfileId|Instances"
    r"|AutoScalingGroupARN|ListenerArn|UserData|RoleLastUsed|SnapshotId|.*Ipv6CidrBlock"
    r"|SecurityGroupRule(Id|Arn)|IpPermissions.*|CallerReference|ResourceRecordSetCount"
    r"|KmsKeyId"
)


def inventory(account: Account) -> Json:
    items = [*identity_items(account), *global_items(account)]
    for region in sorted(account.regions):
        items += ec2_items(account, region)
        items += balancer_items(account, region)
        items += other_regional_items(account, region)
    names = {item_id: f"<{kind} {name}>" for kind, item_id, name, _ in items if item_id}
    ids = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def stable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: stable(item) for key, item in value.items() if not VARYING.fullmatch(key)}
        if isinstance(value, list):
            return sorted(map(stable, value), key=canonical)
        return ids.sub(lambda found: names[found[0]], value) if isinstance(value, str) else value

    listed: Json = {}
    described = [(stable(f"{kind} {name}"), stable(body)) for kind, _, name, body in items]
    for name, body in sorted(described, key=canonical):
        key, count = name, 1
        while key in listed:
            count += 1
            key = f"{name} #{count}"
        listed[key] = body
    return listed


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def ec2_items(account: Account, region: str) -> Iterator[Item]:
    def listed(kind: str) -> list[Json]:
        return list(account.ask(f"ec2:Describe{kind}", region).get(kind, []))

    # Each region gains a default VPC when it is first used, which is no change to the account.
    default = next(vpc["VpcId"] for vpc in listed("Vpcs") if vpc["IsDefault"])
    rules = listed("SecurityGroupRules")
    for kind, (plural, id_member) in EC2_KINDS.items():
        for item in listed(plural):
            item_id, tags = item[id_member], tag_map(item.get("Tags", []))
            own_name = (
                item.get("GroupName") or item.get("KeyName") or item.get("LaunchTemplateName")
            )
            name = own_name or tags.get("Name", "unnamed")
            if item.get("State") in ("deleted", "failed") or (default in str(item) and not tags):
                continue
            if kind == "volume":
                if not tags and item.get("Attachments"):
                    continue
                item.pop("Attachments", None)
            elif kind == "network-interface":
                if item.get("Attachment", {}).get("InstanceId"):
                    continue
                item = {"SubnetId": item["SubnetId"]}
            elif kind == "security-group":
                item["Rules"] = [rule for rule in rules if rule["GroupId"] == item_id]
            elif kind == "launch-template":
                latest = {"LaunchTemplateId": item_id, "Version": "$Latest"}
                item["Latest"] = compute.template_version(account, region, latest)
            yield kind, item_id, name, item
    for reservation in account.ask("ec2:DescribeInstances", region)["Reservations"]:
        for instance in reservation["Instances"]:
            if instance["State"]["Name"] != "terminated":
                name = tag_map(instance.get("Tags", [])).get("Name", "unnamed")
                body = {key: instance[key] for key in ("InstanceType", "ImageId", "State")}
                yield "instance", instance["InstanceId"], name, body


def balancer_items(account: Account, region: str) -> Iterator[Item]:
    def tags(arn: str) -> Json:
        return account.ask("elbv2:DescribeTags", region, ResourceArns=[arn])

    for item in balancers.load_balancers(account, region):
        arn, name = item["LoadBalancerArn"], item["LoadBalancerName"]
        listeners = account.ask("elbv2:DescribeListeners", region, LoadBalancerArn=arn)
        yield "load-balancer", arn, name, item | listeners | tags(arn)
        yield "load-balancer-name", item["DNSName"].lower(), name, {}
    for item in account.ask("elbv2:DescribeTargetGroups", region)["TargetGroups"]:
        arn = item["TargetGroupArn"]
        yield "target-group", arn, item["TargetGroupName"], item | tags(arn)
    for item in balancers.classic_load_balancers(account, region):
        yield "classic-load-balancer", item["DNSName"].lower(), item["LoadBalancerName"], item


def other_regional_items(account: Account, region: str) -> Iterator[Item]:
    for group in autoscaling.groups_in(account, region):
        item: dict[str, Any] = {**group.describe(), "Hooks": group.hooks}
        # As a list, it is sorted by name and not by random id.
        item["VPCZoneIdentifier"] = item["VPCZoneIdentifier"].split(",")
        yield "auto-scaling-group", "", group.name, item
    for url in account.ask("sqs:ListQueues", region).get("QueueUrls", []):
        item = account.ask("sqs:GetQueueAttributes", region, QueueUrl=url, AttributeNames=["All"])
        tags = account.ask("sqs:ListQueueTags", region, QueueUrl=url)
        yield "queue", "", url.rsplit("/")[-1], item | tags
    for rule in account.ask("events:ListRules", region)["Rules"]:
        targets = account.ask("events:ListTargetsByRule", region, Rule=rule["Name"])
        tags = account.ask("events:ListTagsForResource", region, ResourceARN=rule["Arn"])
        yield "event-rule", "", rule["Name"], rule | targets | tags


def identity_items(account: Account) -> Iterator[Item]:
    for role in account.ask("iam:ListRoles")["Roles"]:
        name = role["RoleName"]
        policies = {
            "InlinePolicies": iam.inline_policies(account, name),
            "AttachedPolicies": iam.attached_policies(account, name),
        }
        yield "role", "", name, account.ask("iam:GetRole", RoleName=name)["Role"] | policies
    for profile in account.ask("iam:ListInstanceProfiles")["InstanceProfiles"]:
        name = profile["InstanceProfileName"]
        found = account.ask("iam:GetInstanceProfile", InstanceProfileName=name)
        yield "instance-profile", "", name, found["InstanceProfile"]
    for provider in account.ask("iam:ListOpenIDConnectProviders")["OpenIDConnectProviderList"]:
        found = account.ask(
            "iam:GetOpenIDConnectProvider", OpenIDConnectProviderArn=provider["Arn"]
        )
        yield "oidc-provider", "", found["Url"], found


def global_items(account: Account) -> Iterator[Item]:
    for zone_id, zone in route53.zones(account).items():
        found = account.ask("route53:GetHostedZone", Id=zone_id)
        yield "zone", zone_id, zone["Name"], zone | {"VPCs": found.get("VPCs", [])}
        for record in route53.records(account, zone_id):
            if record["Type"] not in ("NS", "SOA"):
                # Once nodes run, the addresses are theirs.
                record.pop("ResourceRecords", None)
                yield "record", "", f"{record['Name']} {record['Type']}", record
    for bucket in s3.backend().buckets:
        for key in s3.objects(bucket):
            yield "object", "", f"s3://{bucket}/{key}", {}
