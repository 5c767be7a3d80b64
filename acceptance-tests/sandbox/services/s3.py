"""Buckets that live in one region, and that refuse ACLs until their owner allows them."""

from urllib.parse import urlencode

from moto.core.request import Request
from moto.s3.models import S3Backend, s3_backends

from .. import emulator
from ..account import Account
from ..call import ACCOUNT_ID, HOME_REGION, AwsError, Call
from ..emulator import Reply

ACLS_THAT_NEED_NO_SUPPORT = (None, "private", "bucket-owner-full-control")
DEFAULT_ENCRYPTION = (
    b"<ServerSideEncryptionConfiguration><Rule><ApplyServerSideEncryptionByDefault>"
    b"<SSEAlgorithm>AES256</SSEAlgorithm></ApplyServerSideEncryptionByDefault>"
    b"</Rule></ServerSideEncryptionConfiguration>"
)


def backend() -> S3Backend:
    return s3_backends[ACCOUNT_ID]["aws"]


def objects(bucket: str, prefix: str = "") -> dict[str, bytes]:
    keys = backend().get_bucket(bucket).keys
    found = {key: backend().get_object(bucket, key) for key in keys if key.startswith(prefix)}
    return {key.removeprefix(prefix): item.value for key, item in found.items() if item}


def create_bucket(name: str, region: str, public: bool) -> None:
    backend().create_bucket(name, region)
    if public:
        backend().put_bucket_ownership_controls(
            name, ownership={"ObjectOwnership": "BucketOwnerPreferred"}
        )


def answer(account: Account, call: Call, request: Request) -> Reply:
    bucket = backend().buckets.get(call.params.get("Bucket", ""))
    if bucket is None or call.action == "CreateBucket":
        return emulator.moto_s3(call, request)
    region = bucket.region_name or HOME_REGION
    if call.region != region and call.action != "GetBucketLocation":
        message = "The bucket must be addressed using the specified endpoint."
        reply = emulator.encode(call, request, AwsError("PermanentRedirect", message, 301))
    else:
        takes_acls = bucket.ownership_rule and "Enforced" not in str(bucket.ownership_rule)
        if not takes_acls and request.headers.get("x-amz-acl") not in ACLS_THAT_NEED_NO_SUPPORT:
            raise AwsError("AccessControlListNotSupported", "The bucket does not allow ACLs", 400)
        if call.action == "GetBucketEncryption" and not bucket.encryption:
            return 200, {}, DEFAULT_ENCRYPTION
        if call.action == "GetBucketPolicyStatus" and not bucket.policy:
            raise AwsError("NoSuchBucketPolicy", "The bucket policy does not exist", 404)
        if call.action == "ListObjectsV2" and account.settings.page_size:
            query = urlencode(request.args.to_dict() | {"max-keys": account.settings.page_size})
            request = Request.from_primitives("GET", f"{request.base_url}?{query}", request.headers)
        reply = emulator.moto_s3(call, request)
    return reply[0], reply[1] | {"x-amz-bucket-region": region}, reply[2]
