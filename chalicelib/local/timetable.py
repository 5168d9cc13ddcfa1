"""The moments of a season that the sandbox can jump to, and that `serve --at` can open at."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from chalicelib.core.seasons import invitations_at
from chalicelib.core.system import System
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals.roster.model import USUAL_HOUR
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES, earliest_start

LONG_ENOUGH_FOR_A_FINAL = timedelta(hours=3)
TIME_TO_SIT_DOWN = timedelta(seconds=10)


def moments_ahead(system: System, season: int) -> dict[str, datetime]:
    """The coming moments by code, in order. A vote or a long game may still move the later ones."""
    return {code: at for code, at in _moments(system, season) if at > system.now()}


def run_to(runtime: Runtime, season: int, code: str) -> None:
    """Run to the moment with this code. For a round, run a little further, so that play has begun."""
    while code in (ahead := moments_ahead(runtime.system, season)):
        runtime.run_until(min(ahead.values()), sweep=False)
    settling = TIME_TO_SIT_DOWN if code.startswith("round") else timedelta()
    runtime.run_until(runtime.clock.now() + settling)


def _moments(system: System, season: int) -> Iterator[tuple[str, datetime]]:
    finals = load_finals(system, season)
    roster, weekend, saturday = finals.roster, finals.weekend, finals.saturday
    if finals.cancelled or (weekend and weekend.ending):
        return
    yield "invitations", invitations_at(system, season)
    yield "vote_closes", roster.vote_closes_at if roster else finals.calendar.vote_closes_at(season)
    yield "lock", finals.locks_at
    hour = (roster.hour or roster.leading_hour) if roster else USUAL_HOUR
    starts = [weekend.starts_at(n) if weekend else earliest_start(n, saturday, hour) for n in STAGES]
    yield from ((f"round_{number}", at) for number, at in enumerate(starts, 1))
    yield "results", max(starts[GRAND_FINAL - 1], system.now()) + LONG_ENOUGH_FOR_A_FINAL
