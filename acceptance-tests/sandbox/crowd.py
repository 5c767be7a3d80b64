"""Other people's roles, groups and templates, which only lengthen lists.

They are kept beside moto, whose filters would take seconds where AWS's take none.
"""

from datetime import datetime, timezone

from .call import ACCOUNT_ID, Call, Json, passes_filters

LISTS = {
    "iam:ListRoles": "Roles",
    "iam:ListInstanceProfiles": "InstanceProfiles",
    "autoscaling:DescribeAutoScalingGroups": "AutoScalingGroups",
    "ec2:DescribeLaunchTemplates": "LaunchTemplates",
}


class Crowd(list[Json]):
    def grow(self, count: int) -> None:
        self.extend(stranger(number) for number in range(len(self), len(self) + count))

    def added_to(self, call: Call, result: Json) -> Json:
        key = LISTS.get(call.name)
        by_name = any(name.endswith(("Ids", "Names")) for name in call.params)
        if not self or key is None or by_name or not passes_filters(call, self[0], {}):
            return result
        return result | {key: result.get(key, []) + self}


def stranger(number: int) -> Json:
    """Has the members of each kind; a reply keeps those of its own."""
    name = f"unrelated-{number}"
    return {
        **dict.fromkeys(("RoleName", "InstanceProfileName", "AutoScalingGroupName"), name),
        **dict.fromkeys(("RoleId", "InstanceProfileId"), f"UNRELATED{number:012}"),
        "LaunchTemplateName": name,
        "LaunchTemplateId": f"lt-{number:017x}",
        "Arn": f"arn:aws:iam::{ACCOUNT_ID}:role/{name}",
        "Path": "/",
        "Roles": [],
        "CreateDate": datetime.now(timezone.utc),
    }
