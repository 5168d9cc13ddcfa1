"""An operator's changes to a weekend. Each is one write that raises the attempt; `advance` does the rest."""

from collections.abc import Callable
from datetime import date, datetime

from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System, log
from chalicelib.tournament.finals import amendments
from chalicelib.tournament.finals.transitions import begun
from chalicelib.tournament.finals.weekend import Weekend, load_weekend
from chalicelib.tournament.prizes.service import take_back_prize
from chalicelib.tournament.roster import service as roster
from chalicelib.tournament.roster.store import current_roster
from chalicelib.tournament.workflow.engine_scaling import scale_engine
from chalicelib.tournament.workflow.service import advance
from chalicelib.tournament.workflow.store import Decision, change_weekend
from chalicelib.tournament.workflow.table_notices import publish_calls


def replay_round(system: System, season: int, number: int, replay: int = 1) -> None:
    """Play a round again in ten minutes. To replay the same round once more, ask for `replay` 2."""
    _amend(system, season, lambda weekend, now: amendments.replayed(weekend, number, replay, now))


def restart_table(system: System, season: int, table_id: str) -> None:
    _amend(system, season, lambda weekend, now: amendments.restarted(weekend, table_id, now))


def postpone(system: System, season: int, saturday: date) -> None:
    """Move a pending lock with the whole weekend, or after the lock the rounds not yet started."""
    if _current(system, season) is None:
        return roster.postpone(system, season, saturday)
    calendar = calendar_of(system)
    return _amend(system, season, lambda weekend, now: amendments.postponed(weekend, saturday, calendar, now))


def hold(system: System, season: int) -> None:
    _amend(system, season, amendments.held)


def reschedule(system: System, season: int, to: datetime) -> None:
    calendar = calendar_of(system)
    _amend(system, season, lambda weekend, now: amendments.rescheduled(weekend, to, calendar, now))


def disqualify(system: System, season: int, player_id: str) -> None:
    """During the weekend they count as a bot from here on. After it they lose their prize, and no more."""
    seen = _current(system, season)
    if seen and seen.ending and player_id not in seen.disqualified:
        return take_back_prize(system, season, player_id)
    return _amend(system, season, lambda weekend, now: amendments.disqualified(weekend, player_id, now))


def cancel(system: System, season: int) -> None:
    """No results and no prizes. Possible until round 1 has been played."""
    if _current(system, season) is None:
        return roster.cancel(system, season)
    return _amend(system, season, amendments.cancelled)


def abandon(system: System, season: int) -> None:
    """End the weekend now: it is classified by the rounds played to their end, and paid."""
    _amend(system, season, amendments.abandoned)


def _current(system: System, season: int) -> Weekend | None:
    return load_weekend(system, season) or begun(current_roster(system, season), system.now())


def _amend(system: System, season: int, amend: Callable[[Weekend, datetime], Weekend]) -> None:
    seen = _current(system, season)
    if seen is None:
        raise NotNow("no_weekend", f"Season {season} has no weekend until its roster locks.")
    if amend(seen, system.now()) == seen:
        return

    def decide(before: Weekend) -> Decision:
        after = amend(before, system.now())
        return before if after == before else after.with_next_attempt(system.now()), ()

    change_weekend(system, seen, decide)
    try:
        advance(system, season)
        scale_engine(system)
        publish_calls(system)
    except Exception:
        log.exception("The change is made, and the next wake-up will follow it through")
