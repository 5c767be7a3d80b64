"""A deleted queue's name is not free at once."""

from ..account import Account, Handlers
from ..call import AwsError, Call, Json
from ..emulator import moto

handlers = Handlers()


@handlers.on("sqs:DeleteQueue")
def delete_queue(account: Account, call: Call) -> Json:
    result = moto(call)
    account.unsettle(call, "queue/" + call.params["QueueUrl"].rsplit("/")[-1])
    return result


@handlers.on("sqs:CreateQueue")
def create_queue(account: Account, call: Call) -> Json:
    if not account.is_settled("queue/" + call.params["QueueName"]):
        message = "You must wait 60 seconds after deleting a queue before you can create another"
        raise AwsError("AWS.SimpleQueueService.QueueDeletedRecently", message)
    return moto(call)
