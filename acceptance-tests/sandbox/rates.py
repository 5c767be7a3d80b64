"""The request rates that AWS documents, as token buckets.

EC2's lower rate for unfiltered lists is left out. Route 53 has its older, lower limit.
"""

from dataclasses import dataclass

from .call import Call

# Size and refill a second.
Rate = tuple[float, float]

EC2_ACTIONS: dict[str, Rate] = {
    "CreateNatGateway": (10, 1),
    "DeleteNatGateway": (10, 1),
    "CreateTags": (100, 10),
    "DeleteTags": (100, 10),
    "CreateLaunchTemplateVersion": (100, 5),
    "ModifyLaunchTemplate": (100, 5),
    "DeleteNetworkInterface": (100, 5),
    "CreateVolume": (100, 5),
    "DeleteVolume": (100, 5),
    "TerminateInstances": (100, 5),
}
SLOW_BALANCER_ACTIONS = ("CreateLoadBalancer", "SetSubnets")


def rates_of(call: Call) -> dict[str, Rate]:
    """The buckets that a call draws on, by name."""
    if call.service == "ec2":
        usual = (50, 5) if call.write else (100, 20)
        return {call.name: EC2_ACTIONS.get(call.action, usual)}
    if call.service in ("elb", "elbv2"):
        if call.action in SLOW_BALANCER_ACTIONS:
            category, rate = "slow", (10.0, 0.2)
        else:
            category, rate = ("write", (20, 3)) if call.write else ("read", (40, 10))
        return {call.service: (40, 10), f"{call.service} {category}": rate}
    return {"route53": (5, 5)} if call.service == "route53" else {}


@dataclass
class Bucket:
    tokens: float
    counted: float


class Buckets(dict[str, Bucket]):
    def admit(self, call: Call, now: float) -> bool:
        drawn = []
        for name, (size, refill) in rates_of(call).items():
            bucket = self.setdefault(name, Bucket(size, now))
            bucket.tokens = min(size, bucket.tokens + (now - bucket.counted) * refill)
            bucket.counted = now
            drawn.append(bucket)
        if any(bucket.tokens < 1 for bucket in drawn):
            return False
        for bucket in drawn:
            bucket.tokens -= 1
        return True
