"""Where moto departs from AWS's documentation, the handlers here put it right."""

from ..account import Handler
from . import autoscaling, balancers, compute, iam, network, route53, sqs, ssm, sts

HANDLERS: dict[str, Handler] = {
    name: handler
    for service in (autoscaling, balancers, compute, iam, network, route53, sqs, ssm, sts)
    for name, handler in service.handlers.items()
}
