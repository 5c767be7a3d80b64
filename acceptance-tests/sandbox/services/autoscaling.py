"""Auto Scaling, in place of moto's, which launches within the call, reports the wrong template
version for instances, and drops several settings."""

import uuid
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timezone

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, AwsError, Call, Json, passes_filters, tag_map
from . import balancers, compute, iam, network
from .compute import Machine

handlers = Handlers()

GROUP_TAG = "aws:autoscaling:groupName"
LIFECYCLE_STATES = {"running": "InService", "stopped": "Stopped"}
HOOK_DEFAULTS = {"DefaultResult": "ABANDON", "HeartbeatTimeout": 3600}


@dataclass
class Group:
    region: str
    settings: Json
    tags: dict[str, Json] = field(default_factory=dict)
    hooks: dict[str, Json] = field(default_factory=dict)
    members: list[Machine] = field(default_factory=list)
    warm: list[Machine] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.settings["AutoScalingGroupName"])

    @property
    def template(self) -> Json:
        mixed = self.settings.get("MixedInstancesPolicy", {}).get("LaunchTemplate", {})
        return dict(mixed.get("LaunchTemplateSpecification") or self.settings["LaunchTemplate"])

    def own_call(self) -> Call:
        """Stands for what the service does by itself, which takes its usual time."""
        return Call("autoscaling", "Scale", self.region, {}, "service/autoscaling")

    def describe(self) -> Json:
        instances = [self.describe_instance(machine) for machine in self.members]
        return self.settings | {"Tags": list(self.tags.values()), "Instances": instances}

    def describe_instance(self, machine: Machine) -> Json:
        alive = machine.state in LIFECYCLE_STATES
        state = LIFECYCLE_STATES.get(machine.state, "Terminating")
        return {
            "InstanceId": machine.id,
            "InstanceType": machine.instance_type,
            "AvailabilityZone": machine.zone,
            "LifecycleState": f"Warmed:{state}" if machine in self.warm else state,
            "HealthStatus": "Healthy" if alive else "Unhealthy",
            "LaunchTemplate": machine.template,
            "ProtectedFromScaleIn": self.settings["NewInstancesProtectedFromScaleIn"],
        }


class Groups(dict[tuple[str, str], Group]):
    """By region and name."""


def invalid(message: str) -> AwsError:
    return AwsError("ValidationError", message)


def group_of(account: Account, call: Call, name: str | None = None) -> Group:
    name = name or call.params["AutoScalingGroupName"]
    if (call.region, name) not in account.state(Groups):
        raise invalid(f"AutoScalingGroup name not found - AutoScalingGroup '{name}' not found")
    return account.state(Groups)[call.region, name]


def groups_in(account: Account, region: str) -> list[Group]:
    return [group for group in account.state(Groups).values() if group.region == region]


def converge(account: Account) -> None:
    """Launches and terminates instances until each group has what it desires."""
    for key, group in list(account.state(Groups).items()):
        for machine in [m for m in group.members + group.warm if m.state == "terminated"]:
            remove(account, group, machine)
        if "Status" in group.settings:
            if not group.members and not group.warm:
                del account.state(Groups)[key]
            continue
        desired = group.settings["DesiredCapacity"]
        pool = group.settings.get("WarmPoolConfiguration")
        warm = 0
        if pool:
            prepared = pool.get("MaxGroupPreparedCapacity", -1)
            prepared = group.settings["MaxSize"] if prepared < 0 else prepared
            warm = max(prepared - desired, pool["MinSize"])
        resize(account, group, group.members, desired)
        resize(account, group, group.warm, warm)


def resize(account: Account, group: Group, machines: list[Machine], size: int) -> None:
    suspended = {process["ProcessName"] for process in group.settings["SuspendedProcesses"]}
    alive = [machine for machine in machines if machine.state in LIFECYCLE_STATES]
    if "Terminate" not in suspended:
        for machine in alive[: max(len(alive) - size, 0)]:
            compute.terminate(account, group.own_call(), machine.id)
    for _ in range(0 if "Launch" in suspended else size - len(alive)):
        try:
            machine = launch(account, group)
        except AwsError:
            # AWS keeps trying too, for instance while the template is gone.
            return
        machines.append(machine)
        if machines is group.warm:
            machine.state = "stopped"
            network.backend(group.region).stop_instances([machine.id])
        else:
            set_registered(account, group, group.settings, [machine], True)


