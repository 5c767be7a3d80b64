"""Load balancers that take time, have network interfaces, and drain their targets."""

from collections import defaultdict

from moto.elbv2.models import elbv2_backends

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, AwsError, Call, Json
from ..emulator import moto
from . import network

handlers = Handlers()


class Targets(defaultdict[str, dict[str, str]]):
    """The state of each instance in each target group."""

    def __init__(self) -> None:
        super().__init__(dict)


class Addresses(dict[str, list[Json]]):
    """The subnet mappings that each balancer was created with."""


def load_balancers(account: Account, region: str) -> list[Json]:
    return list(account.ask("elbv2:DescribeLoadBalancers", region)["LoadBalancers"])


def classic_load_balancers(account: Account, region: str) -> list[Json]:
    return list(account.ask("elb:DescribeLoadBalancers", region)["LoadBalancerDescriptions"])


def name_in(call: Call) -> str:
    """A classic balancer's name, or `net/<name>/<id>`."""
    named: str = call.params.get("LoadBalancerName") or call.params["LoadBalancerArn"]
    return named.split("/", 1)[-1]


def subnets_in(call: Call) -> list[str]:
    mapped = [mapping["SubnetId"] for mapping in call.params.get("SubnetMappings", [])]
    return call.params.get("Subnets") or mapped


def occupy(account: Account, call: Call, name: str, subnet_ids: list[str]) -> None:
    """Records what a balancer uses."""
    addresses = [item.get("AllocationId") for item in call.params.get("SubnetMappings", [])]
    used = {*subnet_ids, *call.params.get("SecurityGroups", []), *filter(None, addresses)}
    if call.params.get("Scheme") != "internal":
        used.add("public/" + network.subnet(account, call.region, subnet_ids[0])["VpcId"])
    account.state(network.Users)[name] = used
    place_interfaces(account, call.region, name, subnet_ids)


def vacate(account: Account, call: Call, name: str) -> None:
    def finish() -> None:
        account.state(network.Users).pop(name, None)
        place_interfaces(account, call.region, name, [])

    account.later(call, finish)


def place_interfaces(account: Account, region: str, name: str, subnet_ids: list[str]) -> None:
    """Leaves a balancer with one network interface in each of these subnets."""
    description = f"ELB {name}"
    found = network.describe(account, region, "NetworkInterfaces", {"description": description})
    present = {item["SubnetId"]: item["NetworkInterfaceId"] for item in found}
    for subnet_id in present.keys() - subnet_ids:
        account.ask("ec2:DeleteNetworkInterface", region, NetworkInterfaceId=present[subnet_id])
    for subnet_id in subnet_ids - present.keys():
        account.ask(
            "ec2:CreateNetworkInterface", region, SubnetId=subnet_id, Description=description
        )


def require_gateway(account: Account, call: Call, subnet_ids: list[str]) -> None:
    vpc_id = network.subnet(account, call.region, subnet_ids[0])["VpcId"]
    public = call.params.get("Scheme") != "internal"
    if public and not network.has_internet_gateway(account, call.region, vpc_id):
        raise AwsError("InvalidSubnet", f"VPC {vpc_id} has no internet gateway")


@handlers.on("elbv2:CreateLoadBalancer")
def create_load_balancer(account: Account, call: Call) -> Json:
    subnet_ids = subnets_in(call)
    for other in load_balancers(account, call.region):
        if other["LoadBalancerName"] != call.params["Name"]:
            continue
        # A repeat with the same settings succeeds.
        if {zone["SubnetId"] for zone in other["AvailabilityZones"]} == set(subnet_ids):
            return {"LoadBalancers": [other]}
        raise AwsError("DuplicateLoadBalancerName", "A load balancer with the same name exists")
    require_gateway(account, call, subnet_ids)
    scheme = call.params.get("Scheme", "internet-facing")
    [created] = moto(call.without("Tags").having(Scheme=scheme))["LoadBalancers"]
    known = elbv2_backends[ACCOUNT_ID][call.region].load_balancers
    balancer = known.pop(created["LoadBalancerArn"])
    if created["Type"] == "network":
        balancer.arn = balancer.arn.replace("/app/", "/net/")
    known[balancer.arn] = balancer
    account.state(Addresses)[balancer.arn] = call.params.get("SubnetMappings", [])
    if tags := call.params.get("Tags"):
        account.ask("elbv2:AddTags", call.region, ResourceArns=[balancer.arn], Tags=tags)
    occupy(account, call, balancer.arn.split("/", 1)[1], subnet_ids)
    account.unsettle(call, balancer.arn)
    return account.ask("elbv2:DescribeLoadBalancers", call.region, LoadBalancerArns=[balancer.arn])


@handlers.on("elbv2:DescribeLoadBalancers")
def describe_load_balancers(account: Account, call: Call) -> Json:
    result = moto(call)
    for balancer in result["LoadBalancers"]:
        ready = account.is_settled(balancer["LoadBalancerArn"])
        balancer["State"] = {"Code": "active" if ready else "provisioning"}
        for zone in balancer["AvailabilityZones"]:
            zone["LoadBalancerAddresses"] = [
                {key: value for key, value in mapping.items() if key != "SubnetId"}
                for mapping in account.state(Addresses).get(balancer["LoadBalancerArn"], [])
                if mapping["SubnetId"] == zone["SubnetId"] and len(mapping) > 1
            ]
    return result


