"""The documented IAM policies, which are all that the provider may use in a test."""

import json
from pathlib import Path

from .call import Call

FOLDER = Path(__file__).parents[2] / "docs/policies"
SERVICES = {"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing"}
# The S3 calls that are not named after their permission.
RENAMED = {
    "s3:ListObjectsV2": "s3:ListBucket",
    "s3:HeadBucket": "s3:ListBucket",
    "s3:DeleteObjects": "s3:DeleteObject",
    "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
}


class Undocumented(set[str]):
    """The calls that were denied for want of a line in the policies."""


def actions_of(name: str) -> set[str]:
    statements = json.loads((FOLDER / f"{name}.json").read_text())["Statement"]
    return {action for statement in statements for action in statement["Action"]}


PLAN = actions_of("plan")
APPLY = PLAN | actions_of("apply")


def documented(call: Call, read_only: bool) -> bool:
    action = RENAMED.get(call.name, f"{SERVICES.get(call.service, call.service)}:{call.action}")
    return call.service == "sts" or action in (PLAN if read_only else APPLY)
