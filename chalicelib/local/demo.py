"""One season and its weekend on a virtual clock, with simulated game servers and players."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Literal, NamedTuple

from chalicelib.core.calendar import WEEKS
from chalicelib.core.seasons import calendar_of, invitations_at
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals.roster.model import OFFER_TIME
from chalicelib.tournament.finals.store import load_finals, load_weekend
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL

LOOK_AT_TABLES_EVERY = timedelta(minutes=15)


class Milestone(NamedTuple):
    what: Literal["week", "invitations", "vote", "offers", "lock", "play", "round"]
    number: int = 0


def milestones(runtime: Runtime, season: int) -> Iterator[Milestone]:
    """Run a season, and yield whenever there is something to report. Add the runtime's actors first."""
    system, calendar = runtime.system, calendar_of(runtime.system)
    for week in WEEKS:
        runtime.run_until(calendar.week_end(season, week))
        yield Milestone("week", week)
    runtime.run_until(invitations_at(system, season))
    yield Milestone("invitations")
    runtime.run_until(calendar.vote_closes_at(season))
    yield Milestone("vote")
    while (roster := load_finals(system, season).roster) and not roster.locked:
        now = system.now()
        offers = [roster.deadline_of(claim, now) for claim in roster.claims if claim.unanswered]
        runtime.run_until(min([*offers, now + OFFER_TIME, roster.locks_at]))
        yield Milestone("offers")
    yield Milestone("lock")
    told = 0
    while (weekend := load_weekend(system, season)) and (not weekend.settled or told < len(weekend.played)):
        if told < len(weekend.played):
            told += 1
            yield Milestone("round", told)
            continue
        under_way_by = max(weekend.starts_at(min(told + 1, GRAND_FINAL)), system.now())
        runtime.run_until(under_way_by + LOOK_AT_TABLES_EVERY, sweep=False)
        yield Milestone("play")