@handlers.on("elb:DescribeLoadBalancers")
def describe_classic_load_balancers(_: Account, call: Call) -> Json:
    result = moto(call)
    for balancer in result["LoadBalancerDescriptions"]:
        balancer["CanonicalHostedZoneNameID"] = "ZCLASSICEXAMPLE"
    return result


@handlers.on("elbv2:SetSubnets")
def set_subnets(account: Account, call: Call) -> Json:
    """moto insists on two zones, which AWS asks only of Application Load Balancers."""
    arn, subnet_ids = call.params["LoadBalancerArn"], subnets_in(call)

    def described() -> Json:
        found = account.ask("elbv2:DescribeLoadBalancers", call.region, LoadBalancerArns=[arn])
        return dict(found["LoadBalancers"][0])

    occupy(account, call.having(**described()), name_in(call), subnet_ids)
    subnets = [network.backend(call.region).get_subnet(item) for item in subnet_ids]
    elbv2_backends[ACCOUNT_ID][call.region].load_balancers[arn].subnets = subnets
    account.state(Addresses)[arn] = call.params.get("SubnetMappings", [])
    return {"AvailabilityZones": described()["AvailabilityZones"]}


@handlers.on("elbv2:CreateListener")
def create_listener(account: Account, call: Call) -> Json:
    """A port has one listener, which the same request returns again."""
    balancer = {"LoadBalancerArn": call.params["LoadBalancerArn"]}
    for listener in account.ask("elbv2:DescribeListeners", call.region, **balancer)["Listeners"]:
        if int(listener["Port"]) != int(call.params["Port"]):
            continue
        if any(listener[key] != call.params[key] for key in ("Protocol", "DefaultActions")):
            raise AwsError("DuplicateListener", "A listener already exists on this port")
        return {"Listeners": [listener]}
    return listeners(account, call)


@handlers.on("elbv2:ModifyListener")
def modify_listener(account: Account, call: Call) -> Json:
    """moto knows no TLS here, and keeps the certificate of a listener that drops it."""
    result = moto(call.without("Protocol", "Certificates"))
    if protocol := call.params.get("Protocol"):
        backend = elbv2_backends[ACCOUNT_ID][call.region]
        [listener] = backend.describe_listeners(None, [call.params["ListenerArn"]])
        arns = [item["CertificateArn"] for item in call.params.get("Certificates", [])]
        listener.protocol, listener.certificates = protocol, arns
        arn = {"ListenerArns": [listener.arn]}
        result = account.ask("elbv2:DescribeListeners", call.region, **arn)
    return result


@handlers.on("elbv2:DescribeListeners")
def listeners(_: Account, call: Call) -> Json:
    result = moto(call)
    for listener in result["Listeners"]:
        if listener["Protocol"] not in ("TLS", "HTTPS"):
            listener.pop("SslPolicy", None)
    return result


@handlers.on("elbv2:SetSecurityGroups", "elb:ApplySecurityGroupsToLoadBalancer")
def set_security_groups(account: Account, call: Call) -> Json:
    result = moto(call)
    used = account.state(network.Users)[name_in(call)]
    used -= {item for item in used if item.startswith("sg-")}
    used |= set(call.params["SecurityGroups"])
    return result


@handlers.on("elbv2:DeleteLoadBalancer", "elb:DeleteLoadBalancer")
def delete_load_balancer(account: Account, call: Call) -> Json:
    result = moto(call)
    vacate(account, call, name_in(call))
    return result


@handlers.on("elb:CreateLoadBalancer")
def create_classic_load_balancer(account: Account, call: Call) -> Json:
    require_gateway(account, call, call.params["Subnets"])
    result = moto(call)
    occupy(account, call, call.params["LoadBalancerName"], call.params["Subnets"])
    return result


def targets_of(account: Account, call: Call) -> dict[str, str]:
    arn = call.params["TargetGroupArn"]
    account.ask("elbv2:DescribeTargetGroups", call.region, TargetGroupArns=[arn])
    return account.state(Targets)[arn]


@handlers.on("elbv2:RegisterTargets")
def register_targets(account: Account, call: Call) -> Json:
    targets_of(account, call).update({item["Id"]: "healthy" for item in call.params["Targets"]})
    return {}


@handlers.on("elbv2:DeregisterTargets")
def deregister_targets(account: Account, call: Call) -> Json:
    targets = targets_of(account, call)
    leaving = [item["Id"] for item in call.params["Targets"] if item["Id"] in targets]
    targets.update(dict.fromkeys(leaving, "draining"))
    account.later(call, lambda: [targets.pop(target, None) for target in leaving])
    return {}


@handlers.on("elbv2:DescribeTargetHealth")
def describe_target_health(account: Account, call: Call) -> Json:
    targets = targets_of(account, call)
    asked = [item["Id"] for item in call.params.get("Targets", [])] or list(targets)
    unused = {"State": "unused", "Reason": "Target.NotRegistered"}
    return {
        "TargetHealthDescriptions": [
            {
                "Target": {"Id": target},
                "TargetHealth": {"State": targets[target]} if target in targets else unused,
            }
            for target in asked
        ]
    }
