"""The engine acts against a player only if they could have reached us, and waits for nothing else."""

from datetime import timedelta

import pytest

from chalicelib.core.aws.store import Put, document
from chalicelib.core.unit_of_work import transact
from chalicelib.local.engine import VirtualEngine
from chalicelib.tables.service import stop_table
from chalicelib.tables.views import table_view
from chalicelib.tournament.outages.store import UPTIME
from chalicelib.tournament.outages.uptime import Outage, Uptime
from tests.support.engine_rig import SteppedEngine, live
from tests.support.faults import unreachable

ADDRESSES = ["engine_url", "web_url"]


def record(rig, **fields):
    """Store what a sweep would. No later sweep is assumed."""
    now = rig.system.now()
    rig.system.up_until = lambda probed_at: probed_at
    rig.system.store.write(Put(UPTIME, document(Uptime(watched_since=now, up_at=now).replace(**fields))))


def down(rig, address):
    return unreachable(rig.system, getattr(rig.system.settings, address))


def played_for(rig, seat):
    return [move.at for move in rig.table.moves if move.seat == seat and move.by_server]


def with_an_empty_seat(rig):
    """Seat 0 never came, and the server is about to open the bidding for it."""
    rig.open("hhhhhh")
    engine = live(rig, "p1", "p2", "p3", "p4", "p5")
    rig.run(180, engine)
    assert (rig.table.presence[0].empty, rig.table.moves) == (True, ())
    return engine


@pytest.mark.parametrize("trouble", ["a failed probe", "a late sweep", "an unreadable record"])
def test_trouble_with_the_sweep_holds_up_no_table(rig, trouble):
    engine = with_an_empty_seat(rig)
    if trouble == "a failed probe":
        record(rig, failure="the API")
    elif trouble == "a late sweep":
        record(rig, up_at=rig.system.now() - timedelta(minutes=3))
    else:
        rig.refuse("UPTIME")
    rig.run(26, engine)
    assert (rig.causes, rig.roll_calls()) == (["no_player", "timeout"], 0)


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_seat_that_was_already_empty_plays_on_through_a_short_fault(rig, address):
    engine = with_an_empty_seat(rig)
    with down(rig, address):
        engine.leave("t", "p5")
        rig.run(6, engine)
    assert rig.causes == ["no_player"]


@pytest.mark.parametrize("address", ADDRESSES)
@pytest.mark.parametrize("noticed", [True, False], ids=["socket closed", "socket silent"])
def test_a_lone_player_who_is_cut_off_loses_no_move_and_has_time_to_come_back(rig, address, noticed):
    rig.open("hbbb")
    engine = live(rig, "p0")
    rig.run(18, engine)
    with down(rig, address):
        if noticed or address == "web_url":
            engine.leave("t", "p0")
        rig.run(90, engine)
    rig.run(16, engine)
    engine.join("t", "p0")
    engine.step()
    assert rig.table.moves == ()
    assert table_view(rig.table).turn.deadline > rig.system.now()
    engine.move("t", "p0", 0)
    assert rig.causes == ["player"]


@pytest.mark.parametrize("engine_type", [SteppedEngine, VirtualEngine])
@pytest.mark.parametrize("address", ADDRESSES)
def test_a_fault_that_ends_just_before_the_wait_does_leaves_twenty_seconds_to_come(rig, engine_type, address):
    rig.open()
    engine = engine_type(rig.system)
    engine.join("t", "p1")
    with down(rig, address):
        rig.run(178, engine)
    rig.run(18, engine)
    assert table_view(rig.table).presence[0] == "away"
    rig.run(10, engine)
    assert table_view(rig.table).presence[0] == "empty"


def test_single_requests_that_fail_delay_nothing(rig):
    answers, answer = iter([False, True, True] * 100), rig.system.reach

    def reach(url):
        if not next(answers):
            raise ConnectionError
        return answer(url)

    rig.system.reach = reach
    with_an_empty_seat(rig)


def test_connected_players_are_timed_out_as_usual_while_only_the_api_is_down(rig):
    rig.open()
    engine = live(rig, "p0", "p1")
    with down(rig, "web_url"):
        rig.run(20, engine)
    assert rig.causes == ["timeout"]


def test_an_answer_after_a_long_silence_is_no_proof(rig):
    rig.open()
    engine = live(rig, "p0", "p1")
    rig.run(18, engine)
    rig.system.reach = lambda url: [(rig.jump(2), engine.play_table("t")) for _ in range(5)]
    rig.run(2, engine)
    assert rig.table.moves == ()


def test_a_check_that_fails_while_the_sweep_gets_through_does_not_stop_a_table_for_good(rig):
    rig.open()
    engine = live(rig, "p0", "p1")
    with down(rig, "engine_url"):
        rig.run(60, engine)
        assert rig.table.moves == ()
        record(rig)
        rig.run(50, engine)
    assert rig.causes[:2] == ["timeout", "timeout"]


@pytest.mark.parametrize("earlier_stalls", [0, 2])
def test_a_move_that_waited_in_the_socket_of_a_frozen_engine_counts(rig, earlier_stalls):
    rig.open()
    engine = live(rig, "p0", "p1")
    for _ in range(earlier_stalls):
        rig.jump(4)
        engine.step()
    rig.run(18, engine)
    rig.jump(2.5)
    engine.play_table("t")  # The table's loop wakes before the socket is read.
    engine.move("t", "p0", 0)
    assert rig.causes == ["player"]


def test_a_table_of_players_who_move_in_time_makes_no_check_and_reads_no_record(rig):
    rig.open()
    engine, asked = live(rig, "p0", "p1"), []
    rig.system.reach = asked.append
    rig.calls.clear()
    for player in ("p0", "p1"):
        for _ in range(5):
            rig.jump(2)
            engine.step()
        engine.move("t", player, 0)
    assert (asked, rig.calls) == ([], ["PutItem"] * 2)


@pytest.mark.parametrize("engine_type", [SteppedEngine, VirtualEngine])
def test_after_an_outage_nobody_is_played_until_the_table_is_opened_again(rig, engine_type):
    rig.open()
    engine = engine_type(rig.system)
    engine.step()
    opened_at = rig.system.now()
    rig.jump(600)
    record(rig, past_outages=(Outage(start=opened_at, end=rig.system.now()),))
    rig.run(190, engine)
    assert rig.table.number == 0
    transact(rig.system, stop_table, "t")
    rig.open()
    record(rig)
    rig.run(190, engine)
    assert played_for(rig, 0)[0] - rig.table.reachable_until >= timedelta(seconds=180)


def test_an_empty_seat_stops_playing_once_a_fault_is_an_outage(rig):
    engine = with_an_empty_seat(rig)
    record(rig, up_at=rig.system.now() - timedelta(minutes=5), failure="the API")
    rig.jump(6)
    rig.run(30, engine)
    assert rig.table.moves == ()


def test_a_table_whose_humans_are_all_there_plays_on_through_an_outage(rig):
    rig.open()
    record(rig, failure="the API")
    rig.jump(600)
    with down(rig, "web_url"):
        first, second = live(rig, "p0"), live(rig, "p1")
        first.step(look=True)
        first.move("t", "p0", 0)
        second.step(look=True)
        second.move("t", "p1", 0)
        rig.run(30, first, second)
    assert rig.causes == ["player", "player", "no_player", "no_player", "timeout"]
