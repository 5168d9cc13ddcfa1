"""Outages and slow spells. This is the simulation's own knowledge of when it had us down."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.simulation.faults import refusal

SECOND, MINUTE, HOUR, DAY = (timedelta(**{unit: 1}) for unit in ("seconds", "minutes", "hours", "days"))
AN_OUTAGE = 5 * MINUTE
"""The rules make good nothing shorter."""

SERVICES = {
    "dynamodb": "DynamoDB",
    "s3": "S3",
    "sesv2": "SES",
    "scheduler": "scheduler",
    "sfn": "Step Functions",
}
OUTAGES = (*SERVICES.values(), "Lambda", "consumer", "front door", "load balancer", "issuer", "everything")
SLOW_SPELLS = ("slow store", "slow engine", "throttled list")
API_DOWN = ("DynamoDB", "Lambda", "front door", "everything")
NO_SWEEPS = ("scheduler", "Lambda", "everything")
SES_REFUSALS = ("MessageRejected", "SendingPausedException", "LimitExceededException")


@dataclass
class Spell:
    kind: str
    start: datetime
    end: datetime
    severity: float = 1
    """From 0 to 1: how slow a slow call is, and which refusal SES gives."""
    shut_players_out: bool = False
    """It refused a player's request, whether or not its kind was expected to."""

    def __str__(self):
        return f"{self.kind} from {self.start:%a %m-%d %H:%M:%S} to {self.end:%a %m-%d %H:%M:%S} UTC"


class Weather:
    def __init__(self, faults, threads, now):
        self.spells, self.active = [], []
        self.on_change = lambda spell: None
        self._faults, self._dice, self._threads, self._now = faults, faults.dice, threads, now
        threads.start(self._run)

    def add_around(self, moment, kinds, longest=3 * DAY):
        """Most cover the moment; the others end just before it or begin just after."""
        length = MINUTE * (longest / MINUTE) ** self._dice.random()
        near = self._dice.uniform(0, 2) * MINUTE
        start = moment + self._dice.choice((*[-length * self._dice.random()] * 3, -length - 8 * near, near))
        start = max(start, self._now())
        self.spells.append(Spell(self._dice.choice(kinds), start, start + length, self._dice.random()))

    def down(self, *kinds):
        return next((s for s in self.active if s.kind in kinds or s.kind == "everything"), None)

    def struck_between(self, start, end, kinds=OUTAGES + SLOW_SPELLS):
        return [s for s in self.spells if s.kind in kinds and s.start <= end and s.end >= start]

    def shut_out(self, *also):
        """When players could not reach the API, or the other things named, for long enough to count."""
        spans = []
        for spell in sorted(self.spells, key=lambda spell: spell.start):
            if spell.kind in API_DOWN + also or spell.shut_players_out:
                joined = spans.pop() if spans and spell.start <= spans[-1][1] else (spell.start, spell.end)
                spans.append((joined[0], max(joined[1], spell.end)))
        return [(start, end) for start, end in spans if end - start >= AN_OUTAGE]

    def time_up(self, start, end):
        lost = (min(end, until) - max(start, since) for since, until in self.shut_out())
        return end - start - sum((each for each in lost if each > timedelta()), timedelta())

    def __call__(self, call, perform):
        invocation = self._faults.running
        if not (invocation and self.active):
            return perform()
        if spell := self.down(SERVICES.get(call.service)) or self._throttled_list(call):
            invocation.stopped_by(spell)
            code = SES_REFUSALS[int(spell.severity * 2.99)] if call.service == "sesv2" else "InternalFailure"
            return refusal(code)
        seconds = sum(self._delay(spell, invocation) for spell in self.active) * (call.service == "dynamodb")
        self._threads.pause(seconds / 2)
        reply = perform()
        self._threads.pause(seconds / 2)
        return reply

    def _throttled_list(self, call):
        listing = call.role == "engine" and call.operation == "Query" and b'"TABLES"' in call.request.body
        return listing and self.down("throttled list")

    def _delay(self, spell, invocation):
        if spell.kind == "slow store":
            return 0.25 + 0.75 * spell.severity
        lopsided = spell.kind == "slow engine" and invocation.task and invocation.task.slot == 0
        return 0.8 + 4 * spell.severity if lopsided else 0

    def _run(self):
        while True:
            now, known = self._now(), len(self.spells)
            before, self.active = self.active, [s for s in self.spells if s.start <= now < s.end]
            for spell in self.spells:
                if (spell in before) != (spell in self.active):
                    self._faults.counts[spell.kind] += spell in self.active
                    self.on_change(spell)
            changes = [at for spell in self.spells for at in (spell.start, spell.end) if at > now]
            self._threads.wait(lambda known=known: len(self.spells) > known, min(changes, default=None))
