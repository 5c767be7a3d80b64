"""Launch templates, instances, volumes and key pairs."""

import base64
import hashlib
from dataclasses import dataclass
from unittest.mock import patch

from ..account import Account, Handlers
from ..call import AwsError, Call, Json, passes_filters, tag_list, tag_map
from ..emulator import as_bytes, moto
from . import network

handlers = Handlers()

USER_DATA_SIZE = 16_384


@dataclass
class Machine:
    """An instance that Auto Scaling launched, with what it was launched from."""

    id: str
    region: str
    zone: str
    address: str
    instance_type: str
    architecture: str
    template: Json
    tags: dict[str, str]
    user_data: bytes
    launched: float
    state: str = "running"


class Machines(dict[str, Machine]):
    def running(self) -> list[Machine]:
        return [machine for machine in self.values() if machine.state == "running"]


def template_version(account: Account, region: str, reference: Json) -> Json:
    name = {key: value for key, value in reference.items() if key != "Version"}
    versions = [reference.get("Version", "$Default")]
    found = account.ask("ec2:DescribeLaunchTemplateVersions", region, Versions=versions, **name)
    return dict(found["LaunchTemplateVersions"][0])


def security_groups(data: Json) -> list[str]:
    on_interfaces = [
        g for face in data.get("NetworkInterfaces", []) for g in face.get("Groups", [])
    ]
    return [*data.get("SecurityGroupIds", []), *on_interfaces]


def launch(
    account: Account,
    region: str,
    version: Json,
    subnet_id: str,
    instance_type: str | None,
    tags: dict[str, str],
) -> Machine:
    data = version["LaunchTemplateData"]
    instance_type = instance_type or data["InstanceType"]
    subnet = network.subnet(account, region, subnet_id)
    for specification in data.get("TagSpecifications", []):
        if specification["ResourceType"] == "instance":
            tags = tag_map(specification["Tags"]) | tags
    tags["aws:ec2launchtemplate:id"] = version["LaunchTemplateId"]
    tags["aws:ec2launchtemplate:version"] = str(version["VersionNumber"])
    # moto names a host after its IPv4 address, and fails where there is none.
    vpc = network.backend(region).get_vpc(subnet["VpcId"])
    with patch.object(vpc, "enable_dns_hostnames", False):
        [instance] = account.ask(
            "ec2:RunInstances",
            region,
            MinCount=1,
            MaxCount=1,
            InstanceType=instance_type,
            SubnetId=subnet_id,
            SecurityGroupIds=security_groups(data),
            TagSpecifications=[{"ResourceType": "instance", "Tags": tag_list(tags)}],
            **{key: data[key] for key in ("ImageId", "MetadataOptions", "UserData") if key in data},
        )["Instances"]
    machine = Machine(
        id=instance["InstanceId"],
        region=region,
        zone=subnet["AvailabilityZone"],
        address=instance.get("PrivateIpAddress", ""),
        instance_type=instance_type,
        architecture=network.backend(region).amis[data["ImageId"]].architecture,
        template={
            "LaunchTemplateId": version["LaunchTemplateId"],
            "LaunchTemplateName": version["LaunchTemplateName"],
            "Version": str(version["VersionNumber"]),
        },
        tags=tags,
        user_data=base64.b64decode(data.get("UserData", "")),
        launched=account.now(),
    )
    account.state(Machines)[machine.id] = machine
    used = {subnet_id, *security_groups(data)}
    if any(face.get("AssociatePublicIpAddress") for face in data.get("NetworkInterfaces", [])):
        used.add(f"public/{subnet['VpcId']}")
    account.state(network.Users)[machine.id] = used
    attach_etcd_volumes(account, machine)
    return machine


def attach_etcd_volumes(account: Account, machine: Machine) -> None:
    """As etcd-manager does on a control-plane node: one volume of each etcd cluster."""
    if "k8s.io/role/control-plane" not in machine.tags:
        return
    conditions = {
        "tag:KubernetesCluster": machine.tags.get("KubernetesCluster", ""),
        "availability-zone": machine.zone,
        "status": "available",
    }
    volumes = {
        key: volume["VolumeId"]
        for volume in network.describe(account, machine.region, "Volumes", conditions)
        for key in tag_map(volume["Tags"])
        if key.startswith("k8s.io/etcd/")
    }
    for letter, volume in zip("uvwxyz", volumes.values(), strict=False):
        attachment = {"VolumeId": volume, "InstanceId": machine.id, "Device": f"/dev/xvd{letter}"}
        account.ask("ec2:AttachVolume", machine.region, **attachment)


