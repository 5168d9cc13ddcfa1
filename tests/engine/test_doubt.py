"""No seat is taken or played unless the record shows that its player could have reached us."""

from datetime import timedelta

import pytest

from chalicelib.core.aws.store import Put, document
from chalicelib.core.uptime import UPTIME, Outage, effective_uptime
from chalicelib.local.engine import SteppedEngine, VirtualEngine
from chalicelib.tables.service import stop_table
from chalicelib.tables.views import table_view


@pytest.fixture(params=[True, False], ids=["deployed", "virtual"])
def engine(request, rig, monkeypatch):
    # Longer steps, for fewer of them.
    monkeypatch.setattr("chalicelib.engine.clock.STALL", timedelta(minutes=1))
    rig.open()
    engine = (SteppedEngine if request.param else VirtualEngine)(rig.system)
    engine.step()
    return engine


def record(rig, **fields):
    rig.system.store.write(Put(UPTIME, document(effective_uptime(rig.system, None).replace(**fields))))


def run(rig, seconds, engine):
    for _ in range(seconds // 10):
        rig.jump(10)
        engine.step(look=True)


def played_for(rig, seat):
    return [move.at for move in rig.table.moves if move.seat == seat and move.by_server]


@pytest.mark.parametrize("doubt", ["a failed probe", "an unreadable record"])
@pytest.mark.parametrize("absent", ["never came", "has just left", "long gone"])
def test_an_absent_player_is_kept_through_doubt_and_then_gets_the_usual_wait(rig, engine, doubt, absent):
    engine.join("t", "p1")
    if absent != "never came":
        engine.join("t", "p0")
        engine.leave("t", "p0")
    if absent == "long gone":
        run(rig, 30, engine)
        assert rig.table.presence[0].empty
    before = played_for(rig, 0), rig.table.presence[0].empty
    if doubt == "a failed probe":
        record(rig, failure="the API")
    else:
        rig.refuse("UPTIME")
    run(rig, 200, engine)
    assert (played_for(rig, 0), rig.table.presence[0].empty) == before
    rig.recover()
    record(rig)
    run(rig, 10, engine)
    assert table_view(rig.table).waiting_until == rig.system.now() + timedelta(seconds=180)
    run(rig, 170, engine)
    assert played_for(rig, 0) == before[0]
    run(rig, 20, engine)
    assert played_for(rig, 0) != before[0]


def test_nobody_is_played_once_two_sweeps_have_gone_missing(rig, engine):
    record(rig)
    rig.system.up_until = lambda probed_at: probed_at
    run(rig, 240, engine)
    assert not rig.table.moves


def test_after_an_outage_nobody_is_played_until_the_table_is_opened_again(rig, engine):
    record(rig)
    rig.account.clock.move_to(rig.system.now() + timedelta(minutes=10), outage=True)
    engine.step()
    record(rig, past_outages=(Outage(start=rig.table.opened_at, end=rig.system.now()),))
    run(rig, 300, engine)
    assert engine.step() is None
    assert rig.table.number == 0
    stop_table(rig.system, "t")
    rig.open()
    run(rig, 200, engine)
    assert played_for(rig, 0)[0] - rig.table.reachable_at >= timedelta(seconds=180)


def test_a_table_whose_humans_are_all_there_plays_on_through_an_outage(rig, engine):
    record(rig, failure="the API")
    rig.account.clock.move_to(rig.system.now() + timedelta(minutes=10), outage=True)
    other = SteppedEngine(rig.system)
    engine.join("t", "p0")
    other.join("t", "p1")
    engine.step(look=True)
    engine.move("t", "p0", 0)
    other.step(look=True)
    other.move("t", "p1", 0)
    run(rig, 50, engine)
    assert rig.causes[:5] == ["player", "player", "no_player", "no_player", "timeout"]


def test_the_record_is_read_seldom_and_not_at_all_for_a_full_table(rig, engine):
    def reads_in_a_second():
        rig.calls.clear()
        for _ in range(10):
            rig.jump(0.1)
            engine.step()
        return rig.calls.count("GetItem")

    assert reads_in_a_second() == 0
    engine.join("t", "p0")
    engine.join("t", "p1")
    rig.jump(10)
    assert reads_in_a_second() == 0
