"""The bridge to moto: wire formats to plain dictionaries, and plain dictionaries through moto."""

import copy
import json
import warnings
from functools import cache
from typing import Any

from botocore import xform_name
from moto.core.exceptions import ServiceException
from moto.core.model import OperationModel
from moto.core.parse import PROTOCOL_PARSERS
from moto.core.request import Request, determine_request_protocol
from moto.core.routing import get_service_router
from moto.core.serialize import (
    AttributePickerContext,
    XFormedAttributePicker,
    get_serializer_class,
)
from moto.core.utils import get_service_model
from moto.ec2.models.core import TaggedEC2Resource
from moto.ec2.responses import EC2Response
from moto.elb.responses import ELBResponse
from moto.elbv2.responses import ELBV2Response
from moto.events.responses import EventsHandler
from moto.iam.responses import IamResponse
from moto.moto_api._internal import mock_random
from moto.route53.responses import Route53
from moto.s3.responses import S3Response
from moto.sqs.responses import SQSResponse
from werkzeug.exceptions import HTTPException

from .call import AwsError, Call, Json

# Errors that all services share, such as throttling, are in no service's model.
warnings.filterwarnings("ignore", ".*does not match an error shape")

Reply = tuple[int, dict[str, str], bytes]

RESPONDERS: dict[str, Any] = {
    "ec2": EC2Response,
    "elb": ELBResponse,
    "elbv2": ELBV2Response,
    "events": EventsHandler,
    "iam": IamResponse,
    "route53": Route53,
    "sqs": SQSResponse,
}
SCALARS: dict[str, Any] = {
    "string": str,
    "integer": int,
    "long": int,
    "float": float,
    "double": float,
    "boolean": lambda value: str(value).lower() == "true",
}


def tags_of(resource: Any) -> list[dict[str, str]]:
    """moto searches all of a region's tags for each resource, which makes a list quadratic."""
    tags = resource.ec2_backend.tags.get(resource.id, {})
    return [{"resource_id": resource.id, "key": key, "value": tags[key]} for key in tags]


TaggedEC2Resource.get_tags = tags_of  # type: ignore[method-assign,assignment]


def reseed() -> None:
    """Gives this fork ids of its own."""
    mock_random.seed()


@cache
def operation(service: str, action: str) -> Any:
    return get_service_model(service).operation_model(action)


def decode(service: str, request: Request) -> tuple[str, Json]:
    """The action and parameters of a request."""
    model, path_params = get_service_router(service).match(request)
    action = str(model.name)
    if service == "s3":
        return action, request.args.to_dict() | path_params
    protocol = determine_request_protocol(get_service_model(service), request)
    parts: Any = {
        "method": request.method,
        "body": request.get_data(),
        "values": request.values,
        "headers": request.headers,
        "url_path": request.path,
        "url_params": path_params,
    }
    return action, dict(PROTOCOL_PARSERS[protocol](operation(service, action)).parse(parts))


def encode(call: Call, request: Request, result: Json | AwsError) -> Reply:
    model: OperationModel = operation(call.service, call.action)
    protocol = determine_request_protocol(get_service_model(call.service), request)
    serializer = get_serializer_class(call.service, protocol)(
        model, value_picker=None if isinstance(result, AwsError) else pick_member
    )
    reply = serializer.serialize(result)
    status = result.http_status if isinstance(result, AwsError) else None
    return status or reply["status_code"], dict(reply["headers"]), as_bytes(reply["body"])


def pick_member(context: AttributePickerContext) -> Any:
    return context.obj.get(context.key)


def as_bytes(body: str | bytes | None) -> bytes:
    return body.encode() if isinstance(body, str) else body or b""


@cache
def blank_request(service: str, region: str) -> Request:
    return Request.from_primitives("POST", f"https://{service}.{region}.amazonaws.com/", {})


def moto(call: Call) -> Json:
    """What moto itself answers."""
    responder_type = RESPONDERS.get(call.service)
    if not hasattr(responder_type, xform_name(call.action)) or responder_type is None:
        raise AwsError("InvalidAction", f"The sandbox does not have {call.name}")
    responder = responder_type()
    responder.automated_parameter_parsing = False
    responder.setup_class(blank_request(call.service, call.region))
    responder.automated_parameter_parsing = True
    responder.params = copy.deepcopy(call.params)
    try:
        result = getattr(responder, xform_name(call.action))().result
    except ServiceException as error:
        raise AwsError(error.code, error.message) from error
    except HTTPException as error:
        code, message = (getattr(error, name) for name in ("error_type", "message"))
        raise AwsError(code.split("#")[-1], message, error.code) from error
    model = operation(call.service, call.action)
    if result is None or model.output_shape is None:
        return {}
    picker = XFormedAttributePicker(
        response_transformers=responder.RESPONSE_KEY_PATH_TO_TRANSFORMER
    )

    def plain(value: Any, shape: Any, path: str) -> Any:
        """Reads moto's objects as its own serializers do."""
        if shape.type_name == "list":
            items = (item for item in value if item is not None)
            read = (plain(item, shape.member, f"{path}.{shape.member.name}") for item in items)
            return [item for item in read if item != {}]
        if shape.type_name == "map":
            return {key: plain(item, shape.value, path) for key, item in value.items()}
        if shape.type_name != "structure":
            return SCALARS.get(shape.type_name, lambda same: same)(value)
        members = {}
        for key, member in shape.members.items():
            member.parent = shape
            found = picker(
                AttributePickerContext(value, key, member, model, model.service_model, path)
            )
            if found is not None:
                members[key] = plain(found, member, f"{path}.{key}")
        return members

    return dict(plain(result, model.output_shape, f"{call.action}.{model.output_shape.name}"))


def moto_s3(call: Call, request: Request) -> Reply:
    """moto's S3 works on the request itself."""
    dispatch = S3Response.key_dispatch if call.params.get("Key") else S3Response.bucket_dispatch
    try:
        status, headers, body = dispatch(request, request.raw_url, request.headers)
    except ServiceException as error:
        raise AwsError(error.code, error.message) from error
    return status, dict(headers), as_bytes(body)


def text_of(params: Json) -> str:
    return json.dumps(params, default=str)