def launch(account: Account, group: Group) -> Machine:
    subnet_ids = group.settings["VPCZoneIdentifier"].split(",")
    zones = dict(zip(subnet_ids, group.settings["AvailabilityZones"], strict=True))
    load = Counter(machine.zone for machine in group.members if machine.state == "running")
    mixed = group.settings.get("MixedInstancesPolicy", {}).get("LaunchTemplate", {})
    tags = tag_map(tag for tag in group.tags.values() if tag["PropagateAtLaunch"])
    return compute.launch(
        account,
        group.region,
        compute.template_version(account, group.region, by_id(group.template)),
        min(subnet_ids, key=lambda subnet_id: load[zones[subnet_id]]),
        next((item.get("InstanceType") for item in mixed.get("Overrides", [])), None),
        tags | {GROUP_TAG: group.name},
    )


def by_id(template: Json) -> Json:
    return {key: value for key, value in template.items() if key != "LaunchTemplateName"}


def remove(account: Account, group: Group, machine: Machine) -> None:
    (group.members if machine in group.members else group.warm).remove(machine)
    set_registered(account, group, group.settings, [machine], False)


def set_registered(
    account: Account, group: Group, attached: Json, machines: list[Machine], registered: bool
) -> None:
    for arn in attached.get("TargetGroupARNs", []):
        targets = account.state(balancers.Targets)[arn]
        for machine in machines:
            targets.pop(machine.id, None)
            if registered:
                targets[machine.id] = "healthy"
    if not attached.get("LoadBalancerNames"):
        return
    action = "RegisterInstancesWith" if registered else "DeregisterInstancesFrom"
    instances = [{"InstanceId": machine.id} for machine in machines]
    for balancer in balancers.classic_load_balancers(account, group.region):
        if (name := balancer["LoadBalancerName"]) in attached["LoadBalancerNames"]:
            account.ask(
                f"elb:{action}LoadBalancer",
                group.region,
                LoadBalancerName=name,
                Instances=instances,
            )


def checked_template(account: Account, region: str, reference: Json) -> Json:
    """AWS tries a launch, and refuses the group if that fails."""
    try:
        version = compute.template_version(account, region, reference)
        data = version["LaunchTemplateData"]
        account.ask("ec2:DescribeImages", region, ImageIds=[data["ImageId"]])
        account.ask("ec2:DescribeSecurityGroups", region, GroupIds=compute.security_groups(data))
        if "KeyName" in data:
            account.ask("ec2:DescribeKeyPairs", region, KeyNames=[data["KeyName"]])
        profile = data.get("IamInstanceProfile", {})
        name = profile.get("Name") or profile.get("Arn", "").rsplit("/")[-1]
        if name and not iam.profile_is_usable(account, name):
            raise invalid(
                f"Value ({name}) for parameter iamInstanceProfile.name is invalid. "
                "Invalid IAM Instance Profile name"
            )
    except AwsError as error:
        message = f"You must use a valid fully-formed launch template. {error.message}"
        raise invalid(message) from error
    return reference | {key: version[key] for key in ("LaunchTemplateId", "LaunchTemplateName")}


def check_attachments(account: Account, call: Call) -> None:
    try:
        if arns := call.params.get("TargetGroupARNs"):
            account.ask("elbv2:DescribeTargetGroups", call.region, TargetGroupArns=arns)
        if names := call.params.get("LoadBalancerNames"):
            account.ask("elb:DescribeLoadBalancers", call.region, LoadBalancerNames=names)
    except AwsError as error:
        raise invalid("Provided Target Groups or Load Balancers may not be valid.") from error


