"""What an account holds before any cluster does."""

import hashlib
import ipaddress
import json
from datetime import datetime
from typing import Any

from moto.core.routing import get_service_router
from moto.ec2.models import amis

from . import paging
from .account import Account
from .call import HOME_REGION, Json, tag_list
from .crowd import Crowd
from .emulator import RESPONDERS
from .services import network, route53, s3, ssm, sts

STATE_BUCKET = "kops-state"
CANONICAL = "099720109477"
# Folder, code name, version and build date. The newest of each is a kOps release's default.
UBUNTU_BUILDS = [
    ("hvm-ssd", "focal", "20.04", "20250624"),
    ("hvm-ssd", "jammy", "22.04", "20260410"),
    ("hvm-ssd-gp3", "noble", "24.04", "20260218"),
]


def seed_account(account: Account) -> None:
    seed_images(account)
    s3.create_bucket(STATE_BUCKET, HOME_REGION, public=False)
    s3.create_bucket("kops-oidc", HOME_REGION, public=True)
    account.ask("route53:CreateHostedZone", Name="example.com.", CallerReference="sandbox")
    # What is loaded now, every fork gets for free.
    account.ask("ec2:DescribeInstanceTypes", InstanceTypes=["t3.medium"])
    account.ask("iam:ListRoles")
    for service in (*RESPONDERS, "autoscaling", "s3", "ssm", "sts"):
        get_service_router(service)
        paging.paginators(service)


def seed_images(account: Account) -> None:
    """Replaces the images that moto gives each region when it is first used."""
    images = []
    for folder, code_name, version, date in UBUNTU_BUILDS:
        for architecture, ec2_architecture in (("amd64", "x86_64"), ("arm64", "arm64")):
            name = (
                f"ubuntu/images/{folder}/ubuntu-{code_name}-{version}-{architecture}-server-{date}"
            )
            image_id = "ami-" + hashlib.sha256(name.encode()).hexdigest()[:17]
            images.append(
                {
                    "ami_id": image_id,
                    "name": name,
                    "owner_id": CANONICAL,
                    "architecture": ec2_architecture,
                    "creation_date": datetime.strptime(date, "%Y%m%d"),
                    "public": True,
                    "root_device_type": "ebs",
                    "virtualization_type": "hvm",
                }
            )
            volume = "ebs-gp3" if folder.endswith("gp3") else "ebs-gp2"
            parameter = f"server/{version}/stable/current/{architecture}/hvm/{volume}/ami-id"
            account.state(ssm.Parameters)[f"/aws/service/canonical/ubuntu/{parameter}"] = image_id
    amis.AMIS[:] = images


def seed_image(image_id: str) -> None:
    backend = network.backend(HOME_REGION)
    image: Json = {**amis.AMIS[0], "ami_id": image_id, "name": image_id}
    backend.amis[image_id] = amis.Ami(backend, **image)


def seed_crowd(account: Account, count: int) -> None:
    account.state(Crowd).grow(count)
    address = {"Type": "A", "TTL": 60, "ResourceRecords": [{"Value": "192.0.2.1"}]}
    # Half sort before any cluster's name, and half after.
    names = [f"{'az'[number % 2]}{number}.example.com." for number in range(count)]
    changes = [{"Action": "CREATE", "ResourceRecordSet": address | {"Name": n}} for n in names]
    [zone] = route53.zones(account)
    for start in range(0, count, 500):
        batch = {"Changes": changes[start : start + 500]}
        account.ask("route53:ChangeResourceRecordSets", HostedZoneId=zone, ChangeBatch=batch)


def seed_role(account: Account, name: str, user: str, external_id: str | None) -> str:
    trust: Json = {
        "Effect": "Allow",
        "Action": "sts:AssumeRole",
        "Principal": {"AWS": sts.user_arn(user)},
    }
    if external_id:
        trust["Condition"] = {"StringEquals": {"sts:ExternalId": external_id}}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [trust]})
    created = account.ask("iam:CreateRole", RoleName=name, AssumeRolePolicyDocument=policy)
    return str(created["Role"]["Arn"])


def seed_network(account: Account, region: str, cidr: str) -> Json:
    def ec2(action: str, **params: Any) -> Json:
        return account.ask(f"ec2:{action}", region, **params)

    def create(kind: str, name: str, **params: Any) -> str:
        created_id = str(ec2(f"Create{kind}", **params)[kind][f"{kind}Id"])
        ec2("CreateTags", Resources=[created_id], Tags=tag_list({"Name": f"{name} of {cidr}"}))
        return created_id

    def create_subnets(tier: str, **gateway: str) -> list[Json]:
        subnets = []
        for zone in (region + letter for letter in "abc"):
            block = str(next(blocks))
            place = {"VpcId": vpc, "CidrBlock": block, "AvailabilityZone": zone}
            subnet = create("Subnet", f"{tier} {zone}", **place)
            subnets.append({"id": subnet, "cidr_block": block, "availability_zone": zone})
        table = create("RouteTable", tier, VpcId=vpc)
        ec2("CreateRoute", RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", **gateway)
        for created in subnets:
            ec2("AssociateRouteTable", RouteTableId=table, SubnetId=created["id"])
        return subnets

    # Six sixteenths are used, which leaves the upper half free for a cluster's own subnets.
    blocks = ipaddress.ip_network(cidr).subnets(prefixlen_diff=4)
    vpc = create("Vpc", "network", CidrBlock=cidr)
    ec2("ModifyVpcAttribute", VpcId=vpc, EnableDnsHostnames={"Value": True})
    gateway = create("InternetGateway", "gateway")
    ec2("AttachInternetGateway", InternetGatewayId=gateway, VpcId=vpc)
    public = create_subnets("public", GatewayId=gateway)
    address = ec2("AllocateAddress", Domain="vpc")["AllocationId"]
    nat = create("NatGateway", "nat", SubnetId=public[0]["id"], AllocationId=address)
    return {
        "vpc_id": vpc,
        "nat_gateway_id": nat,
        "public_subnets": public,
        "private_subnets": create_subnets("private", NatGatewayId=nat),
    }
