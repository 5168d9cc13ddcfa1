"""The events queue, and Lambda's polling of it. moto holds the messages; their timeouts run on our clock."""

from collections import Counter
from contextlib import suppress

from tests.simulation.agenda import TRIES
from tests.simulation.weather import MINUTE

VISIBILITY = 12 * MINUTE


class EventsQueue:
    def __init__(self, runtime, plan):
        self.runtime, self.plan, self.faults = runtime, plan, runtime.faults
        self.sqs, self.url = runtime.system.client("sqs"), runtime.system.settings.events_queue_url
        self._stamps, self._deliveries = {}, Counter()

    def send(self, body):
        with self.faults.unseen():
            sent = self.sqs.send_message(QueueUrl=self.url, MessageBody=body)
        self._stamps[sent["MessageId"]] = {
            "SentTimestamp": f"{self.runtime.clock.now().timestamp() * 1000:.0f}"
        }
        self.plan(self.runtime.clock.now(), self._poll)

    def _poll(self):
        with self.faults.unseen():
            received = self.sqs.receive_message(
                QueueUrl=self.url, MaxNumberOfMessages=10, VisibilityTimeout=3600
            )
        if messages := received.get("Messages"):
            self._hand_out(messages)

    def _hand_out(self, messages):
        self._deliveries.update(each["MessageId"] for each in messages)
        if max(self._deliveries.values()) > TRIES:
            self.runtime.violations.append(f"a queued message was not taken in {TRIES} deliveries")
        records = [
            {
                "messageId": each["MessageId"],
                "body": each["Body"],
                "attributes": self._stamps[each["MessageId"]]
                | {"ApproximateReceiveCount": str(self._deliveries[each["MessageId"]])},
            }
            for each in messages
        ]
        failed = {record["messageId"] for record in records}
        with suppress(Exception):
            reply = self.runtime.invoke("intake", {"Records": records})
            failed = {failure["itemIdentifier"] for failure in reply["batchItemFailures"]}
        again = [
            m for m in messages if m["MessageId"] in failed or self.faults.strike("doubled message", 0.1)
        ]
        with self.faults.unseen():
            for taken in (message for message in messages if message not in again):
                self.sqs.delete_message(QueueUrl=self.url, ReceiptHandle=taken["ReceiptHandle"])
        if again:
            # The deliveries that would fail in the rest of an outage are skipped.
            now, spell = self.runtime.clock.now(), self.runtime.weather.down("DynamoDB", "Lambda", "consumer")
            tries = 1 + ((spell.end - now) // VISIBILITY if spell else 0)
            self.plan(now + tries * VISIBILITY, lambda: self._hand_out(again), self.runtime.sweeps.stir)
