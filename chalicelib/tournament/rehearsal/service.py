"""Starts a rehearsal, when an operator asks or when one is due, and takes it through its steps."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from chalicelib.core.calendar import LOCK_HOUR, bucharest, day_of
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.formats import FIRST_REHEARSAL
from chalicelib.core.log import log
from chalicelib.core.seasons import running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact, update_document
from chalicelib.tournament.finals.rehearsals import REHEARSALS, Rehearsal, Rehearsals, load_rehearsals
from chalicelib.tournament.finals.store import load_finals, recent_weekends
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.rehearsal.clean_up import clear, stop
from chalicelib.tournament.rehearsal.steps import STEPS, Failed, NotYet
from chalicelib.tournament.workflow.engine_scaling import plays_within

STEP_TIMEOUT = timedelta(minutes=10)
"""A step fails if it has not passed this long after its first try."""
CLEAR_OF_FINALS = timedelta(hours=24)
"""No rehearsal runs this close to a real round, which covers the time from the lock to the Grand final."""
AFTER_RELEASE = timedelta(minutes=20)
"""A deployment changes the functions first, so the rehearsal waits this long for the rest of it."""
BEFORE_FINALS = timedelta(days=2)
SHOWN_FOR = timedelta(hours=1)
REMEMBERED = 5


def rehearse(work: UnitOfWork, players: Sequence[str]) -> None:
    """Add a rehearsal. The next sweep takes its first step."""
    system = work.system
    if finals := _finals_near(system):
        raise NotNow("finals_near", f"Season {finals}'s finals are on, or less than a day away.")
    for player_id, profile in profiles_of(system, players).items():
        if not profile.email:
            raise NotFound("no_such_player", f"The game has sent no address for player {player_id}.")
    before = work.load(REHEARSALS, Rehearsals) or Rehearsals()
    if running := before.running:
        if set(running.players) == set(players):
            return
        raise NotNow("rehearsing", f"Rehearsal {running.season} is under way, with other players.")
    season = before.recent[-1].season + 1 if before.recent else FIRST_REHEARSAL
    worth_keeping = (*before.recent[-REMEMBERED:], before.last_judged)
    kept = (each for each in before.recent if each in worth_keeping or not each.cleared)
    new = Rehearsal(season=season, players=tuple(dict.fromkeys(players)), started_at=work.now)
    work.save(REHEARSALS, _with_release(system, before).replace(recent=(*kept, new)))


def advance(system: System) -> None:
    rehearsals = load_rehearsals(system)
    if _with_release(system, rehearsals) != rehearsals:
        rehearsals = _change(system, lambda stored: _with_release(system, stored))
    if not rehearsals.running and _is_due(system, rehearsals):
        transact(system, rehearse, ())
        rehearsals = load_rehearsals(system)
    while (running := rehearsals.running) and (tried := _try_a_step(system, running)) != running:
        rehearsals = _replace(system, running, tried)
        if tried.problem:
            break
    for ended in (each for each in rehearsals.recent if each.ended_at and not each.cleared):
        assert ended.ended_at
        stop(system, ended)
        if system.now() < ended.ended_at + SHOWN_FOR:
            system.wake_at(ended.ended_at + SHOWN_FOR)
        else:
            clear(system, ended)
            _replace(system, ended, ended.replace(cleared=True))


def _try_a_step(system: System, rehearsal: Rehearsal) -> Rehearsal:
    if finals := _finals_near(system):
        return rehearsal.replace(
            verdict="gave way", problem=f"season {finals}'s finals are near", ended_at=system.now()
        )
    name, step = list(STEPS.items())[len(rehearsal.passed_at)]
    waiting_since = rehearsal.waiting_since or system.now()
    deadline = waiting_since + STEP_TIMEOUT
    try:
        if system.now() < deadline:
            system.wake_at(deadline)
        step(system, rehearsal)
    except Exception as error:
        problem = str(error) if isinstance(error, NotYet | Failed) else f"{type(error).__name__}: {error}"
        rehearsal = rehearsal.replace(problem=problem[:600], waiting_since=waiting_since)
        if not isinstance(error, Failed) and system.now() < deadline:
            return rehearsal
        log.exception("A rehearsal has failed", season=rehearsal.season, step=name)
        return rehearsal.replace(verdict="failed", ended_at=system.now())
    rehearsal = rehearsal.replace(
        passed_at=(*rehearsal.passed_at, system.now()), problem=None, waiting_since=None
    )
    done = len(rehearsal.passed_at) == len(STEPS)
    return rehearsal.replace(verdict="passed", ended_at=system.now()) if done else rehearsal


def _is_due(system: System, rehearsals: Rehearsals) -> bool:
    """One rehearsal is due after each deployment, and one at noon two days before the finals."""
    if not (system.settings.release and rehearsals.released_at):
        return False
    judged, now = rehearsals.last_judged, system.now()
    if not judged or judged.started_at < rehearsals.released_at:
        due_at: datetime | None = rehearsals.released_at + AFTER_RELEASE
    else:
        due_at = _before_finals(system)
        due_at = due_at if due_at and judged.started_at < due_at else None
    if due_at and now < due_at:
        system.wake_at(due_at)
    return due_at is not None and now >= due_at and not _finals_near(system)


def _before_finals(system: System) -> datetime | None:
    roster = load_finals(system, running_season(system) - 1, cached=True).roster
    if roster and not roster.cancelled and day_of(system.now()) < roster.saturday:
        return bucharest(roster.saturday - BEFORE_FINALS, LOCK_HOUR)
    return None


def _finals_near(system: System) -> int | None:
    near = (each for each in recent_weekends(system) if plays_within(each, CLEAR_OF_FINALS, system.now()))
    return next((weekend.season for weekend in near), None)


def _with_release(system: System, rehearsals: Rehearsals) -> Rehearsals:
    release = system.settings.release
    return (
        rehearsals
        if release == rehearsals.release
        else rehearsals.replace(release=release, released_at=system.now())
    )


def _replace(system: System, before: Rehearsal, after: Rehearsal) -> Rehearsals:
    return _change(system, lambda stored: stored.with_changed(before, after))


def _change(system: System, decide: Callable[[Rehearsals], Rehearsals]) -> Rehearsals:
    return update_document(system, REHEARSALS, Rehearsals, lambda stored: decide(stored or Rehearsals()))
