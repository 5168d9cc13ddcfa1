"""An operator's changes to a weekend. Each is one write that raises the attempt; `advance` does the rest."""

from collections.abc import Callable, Sequence
from datetime import date, datetime

from chalicelib.core.aws.store import Write
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System, log
from chalicelib.tournament.finals import amendments
from chalicelib.tournament.finals.transitions import begun
from chalicelib.tournament.finals.weekend import Weekend, load_weekend, weekend_key
from chalicelib.tournament.roster import service as roster
from chalicelib.tournament.roster.store import current_roster
from chalicelib.tournament.workflow.engine_scaling import scale_engine
from chalicelib.tournament.workflow.service import advance
from chalicelib.tournament.workflow.table_notices import owed_by, publish_calls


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
    return _amend(
        system,
        season,
        lambda weekend, now: amendments.postponed(weekend, saturday, calendar, now),
        lambda: roster.writes_after_lock(system, season, saturday=saturday),
    )


def cancel(system: System, season: int) -> None:
    """No results and no prizes. Possible until round 1 has been played."""
    if _current(system, season) is None:
        return roster.cancel(system, season)
    return _amend(
        system, season, amendments.cancelled, lambda: roster.writes_after_lock(system, season, cancelled=True)
    )


def abandon(system: System, season: int) -> None:
    """End the weekend now: it is classified by the rounds played to their end, and paid."""
    _amend(system, season, amendments.abandoned)


def _current(system: System, season: int) -> Weekend | None:
    return load_weekend(system, season) or begun(current_roster(system, season), system.now())


def _amend(
    system: System,
    season: int,
    amend: Callable[[Weekend, datetime], Weekend],
    with_roster: Callable[[], Sequence[Write]] = tuple,
) -> None:
    seen = _current(system, season)
    if seen is None:
        raise NotNow("no_weekend", f"Season {season} has no weekend until its roster locks.")
    if amend(seen, system.now()) == seen:
        return

    def decide(stored: Weekend | None) -> tuple[Weekend, Sequence[Write]]:
        before, now = stored or seen, system.now()
        after = amend(before, now)
        if after == before:
            return before, ()
        return after.with_next_attempt(now), [*owed_by(before, after, now), *with_roster()]

    system.store.change(weekend_key(season), Weekend, decide)
    try:
        advance(system, season)
        scale_engine(system)
        publish_calls(system)
    except Exception:
        log.exception("The change is made, and the next wake-up will follow it through")
