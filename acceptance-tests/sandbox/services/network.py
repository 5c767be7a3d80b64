"""VPCs and what is in them: fields that moto drops, and deletes that AWS refuses."""

import copy
from collections import defaultdict
from typing import Any

from moto.ec2.models import ec2_backends

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, AwsError, Call, Json, filters, passes_filters
from ..emulator import moto

handlers = Handlers()

HOSTNAME_OPTIONS = {
    "PrivateDnsHostnameTypeOnLaunch": "HostnameType",
    "EnableResourceNameDnsARecordOnLaunch": "EnableResourceNameDnsARecord",
    "EnableResourceNameDnsAAAARecordOnLaunch": "EnableResourceNameDnsAAAARecord",
}
NAT_GATEWAY_FILTERS = {
    "nat-gateway-id": "NatGatewayId",
    "state": "State",
    "subnet-id": "SubnetId",
    "vpc-id": "VpcId",
}
RESOURCE_TYPES = {"vpc-elastic-ip": "elastic-ip", "nat-gateway": "natgateway"}
PROTOCOLS_WITH_PORTS = ("tcp", "udp", "icmp", "icmpv6", "6", "17", "1", "58")


class SubnetAttributes(defaultdict[str, Json]):
    def __init__(self) -> None:
        options = dict.fromkeys(HOSTNAME_OPTIONS.values(), False) | {"HostnameType": "ip-name"}
        super().__init__(
            lambda: {"EnableDns64": False, "PrivateDnsNameOptionsOnLaunch": dict(options)}
        )


class Users(dict[str, set[str]]):
    """The ids that each instance, NAT gateway and load balancer keeps from being deleted.

    One with a public address also holds `public/<vpc id>`.
    """

    def refuse_if_used(self, used: str, code: str = "DependencyViolation") -> None:
        if any(used in ids for ids in self.values()):
            raise in_use(used.removeprefix("public/"), code)


def in_use(resource: str, code: str = "DependencyViolation") -> AwsError:
    return AwsError(code, f"The resource '{resource}' has dependencies and cannot be deleted.")


def backend(region: str) -> Any:
    return ec2_backends[ACCOUNT_ID][region]


def describe(account: Account, region: str, kind: str, conditions: dict[str, str]) -> list[Json]:
    return list(account.ask(f"ec2:Describe{kind}", region, Filters=filters(conditions))[kind])


def subnet(account: Account, region: str, subnet_id: str) -> Json:
    return dict(account.ask("ec2:DescribeSubnets", region, SubnetIds=[subnet_id])["Subnets"][0])


def has_internet_gateway(account: Account, region: str, vpc_id: str) -> bool:
    return bool(describe(account, region, "InternetGateways", {"attachment.vpc-id": vpc_id}))


@handlers.on("ec2:ModifySubnetAttribute")
def modify_subnet(account: Account, call: Call) -> Json:
    changes = call.without("SubnetId").params
    if len(changes) != 1:
        raise AwsError(
            "InvalidParameterCombination", "Only one attribute can be modified at a time"
        )
    subnet(account, call.region, call.params["SubnetId"])
    attributes = account.state(SubnetAttributes)[call.params["SubnetId"]]
    [(name, value)] = changes.items()
    value = value["Value"] if isinstance(value, dict) else value
    if name in HOSTNAME_OPTIONS:
        attributes["PrivateDnsNameOptionsOnLaunch"][HOSTNAME_OPTIONS[name]] = value
    else:
        attributes[name] = value
    return {}


@handlers.on("ec2:DescribeSubnets")
def describe_subnets(account: Account, call: Call) -> Json:
    return {"Subnets": [mended_subnet(account, item) for item in moto(call)["Subnets"]]}


@handlers.on("ec2:CreateSubnet")
def create_subnet(account: Account, call: Call) -> Json:
    return {"Subnet": mended_subnet(account, moto(call)["Subnet"])}


def mended_subnet(account: Account, item: Json) -> Json:
    for association in item["Ipv6CidrBlockAssociationSet"]:
        association["Ipv6CidrBlockState"] = {"State": "associated"}
    if item.get("Ipv6Native"):
        item["AvailableIpAddressCount"] = 0
    return item | account.state(SubnetAttributes)[item["SubnetId"]]


@handlers.on("ec2:CreateDhcpOptions")
def create_dhcp_options(account: Account, call: Call) -> Json:
    options = moto(call)["DhcpOptions"]
    for specification in call.params.get("TagSpecifications", []):
        options["Tags"] = tags = specification["Tags"]
        account.ask("ec2:CreateTags", call.region, Resources=[options["DhcpOptionsId"]], Tags=tags)
    return {"DhcpOptions": options}


