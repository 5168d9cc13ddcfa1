from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError

from chalicelib.core.errors import Refusal
from chalicelib.core.unit_of_work import transact
from chalicelib.local.engine import VirtualEngine
from chalicelib.tables.service import bar_player, close_table, open_tables, pause_table, resume_table
from chalicelib.tables.views import table_view
from tests.support.engine_rig import SteppedEngine, live


def refusal_of(action, *arguments):
    with pytest.raises(Refusal) as refused:
        action(*arguments)
    return refused.value.code


def test_an_end_is_reported_once_the_clock_reaches_it_and_only_once(rig):
    rig.open()
    engine = VirtualEngine(rig.system)
    ends_at = engine.step(rig.system.now() + timedelta(hours=1))
    assert (ends_at, rig.reports) == (rig.table.ended_at, [])
    rig.account.clock.move_to(ends_at)
    assert (engine.step(), engine.step()) == (None, None)
    assert (rig.reports, open_tables(rig.system)) == (["token"], [])


def test_a_table_that_has_ended_is_reported_again_to_a_new_execution(rig):
    rig.open()
    rig.jump(3600)
    engine = VirtualEngine(rig.system)
    for stale in ("TaskTimedOut", "InvalidToken", "TaskDoesNotExist"):
        rig.fail("SendTaskSuccess", stale)
        engine.step()
        assert open_tables(rig.system) == []
        rig.open(token="new")
    engine.step()
    assert rig.reports == ["new"]


def test_a_report_that_fails_is_tried_again_and_holds_up_no_other_table(rig):
    rig.open(table_id="a", token="a")
    rig.open(table_id="b", token="b")
    rig.jump(3600)
    engine = VirtualEngine(rig.system)
    rig.fail("SendTaskSuccess")
    with pytest.raises(ClientError):
        engine.step()
    assert rig.reports == ["b"]
    engine.step()
    assert rig.reports == ["b", "a"]


def test_a_table_given_up_is_never_played_or_reported_even_if_opened_again(rig):
    rig.open()
    engine = VirtualEngine(rig.system)
    engine.step()
    transact(rig.system, close_table, "t")
    rig.open()
    rig.jump(3600)
    assert engine.step() is None
    assert (rig.table.moves, rig.reports, open_tables(rig.system)) == ((), [], [])


def test_a_jump_of_the_clock_gives_the_same_game_as_stepping_through_it(rig):
    rig.open()
    start, engine = rig.system.now(), VirtualEngine(rig.system)
    with pytest.MonkeyPatch.context() as unwritten:
        unwritten.setattr(rig.system.store, "write", lambda *writes: None)
        engine.step(start + timedelta(hours=1))
    jumped, engine = engine.tables["t"], VirtualEngine(rig.system)
    while due := engine.step():
        rig.account.clock.move_to(due)
    assert jumped.game.over
    assert rig.table == jumped


def test_a_lone_engine_makes_one_call_a_move(rig):
    rig.open("hbbb")
    engine = VirtualEngine(rig.system)
    engine.step()
    engine.join("t", "p0")
    rig.calls.clear()
    engine.move("t", "p0", 0)
    for _ in range(3):
        rig.account.clock.move_to(engine.step())
        engine.step()
    assert rig.calls == ["PutItem"] * 4


def test_a_move_counts_once_however_often_it_is_sent_and_never_on_a_later_turn(rig):
    rig.open("hbbb")
    runner = VirtualEngine(rig.system).runner("t")
    connection = runner.join(0)
    rig.fail("PutItem", applied=True)
    with pytest.raises(ClientError):
        runner.move(0, connection, 1, 2)
    runner.move(0, connection, 1, 2)
    rig.jump(5)
    runner.move(0, connection, 1, 2)
    assert rig.table.game.turn == 0
    assert refusal_of(runner.move, 0, connection, 1, rig.table.game.legal[0]) == "turn_over"
    assert [move.move for move in rig.table.moves if move.seat == 0] == [2]


def test_each_refusal_says_why_and_stores_nothing(rig):
    rig.open()
    engine = VirtualEngine(rig.system)
    engine.join("t", "p0")
    assert refusal_of(engine.move, "t", "p0", 0) == "not_playing"
    engine.join("t", "p1")
    assert refusal_of(engine.join, "t", "stranger") == refusal_of(engine.join, "t", "p2") == "not_seated"
    assert refusal_of(engine.join, "nowhere", "p0") == "no_such_table"
    assert refusal_of(engine.move, "t", "p1", 0) == "not_your_turn"
    assert refusal_of(engine.move, "t", "p0", 9) == "bid_out_of_range"
    transact(rig.system, pause_table, "t")
    assert refusal_of(engine.move, "t", "p0", 0) == "not_playing"
    transact(rig.system, resume_table, "t")
    rig.jump(20)
    runner = engine.runner("t")
    runner.catch_up()
    assert refusal_of(runner.move, 0, runner.connection_of(0), 1, 0) == "turn_over"
    transact(rig.system, close_table, "t")
    assert refusal_of(engine.move, "t", "p1", 0) == "table_over"
    assert [move.cause for move in rig.table.moves] == ["timeout"]


