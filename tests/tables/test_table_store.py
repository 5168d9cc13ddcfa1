from datetime import timedelta
from random import SystemRandom

import pytest

from chalicelib.core.aws.store import Check, ConditionFailed, Key
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.local.engine import VirtualEngine
from chalicelib.tables import store
from chalicelib.tables.entries import Called
from chalicelib.tables.secrets import open_with_secret
from chalicelib.tables.service import (
    close_table,
    load_table,
    open_table,
    open_tables,
    pause_table,
    resume_table,
)
from tests.support.table_scene import seats


@pytest.fixture(params=["ministack", "moto"])
def dynamodb(request):
    return request.param


def open_with(system, token, guards=()):
    work = UnitOfWork(system)
    open_table(work, "t", season=3, round=1, seats=seats("hhbb"), task_token=token)
    work.add(*guards)
    work.commit()


def kinds(system):
    return [table.last.kind for table in store.follow(system.store, "t", None)]


def test_opening_again_keeps_the_cards_and_replaces_only_the_token(system):
    system.random = System(system.settings).random
    assert isinstance(system.random("cards/t"), SystemRandom)
    open_with(system, "first")
    [first] = store.follow(system.store, "t", None)
    [listed] = open_tables(system)
    open_with(system, "second")
    assert list(store.follow(system.store, "t", None)) == [first]
    with pytest.raises(ConditionFailed):
        system.store.write(store.delist(listed))
    assert [table.task_token for table in open_tables(system)] == ["second"]


def test_a_failed_guard_neither_opens_a_table_nor_replaces_its_token(system):
    stale = [Check(Key("no", "such"), condition="attribute_exists(pk)")]
    with pytest.raises(ConditionFailed):
        open_with(system, "stale", guards=stale)
    assert load_table(system, "t") is None
    open_with(system, "live")
    with pytest.raises(ConditionFailed):
        open_with(system, "stale", guards=stale)
    assert [table.task_token for table in open_tables(system)] == ["live"]


def test_the_log_takes_one_entry_for_each_number(system):
    open_with(system, "token")
    system.store.write(store.append("t", 1, [Called(kind="paused", at=system.now())]))
    with pytest.raises(ConditionFailed):
        system.store.write(store.append("t", 1, [Called(kind="closed", at=system.now())]))
    assert kinds(system) == ["opened", "paused"]


def test_a_replay_of_the_log_equals_the_live_table(system):
    open_with(system, "token")
    engine = VirtualEngine(system)
    for minutes in (5, 6, 60):
        engine.step(system.now() + timedelta(minutes=minutes))
        first, _ = open_with_secret(system, "t")
        assert [*store.follow(system.store, "t", first)][-1] == engine.tables["t"]
    assert load_table(system, "t").game.over


def test_an_operators_actions_are_safe_to_repeat_and_refuse_what_cannot_be_done(system):
    transact(system, close_table, "t")
    with pytest.raises(NotFound):
        transact(system, pause_table, "t")
    open_with(system, "token")
    for action in (resume_table, pause_table, resume_table, close_table):
        transact(system, action, "t")
        transact(system, action, "t")
    assert (kinds(system), open_tables(system)) == (["opened", "paused", "resumed", "closed"], [])
    with pytest.raises(NotNow):
        transact(system, pause_table, "t")
