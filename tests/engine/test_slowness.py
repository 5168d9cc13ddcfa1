"""Deployed engines over a store that is slow or failing, on a virtual clock."""

from contextlib import suppress
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError

from chalicelib.tables.service import load_table
from chalicelib.tables.views import table_view
from tests.support.engine_rig import SteppedEngine, live


def step_for(rig, seconds, *engines, pause=0.1):
    end = rig.system.now() + timedelta(seconds=seconds)
    while rig.system.now() < end:
        rig.jump(pause)
        for engine in engines:
            with suppress(ClientError):
                engine.step(look=True)


def seconds_left(rig):
    return (table_view(rig.table).turn.deadline - rig.system.now()).total_seconds()


@pytest.mark.parametrize(("latency", "seconds"), [(0.25, 30), (1, 120)])
def test_three_tables_go_on_after_a_stall_however_slow_the_store(rig, latency, seconds):
    engines = [SteppedEngine(rig.system) for _ in range(2)]
    for table_id in "abc":
        rig.open("hhbb", table_id)
        for seat, engine in enumerate(engines):
            engine.join(table_id, f"p{seat}")
    end = rig.system.now() + timedelta(seconds=seconds)
    rig.jump(4)
    with rig.slowed(latency):
        while rig.system.now() < end:
            for seat, engine in enumerate(engines):
                engine.step(look=True)
                for table in engine.tables.values():
                    if table.playing and table.game.turn == seat:
                        engine.move(table.id, f"p{seat}", table.game.legal[0])
    for table_id in "abc":
        moves = load_table(rig.system, table_id).moves
        assert len(moves) >= 3
        assert {move.cause for move in moves if move.seat < 2} == {"player"}
        assert rig.roll_calls(table_id) == 0
    assert all(engine.health.healthy for engine in engines)


@pytest.mark.parametrize(("latency", "healthy"), [(0.8, True), (4, False)])
def test_a_slow_engine_with_no_player_stops_no_clock_of_a_healthy_one(rig, latency, healthy):
    rig.open()
    for other in "ab":
        rig.open("hhhh", other)
    fast, slow = live(rig, "p0", "p1"), live(rig)
    with rig.slowed(latency, meanwhile=lambda: fast.step_table("t", look=False)):
        step_for(rig, 62, slow)
    first, second = rig.table.moves[:2]
    assert (first.cause, second.cause, rig.roll_calls()) == ("timeout", "timeout", 0)
    assert second.at - first.at <= timedelta(seconds=20 + latency)
    assert slow.health.healthy == healthy


def test_an_idle_player_on_a_slow_engine_is_timed_out_however_impatient_the_other(rig):
    rig.open("hbbb")
    slow, fast = live(rig, "p0"), live(rig)
    with rig.slowed(4, meanwhile=lambda: fast.play_table("t")):
        step_for(rig, 150, slow)
    assert rig.causes[0] == "timeout"


def test_engines_that_keep_starting_do_not_prolong_the_wait(rig):
    rig.open()
    healthy = live(rig, "p1")
    for _ in range(3):
        rig.run(62, live(rig), healthy)
    assert (rig.causes, rig.roll_calls()) == (["no_player"], 0)


def test_tables_advance_while_their_list_cannot_be_read(rig):
    rig.open("hbbb")
    engine = live(rig)
    rig.open("hbbb", "unlisted")
    rig.refuse("TABLES")
    for table_id in ("t", "unlisted"):
        engine.join(table_id, "p0")
    step_for(rig, 62, engine, pause=2)
    assert all(len(load_table(rig.system, table_id).moves) > 4 for table_id in ("t", "unlisted"))
    assert engine.health.healthy


@pytest.mark.parametrize("failing", ["GetItem", "PutItem"])
def test_an_engine_that_cannot_read_a_log_or_write_to_one_is_unhealthy_until_it_can(rig, failing):
    rig.open("bbbb")
    engine = live(rig)
    rig.refuse(failing)
    step_for(rig, 70, engine, pause=10)
    assert not engine.health.healthy
    rig.recover()
    engine.step(look=True)
    assert engine.health.healthy


def test_a_players_time_runs_from_when_their_engine_could_show_them_the_turn(rig):
    rig.open()
    first, second = live(rig, "p0"), live(rig, "p1")
    first.step(look=True)
    first.move("t", "p0", 0)
    rig.run(20, second)  # It learns of the move two seconds late.
    assert rig.causes == ["player"]
    rig.run(2, second)
    assert rig.causes == ["player", "timeout"]


