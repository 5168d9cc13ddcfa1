"""An operator's changes to a weekend. Each is one write that raises the attempt; `advance` does the rest."""

from collections.abc import Callable, Sequence
from datetime import date, datetime

from chalicelib.aws.store import Write
from chalicelib.bracket.calls import calls_to, publish_calls
from chalicelib.bracket.capacity import scale_engine
from chalicelib.bracket.service import advance
from chalicelib.errors import NotNow
from chalicelib.finals import amendments
from chalicelib.finals.course import begun
from chalicelib.finals.weekend import Weekend, load_weekend, weekend_key
from chalicelib.roster import service as roster
from chalicelib.roster.store import load_roster
from chalicelib.seasons import calendar_of
from chalicelib.system import System, log


def replay_round(system: System, season: int, number: int, replay: int = 1) -> None:
    """Play a round again in ten minutes. To replay the same round once more, ask for `replay` 2."""
    _amend(system, season, lambda weekend, now: amendments.replayed(weekend, number, replay, now))


def restart_table(system: System, season: int, table_id: str) -> None:
    _amend(system, season, lambda weekend, now: amendments.restarted(weekend, table_id))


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
    return load_weekend(system, season) or begun(load_roster(system, season), system.now())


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
        return after.with_next_attempt(now), [*calls_to(before, after, now), *with_roster()]

    system.store.change(weekend_key(season), Weekend, decide)
    try:
        advance(system, season)
        scale_engine(system)
        publish_calls(system)
    except Exception:
        log.exception("The change is made, and the next wake-up will follow it through")
