"""`python -m infra --redrive`, with the real `intake` and a stand-in for SQS and Lambda."""

import io
import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from chalicelib.core.errors import NotNow
from infra.redrive import redrive
from tests.support.faults import failing


class DeadLetters:
    """moto does not say which queue a dead letter came from, and runs no function."""

    stage = SimpleNamespace(prefix="masters-prod")

    def __init__(self, runtime):
        self.runtime, self.messages, self.hidden = runtime, {}, set()

    def add(self, name, body, **attributes):
        attributes["SentTimestamp"] = f"{self.runtime.clock.now().timestamp():.0f}000"
        self.messages[name] = {"Body": json.dumps(body), "Attributes": attributes}

    def client(self, service):
        return self

    def get_queue_url(self, **request):
        assert request == {"QueueName": "masters-prod-events-dead"}
        return {"QueueUrl": "dead"}

    def receive_message(self, **_):
        names = self.messages.keys() - self.hidden
        self.hidden |= names
        return {"Messages": [self.messages[n] | {"MessageId": n, "ReceiptHandle": n} for n in names]}

    def delete_message(self, **request):
        del self.messages[request["ReceiptHandle"]]

    def invoke(self, **request):
        assert request["FunctionName"] == "masters-prod-intake"
        reply = self.runtime.invoke("intake", json.loads(request["Payload"]))
        return {"Payload": io.StringIO(json.dumps(reply))}


def test_a_win_that_waited_nine_days_keeps_its_draw_and_nothing_is_deleted_before_it_is_taken(runtime):
    queue, day = DeadLetters(runtime), {"player_id": "p1", "at": runtime.clock.now().isoformat()}
    games = [{"id": f"game-{n}", "type": "challenge_game", "place": 1, **day} for n in range(3)]
    win = {"events": [{"id": "entry", "type": "challenge_entry", "bars": 5, **day}, *games]}
    queue.add("our fault", win, DeadLetterQueueSourceArn="arn:aws:sqs:eu-central-1:1:masters-prod-events")
    queue.add("rejected", {"id": "no type"})
    runtime.run_until(runtime.clock.now() + timedelta(days=9))

    broken = failing(runtime.account, lambda call: call.operation == "TransactWriteItems")
    with broken, pytest.raises(NotNow, match="failed again: 1"):
        redrive(queue)
    assert list(queue.messages) == ["our fault", "rejected"]

    queue.hidden.clear()
    redrive(queue)
    assert list(queue.messages) == ["rejected"]
    runtime.run_until(runtime.clock.now() + timedelta(minutes=1))
    rewards = runtime.request("GET", "/v1/rewards", host=True).json["rewards"]
    assert [reward["kind"] for reward in rewards] == ["challenge_draw"]
