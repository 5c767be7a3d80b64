"""Rules that make calls fail. `src/faults.rs` describes them."""

import random
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .call import AwsError, Call
from .emulator import text_of

# The code and status for each effect, by service.
ERRORS = {
    "throttle": {
        "ec2": ("RequestLimitExceeded", 503),
        "s3": ("SlowDown", 503),
        "sqs": ("RequestThrottled", 400),
        "events": ("ThrottlingException", 400),
        "ssm": ("ThrottlingException", 400),
        "*": ("Throttling", 400),
    },
    "server_error": {
        "ec2": ("InternalError", 500),
        "s3": ("InternalError", 500),
        "events": ("InternalException", 500),
        "iam": ("ServiceFailure", 500),
        "*": ("InternalFailure", 500),
    },
    "deny": {
        "ec2": ("UnauthorizedOperation", 403),
        "events": ("AccessDeniedException", 400),
        "ssm": ("AccessDeniedException", 400),
        "*": ("AccessDenied", 403),
    },
}
IAM_PREFIXES = {"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing"}


def error_for(effect: str, call: Call) -> AwsError:
    code, status = ERRORS[effect].get(call.service, ERRORS[effect]["*"])
    permission = f"{IAM_PREFIXES.get(call.service, call.service)}:{call.action}"
    messages = {
        "throttle": "Rate exceeded",
        "server_error": "An internal error has occurred",
        "deny": f"User: {call.identity} is not authorized to perform: " + permission,
    }
    return AwsError(code, messages[effect], status)


@dataclass
class Fault:
    effect: str
    calls: str
    writes_only: bool
    mentioning: str
    sparing: str | None
    spares_repeats: bool
    skip: int
    times: int | None
    share: float
    seed: int

    def __post_init__(self) -> None:
        self._random = random.Random(self.seed)
        self._struck: set[tuple[str, str]] = set()

    def strikes(self, call: Call) -> bool:
        if not fnmatchcase(call.name, self.calls) or (self.writes_only and not call.write):
            return False
        text = text_of(call.params)
        if self.mentioning not in text or (self.sparing and self.sparing in text):
            return False
        if self.spares_repeats:
            self._struck ^= {(call.name, text)}
            if (call.name, text) not in self._struck:
                return False
        if self.skip:
            self.skip -= 1
            return False
        if self.times == 0 or self._random.random() >= self.share:
            return False
        if self.times:
            self.times -= 1
        return True
