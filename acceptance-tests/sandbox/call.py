"""An AWS call, apart from its wire format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from moto.core.exceptions import ServiceException

Json = dict[str, Any]

ACCOUNT_ID = "123456789012"
HOME_REGION = "us-east-1"
OUTSIDER = "user/outsider"
READ_VERBS = ("Describe", "Get", "Head", "List", "AssumeRole")


class AwsError(ServiceException):
    """A refusal. Without a status, it gets the one that AWS's model gives its code."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(code, message)
        self.http_status = status


@dataclass(frozen=True)
class Call:
    service: str
    action: str
    region: str
    params: Json
    principal: str = OUTSIDER
    identity: str = f"arn:aws:iam::{ACCOUNT_ID}:{OUTSIDER}"

    @property
    def name(self) -> str:
        return f"{self.service}:{self.action}"

    @property
    def write(self) -> bool:
        return not self.action.startswith(READ_VERBS)

    @property
    def filters(self) -> list[Json]:
        return [*self.params.get("Filters", []), *self.params.get("Filter", [])]

    def having(self, **params: Any) -> "Call":
        return replace(self, params=self.params | params)

    def without(self, *names: str) -> "Call":
        return replace(self, params={k: v for k, v in self.params.items() if k not in names})


def filters(conditions: Mapping[str, str]) -> list[Json]:
    return [{"Name": name, "Values": [value]} for name, value in conditions.items()]


def tag_map(tags: Iterable[Json]) -> dict[str, str]:
    return {tag["Key"]: tag.get("Value", "") for tag in tags}


def tag_list(tags: Mapping[str, str]) -> list[Json]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def passes_filters(call: Call, item: Json, fields: dict[str, str]) -> bool:
    """Filters by tag, and by the given fields, for the lists where moto has none."""
    tags = tag_map(item.get("Tags", []))

    def values(name: str) -> list[str]:
        if name.startswith("tag:"):
            return [tags[name[4:]]] if name[4:] in tags else []
        if name in fields:
            return [item[fields[name]]]
        if name in ("tag-key", "tag-value"):
            return list(tags if name == "tag-key" else tags.values())
        raise AwsError("InvalidParameterValue", f"The filter '{name}' is invalid")

    return all(
        any(fnmatchcase(value, want) for value in values(rule["Name"]) for want in rule["Values"])
        for rule in call.filters
    )
