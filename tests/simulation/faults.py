"""What AWS really does, injected between the handlers and the emulators."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from botocore.exceptions import ReadTimeoutError

from chalicelib.local.loopback import HttpReply

WRITES = {"PutItem", "UpdateItem", "DeleteItem", "TransactWriteItems"}
# A retry inside the invocation must hide these from its caller.
TRANSIENT = {"conflict", "short page", "unprocessed keys", "lagging index", "race", "slow call"}


class Died(BaseException):
    """The function's process is gone: no `except` runs, and no later call of it reaches AWS."""


class Unanswered(Exception):
    """All that the caller of a function that died or failed can know."""


class Down(Unanswered):
    """An outage is the cause, so there is no point in trying again at once."""

    def __init__(self, spell):
        self.spell = spell


class Sending(NamedTuple):
    id: str
    invocation: object
    at: datetime
    request: dict


@dataclass
class Invocation:
    again: object
    """Runs a twin of this invocation."""
    chance: float
    task: object = None
    """The engine's task, for one of its threads."""
    suffered: list = field(default_factory=list)
    dead: bool = False
    outage: object = None

    def stopped_by(self, spell):
        self.outage = spell
        self.suffered.append(spell.kind)


def refusal(code, status=400, **fields):
    return HttpReply(status, {"x-amzn-errortype": code}, json.dumps({"__type": code, **fields}).encode())


class Faults:
    def __init__(self, dice, now, pause):
        self.now, self.pause = now, pause
        self.dice = dice
        self.counts = Counter()
        self.calm = False
        self.constant = None
        """A kind of fault that strikes every call that it can."""
        self.rivals = []
        """What others are doing at this same moment. A race runs one between two calls of an invocation."""
        self.unsendable = {}
        """By address, the refusal that SES gives all mail to it."""
        self.refused = []
        """The mails that SES would not take because of their address or content."""
        self.mails = []
        """Those that SES took."""
        self.mishaps = []
        """When a single fault struck that can cost minutes."""
        self._thread = threading.local()

    @property
    def _running(self):
        return self._thread.__dict__.setdefault("invocations", [])

    @property
    def running(self):
        return self._running[-1] if self._running else None

    @contextmanager
    def unseen(self):
        """For the simulation's own reads, which no fault touches."""
        self._running.append(None)
        try:
            yield
        finally:
            self._running.pop()

    def strike(self, kind, chance):
        struck = not self.calm and self.dice.random() < chance
        self.counts[kind] += struck
        return struck

    @contextmanager
    def invocation(self, again, chance, task=None):
        """Two in three are stormy; the calm ones let long jobs reach their end."""
        invocation = Invocation(again, chance * self.dice.choice((0, 1, 2)), task)
        self._running.append(invocation)
        try:
            yield invocation
        finally:
            self._running.pop()

    def __call__(self, call, perform):
        if not (invocation := self.running):
            return perform()
        if invocation.dead or (invocation.task and invocation.task.dead):
            raise Died
        send = perform
        if call.operation == "SendEmail":
            if code := self.unsendable.get(call.json["Destination"]["ToAddresses"][0]):
                self.counts["unsendable mail"] += 1
                self.refused.append(self._sending(call, invocation))
                return refusal(code)
            send = lambda: self._note_mail(call, invocation, perform)  # noqa: E731
        if self.constant and not self.calm and self.constant in self._kinds(call):
            return self._inject(self.constant, call, send, invocation)
        deciding = call.operation in WRITES or call.service not in ("dynamodb", "ecs")
        if self.calm or self.dice.random() >= invocation.chance * (3 if deciding else 1):
            return send()
        return self._inject(self.dice.choice(self._kinds(call)), call, send, invocation)

    def _inject(self, kind, call, send, invocation):
        self.counts[kind] += 1
        invocation.suffered.append(kind)
        if kind == "stale token" or (kind not in TRANSIENT and call.operation == "SendEmail"):
            self.mishaps.append(self.now())
        return getattr(self, f"_{kind.replace(' ', '_').lower()}")(call, send, invocation)

    def _kinds(self, call):
        kinds = ["throttling", "throttling", "death", "slow call"]
        if call.operation in WRITES:
            kinds += ["conflict", "conflict", "timeout after the write", "timeout after the write"]
        elif call.operation in ("PutObject", "SendEmail", "PutEvents", "StartExecution", "CreateSchedule"):
            kinds += ["timeout after the write"]
        if sum(map(bool, self._running)) == 1 and self.running.again:
            kinds += ["race"] * (4 if call.operation in WRITES else 1)
        if call.operation == "Query":
            kinds += ["lagging index" if "IndexName" in call.json else "short page"] * 6
        own = {
            "BatchGetItem": "unprocessed keys",
            "SendEmail": "SES refusal",
            "SendTaskSuccess": "stale token",
        }
        return kinds + [own[call.operation]] * 5 if call.operation in own else kinds

    def _throttling(self, call, send, invocation):
        if call.service == "s3":
            return HttpReply(503, {}, b"<Error><Code>SlowDown</Code></Error>")
        return refusal("TooManyRequestsException" if call.service == "sesv2" else "ThrottlingException")

    def _conflict(self, call, send, invocation):
        if call.operation != "TransactWriteItems":
            return refusal("TransactionConflictException")
        reasons = [{"Code": "None"} for _ in call.json["TransactItems"]]
        self.dice.choice(reasons)["Code"] = "TransactionConflict"
        return refusal("TransactionCanceledException", CancellationReasons=reasons)

    def _timeout_after_the_write(self, call, send, invocation):
        send()
        raise ReadTimeoutError(endpoint_url=call.request.url)

    def _death(self, call, send, invocation):
        if self.dice.random() < 0.5:
            send()
        invocation.dead = True
        raise Died

    def _slow_call(self, call, send, invocation):
        self.pause(self.dice.uniform(0.5, 4.5))
        return send()

    def _race(self, call, send, invocation):
        (self.rivals.pop(0) if self.rivals else invocation.again)()
        return send()

    def _short_page(self, call, send, invocation):
        call.request.body = json.dumps(call.json | {"Limit": 1}).encode()
        return send()

    def _lagging_index(self, call, send, invocation):
        return HttpReply(200, {}, json.dumps({"Items": [], "Count": 0}).encode())

    def _unprocessed_keys(self, call, send, invocation):
        ((table, asked),) = call.json["RequestItems"].items()
        first, *rest = self.dice.sample(asked["Keys"], len(asked["Keys"]))
        call.request.body = json.dumps({"RequestItems": {table: asked | {"Keys": [first]}}}).encode()
        left = {table: asked | {"Keys": rest}} if rest else {}
        return HttpReply(200, {}, json.dumps(json.loads(send().body) | {"UnprocessedKeys": left}).encode())

    def _ses_refusal(self, call, send, invocation):
        code = self.dice.choice(("LimitExceededException", "SendingPausedException", "MessageRejected"))
        if code == "MessageRejected":
            self.refused.append(self._sending(call, invocation))
        return refusal(code)

    def _stale_token(self, call, send, invocation):
        return refusal(self.dice.choice(("TaskTimedOut", "InvalidToken", "TaskDoesNotExist")))

    def _note_mail(self, call, invocation, perform):
        if (sending := self._sending(call, invocation)).id != "control":
            self.mails.append(sending)
        return perform()

    def _sending(self, call, invocation):
        return Sending(call.json["EmailTags"][0]["Value"], invocation, self.now(), call.json)
