"""Users, role sessions, trust policies and what each principal may do."""

import json
import secrets
import time
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any
from urllib.parse import unquote

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, OUTSIDER, AwsError, Call, Json
from ..faults import error_for
from ..permissions import Undocumented, documented

handlers = Handlers()

USERS = ("admin", "read-only", "visitor", "outsider")
SECRET_KEY = "sandbox"
ONE_HOUR = 3600


@dataclass(frozen=True)
class Session:
    principal: str
    identity: str
    expires: float = float("inf")


class Sessions(dict[str, Session]):
    """By access key."""

    def __init__(self) -> None:
        super().__init__({access_key(u): Session(f"user/{u}", user_arn(u)) for u in USERS})


def access_key(user: str) -> str:
    return "SANDBOX" + user.upper().replace("-", "")


def user_arn(user: str) -> str:
    return f"arn:aws:iam::{ACCOUNT_ID}:user/{user}"


def session_of(account: Account, key: str) -> Session | None:
    return account.state(Sessions).get(key)


def authorize(account: Account, session: Session | None, call: Call) -> None:
    if session is None:
        codes = {"ec2": "AuthFailure", "s3": "InvalidAccessKeyId"}
        code = codes.get(call.service, "InvalidClientTokenId")
        raise AwsError(code, "The security token included in the request is invalid", 403)
    if session.expires < account.now():
        code = "RequestExpired" if call.service == "ec2" else "ExpiredToken"
        raise AwsError(code, "The security token included in the request is expired", 400)
    read_only = session.principal.endswith("/read-only")
    if (read_only and call.write) or (
        session.principal == "user/visitor" and call.service != "sts"
    ):
        raise error_for("deny", call)
    is_limited = account.settings.least_privilege and session.principal != OUTSIDER
    if is_limited and not documented(call, read_only):
        account.state(Undocumented).add(call.name)
        raise error_for("deny", call)


@handlers.on("sts:GetCallerIdentity")
def get_caller_identity(_: Account, call: Call) -> Json:
    return {"Account": ACCOUNT_ID, "Arn": call.identity, "UserId": "SANDBOX"}


@handlers.on("sts:AssumeRole")
def assume_role(account: Account, call: Call) -> Json:
    arn, session_name = call.params["RoleArn"], call.params["RoleSessionName"]
    roles = {role["Arn"]: role for role in account.ask("iam:ListRoles")["Roles"]}
    caller = call.identity
    chained = ":assumed-role/" in caller
    names = {caller, "*", ACCOUNT_ID, f"arn:aws:iam::{ACCOUNT_ID}:root"}
    if chained:
        names |= {arn for arn, role in roles.items() if role["RoleName"] == caller.split("/")[1]}
    role = roles.get(arn)
    if role is None or not trusts(role, names, call.params.get("ExternalId")):
        message = f"User: {caller} is not authorized to perform: sts:AssumeRole on resource: {arn}"
        raise AwsError("AccessDenied", message, 403)
    seconds = call.params.get("DurationSeconds", ONE_HOUR)
    if seconds > (ONE_HOUR if chained else role.get("MaxSessionDuration", ONE_HOUR)):
        message = "The requested DurationSeconds exceeds the MaxSessionDuration set for this role."
        raise AwsError("ValidationError", message)
    return start_session(account, role, session_name, seconds)


@handlers.on("sts:AssumeRoleWithWebIdentity")
def assume_role_with_web_identity(account: Account, call: Call) -> Json:
    """Any role takes the one token."""
    if call.params["WebIdentityToken"] != SECRET_KEY:
        raise AwsError("InvalidIdentityToken", "The token could not be validated")
    role = account.ask("iam:GetRole", RoleName=call.params["RoleArn"].rsplit("/")[-1])["Role"]
    return start_session(account, role, call.params["RoleSessionName"], ONE_HOUR)


def start_session(account: Account, role: Json, session_name: str, seconds: int) -> Json:
    seconds = account.settings.session_seconds or seconds
    key = "SESSION" + secrets.token_hex(6).upper()
    identity = f"arn:aws:sts::{ACCOUNT_ID}:assumed-role/{role['RoleName']}/{session_name}"
    session = Session(f"role/{role['RoleName']}", identity, account.now() + seconds)
    account.state(Sessions)[key] = session
    return {
        "AssumedRoleUser": {"Arn": identity, "AssumedRoleId": f"{role['RoleId']}:{session_name}"},
        "Credentials": {
            "AccessKeyId": key,
            "SecretAccessKey": SECRET_KEY,
            "SessionToken": secrets.token_hex(16),
            "Expiration": datetime.fromtimestamp(time.time() + seconds, timezone.utc),
        },
    }


def trusts(role: Json, caller_names: set[str], external_id: str | None) -> bool:
    policy = json.loads(unquote(role["AssumeRolePolicyDocument"]))
    effects = set()
    for statement in one_or_many(policy["Statement"]):
        principal = statement.get("Principal", {})
        trusted = [principal] if principal == "*" else one_or_many(principal.get("AWS", []))
        expected = statement.get("Condition", {}).get("StringEquals", {}).get("sts:ExternalId")
        if caller_names.intersection(trusted) and expected in (None, external_id):
            effects.add(statement["Effect"])
    return effects == {"Allow"}


def one_or_many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
