"""Parameters that name images. moto's own name images that it does not have."""

from ..account import Account, Handlers
from ..call import AwsError, Call, Json

handlers = Handlers()


class Parameters(dict[str, str]):
    """The same in every region, as the seeded images are."""


@handlers.on("ssm:PutParameter")
def put_parameter(account: Account, call: Call) -> Json:
    account.state(Parameters)[call.params["Name"]] = call.params["Value"]
    return {"Version": 1}


@handlers.on("ssm:GetParameter")
def get_parameter(account: Account, call: Call) -> Json:
    name = call.params["Name"]
    if name not in account.state(Parameters):
        raise AwsError("ParameterNotFound", f"Parameter {name} not found.")
    return {"Parameter": {"Name": name, "Type": "String", "Value": account.state(Parameters)[name]}}
