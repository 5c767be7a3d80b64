"""The work of dns-controller, and where a name leads."""

from ..account import Account
from ..call import Json
from ..services import balancers, route53
from ..services.compute import Machines


def address_records(account: Account) -> list[tuple[str, Json]]:
    return [
        (zone_id, record)
        for zone_id in route53.zones(account)
        for record in route53.records(account, zone_id)
        if record["Type"] == "A"
    ]


def publish(account: Account, config: Json, address: str) -> None:
    """Points the cluster's own records, placeholders at first, at a control-plane node."""
    cluster = config["ClusterName"]
    public = config["APIServerConfig"].get("API", {}).get("publicName", "")
    names = (public, f"api.internal.{cluster}", f"kops-controller.internal.{cluster}")
    for zone_id, record in address_records(account):
        if record["Name"] in map(route53.absolute, names) and "AliasTarget" not in record:
            record |= {"ResourceRecords": [{"Value": address}]}
            batch = {"Changes": [{"Action": "UPSERT", "ResourceRecordSet": record}]}
            account.ask("route53:ChangeResourceRecordSets", HostedZoneId=zone_id, ChangeBatch=batch)


def instances_behind(account: Account, host: str, port: int) -> set[str]:
    """The instances that a host's port reaches, by records and load balancers."""
    name, addresses = route53.absolute(host), {host}
    for _, record in address_records(account):
        if record["Name"] == route53.absolute(host):
            name = record.get("AliasTarget", {}).get("DNSName", name).removeprefix("dualstack.")
            addresses = {item["Value"] for item in record.get("ResourceRecords", [])}
    found = {m.id for m in account.state(Machines).running() if m.address in addresses}
    for region in list(account.regions):
        for balancer in balancers.load_balancers(account, region):
            if route53.absolute(balancer["DNSName"]) == name:
                found |= healthy_targets(account, region, balancer["LoadBalancerArn"], port)
        for balancer in balancers.classic_load_balancers(account, region):
            if route53.absolute(balancer["DNSName"]) == name:
                found |= {instance["InstanceId"] for instance in balancer["Instances"]}
    return found


def healthy_targets(account: Account, region: str, balancer: str, port: int) -> set[str]:
    listeners = account.ask("elbv2:DescribeListeners", region, LoadBalancerArn=balancer)[
        "Listeners"
    ]
    return {
        instance
        for listener in listeners
        if listener["Port"] == port
        for action in listener["DefaultActions"]
        for instance, state in account.state(balancers.Targets)[action["TargetGroupArn"]].items()
        if state == "healthy"
    }
