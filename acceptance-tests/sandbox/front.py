"""The AWS endpoint: who is calling, the call log, latency and faults."""

import re
import threading
import time
import traceback
from urllib.parse import urlsplit

from moto.core.request import Request

from . import emulator
from .account import Account
from .call import OUTSIDER, AwsError, Call, Json
from .emulator import Reply
from .faults import ERRORS, Fault, error_for
from .loopback import Exchange, Server
from .rates import Buckets
from .services import s3, sts

SCOPE = re.compile(r"Credential=(?P<key>\w+)/\d+/(?P<region>[^/]+)/(?P<service>[^/]+)/")
VISITOR_SCOPE = f"Credential={sts.access_key('visitor')}/0/us-east-1/sts/"
CLASSIC_BALANCER_VERSION = b"Version=2012-06-01"


class Front:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.faults: list[Fault] = []
        self.log: list[Json] = []
        self.held: list[Json] = []
        self._released = threading.Event()
        self.url = Server(self._handle).url

    def clear_faults(self) -> None:
        with self.account.lock:
            self.faults, self.held = [], []
            self._released.set()
            self._released = threading.Event()

    def _handle(self, exchange: Exchange) -> Reply | None:
        started = self.account.now()
        body = exchange.read_body()
        unsigned = VISITOR_SCOPE if b"Action=AssumeRoleWithWebIdentity" in body else ""
        scope = SCOPE.search(exchange.headers.get("Authorization", unsigned))
        if scope is None:
            return 403, {}, b"The sandbox takes only signed requests"
        service, region = scope["service"], scope["region"]
        if service == "elasticloadbalancing":
            service = "elb" if CLASSIC_BALANCER_VERSION in body else "elbv2"
        request = aws_request(exchange, f"{service}.{region}.amazonaws.com", body)
        with self.account.lock:
            action, params = emulator.decode(service, request)
            session = sts.session_of(self.account, scope["key"])
        caller = (session.principal, session.identity) if session else ("unknown", "unknown")
        call = Call(service, action, region, params, *caller)
        if call.principal == OUTSIDER:
            return self._serve(call, request, session, None, {})

        entry = vars(call) | {"write": call.write, "started": started}
        with self.account.lock:
            self.log.append(entry)
            effect = next((fault.effect for fault in self.faults if fault.strikes(call)), None)
            buckets, limited = self.account.state(Buckets), self.account.settings.rate_limits
            if limited and not buckets.admit(call, self.account.now()):
                effect = "throttle"
            held, released = self.held, self._released
        settings = self.account.settings
        if not settings.latency_only_for or call.name in settings.latency_only_for:
            time.sleep(settings.latency_ms / 1000)
        reply = None if effect == "drop" else self._serve(call, request, session, effect, entry)
        if effect == "hold":
            held.append(entry)
            released.wait()
        entry["finished"] = self.account.now()
        if effect in ("drop", "lose_reply"):
            entry["error"] = effect
            return None
        return reply

    def _serve(
        self,
        call: Call,
        request: Request,
        session: sts.Session | None,
        effect: str | None,
        entry: Json,
    ) -> Reply:
        with self.account.lock:
            try:
                sts.authorize(self.account, session, call)
                if effect in ERRORS:
                    raise error_for(effect, call)
                if call.service != "s3":
                    return emulator.encode(call, request, self.account.answer(call))
                reply = s3.answer(self.account, call, request)
                if reply[0] >= 300:
                    code = re.search(rb"<Code>(\w+)</Code>", reply[2])
                    entry["error"] = code[1].decode() if code else str(reply[0])
                return reply
            except AwsError as error:
                refusal = error
            except Exception as error:
                traceback.print_exc()
                # Not a 5xx, which clients would retry and so hide.
                refusal = AwsError("SandboxFailure", f"{call.name}: {error!r}", 400)
            entry["error"] = refusal.code
            return emulator.encode(call, request, refusal)


def aws_request(exchange: Exchange, host: str, body: bytes) -> Request:
    """The request as it would have reached AWS's own host."""
    headers = {name: value for name, value in exchange.headers.items() if name.lower() != "host"}
    url = urlsplit(exchange.path)._replace(scheme="https", netloc=host).geturl()
    return Request.from_primitives(exchange.command, url, headers, body)
