"""The steps of a season's finals and when each is due, for the alarms and an operator's status."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from chalicelib.core.agenda import Step
from chalicelib.core.calendar import VOTE_CLOSES_HOUR, bucharest
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, ROUND_GAP, STAGES


def agenda(finals: Finals, invitations_at: datetime, now: datetime) -> list[Step]:
    if finals.cancelled and finals.roster is None:
        first = [Step("invite nobody: the finals are cancelled", invitations_at, done=False)]
    else:
        first = [Step("invite the top 18", invitations_at, done=finals.roster is not None)]
        first += _roster_steps(finals, now)
    begin = Step("begin the weekend", finals.locks_at, done=finals.weekend is not None)
    return [*first, begin, *(_weekend_steps(finals.weekend, now) if finals.weekend else ())]


def _roster_steps(finals: Finals, now: datetime) -> Iterator[Step]:
    roster = finals.roster
    if roster is None:
        yield Step("close the vote", bucharest(finals.saturday - timedelta(days=3), VOTE_CLOSES_HOUR), False)
    elif roster.waiting:
        due_at = roster.locks_at - roster.least_notice
        yield Step("postpone or cancel: the vote would pass the lock", due_at, done=False)
        return
    else:
        yield Step("close the vote", roster.vote_deadline(now), done=not roster.voting)
        for claim in roster.claims:
            if claim.unanswered and claim.has_own_deadline and not roster.locked:
                yield Step(
                    f"end the offer to place {claim.place}", roster.deadline_of(claim, now), done=False
                )
    yield Step("lock the roster", finals.locks_at, done=bool(roster and roster.locked))


def _weekend_steps(weekend: Weekend, now: datetime) -> Iterator[Step]:
    if weekend.delay and weekend.held:
        yield Step("give the held weekend a new time, or end it", weekend.delay.since, done=False)
        return
    played, upcoming = len(weekend.played), weekend.next_number
    for number in range(1, played + 1) if weekend.ending else STAGES:
        # A round that waits for a table is never overdue, because a stalled table has its own alarm.
        due_at = weekend.starts_at(number) if number <= played + 1 else max(weekend.starts_at(number), now)
        yield Step(f"start {STAGES[number].name}", due_at, done=upcoming is None or number < upcoming)
    what = (
        "publish the record" if weekend.ending == "cancelled" else "award the prizes and publish the record"
    )
    ends_at = weekend.ended_at or max(weekend.starts_at(GRAND_FINAL) + ROUND_GAP, now)
    yield Step(what, ends_at, done=weekend.settled)