def test_a_move_that_came_in_time_counts_however_long_it_waits_for_its_table(rig):
    class Busy:
        """The table's lock, held by a slow step that ends past the deadline."""

        def __enter__(self):
            runner.lock = lock
            rig.run(4, engine)

        def __exit__(self, *_):
            pass

    rig.open()
    engine = live(rig, "p0", "p1")
    rig.run(18, engine)
    runner = engine.runner("t")
    lock, runner.lock = runner.lock, Busy()
    engine.move("t", "p0", 0)
    assert rig.causes == ["player"]


def test_a_second_stall_in_one_turn_costs_the_player_nothing_either(rig):
    rig.open()
    engine = live(rig, "p0", "p1")
    for _ in range(2):
        rig.run(18, engine)
        rig.jump(10)
        engine.step()
    engine.move("t", "p0", 0)
    assert rig.causes == ["player"]


def test_a_hop_between_live_engines_wins_no_time(rig):
    rig.open()
    old, new = live(rig, "p0", "p1"), live(rig)
    rig.run(16, old, new)
    new.join("t", "p0")
    rig.run(2, old, new)
    assert seconds_left(rig) == 2
    old.join("t", "p0")
    rig.run(2, old, new)
    assert rig.causes == ["timeout"]


def test_hops_that_close_at_once_win_no_more_than_the_allowance_of_twenty_seconds_a_game(rig):
    rig.open("hbbb")
    home, other = live(rig, "p0"), live(rig)
    extra = []
    for _ in range(3):
        while rig.table.game.turn != 0:
            rig.run(2, home, other)
        started_at = rig.table.clock_from
        rig.run(18, home, other)
        other.join("t", "p0")
        other.leave("t", "p0")
        home.step(look=True)
        # The player comes back just before the server would move or take the seat.
        rig.run(int(min(seconds_left(rig) - 1, 18)), home, other)
        other.join("t", "p0")
        other.move("t", "p0", rig.table.game.legal[0])
        extra.append(max((rig.table.moves[-1].at - started_at).total_seconds() - 20, 0))
        home, other = other, home
    assert 0 < sum(extra) <= 20


def test_an_engine_whose_tables_have_ended_is_healthy_although_it_cannot_report_them(rig):
    rig.open("bbbb")
    engine = live(rig)
    rig.refuse("SendTaskSuccess")
    step_for(rig, 200, engine, pause=2)
    assert rig.table.done
    step_for(rig, 70, engine, pause=10)
    assert (engine.followed, rig.reports, engine.health.healthy) == (["t"], [], True)


def test_a_player_who_flees_a_stalled_engine_keeps_the_clock_given_back(rig):
    rig.open()
    stalled, other = live(rig, "p0", "p1"), live(rig)
    rig.run(16, other)
    other.join("t", "p0")
    rig.run(2, stalled, other)
    assert seconds_left(rig) == 18


@pytest.mark.parametrize("kinds", ["hbbb", "hhhh"])
@pytest.mark.parametrize(("sigterm_after", "back_after", "left"), [(4, 60, 20), (10, 6, 2)])
def test_a_socket_cut_before_sigterm_costs_no_move(rig, kinds, sigterm_after, back_after, left):
    rig.open(kinds)
    old, new = live(rig, "p0"), live(rig, *(f"p{seat}" for seat in range(1, kinds.count("h"))))
    old.step(look=True)
    rig.run(18, old, new)
    old.leave("t", "p0")
    rig.run(min(sigterm_after, back_after), old, new)
    if sigterm_after < back_after:
        old.hand_over()
        rig.run(back_after - sigterm_after, new)
    new.join("t", "p0")
    assert (rig.causes, seconds_left(rig)) == ([], left)


def test_cutting_ones_own_socket_wins_twenty_seconds_in_a_whole_game(rig):
    rig.open("hbbb")
    engine = live(rig, "p0")
    for left in (20, 8):
        engine.leave("t", "p0")
        rig.run(16, engine)
        engine.join("t", "p0")
        assert seconds_left(rig) == left


def test_a_short_stall_lengthens_the_wait_for_a_missing_player_only_by_its_own_length(rig):
    rig.open()
    engine = live(rig, "p0")
    rig.jump(16)
    rig.run(176, engine)
    assert rig.table.waiting_until
    rig.run(12, engine)
    assert (rig.table.waiting_until, rig.roll_calls()) == (None, 0)
