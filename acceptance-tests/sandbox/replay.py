"""Makes the writes that another client once made, with this account's ids in place of theirs."""

import json
import re
from collections import defaultdict
from urllib.parse import urlencode

from moto.core.request import Request
from moto.core.utils import get_service_model

from . import emulator
from .account import Account
from .call import HOME_REGION, READ_VERBS, AwsError, Call, Json, filters

# What AWS chooses. The one group that matches tells the kind.
CHOSEN = re.compile(
    r"\b(dopt|eipalloc|igw|lt|nat|rtb|sg|sgr|subnet|vpc)-[0-9a-f]{17}\b"
    r"|arn:aws:elasticloadbalancing:[\w:-]+:(loadbalancer|targetgroup)/[\w/-]+"
    r"|(hostedzone)/\w+"
)
DEFAULT_RULE = re.compile(r"from-(?P<group>.+)-egress-all-0to0-(?P<range>.+)")


class Replay:
    """A recording has no replies, so each of its ids is matched with a new thing of its kind: the
    one whose creation shares most names and ids with the call, and of those the oldest."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._ours: dict[str, str] = {}
        self._made: set[str] = set()
        self._unmatched: dict[str, dict[str, set[str]]] = defaultdict(dict)
        self._note_new(account.ask("route53:ListHostedZones"), set())

    def make(self, recorded: Json) -> None:
        service, action = recorded["svc"], recorded["action"]
        if service in ("http", "s3") or recorded["status"] >= 300:
            return
        name, text = given_name(recorded["params"]), json.dumps(recorded["params"])
        clues = {name, *(found[0] for found in CHOSEN.finditer(text))} - {""}
        if action.startswith(READ_VERBS):
            # NAT gateways get ready in any order. A later write names each beside its subnet.
            for found in CHOSEN.finditer(text):
                if kind(found) not in ("nat", "sgr"):
                    self._match(found, name, clues)
            return
        params = json.loads(CHOSEN.sub(lambda found: self._match(found, name, clues), text))
        _, params = emulator.decode(service, request(service, action, params))
        self._note_new(self._account.answer(Call(service, action, HOME_REGION, params)), clues)

    def _note_new(self, reply: Json, clues: set[str]) -> None:
        for found in CHOSEN.finditer(emulator.text_of(reply)):
            if found[0] not in self._made:
                self._made.add(found[0])
                self._unmatched[kind(found)][found[0]] = clues | arn_name(found[0])

    def _match(self, found: re.Match[str], name: str, clues: set[str]) -> str:
        theirs = found[0]
        if kind(found) == "sgr":
            return default_rule(self._account, name)
        if theirs not in self._ours:
            candidates, known = self._unmatched[kind(found)], clues | arn_name(theirs)
            self._ours[theirs] = max(candidates, key=lambda ours: len(candidates[ours] & known))
            del candidates[self._ours[theirs]]
        return self._ours[theirs]


def kind(found: re.Match[str]) -> str:
    return next(group for group in found.groups() if group)


def arn_name(chosen: str) -> set[str]:
    return set(chosen.split("/")[-2:-1])


def given_name(params: Json) -> str:
    keys = (key for key, value in params.items() if key.endswith(".Key") and value == "Name")
    return next((params[key.removesuffix("Key") + "Value"] for key in keys), "")


def default_rule(account: Account, name: str) -> str:
    """kOps tags the egress rules that AWS gives a new security group."""
    if rule := DEFAULT_RULE.fullmatch(name):
        named = filters({"group-name": rule["group"]})
        group = account.ask("ec2:DescribeSecurityGroups", Filters=named)["SecurityGroups"][0]
        within = filters({"group-id": group["GroupId"]})
        listed = account.ask("ec2:DescribeSecurityGroupRules", Filters=within)
        for item in listed["SecurityGroupRules"]:
            if item["IsEgress"] and rule["range"] in (item.get("CidrIpv4"), item.get("CidrIpv6")):
                return str(item["SecurityGroupRuleId"])
    raise AwsError("InvalidSecurityGroupRuleId.NotFound", f"No rule stands for {name}")


def request(service: str, action: str, params: Json) -> Request:
    url = f"https://{service}.{HOME_REGION}.amazonaws.com"
    if service == "route53":
        return Request.from_primitives("POST", url + params["path"], {}, params["body"].encode())
    if target := get_service_model(service).metadata.get("targetPrefix"):
        body = json.dumps(params)
        headers = {"Content-Type": "application/x-amz-json-1.0"}
        headers["X-Amz-Target"] = f"{target}.{action}"
    else:
        body = urlencode(params | {"Action": action})
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return Request.from_primitives("POST", f"{url}/", headers, body.encode())
