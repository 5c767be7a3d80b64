"""One AWS account: the way each call takes, and what AWS does in the background."""

import bisect
import copy
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from . import limits, paging
from .call import HOME_REGION, OUTSIDER, AwsError, Call, Json
from .crowd import Crowd
from .emulator import moto, text_of

Handler = Callable[["Account", Call], Json]
State = TypeVar("State")

NOT_FOUND = {
    "vpc": "InvalidVpcID.NotFound",
    "subnet": "InvalidSubnetID.NotFound",
    "sg": "InvalidGroup.NotFound",
    "rtb": "InvalidRouteTableID.NotFound",
    "igw": "InvalidInternetGatewayID.NotFound",
    "dopt": "InvalidDhcpOptionsID.NotFound",
    "eipalloc": "InvalidAllocationID.NotFound",
    "vol": "InvalidVolume.NotFound",
}
EC2_ID = re.compile(r"\b([a-z]+)-[0-9a-f]{8,17}\b")


class Handlers(dict[str, Handler]):
    """The calls that the sandbox answers, or mends, itself."""

    def on(self, *names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.update(dict.fromkeys(names, handler))
            return handler

        return register


@dataclass
class Settings:
    """Described in `src/sandbox.rs`."""

    nodes: bool = False
    boot_ms: int = 0
    latency_ms: int = 0
    latency_only_for: list[str] = field(default_factory=list)
    settle_ms: int = 0
    settle_ms_after: dict[str, int] = field(default_factory=dict)
    new_ids_lag: bool = False
    rate_limits: bool = False
    page_size: int | None = None
    session_seconds: int | None = None
    least_privilege: bool = False


@dataclass
class Account:
    handlers: dict[str, Handler]
    settings: Settings = field(default_factory=Settings)
    lock: threading.RLock = field(default_factory=threading.RLock)
    regions: set[str] = field(default_factory=set)
    started: float = field(default_factory=time.monotonic)
    # Counts what may have given Auto Scaling something to do.
    changes: int = 0
    _states: dict[type, Any] = field(default_factory=dict)
    _timers: list[tuple[float, Callable[[], object]]] = field(default_factory=list)
    _unsettled: set[str] = field(default_factory=set)
    _replies: dict[tuple[str, str], tuple[Json, Json]] = field(default_factory=dict)

    def now(self) -> float:
        return time.monotonic() - self.started

    def state(self, kind: type[State]) -> State:
        """What a service keeps beside moto."""
        if kind not in self._states:
            self._states[kind] = kind()
        found: State = self._states[kind]
        return found

    def ask(self, name: str, region: str = HOME_REGION, /, **params: Any) -> Json:
        """A call by an outsider, whose lists are never cut into pages."""
        service, action = name.split(":")
        return self.answer(Call(service, action, region, params))

    def answer(self, call: Call) -> Json:
        with self.lock:
            self.regions.add(call.region)
            self.changes += call.write
            limits.check(call)
            self._refuse_new_ids(call)
            token = (call.name, call.params.get("ClientToken", ""))
            if token in self._replies:
                return self._repeat(call, *self._replies[token])
            result = self.handlers.get(call.name, pass_on)(self, paging.whole_list(call))
            if token[1]:
                self._replies[token] = (call.params, result)
            if call.principal == OUTSIDER:
                return copy.deepcopy(result)
            if call.service == "ec2":
                result = self._delay_tags(call, result)
            result = self.state(Crowd).added_to(call, result)
            return paging.page(call, dict(result), self.settings.page_size)

    def later(self, call: Call, work: Callable[[], object]) -> None:
        """Finishes a call's work in the background."""
        delay = self.settings.settle_ms_after.get(call.name, self.settings.settle_ms)
        if call.principal == OUTSIDER or not delay:
            work()
        else:
            bisect.insort(self._timers, (self.now() + delay / 1000, work), key=lambda it: it[0])

    def unsettle(self, call: Call, name: str) -> None:
        self._unsettled.add(name)
        self.later(call, lambda: self._unsettled.discard(name))

    def is_settled(self, name: str) -> bool:
        return name not in self._unsettled

    def finish_work(self, until: float) -> None:
        while self._timers and self._timers[0][0] <= until:
            self._timers.pop(0)[1]()
            self.changes += 1

    def _repeat(self, call: Call, params: Json, result: Json) -> Json:
        if params != call.params:
            raise AwsError("IdempotentParameterMismatch", "The token came with other parameters")
        return result

    def _refuse_new_ids(self, call: Call) -> None:
        if self.settings.new_ids_lag and call.service == "ec2" and call.principal != OUTSIDER:
            for found in EC2_ID.finditer(text_of(call.without("Filters").params)):
                if found[1] in NOT_FOUND and not self.is_settled(found[0]):
                    raise AwsError(NOT_FOUND[found[1]], f"The ID '{found[0]}' does not exist")

    def _delay_tags(self, call: Call, result: Json) -> Json:
        """A search by tag misses what was created a moment ago."""
        if call.action.startswith(("Create", "Allocate")) and "TagSpecifications" in call.params:
            created = next((item for item in result.values() if isinstance(item, dict)), result)
            given = text_of(call.params)
            for key, value in created.items():
                if key.endswith("Id") and EC2_ID.fullmatch(value) and value not in given:
                    self.unsettle(replace(call, action="CreateTags"), value)
                    break
        if not self._unsettled or not any(c["Name"].startswith("tag") for c in call.filters):
            return result
        return {
            key: [item for item in items if self._is_visible(item)]
            if isinstance(items, list)
            else items
            for key, items in result.items()
        }

    def _is_visible(self, item: Json) -> bool:
        return all(self.is_settled(value) for key, value in item.items() if key.endswith("Id"))


def pass_on(_: Account, call: Call) -> Json:
    return moto(call)
