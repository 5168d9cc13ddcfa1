"""The state machine's steps. Each skips work that is done, and refuses an execution that was replaced."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.core.values import Value
from chalicelib.tables.entries import Seat
from chalicelib.tables.secrets import commit
from chalicelib.tables.service import bar_player, load_table, open_table
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.service import change_finals
from chalicelib.tournament.finals.store import load_weekend, weekend_key
from chalicelib.tournament.finals.weekend import transitions
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outbox.notices import try_to_publish_notices
from chalicelib.tournament.workflow.delays import is_waiting
from chalicelib.tournament.workflow.settlement import settle

Reply = dict[str, Any]


class StaleAttempt(Exception):
    """Another execution drives the weekend now. The state machine catches this by its name."""


class Task(Value):
    step: Literal["seat", "start", "open", "score", "award"]
    season: int
    attempt: int
    round: int = 0
    table_id: str = ""
    task_token: str = Field("", repr=False)

    def check(self, weekend: Weekend | None) -> Weekend:
        if weekend is None or weekend.attempt != self.attempt:
            raise StaleAttempt(f"attempt {self.attempt} does not drive season {self.season}")
        return weekend


def run_step(system: System, event: Mapping[str, Any]) -> Reply:
    task = Task.model_validate(event)
    log.info("A step of the weekend", **task.model_dump(exclude={"task_token"}, exclude_defaults=True))
    steps = {"seat": _seat, "start": _start, "open": _open, "score": _score, "award": _award}
    return steps[task.step](system, task)


def _seat(system: System, task: Task) -> Reply:
    rng = system.random(f"draw/{task.season}")
    weekend = _change(
        system, task, lambda w: _with_commitments(system, transitions.seated(w, task.round, rng))
    )
    starts_at = weekend.starts_at(task.round)
    if starts_at > system.now():  # The wait is in whole seconds, and must not end early.
        starts_at += timedelta(microseconds=999_999)
    return {"starts_at": f"{starts_at:%Y-%m-%dT%H:%M:%SZ}"}


def _start(system: System, task: Task) -> Reply:
    def start(before: Weekend) -> Weekend:
        if not before.rounds[task.round - 1].started_at:
            _refuse_if_delayed(system, before)
        return _with_commitments(system, transitions.started(before, task.round, system.now()))

    weekend = _change(system, task, start)
    try_to_publish_notices(system)  # A table waits only three minutes for its players.
    return {"tables": weekend.rounds[task.round - 1].unscored}


def _open(system: System, task: Task) -> Reply:
    for player_id in transact(system, _open_table, task).disqualified:
        transact(system, bar_player, task.table_id, player_id)
    return {}


def _open_table(work: UnitOfWork, task: Task) -> Weekend:
    """The commit depends on the weekend, so a stale attempt opens nothing and leaves no token."""
    weekend = task.check(work.load(weekend_key(task.season), Weekend))
    work.require_unchanged(weekend_key(task.season))
    found = weekend.table(task.table_id)
    assert found is not None, "an attempt's tables never change"
    current, table = found
    _refuse_if_delayed(work.system, weekend)
    seats = [Seat(player_id=player, bot=player not in weekend.humans) for player in table.seats]
    open_table(
        work, table.id, season=task.season, round=current.number, seats=seats, task_token=task.task_token
    )
    return weekend


def _score(system: System, task: Task) -> Reply:
    table = load_table(system, task.table_id)

    def score(weekend: Weekend) -> Weekend:
        if table is None or table.ended_at is None:
            raise transitions.OutOfTurn(f"table {task.table_id} has not ended")
        return transitions.scored(
            weekend, table.id, table.game.totals, table.game.contracts_made, table.ended_at
        )

    _change(system, task, score)
    return {}


def _award(system: System, task: Task) -> Reply:
    task.check(load_weekend(system, task.season))
    settle(system, task.season)
    return {}


def _with_commitments(system: System, weekend: Weekend) -> Weekend:
    """Give each table that has not opened yet its secret, and publish the commitment to that secret."""
    latest = weekend.rounds[-1]
    for table in latest.tables:
        if not (table.commitment or table.outcome or load_table(system, table.id)):
            latest = latest.with_table(table.id, table.replace(commitment=commit(system, table.id)))
    return weekend.with_round(latest)


def _refuse_if_delayed(system: System, weekend: Weekend) -> None:
    if is_waiting(system, weekend):
        raise StaleAttempt("the weekend waits for a new time, and that brings a new attempt")


def _change(system: System, task: Task, command: Callable[[Weekend], Weekend]) -> Weekend:
    def if_attempt_is_current(finals: Finals) -> Finals:
        return finals.with_weekend(command(task.check(finals.weekend)))

    return task.check(transact(system, change_finals, task.season, if_attempt_is_current).weekend)
