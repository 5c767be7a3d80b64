"""Route 53 keeps names in lower case with a final dot, and applies a batch whole or not at all."""

import copy

from moto.route53.models import route53_backends

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, AwsError, Call, Json
from ..emulator import moto

handlers = Handlers()


def absolute(name: str) -> str:
    return name.lower().rstrip(".") + "."


def records(account: Account, zone_id: str) -> list[Json]:
    listing = account.ask("route53:ListResourceRecordSets", HostedZoneId=zone_id, MaxItems="100000")
    return list(listing["ResourceRecordSets"])


def zones(account: Account) -> dict[str, Json]:
    listed = account.ask("route53:ListHostedZones")["HostedZones"]
    return {zone["Id"].rsplit("/")[-1]: zone for zone in listed}


@handlers.on("route53:CreateHostedZone")
def create_zone(account: Account, call: Call) -> Json:
    reference = call.params["CallerReference"]
    if any(zone["CallerReference"] == reference for zone in zones(account).values()):
        message = f"A hosted zone has already been created with the caller reference {reference}."
        raise AwsError("HostedZoneAlreadyExists", message)
    config = call.params.get("HostedZoneConfig", {}) | {"PrivateZone": "VPC" in call.params}
    return moto(call.having(HostedZoneConfig=config))


@handlers.on("route53:ListHostedZonesByName")
def list_zones_by_name(account: Account, call: Call) -> Json:
    """The name is where the list starts, and no filter."""

    def order(name: str) -> list[str]:
        return absolute(name).split(".")[::-1]

    start = order(call.params.get("DNSName", ""))
    size = int(call.params.get("MaxItems", 100))
    listed = sorted(zones(account).values(), key=lambda zone: order(zone["Name"]))
    listed = [zone for zone in listed if order(zone["Name"]) >= start]
    result = {"HostedZones": listed[:size], "IsTruncated": len(listed) > size, "MaxItems": size}
    if following := listed[size:]:
        result["NextDNSName"] = following[0]["Name"]
        result["NextHostedZoneId"] = following[0]["Id"].rsplit("/")[-1]
    return result


@handlers.on("route53:ChangeResourceRecordSets")
def change_records(_: Account, call: Call) -> Json:
    batch = copy.deepcopy(call.params["ChangeBatch"])
    zone = route53_backends[ACCOUNT_ID]["aws"].get_hosted_zone(call.params["HostedZoneId"])
    present = {(record.name, record.type, record.set_identifier) for record in zone.rrsets}
    for change in batch["Changes"]:
        record = change["ResourceRecordSet"]
        record["Name"] = absolute(record["Name"])
        if alias := record.get("AliasTarget"):
            alias["DNSName"] = absolute(alias["DNSName"])
        exists = identity(record) in present
        if (change["Action"], exists) in (("CREATE", True), ("DELETE", False)):
            message = (
                f"[Tried to {change['Action'].lower()} resource record set "
                f"[name='{record['Name']}', type='{record['Type']}'] "
                f"but it {'already exists' if exists else 'was not found'}]"
            )
            raise AwsError("InvalidChangeBatch", message)
        (present.discard if change["Action"] == "DELETE" else present.add)(identity(record))
        if change["Action"] == "CREATE":
            # moto can refuse to create again what was deleted.
            change["Action"] = "UPSERT"
    return moto(call.having(ChangeBatch=batch))


def identity(record: Json) -> tuple[str, str, str | None]:
    return record["Name"], record["Type"], record.get("SetIdentifier")
