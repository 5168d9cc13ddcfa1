"""Gives the dead letters of the events queue to `intake` again.

SQS's own redrive would give each message a new time. `intake` would then take a Challenge win that waited
for days as history, and issue no draw for it. So we call the function ourselves, with the original time.
"""

import json
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.errors import NotNow
from infra.account import Account

HIDDEN_SECONDS = 600
"""How long a message that fails again stays hidden, so that one run does not try it over and over."""


def redrive(account: Account) -> None:
    sqs = account.client("sqs")
    taken = failed = rejected = 0
    try:
        url = sqs.get_queue_url(QueueName=f"{account.stage.prefix}-events-dead")["QueueUrl"]
        while messages := _receive(sqs, url):
            for message in messages:
                # SQS names the source of a message that it moved here. `intake` sent the others itself.
                if "DeadLetterQueueSourceArn" not in message["Attributes"]:
                    rejected += 1
                elif _give_to_intake(account, message):
                    sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
                    taken += 1
                else:
                    failed += 1
    except (BotoCoreError, ClientError) as error:
        raise NotNow("not_redriven", f"The redrive stopped: {error}\nRunning this again is safe.") from None
    print(f"Messages taken: {taken}. Left in the queue, because the game must correct them: {rejected}.")
    if failed:
        log = f"The log of {account.stage.prefix}-intake says why"
        raise NotNow("not_redriven", f"Messages that failed again: {failed}. {log}. Try again in 10 minutes.")


def _receive(sqs: Any, url: str) -> list[dict[str, Any]]:
    reply = sqs.receive_message(
        QueueUrl=url,
        MaxNumberOfMessages=10,
        MessageSystemAttributeNames=["All"],
        VisibilityTimeout=HIDDEN_SECONDS,
        WaitTimeSeconds=2,
    )
    return list(reply.get("Messages", []))


def _give_to_intake(account: Account, message: dict[str, Any]) -> bool:
    record = {"messageId": message["MessageId"], "body": message["Body"], "attributes": message["Attributes"]}
    reply = account.client("lambda").invoke(
        FunctionName=f"{account.stage.prefix}-intake", Payload=json.dumps({"Records": [record]})
    )
    return "FunctionError" not in reply and not json.load(reply["Payload"])["batchItemFailures"]