def test_the_newest_connection_has_the_seat_on_whichever_engine(rig):
    rig.open()
    old, new = live(rig, "p0", "p1"), live(rig, "p0")
    assert refusal_of(old.move, "t", "p0", 0) == "replaced"
    old.leave("t", "p0")
    rig.run(2, old, new)
    new.move("t", "p0", 1)
    old.step(look=True)
    old.move("t", "p1", 1)
    assert [move.move for move in rig.table.moves] == [1, 1]


def test_engines_that_race_over_every_move_leave_one_log(rig):
    rig.open("bbbb")
    engines = [VirtualEngine(rig.system, lambda view, rng, pick=pick: view.legal[pick]) for pick in (0, -1)]
    runners = [engine.runner("t") for engine in engines]
    with ThreadPoolExecutor(2) as threads:
        while not runners[0].table.done:
            rig.jump(1)
            list(threads.map(lambda runner: runner.play(), runners))
            assert runners[0].table == runners[1].table
    assert rig.table == runners[0].table


@pytest.mark.parametrize("down_for", [1, 19, 3600])
def test_after_a_restart_the_table_waits_and_the_clock_is_whole(rig, down_for):
    rig.open()
    rig.run(18, live(rig, "p0", "p1"))
    rig.jump(down_for)
    restarted = live(rig)
    rig.run(30, restarted)
    restarted.join("t", "p0")
    assert table_view(rig.table).phase == "waiting"
    restarted.join("t", "p1")
    assert table_view(rig.table).turn.deadline == rig.system.now() + timedelta(seconds=20)
    assert rig.table.moves == ()


def test_an_engine_that_comes_late_to_a_table_still_gives_its_players_the_whole_wait(rig):
    rig.open()
    rig.jump(900)
    engine = SteppedEngine(rig.system)
    rig.fail("GetItem")
    with pytest.raises(ClientError):
        engine.step()
    engine.step()
    assert rig.table.waiting_until == rig.system.now() + timedelta(seconds=180)


def test_a_player_on_an_engine_that_dies_is_waited_for_by_the_other(rig):
    rig.open()
    survivor = live(rig, "p1")
    live(rig, "p0")
    rig.run(60, survivor)
    assert (rig.table.moves, table_view(rig.table).presence[:2]) == ((), ("away", "present"))


def test_an_engine_that_starts_or_stops_with_no_player_leaves_the_table_alone(rig):
    rig.open()
    healthy = live(rig, "p0", "p1")
    rig.run(10, healthy)
    live(rig).hand_over()
    healthy.move("t", "p0", 0)
    assert [table.last.kind for table in rig.log[3:]] == ["moved"]


@pytest.mark.parametrize("outage", ["a stall", "a failed move"])
def test_time_lost_to_the_store_is_given_back(rig, outage):
    rig.open()
    engine = live(rig, "p0", "p1")
    rig.run(18, engine)
    if outage == "a stall":
        rig.jump(4)
    else:
        rig.fail("PutItem")
        with pytest.raises(ClientError):
            engine.move("t", "p0", 0)
    engine.step()
    assert table_view(rig.table).turn.deadline == rig.system.now() + timedelta(seconds=20)
    assert rig.table.moves == ()


def test_a_leaving_that_could_not_be_stored_is_stored_later(rig):
    rig.open()
    engine = live(rig, "p0", "p1")
    rig.fail("PutItem")
    with pytest.raises(ClientError):
        engine.leave("t", "p1")
    engine.step()
    assert table_view(rig.table).presence[1] == "away"


@pytest.mark.parametrize("bot", [lambda view, rng: "XX", lambda view, rng: 1 / 0])
def test_a_bot_that_breaks_the_rules_or_fails_never_stops_a_table(rig, bot):
    rig.open("bbbb")
    rig.jump(3600)
    VirtualEngine(rig.system, bot).step()
    assert rig.table.game.over


def test_a_server_move_comes_at_its_time_however_long_the_bot_thinks(rig):
    class Thinking:
        def submit(self, bot, view, rng):
            thoughts.append((view.seat, Future()))
            return thoughts[-1][1]

    thoughts = []
    rig.open("bbbb")
    engine = VirtualEngine(rig.system, pool=Thinking())
    rig.jump(4)
    engine.step()
    thoughts[0][1].set_result(4)
    for _ in range(2):
        rig.jump(1)
        engine.step()
    assert [seat for seat, _ in thoughts] == [0, 1, 2]
    assert (rig.table.moves[0].move, len(rig.table.moves)) == (4, 2)


def test_a_player_who_is_barred_while_joining_does_not_get_the_seat(rig):
    rig.open()
    engine = live(rig, "p1")
    transact(rig.system, bar_player, "t", "p0")  # The engine has not read this yet.
    assert refusal_of(engine.join, "t", "p0") == "not_seated"
    rig.run(6, engine)
    assert rig.causes[0] == "no_player"
