"""Steps that come twice, late or from a stale attempt, and executions that fail or go quiet."""

from contextlib import suppress
from datetime import date
from random import SystemRandom

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.tables import store
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.finals.weekend.transitions import OutOfTurn
from chalicelib.tournament.workflow import executions, service
from chalicelib.tournament.workflow.steps import StaleAttempt, run_step
from tests.support import operator

both_emulators = pytest.mark.parametrize("dynamodb", ["ministack", "moto"])


def step(masters, name, attempt=1, **fields):
    return run_step(masters.system, {"step": name, "season": 3, "attempt": attempt, **fields})


def before_next_write(masters, monkeypatch, rival):
    """`rival` runs after the next writer has read and decided, and before it writes."""
    write = masters.system.store.write

    def overtaken(*writes):
        monkeypatch.setattr(masters.system.store, "write", write)
        rival()
        write(*writes)

    monkeypatch.setattr(masters.system.store, "write", overtaken)


def tokens(masters):
    return {table.id: table.task_token for table in open_tables(masters.system)}


@both_emulators
def test_a_repeated_start_gives_the_same_tables_and_the_same_cards(masters):
    weekend = masters.lock(2).run_to(0, 18, 1)
    opening = load_table(masters.system, "s3-r1-t1").opening
    masters.system.random = lambda purpose: SystemRandom()
    masters.system.cache.clear()
    assert step(masters, "seat", round=1) == {"starts_at": "2026-04-04T15:00:00Z"}
    assert step(masters, "start", round=1) == {"tables": ["s3-r1-t1", "s3-r1-t2", "s3-r1-t3"]}
    step(masters, "open", table_id="s3-r1-t1", task_token="again")
    assert (masters.weekend, load_table(masters.system, "s3-r1-t1").opening) == (weekend, opening)
    assert tokens(masters)["s3-r1-t1"] == "again"


def test_every_step_of_a_stale_attempt_is_refused_and_changes_nothing(masters):
    masters.lock(2).run_to(0, 18, 1)
    operator.restart_table(masters.system, 3, "s3-r1-t3")
    weekend, live_tokens = masters.run_to(0, 18, 2), tokens(masters)
    for name in ("seat", "start", "open", "score", "award"):
        with pytest.raises(StaleAttempt):
            step(masters, name, round=1, table_id="s3-r1-t1", task_token="stale")
    assert (masters.weekend, tokens(masters)) == (weekend, live_tokens)


def test_a_step_that_comes_early_is_refused(masters):
    masters.lock(2).run_to(0, 18, 1)
    for name, fields in {"seat": {"round": 2}, "score": {"table_id": "s3-r1-t1"}, "award": {}}.items():
        with pytest.raises(OutOfTurn):
            step(masters, name, **fields)


@both_emulators
def test_a_table_given_up_while_it_is_being_opened_never_opens(masters, monkeypatch):
    masters.lock(2).clock.move_to(masters.at(0, 18))
    step(masters, "start", round=1)
    before_next_write(masters, monkeypatch, lambda: operator.cancel(masters.system, 3))
    with pytest.raises(StaleAttempt):
        step(masters, "open", table_id="s3-r1-t1", task_token="stale")
    assert (tokens(masters), load_table(masters.system, "s3-r1-t1")) == ({}, None)


def test_a_slow_stale_attempt_cannot_overwrite_the_live_token(masters, monkeypatch):
    masters.lock(2).run_to(0, 18, 1)

    def take_over():
        operator.postpone(masters.system, 3, date(2026, 4, 11))
        masters.run_to(0, 18, 1)

    before_next_write(masters, monkeypatch, take_over)
    with pytest.raises(StaleAttempt):
        step(masters, "open", table_id="s3-r1-t1", task_token="stale")
    weekend = masters.run_to(0, 19)
    assert (len(weekend.played), weekend.attempt) == (1, 2)


def test_a_replay_that_overtakes_the_next_rounds_start_wins(masters, monkeypatch):
    masters.lock(2).run_to(0, 19)
    masters.clock.move_to(masters.at(0, 19, 20))
    before_next_write(masters, monkeypatch, lambda: operator.replay_round(masters.system, 3, 1))
    with pytest.raises(StaleAttempt):
        step(masters, "start", round=2)
    assert masters.weekend.next_number == 1


def test_a_replay_that_is_overtaken_by_the_next_rounds_start_is_told_so(masters, monkeypatch):
    masters.lock(2).run_to(0, 19)
    masters.clock.move_to(masters.at(0, 19, 20))
    before_next_write(masters, monkeypatch, lambda: step(masters, "start", round=2))
    with pytest.raises(NotNow, match="the next round has started"):
        operator.replay_round(masters.system, 3, 1)
    assert (masters.weekend.under_way.number, masters.weekend.attempt) == (2, 1)