def terminate(account: Account, call: Call, instance_id: str) -> None:
    ec2 = network.backend(call.region)
    instance = ec2.get_instance(instance_id)
    if instance.state in ("shutting-down", "terminated"):
        return
    instance._state.name, instance._state.code = "shutting-down", 32
    machine = account.state(Machines).get(instance_id)
    if machine:
        machine.state = "shutting-down"

    def finish() -> None:
        ec2.terminate_instances([instance_id])
        for interface in instance.nics.values():
            ec2.enis.pop(interface.id, None)
        account.state(network.Users).pop(instance_id, None)
        if machine:
            machine.state = "terminated"

    account.later(call, finish)


@handlers.on("ec2:TerminateInstances")
def terminate_instances(account: Account, call: Call) -> Json:
    ec2 = network.backend(call.region)
    instances = [ec2.get_instance(instance_id) for instance_id in call.params["InstanceIds"]]
    changes = []
    for instance in instances:
        before = {"Name": instance._state.name, "Code": instance._state.code}
        terminate(account, call, instance.id)
        after = {"Name": instance._state.name, "Code": instance._state.code}
        changes.append({"InstanceId": instance.id, "PreviousState": before, "CurrentState": after})
    return {"TerminatingInstances": changes}


@handlers.on("ec2:CreateLaunchTemplate", "ec2:CreateLaunchTemplateVersion")
def create_template_version(_: Account, call: Call) -> Json:
    if (
        len(base64.b64decode(call.params["LaunchTemplateData"].get("UserData", "")))
        > USER_DATA_SIZE
    ):
        message = f"User data is limited to {USER_DATA_SIZE} bytes."
        raise AwsError("InvalidUserData.Malformed", message)
    return moto(call)


@handlers.on("ec2:DescribeLaunchTemplates")
def describe_templates(_: Account, call: Call) -> Json:
    """moto reports the tags that a template was created with."""
    for template in network.backend(call.region).launch_templates.values():
        template.tags = template.get_tags()
    return moto(call)


@handlers.on("ec2:DescribeLaunchTemplateVersions")
def describe_template_versions(_: Account, call: Call) -> Json:
    """moto lists the template's own tags among those of its data."""
    result = moto(call)
    for version in result["LaunchTemplateVersions"]:
        data = version["LaunchTemplateData"]
        tags = data.pop("TagSpecifications", [])
        if tags := [item for item in tags if item["ResourceType"] != "launch-template"]:
            data["TagSpecifications"] = tags
    return result


@handlers.on("ec2:ImportKeyPair")
def import_key_pair(_: Account, call: Call) -> Json:
    """An ED25519 key's fingerprint is a SHA-256, where moto gives every key an MD5."""
    result = moto(call)
    kind, key, *_comment = as_bytes(call.params["PublicKeyMaterial"]).split()
    if kind == b"ssh-ed25519":
        fingerprint = base64.b64encode(hashlib.sha256(base64.b64decode(key)).digest()).decode()
        pair = network.backend(call.region).key_pairs[result["KeyName"]]
        pair.key_fingerprint = result["KeyFingerprint"] = fingerprint
    return result


@handlers.on("ec2:DeleteKeyPair")
def delete_key_pair(account: Account, call: Call) -> Json:
    for pair in account.ask("ec2:DescribeKeyPairs", call.region)["KeyPairs"]:
        if pair["KeyPairId"] == call.params.get("KeyPairId"):
            call = call.having(KeyName=pair["KeyName"])
    return moto(call)


@handlers.on("ec2:DescribeKeyPairs")
def describe_key_pairs(_: Account, call: Call) -> Json:
    pairs = moto(call.without("Filters"))["KeyPairs"]
    fields = {"key-name": "KeyName", "key-pair-id": "KeyPairId", "fingerprint": "KeyFingerprint"}
    return {"KeyPairs": [pair for pair in pairs if passes_filters(call, pair, fields)]}