def changed_settings(account: Account, call: Call, before: Json) -> Json:
    changes = call.without("Tags", "LifecycleHookSpecificationList").params
    settings = before | changes
    if "LaunchTemplate" in changes and "MixedInstancesPolicy" in changes:
        raise invalid("Valid requests must contain either LaunchTemplate or MixedInstancesPolicy")
    if template := changes.get("LaunchTemplate"):
        settings["LaunchTemplate"] = checked_template(account, call.region, template)
        settings.pop("MixedInstancesPolicy", None)
    if mixed := changes.get("MixedInstancesPolicy"):
        old = before.get("MixedInstancesPolicy", {})
        template = old.get("LaunchTemplate", {}) | mixed.get("LaunchTemplate", {})
        if reference := mixed.get("LaunchTemplate", {}).get("LaunchTemplateSpecification"):
            reference = checked_template(account, call.region, reference)
            template["LaunchTemplateSpecification"] = reference
        distribution = distribution_of(old, mixed)
        policy = {"LaunchTemplate": template, "InstancesDistribution": distribution}
        settings["MixedInstancesPolicy"] = policy
        settings.pop("LaunchTemplate", None)
    if subnet_ids := changes.get("VPCZoneIdentifier"):
        subnets = [network.subnet(account, call.region, item) for item in subnet_ids.split(",")]
        settings["AvailabilityZones"] = [subnet["AvailabilityZone"] for subnet in subnets]
    if settings.get("MaxInstanceLifetime") == 0:
        del settings["MaxInstanceLifetime"]
    low, high = settings["MinSize"], settings["MaxSize"]
    if not low <= changes.get("DesiredCapacity", low) <= high:
        raise invalid(f"Desired capacity must be between the min size:{low} and max size:{high}")
    desired: int = settings.get("DesiredCapacity", 0)
    settings["DesiredCapacity"] = min(max(desired, low), high)
    return settings


def distribution_of(old: Json, new: Json) -> Json:
    distribution: Json = {
        "OnDemandAllocationStrategy": "prioritized",
        "OnDemandBaseCapacity": 0,
        "OnDemandPercentageAboveBaseCapacity": 100,
        "SpotAllocationStrategy": "lowest-price",
        **old.get("InstancesDistribution", {}),
        **new.get("InstancesDistribution", {}),
    }
    if distribution["SpotAllocationStrategy"] == "lowest-price":
        distribution.setdefault("SpotInstancePools", 2)
    else:
        distribution.pop("SpotInstancePools", None)
    return {key: value for key, value in distribution.items() if value != ""}


@handlers.on("autoscaling:CreateAutoScalingGroup")
def create_group(account: Account, call: Call) -> Json:
    name = call.params["AutoScalingGroupName"]
    if (call.region, name) in account.state(Groups):
        raise AwsError("AlreadyExists", f"AutoScalingGroup by this name already exists - {name}")
    if not {"LaunchTemplate", "MixedInstancesPolicy"} & call.params.keys():
        raise invalid("Valid requests must contain either LaunchTemplate or MixedInstancesPolicy")
    check_attachments(account, call)
    arn = f"arn:aws:autoscaling:{call.region}:{ACCOUNT_ID}:autoScalingGroup:{uuid.uuid4()}"
    defaults = {
        "AutoScalingGroupARN": f"{arn}:autoScalingGroupName/{name}",
        "CreatedTime": datetime.now(timezone.utc),
        "DefaultCooldown": 300,
        "HealthCheckType": "EC2",
        "HealthCheckGracePeriod": 0,
        "NewInstancesProtectedFromScaleIn": False,
        "TerminationPolicies": ["Default"],
        "EnabledMetrics": [],
        "SuspendedProcesses": [],
        "TargetGroupARNs": [],
        "LoadBalancerNames": [],
    }
    group = Group(call.region, changed_settings(account, call, defaults))
    for tag in call.params.get("Tags", []):
        set_tag(group, tag)
    for hook in call.params.get("LifecycleHookSpecificationList", []):
        set_hook(group, hook)
    account.state(Groups)[call.region, name] = group
    return {}