@pytest.mark.parametrize("first", ["replay", "score"])
def test_the_grand_final_is_either_replayed_or_paid(masters, monkeypatch, first):
    masters.lock(2).run_to(1, 20, 41)
    masters.runtime.engine.step(masters.at(1, 22))  # Its end is stored, and not yet reported.
    acts = {
        "replay": lambda: operator.replay_round(masters.system, 3, 5),
        "score": lambda: step(masters, "score", table_id="s3-r5-t1"),
    }
    before_next_write(masters, monkeypatch, acts.pop(first))
    with pytest.raises(StaleAttempt if first == "replay" else NotNow):
        acts.popitem()[1]()
    masters.run_to(1, 22)
    final = masters.verified_record()["rounds"][4]["tables"][0]["id"]
    assert (final, len(masters.rewards())) == ("s3-r5-t1-d2" if first == "replay" else "s3-r5-t1", 2)


def test_a_stale_execution_that_was_not_stopped_ends_without_failing(masters, monkeypatch):
    monkeypatch.setattr(executions, "stop_earlier", lambda system, weekend: None)
    masters.lock(2).run_to(0, 18, 1)
    operator.restart_table(masters.system, 3, "s3-r1-t3")
    masters.run_to(0, 19)
    operator.postpone(masters.system, 3, date(2026, 4, 11))
    weekend = masters.run_to(0, 20)
    assert (masters.executions()[1:], weekend.next_number) == (["SUCCEEDED", "RUNNING"], 2)


def test_an_execution_that_fails_is_replaced(masters, monkeypatch):
    masters.lock(2).runtime.strict = False
    with monkeypatch.context() as broken:
        broken.setattr("chalicelib.tournament.finals.weekend.transitions.scored", lambda *_: 1 / 0)
        for minute in range(2, 10):
            if masters.run_to(0, 18, minute).attempt > 1:
                break
    assert (len(masters.run_to(0, 19).played), masters.executions()) == (1, ["FAILED", "RUNNING"])


def test_an_execution_that_someone_stopped_is_replaced(masters):
    weekend = masters.lock(2).run_to(0, 18, 1)
    masters.system.client("stepfunctions").stop_execution(
        executionArn=executions.execution_arn(masters.system, weekend)
    )
    masters.run_to(0, 18, 2)
    assert (len(masters.run_to(0, 20).played), masters.executions()) == (2, ["ABORTED", "RUNNING"])


def test_an_execution_that_waits_on_a_lost_token_is_replaced(masters):
    masters.lock(2).run_to(0, 18, 1)
    listed = open_tables(masters.system)[0]
    masters.system.store.write(store.enlist(listed.replace(task_token="one that AWS has forgotten")))
    assert masters.run_to(0, 18, 5).attempt == 1
    weekend = masters.run_to(0, 18, 30)
    assert (len(weekend.played), masters.executions()) == (1, ["ABORTED", "RUNNING"])


def test_two_wake_ups_that_both_see_a_dead_execution_start_one(masters, monkeypatch):
    weekend = masters.lock(2).weekend
    masters.system.client("stepfunctions").stop_execution(
        executionArn=executions.execution_arn(masters.system, weekend)
    )
    before_next_write(masters, monkeypatch, lambda: service.advance(masters.system, 3))
    service.advance(masters.system, 3)
    assert (masters.run_to(0, 13).attempt, masters.executions()) == (2, ["ABORTED", "RUNNING"])


@pytest.mark.parametrize("writes_before_death", range(6))
def test_settling_can_die_after_any_write_and_still_pays_each_prize_once(
    masters, monkeypatch, writes_before_death
):
    masters.lock(3).run_to(0, 19)
    write, lives = masters.system.store.write, iter(range(writes_before_death))

    def dying(*writes):
        write(*writes)
        if next(lives, None) is None:
            raise TimeoutError

    with monkeypatch.context() as patched, suppress(TimeoutError):
        patched.setattr(masters.system.store, "write", dying)
        operator.abandon(masters.system, 3)
    paid = masters.rewards()
    for reward in paid:
        masters.runtime.request("POST", f"/v1/rewards/{reward['id']}/ack", host=True)
    masters.run_to(0, 19, 1)
    assert sorted(reward["player_id"] for reward in (*paid, *masters.rewards())) == ["p01", "p02", "p03"]
    assert masters.verified_record()["state"] == "abandoned"


def test_an_execution_that_never_started_is_started_by_the_next_wake_up(masters, monkeypatch):
    with monkeypatch.context() as lost:
        lost.setattr(executions, "start", lambda system, weekend: None)
        assert masters.lock(2).executions() == []
    assert (masters.run_to(0, 12, 1).attempt, masters.executions()) == (1, ["RUNNING"])
