"""Cuts lists into pages. moto mostly answers in one piece, or stops short with no token."""

from functools import cache

import botocore.session

from .call import AwsError, Call, Json

# What AWS returns when no size is asked for. EC2's other lists then come whole.
PAGE_SIZES = {
    "autoscaling": 50,
    "elb": 400,
    "elbv2": 400,
    "events": 100,
    "iam": 100,
    "route53": 100,
    "sqs": 1000,
    "ec2:DescribeInstances": 1000,
    "ec2:DescribeInstanceTypes": 100,
    "ec2:DescribeLaunchTemplates": 200,
    "ec2:DescribeLaunchTemplateVersions": 200,
}
# moto puts a small limit of its own on these.
LIMITED_BY_MOTO = ("iam", "elb", "elbv2", "route53", "DescribeLaunchTemplate")
EVERYTHING = 1_000_000


@cache
def paginators(service: str) -> Json:
    loader = botocore.session.get_session().get_component("data_loader")
    found = loader.load_service_model(service, "paginators-1")["pagination"]
    # Route 53's records are paged by name, which moto does well.
    return {action: rule for action, rule in found.items() if isinstance(rule["input_token"], str)}


def whole_list(call: Call) -> Call:
    rule = paginators(call.service).get(call.action)
    if rule is None:
        return call
    limit = rule.get("limit_key")
    call = call.without(rule["input_token"], limit)
    if limit and (call.service in LIMITED_BY_MOTO or call.action.startswith(LIMITED_BY_MOTO)):
        return call.having(**{limit: EVERYTHING})
    return call


def page(call: Call, result: Json, forced_size: int | None) -> Json:
    rule = paginators(call.service).get(call.action)
    if rule is None or not isinstance(rule["result_key"], str):
        return result
    # EC2 answers a request for named things whole, and SQS pages only when given a size.
    named = any(key.endswith(("Ids", "Names", "Arns")) for key in call.params)
    asked = call.params.get(rule.get("limit_key"))
    if (named and call.service != "autoscaling") or (call.service == "sqs" and not asked):
        forced_size = None
    usual = PAGE_SIZES.get(call.name, PAGE_SIZES.get(call.service, EVERYTHING))
    size = min(int(asked or usual), forced_size or EVERYTHING)
    token = call.params.get(rule["input_token"], "page-0")
    if not token.startswith("page-"):
        raise AwsError("InvalidNextToken", f"The token '{token}' is invalid")
    start = int(token.removeprefix("page-"))
    items = result.get(rule["result_key"], [])
    more = start + size < len(items)
    result[rule["result_key"]] = items[start : start + size]
    result[rule["output_token"]] = f"page-{start + size}" if more else None
    if "more_results" in rule:
        result[rule["more_results"]] = more
    return result