@handlers.on("autoscaling:UpdateAutoScalingGroup", "autoscaling:SetDesiredCapacity")
def update_group(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    if "Status" in group.settings:
        raise invalid(f"AutoScalingGroup {group.name} is pending delete.")
    group.settings = changed_settings(account, call.without("HonorCooldown"), group.settings)
    return {}


@handlers.on("autoscaling:DeleteAutoScalingGroup")
def delete_group(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    if (group.members or group.warm) and not call.params.get("ForceDelete"):
        message = "You cannot delete an AutoScalingGroup while there are instances still in it"
        raise AwsError("ResourceInUse", message)
    group.settings |= {"Status": "Delete in progress", "MinSize": 0, "DesiredCapacity": 0}
    for machine in group.members + group.warm:
        compute.terminate(account, call, machine.id)
    return {}


@handlers.on("autoscaling:DescribeAutoScalingGroups")
def describe_groups(account: Account, call: Call) -> Json:
    names = call.params.get("AutoScalingGroupNames")
    groups = [g.describe() for g in groups_in(account, call.region) if not names or g.name in names]
    if not call.params.get("IncludeInstances", True):
        groups = [group | {"Instances": []} for group in groups]
    return {"AutoScalingGroups": [g for g in groups if passes_filters(call, g, {})]}


@handlers.on("autoscaling:DescribeAutoScalingInstances")
def describe_instances(account: Account, call: Call) -> Json:
    asked = call.params.get("InstanceIds")
    instances = [
        instance | {"AutoScalingGroupName": group.name}
        for group in groups_in(account, call.region)
        for instance in group.describe()["Instances"]
        if not asked or instance["InstanceId"] in asked
    ]
    return {"AutoScalingInstances": instances}


@handlers.on("autoscaling:DetachInstances")
def detach_instances(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    members = {machine.id: machine for machine in group.members if machine.state == "running"}
    for instance_id in call.params["InstanceIds"]:
        if instance_id not in members:
            raise invalid(
                f"The instance {instance_id} is not part of Auto Scaling group {group.name}."
            )
    decrement(group, call, len(call.params["InstanceIds"]))
    for instance_id in call.params["InstanceIds"]:
        remove(account, group, members[instance_id])
        account.ask(
            "ec2:DeleteTags", call.region, Resources=[instance_id], Tags=[{"Key": GROUP_TAG}]
        )
    return {"Activities": []}


@handlers.on("autoscaling:TerminateInstanceInAutoScalingGroup")
def terminate_instance(account: Account, call: Call) -> Json:
    instance_id = call.params["InstanceId"]
    for group in groups_in(account, call.region):
        if any(machine.id == instance_id for machine in group.members + group.warm):
            decrement(group, call, 1)
            compute.terminate(account, call, instance_id)
            return {}
    raise invalid(f"Instance Id not found - No managed instance found for {instance_id}")


def decrement(group: Group, call: Call, count: int) -> None:
    if call.params["ShouldDecrementDesiredCapacity"]:
        if group.settings["DesiredCapacity"] - count < group.settings["MinSize"]:
            raise invalid("Decrementing the desired capacity would violate the group's min size.")
        group.settings["DesiredCapacity"] -= count


def set_tag(group: Group, tag: Json) -> None:
    owner = {"ResourceId": group.name, "ResourceType": "auto-scaling-group"}
    group.tags[tag["Key"]] = {"Value": "", "PropagateAtLaunch": True} | tag | owner


@handlers.on("autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags")
def change_tags(account: Account, call: Call) -> Json:
    for tag in call.params["Tags"]:
        if "ResourceId" not in tag or "ResourceType" not in tag:
            raise invalid("Incomplete tags information for these tags.")
        group = group_of(account, call, tag["ResourceId"])
        if call.action == "DeleteTags":
            group.tags.pop(tag["Key"], None)
        else:
            set_tag(group, tag)
    return {}


@handlers.on(
    "autoscaling:AttachLoadBalancerTargetGroups",
    "autoscaling:DetachLoadBalancerTargetGroups",
    "autoscaling:AttachLoadBalancers",
    "autoscaling:DetachLoadBalancers",
)
def change_attachments(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    attach = call.action.startswith("Attach")
    if attach:
        check_attachments(account, call)
    key = "TargetGroupARNs" if "TargetGroupARNs" in call.params else "LoadBalancerNames"
    group.settings[key] = toggled(group.settings[key], call.params[key], attach)
    set_registered(account, group, call.params, group.members, attach)
    return {}


def toggled(present: list[str], changed: list[str], on: bool) -> list[str]:
    return [item for item in present if item not in changed] + (changed if on else [])


@handlers.on("autoscaling:EnableMetricsCollection", "autoscaling:DisableMetricsCollection")
def change_metrics(account: Account, call: Call) -> Json:
    settings = group_of(account, call).settings
    present = [metric["Metric"] for metric in settings["EnabledMetrics"]]
    names = toggled(present, call.params.get("Metrics", present), call.action.startswith("Enable"))
    settings["EnabledMetrics"] = [{"Metric": name, "Granularity": "1Minute"} for name in names]
    return {}


@handlers.on("autoscaling:SuspendProcesses", "autoscaling:ResumeProcesses")
def change_processes(account: Account, call: Call) -> Json:
    settings = group_of(account, call).settings
    present = [process["ProcessName"] for process in settings["SuspendedProcesses"]]
    suspend = call.action == "SuspendProcesses"
    changed = call.params.get("ScalingProcesses", ["Launch", "Terminate"] if suspend else present)
    settings["SuspendedProcesses"] = [
        {"ProcessName": n} for n in toggled(present, changed, suspend)
    ]
    return {}


def set_hook(group: Group, hook: Json) -> None:
    name = hook["LifecycleHookName"]
    before = group.hooks.get(name, HOOK_DEFAULTS)
    group.hooks[name] = before | hook | {"AutoScalingGroupName": group.name}


@handlers.on("autoscaling:PutLifecycleHook")
def put_hook(account: Account, call: Call) -> Json:
    set_hook(group_of(account, call), call.params)
    return {}


@handlers.on("autoscaling:DeleteLifecycleHook")
def delete_hook(account: Account, call: Call) -> Json:
    if not group_of(account, call).hooks.pop(call.params["LifecycleHookName"], None):
        raise invalid(f"No Lifecycle Hook found with name '{call.params['LifecycleHookName']}'")
    return {}


@handlers.on("autoscaling:DescribeLifecycleHooks")
def describe_hooks(account: Account, call: Call) -> Json:
    hooks = group_of(account, call).hooks
    names = call.params.get("LifecycleHookNames") or hooks
    return {"LifecycleHooks": [hooks[name] for name in names if name in hooks]}


@handlers.on("autoscaling:PutWarmPool")
def put_warm_pool(account: Account, call: Call) -> Json:
    settings = group_of(account, call).settings
    pool = {"MinSize": 0, "PoolState": "Stopped"} | call.without("AutoScalingGroupName").params
    if pool.get("MaxGroupPreparedCapacity") == -1:
        del pool["MaxGroupPreparedCapacity"]
    settings["WarmPoolConfiguration"] = pool
    return {}


@handlers.on("autoscaling:DeleteWarmPool")
def delete_warm_pool(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    if group.warm and not call.params.get("ForceDelete"):
        raise AwsError("ResourceInUse", "You can't delete a warm pool that has instances")
    if not group.settings.pop("WarmPoolConfiguration", None):
        raise invalid(f"No warm pool found for group {group.name}")
    return {}


@handlers.on("autoscaling:DescribeWarmPool")
def describe_warm_pool(account: Account, call: Call) -> Json:
    group = group_of(account, call)
    instances = [group.describe_instance(machine) for machine in group.warm]
    pool = group.settings.get("WarmPoolConfiguration")
    return {"WarmPoolConfiguration": pool, "Instances": instances}
