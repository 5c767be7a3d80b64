"""IAM's size quotas, its thin listings, and the time that a new profile takes to reach EC2."""

from urllib.parse import unquote

from moto.iam.models import iam_backends

from ..account import Account, Handlers
from ..call import ACCOUNT_ID, AwsError, Call, Json
from ..emulator import moto

handlers = Handlers()

INLINE_POLICIES_SIZE = 10_240
TRUST_POLICY_SIZE = 2_048
MANAGED_POLICIES_PER_ROLE = 10


def size(policy: str) -> int:
    return len("".join(policy.split()))


def inline_policies(account: Account, role: str) -> dict[str, str]:
    def document(name: str) -> str:
        found = account.ask("iam:GetRolePolicy", RoleName=role, PolicyName=name)
        return unquote(found["PolicyDocument"])

    names = account.ask("iam:ListRolePolicies", RoleName=role)["PolicyNames"]
    return {name: document(name) for name in names}


def attached_policies(account: Account, role: str) -> list[str]:
    attached = account.ask("iam:ListAttachedRolePolicies", RoleName=role)["AttachedPolicies"]
    return [policy["PolicyArn"] for policy in attached]


def profile_is_usable(account: Account, name: str) -> bool:
    try:
        account.ask("iam:GetInstanceProfile", InstanceProfileName=name)
    except AwsError:
        return False
    return account.is_settled(f"profile/{name}")


@handlers.on("iam:PutRolePolicy")
def put_role_policy(account: Account, call: Call) -> Json:
    role = call.params["RoleName"]
    policies = inline_policies(account, role)
    policies[call.params["PolicyName"]] = call.params["PolicyDocument"]
    if sum(map(size, policies.values())) > INLINE_POLICIES_SIZE:
        message = f"Maximum policy size of {INLINE_POLICIES_SIZE} bytes exceeded for role {role}"
        raise AwsError("LimitExceeded", message)
    return moto(call)


@handlers.on("iam:CreateRole", "iam:UpdateAssumeRolePolicy")
def set_trust_policy(_: Account, call: Call) -> Json:
    policy = call.params.get("AssumeRolePolicyDocument") or call.params["PolicyDocument"]
    if size(policy) > TRUST_POLICY_SIZE:
        message = f"Cannot exceed quota for ACLSizePerRole: {TRUST_POLICY_SIZE}"
        raise AwsError("LimitExceeded", message)
    return moto(call)


@handlers.on("iam:AttachRolePolicy")
def attach_role_policy(account: Account, call: Call) -> Json:
    attached = {*attached_policies(account, call.params["RoleName"]), call.params["PolicyArn"]}
    if len(attached) > MANAGED_POLICIES_PER_ROLE:
        message = f"Cannot exceed quota for PoliciesPerRole: {MANAGED_POLICIES_PER_ROLE}"
        raise AwsError("LimitExceeded", message)
    return moto(call)


@handlers.on("iam:CreateInstanceProfile")
def create_instance_profile(account: Account, call: Call) -> Json:
    result = moto(call)
    account.unsettle(call, "profile/" + call.params["InstanceProfileName"])
    return result


@handlers.on("iam:ListRoles", "iam:ListInstanceProfiles", "iam:ListInstanceProfilesForRole")
def list_without_details(_: Account, call: Call) -> Json:
    result = moto(call)
    for item in result.get("Roles", []) + result.get("InstanceProfiles", []):
        for detail in ("Tags", "PermissionsBoundary", "RoleLastUsed"):
            item.pop(detail, None)
    return result


@handlers.on(
    "iam:AddClientIDToOpenIDConnectProvider", "iam:RemoveClientIDFromOpenIDConnectProvider"
)
def change_audiences(_: Account, call: Call) -> Json:
    arn, audience = call.params["OpenIDConnectProviderArn"], call.params["ClientID"]
    provider = iam_backends[ACCOUNT_ID]["aws"].get_open_id_connect_provider(arn)
    kept = [other for other in provider.client_id_list if other != audience]
    provider.client_id_list = [*kept, audience] if call.action.startswith("Add") else kept
    return {}


@handlers.on("iam:RemoveRoleFromInstanceProfile")
def remove_role_from_profile(account: Account, call: Call) -> Json:
    profile, role = call.params["InstanceProfileName"], call.params["RoleName"]
    found = account.ask("iam:GetInstanceProfile", InstanceProfileName=profile)["InstanceProfile"]
    if all(member["RoleName"] != role for member in found["Roles"]):
        raise AwsError("NoSuchEntity", f"The role {role} is not in the profile {profile}.", 404)
    return moto(call)