@handlers.on("ec2:DescribeNatGateways", "ec2:DescribeEgressOnlyInternetGateways")
def describe_gateways(_: Account, call: Call) -> Json:
    kind = call.action.removeprefix("Describe")
    gateways = moto(call.without("Filter", "Filters"))[kind]
    return {kind: [item for item in gateways if passes_filters(call, item, NAT_GATEWAY_FILTERS)]}


@handlers.on("ec2:DeleteSubnet")
def delete_subnet(account: Account, call: Call) -> Json:
    subnet_id = call.params["SubnetId"]
    account.state(Users).refuse_if_used(subnet_id)
    if describe(account, call.region, "NetworkInterfaces", {"subnet-id": subnet_id}):
        raise in_use(subnet_id)
    for association in route_table_associations(account, call.region, subnet_id):
        account.ask("ec2:DisassociateRouteTable", call.region, AssociationId=association)
    return moto(call)


def route_table_associations(account: Account, region: str, subnet_id: str) -> list[str]:
    return [
        association["RouteTableAssociationId"]
        for table in describe(account, region, "RouteTables", {"association.subnet-id": subnet_id})
        for association in table["Associations"]
        if association.get("SubnetId") == subnet_id
    ]


@handlers.on("ec2:DeleteVpc")
def delete_vpc(account: Account, call: Call) -> Json:
    vpc_id = call.params["VpcId"]
    groups = describe(account, call.region, "SecurityGroups", {"vpc-id": vpc_id})
    exits = account.ask("ec2:DescribeEgressOnlyInternetGateways", call.region)
    if (
        len(groups) > 1
        or has_internet_gateway(account, call.region, vpc_id)
        or vpc_id in str(exits)
        or describe(account, call.region, "Subnets", {"vpc-id": vpc_id})
        or len(describe(account, call.region, "RouteTables", {"vpc-id": vpc_id})) > 1
    ):
        raise in_use(vpc_id)
    # moto would delete the DHCP options with the VPC, and keep its default security group.
    account.ask("ec2:AssociateDhcpOptions", call.region, VpcId=vpc_id, DhcpOptionsId="default")
    result = moto(call)
    backend(call.region).groups.pop(vpc_id, None)
    return result


@handlers.on("ec2:DeleteDhcpOptions")
def delete_dhcp_options(account: Account, call: Call) -> Json:
    options_id = call.params["DhcpOptionsId"]
    options = backend(call.region).dhcp_options_sets
    if options_id not in options:
        message = f"The dhcpOptions ID '{options_id}' does not exist"
        raise AwsError("InvalidDhcpOptionsID.NotFound", message)
    vpcs = describe(account, call.region, "Vpcs", {})
    if any(vpc.get("DhcpOptionsId") == options_id for vpc in vpcs):
        raise in_use(options_id)
    del options[options_id]
    return {}


@handlers.on("ec2:DetachInternetGateway")
def detach_internet_gateway(account: Account, call: Call) -> Json:
    account.state(Users).refuse_if_used(f"public/{call.params['VpcId']}")
    return moto(call)


@handlers.on("ec2:ReleaseAddress")
def release_address(account: Account, call: Call) -> Json:
    account.state(Users).refuse_if_used(call.params["AllocationId"], "InvalidIPAddress.InUse")
    return moto(call)


@handlers.on("ec2:CreateNatGateway")
def create_nat_gateway(account: Account, call: Call) -> Json:
    """AWS accepts a gateway that cannot work, and fails it later."""
    subnet_id, address = call.params["SubnetId"], call.params.get("AllocationId", "")
    vpc_id = subnet(account, call.region, subnet_id)["VpcId"]
    users = account.state(Users)
    works = not address or (
        has_internet_gateway(account, call.region, vpc_id)
        and not any(address in ids for ids in users.values())
    )
    result = moto(call)
    gateway_id = result["NatGateway"]["NatGatewayId"]
    gateway = backend(call.region).nat_gateways[gateway_id]
    gateway.state = result["NatGateway"]["State"] = "pending"
    users[gateway_id] = {subnet_id, address, f"public/{vpc_id}"}

    def finish() -> None:
        if gateway.state == "pending" and works:
            gateway.state = "available"
        elif gateway.state == "pending":
            end_nat_gateway(account, call.region, gateway_id, "failed")

    account.later(call, finish)
    return result


@handlers.on("ec2:DeleteNatGateway")
def delete_nat_gateway(account: Account, call: Call) -> Json:
    gateway_id = call.params["NatGatewayId"]
    gateway = backend(call.region).nat_gateways.get(gateway_id)
    if gateway is None:
        raise AwsError("NatGatewayNotFound", f"NAT gateway {gateway_id} was not found")
    if gateway.state != "deleted":
        gateway.state = "deleting"
        account.later(call, lambda: end_nat_gateway(account, call.region, gateway_id, "deleted"))
    return {"NatGatewayId": gateway_id}


