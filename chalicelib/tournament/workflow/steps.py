"""What the state machine's tasks do. Each skips finished work, and refuses a stale attempt."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from chalicelib.core.aws.store import ConditionFailed, parse_if_found, unchanged
from chalicelib.core.system import System, log
from chalicelib.core.values import Value
from chalicelib.tables.entries import Seat
from chalicelib.tables.secrets import commit
from chalicelib.tables.service import bar_player, load_table, open_table
from chalicelib.tournament.finals import transitions
from chalicelib.tournament.finals.weekend import Weekend, load_weekend, weekend_key
from chalicelib.tournament.workflow.outages import is_waiting
from chalicelib.tournament.workflow.settlement import settle
from chalicelib.tournament.workflow.store import Decision, change_weekend
from chalicelib.tournament.workflow.table_notices import publish_calls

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

    def seat(before: Weekend) -> Decision:
        return _with_commitments(system, transitions.seated(before, task.round, rng)), ()

    starts_at = _change(system, task, seat).starts_at(task.round)
    if starts_at > system.now():  # The wait is in whole seconds, and must not end early.
        starts_at += timedelta(microseconds=999_999)
    return {"starts_at": f"{starts_at:%Y-%m-%dT%H:%M:%SZ}"}


def _start(system: System, task: Task) -> Reply:
    def start(before: Weekend) -> Decision:
        if not before.rounds[task.round - 1].started_at:
            _refuse_untold_time(system, before)
        return _with_commitments(system, transitions.started(before, task.round, system.now())), ()

    weekend = _change(system, task, start)
    publish_calls(system)
    return {"tables": weekend.rounds[task.round - 1].unscored}


def _open(system: System, task: Task) -> Reply:
    """The weekend is checked in the write itself, so a stale attempt opens nothing and leaves no token."""
    key = weekend_key(task.season)
    for _ in system.store.tries():
        item = system.store.get(key)
        weekend = task.check(parse_if_found(Weekend, item))
        found = weekend.table(task.table_id)
        assert found is not None, "an attempt's tables never change"
        current, table = found
        _refuse_untold_time(system, weekend)
        with suppress(ConditionFailed):
            open_table(
                system,
                table.id,
                season=task.season,
                round=current.number,
                seats=[Seat(player_id=player, bot=player not in weekend.humans) for player in table.seats],
                task_token=task.task_token,
                guards=[unchanged(key, item)],
            )
            for player_id in weekend.disqualified:
                bar_player(system, table.id, player_id)
            break
    return {}


def _score(system: System, task: Task) -> Reply:
    table = load_table(system, task.table_id)

    def score(weekend: Weekend) -> Decision:
        if table is None or table.ended_at is None:
            raise transitions.OutOfTurn(f"table {task.table_id} has not ended")
        game = table.game
        return transitions.scored(weekend, table.id, game.totals, game.contracts_made, table.ended_at), ()

    _change(system, task, score)
    return {}


def _award(system: System, task: Task) -> Reply:
    settle(system, task.check(load_weekend(system, task.season)))
    return {}


def _with_commitments(system: System, weekend: Weekend) -> Weekend:
    """For tables that have yet to open: those just seated or dealt again, or seated by an earlier release."""
    latest = weekend.rounds[-1]
    for table in latest.tables:
        if not (table.commitment or table.outcome or load_table(system, table.id)):
            latest = latest.with_table(table.id, table.replace(commitment=commit(system, table.id)))
    return weekend.with_round(latest)


def _refuse_untold_time(system: System, weekend: Weekend) -> None:
    if is_waiting(system, weekend):
        raise StaleAttempt("the weekend waits for a new time, and that brings a new attempt")


def _change(system: System, task: Task, decide: Callable[[Weekend], Decision]) -> Weekend:
    seen = task.check(load_weekend(system, task.season))
    return change_weekend(system, seen, lambda weekend: decide(task.check(weekend)))
