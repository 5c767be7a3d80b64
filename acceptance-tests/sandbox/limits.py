"""The limits that AWS's API models and documentation put on any request."""

import re
from functools import cache
from typing import Any

from .call import AwsError, Call
from .emulator import operation

MAX_TAGS = 50
MAX_FILTER_VALUES = 200
# EC2 refuses a page size beside these lists of ids.
UNPAGED_IDS = ("InstanceIds", "VolumeIds", "NetworkInterfaceIds", "SecurityGroupRuleIds")


def check(call: Call) -> None:
    shape = operation(call.service, call.action).input_shape
    if shape is not None:
        check_value(call, call.params, shape, call.action)
    if call.service != "ec2":
        return
    if sum(len(c.get("Values", [])) for c in call.filters) > MAX_FILTER_VALUES:
        raise AwsError("FilterLimitExceeded", "The maximum number of filter values is 200")
    if "MaxResults" in call.params and any(call.params.get(ids) for ids in UNPAGED_IDS):
        raise AwsError("InvalidParameterCombination", "Ids cannot be used with maxResults")


def check_value(call: Call, value: Any, shape: Any, path: str) -> None:
    def refuse(constraint: str) -> AwsError:
        codes = {"ec2": "InvalidParameterValue", "events": "ValidationException"}
        code = codes.get(call.service, "ValidationError")
        return AwsError(code, f"Value at '{path}' failed to satisfy constraint: {constraint}")

    rules = shape.metadata
    size = value if isinstance(value, int) else len(value) if hasattr(value, "__len__") else None
    if size is not None and not rules.get("min", size) <= size <= rules.get("max", size):
        raise refuse(f"size from {rules.get('min', 0)} to {rules.get('max')}")
    if shape.type_name == "structure":
        for name in shape.required_members:
            if name not in value:
                raise refuse(f"{name} must not be null")
        for name, member in value.items():
            if name not in shape.members:
                raise refuse(f"there is no parameter {name}")
            check_value(call, member, shape.members[name], f"{path}.{name}")
    elif shape.type_name == "list":
        if path.endswith(".Tags") and len(value) > MAX_TAGS:
            raise AwsError("TagLimitExceeded", "A resource may have at most 50 tags")
        for item in value:
            check_value(call, item, shape.member, path)
    elif shape.type_name == "string":
        # EC2 gains instance types faster than the pinned model does.
        if "enum" in rules and value not in rules["enum"] and shape.name != "InstanceType":
            raise refuse(f"one of {rules['enum']}")
        if not pattern(rules.get("pattern", "")).search(value):
            raise refuse(f"must match {rules['pattern']}")


@cache
def pattern(java: str) -> re.Pattern[str]:
    """Python has no Unicode classes, so patterns that use them accept anything."""
    unknown = not java or "\\p" in java or "\\uD" in java
    return re.compile("" if unknown else rf"\A(?:{java})\Z")