def end_nat_gateway(account: Account, region: str, gateway_id: str, state: str) -> None:
    ec2 = backend(region)
    gateway = ec2.nat_gateways[gateway_id]
    gateway.state = state
    account.state(Users).pop(gateway_id, None)
    interface = gateway._eni
    ec2.enis.pop(interface.id, None)
    for address in ec2.addresses:
        if address.eni is interface:
            address.eni = address.association_id = None


@handlers.on("ec2:CreateRoute", "ec2:ReplaceRoute")
def set_route(account: Account, call: Call) -> Json:
    if gateway_id := call.params.get("NatGatewayId"):
        gateway = backend(call.region).nat_gateways.get(gateway_id)
        if gateway is None or gateway.state != "available":
            message = f"The nat gateway ID '{gateway_id}' does not exist"
            raise AwsError("InvalidNatGatewayID.NotFound", message)
    transit = call.params.get("TransitGatewayId")
    if transit and transit not in backend(call.region).transit_gateways:
        message = f"The transitGateway ID '{transit}' does not exist"
        raise AwsError("InvalidTransitGatewayID.NotFound", message)
    gateway_id = call.params.get("GatewayId", "")
    if (
        gateway_id.startswith("igw-")
        and not backend(call.region).get_internet_gateway(gateway_id).vpc
    ):
        message = f"route table and network gateway {gateway_id} belong to different networks"
        raise AwsError("InvalidParameterValue", message)
    return moto(call)


@handlers.on("ec2:DescribeRouteTables")
def describe_route_tables(_: Account, call: Call) -> Json:
    result = moto(call)
    gateways = backend(call.region).nat_gateways
    for table in result["RouteTables"]:
        for route in table["Routes"]:
            if "NatGatewayId" in route and gateways[route["NatGatewayId"]].state != "available":
                route["State"] = "blackhole"
    return result


@handlers.on("ec2:DescribeNetworkInterfaces")
def describe_network_interfaces(account: Account, call: Call) -> Json:
    """moto cannot filter interfaces by their address."""
    by_address = [rule for rule in call.filters if rule["Name"].startswith("association.")]
    others = [rule for rule in call.filters if rule not in by_address]
    interfaces = moto(call.having(Filters=others))["NetworkInterfaces"]
    if by_address:
        rules = [rule | {"Name": rule["Name"].removeprefix("association.")} for rule in by_address]
        addresses = account.ask("ec2:DescribeAddresses", call.region, Filters=rules)["Addresses"]
        holders = {address.get("NetworkInterfaceId") for address in addresses}
        interfaces = [item for item in interfaces if item["NetworkInterfaceId"] in holders]
    return {"NetworkInterfaces": interfaces}


@handlers.on("ec2:DescribeTags")
def describe_tags(_: Account, call: Call) -> Json:
    result = moto(call)
    for tag in result["Tags"]:
        tag["ResourceType"] = RESOURCE_TYPES.get(tag["ResourceType"], tag["ResourceType"])
    return result


@handlers.on("ec2:DeleteSecurityGroup")
def delete_security_group(account: Account, call: Call) -> Json:
    group_id = call.params["GroupId"]
    account.state(Users).refuse_if_used(group_id)
    for rule in describe(account, call.region, "SecurityGroupRules", {}):
        if rule.get("ReferencedGroupInfo", {}).get("GroupId") == group_id != rule["GroupId"]:
            raise in_use(group_id)
    if describe(account, call.region, "NetworkInterfaces", {"group-id": group_id}):
        raise in_use(group_id)
    return moto(call)


@handlers.on(
    "ec2:AuthorizeSecurityGroupIngress",
    "ec2:AuthorizeSecurityGroupEgress",
    "ec2:RevokeSecurityGroupIngress",
    "ec2:RevokeSecurityGroupEgress",
)
def change_rules(account: Account, call: Call) -> Json:
    """AWS ignores the ports of other protocols, where moto cannot do without them."""
    if "IpPermissions" not in call.params:
        return moto(call)
    permissions = copy.deepcopy(call.params["IpPermissions"])
    for permission in permissions:
        if permission["IpProtocol"] not in (*PROTOCOLS_WITH_PORTS, "-1"):
            permission.update(FromPort=-1, ToPort=-1)
    group = {"group-id": call.params["GroupId"]}
    before = describe(account, call.region, "SecurityGroupRules", group)
    moto(call.having(IpPermissions=permissions))
    # moto's reply has the rules of the last permission alone.
    after = describe(account, call.region, "SecurityGroupRules", group)
    return {"Return": True, "SecurityGroupRules": [rule for rule in after if rule not in before]}
