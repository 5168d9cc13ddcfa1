from datetime import timedelta
from itertools import pairwise

import pytest

from chalicelib.tables.views import seat_view
from chalicelib.whist.cards import Dealt
from tests.support.table_scene import START, Scene

ALL = range(4)
# Seat 0 leads a spade and takes every trick. Seat 1 has one spade, then one heart: no choice for two tricks.
FORCED = Dealt((("AS", "KH", "QS"), ("7S", "7H", "7C"), ("8S", "8H", "8C"), ("9S", "9H", "9C")), None)


def test_a_table_waits_three_minutes_and_then_the_server_plays_the_empty_seats():
    scene = Scene("hhbb", here=[1])
    scene.wait(179.9)
    assert (scene.view.phase, scene.view.presence) == ("waiting", ("away", "present", "bot", "bot"))
    scene.wait(5.1)
    assert scene.view.presence == ("empty", "present", "bot", "bot")
    assert [move.cause for move in scene.table.moves] == ["no_player"]


def test_a_table_starts_as_soon_as_all_its_humans_are_there():
    scene = Scene("hhbb", here=[0])
    scene.wait(30)
    scene.join(1)
    assert (scene.view.phase, scene.seconds_left()) == ("bidding", 20)


def test_one_who_came_and_went_is_still_waited_for():
    scene = Scene("hhbb", here=[0])
    scene.leave(0)
    scene.wait(60)
    scene.join(1)
    assert scene.view.phase == "waiting"


def test_a_present_player_has_twenty_seconds_a_move():
    scene = Scene(here=ALL)
    scene.wait(19.999)
    assert not scene.table.moves
    scene.wait(0.001)
    assert scene.table.moves[0].cause == "timeout"
    assert seat_view(scene.table, 0).server_played


def test_two_timeouts_running_empty_the_seat_until_its_player_acts():
    scene = Scene(here=ALL)
    for presence in ("present", "empty"):
        scene.wait(20)
        assert scene.view.presence[0] == presence
        while scene.table.game.turn != 0:
            scene.move()
    assert scene.view.turn.deadline is None
    scene.move()
    assert scene.view.presence[0] == "present"


def test_a_move_between_two_timeouts_keeps_the_seat():
    scene = Scene(here=ALL, deals=[FORCED])
    scene.wait(20)
    scene.move(7)
    scene.wait(20)
    assert [move.cause for move in scene.table.moves[::4]] == ["timeout", "player", "timeout"]
    assert scene.view.presence[0] == "present"


def test_a_seat_is_empty_once_its_connection_has_been_gone_twenty_seconds():
    scene = Scene(here=ALL)
    scene.leave(3)
    scene.wait(19)
    assert scene.view.presence[3] == "away"
    scene.wait(1)
    assert scene.view.presence[3] == "empty"


def test_a_seat_taken_back_on_its_turn_gets_the_rest_of_twenty_seconds():
    scene = Scene("hbbb")
    scene.wait(182)
    scene.join(0)
    assert scene.seconds_left() == 18


def test_reconnecting_wins_no_time():
    scene = Scene(here=ALL)
    scene.wait(10)
    scene.join(0)
    scene.leave(0)
    scene.join(0, engine="b")
    assert scene.seconds_left() == 10


def test_a_last_card_plays_itself_after_two_seconds_and_is_no_timeout():
    scene = Scene(here=ALL, deals=[FORCED, FORCED])
    scene.move(12)
    assert scene.seconds_left() == 2
    scene.wait(8)
    assert scene.view.scoreboard[0].server_played == (False,) * 4
    assert [presence.timeouts for presence in scene.table.presence] == [0] * 4


def test_a_forced_card_gets_the_same_clock_and_counts_as_a_timeout_but_leaves_no_mark():
    scene = Scene(here=ALL, deals=[FORCED])
    scene.move(5)
    assert (len(scene.table.game.legal), scene.seconds_left()) == (1, 20)
    scene.wait(20)
    assert scene.table.presence[1].timeouts == 1
    assert not seat_view(scene.table, 1).server_played


def test_timing_out_on_purpose_adds_nothing_to_a_score_or_a_tie_break():
    scene = Scene(here=ALL, deals=[FORCED])
    scene.move(1)
    scene.wait(20)
    scene.move(14)
    [deal] = scene.view.scoreboard
    assert (deal.bids, deal.tricks) == ((0, 0, 0, 0), (3, 0, 0, 0))
    assert (deal.scores, deal.server_played) == ((-3, 0, 5, 5), (False, True, False, False))
    assert scene.table.game.contracts_made == (0, 0, 1, 1)


@pytest.mark.parametrize("kinds", ["bbbb", "hhhhhh"])
def test_a_table_played_by_the_server_alone_is_slow_enough_to_follow_and_ends_within_40_minutes(kinds):
    scene = Scene(kinds)
    scene.wait(40 * 60)
    times = [move.at for move in scene.table.moves]
    assert scene.view.phase == "over"
    assert {(b - a).total_seconds() for a, b in pairwise(times)} == {1, 2, 5}


def test_players_who_drop_together_win_no_wait_and_no_fresh_clock():
    scene = Scene("hhbb", here=[0, 1])
    scene.wait(15)
    scene.leave(0, 1)
    assert scene.view.phase == "bidding"
    scene.join(0)
    scene.join(1)
    assert scene.seconds_left() == 5


def test_after_an_outage_the_table_waits_only_for_those_who_were_present():
    scene = Scene(here=[0, 1])
    scene.wait(190)
    scene.call("interrupted")
    assert scene.view.presence == ("away", "away", "empty", "empty")
    scene.join(0)
    scene.join(1)
    assert (scene.view.phase, scene.seconds_left()) == ("bidding", 20)


def test_an_engine_never_times_out_a_player_whose_connection_it_does_not_hold():
    scene = Scene(here=ALL)
    scene.wait(60, engine="b")
    assert (scene.table.moves, scene.table.last.kind) == ((), "interrupted")
    assert scene.view.waiting_until == START + timedelta(seconds=23 + 180)


def test_a_player_whose_engine_vanished_gets_the_clock_back_once_a_turn():
    scene = Scene(here=ALL)
    scene.wait(15)
    scene.join(0, engine="b")
    assert scene.seconds_left() == 20
    scene.wait(15)
    scene.join(0, engine="a")
    assert scene.seconds_left() == 5


def test_a_pause_stops_every_clock_and_resuming_waits_for_those_who_left_meanwhile():
    scene = Scene(here=ALL)
    scene.call("paused")
    scene.leave(2)
    scene.wait(3600)
    assert (scene.view.phase, seat_view(scene.table, 0).legal) == ("paused", ())
    scene.call("resumed")
    assert scene.view.phase == "waiting"
    scene.join(2)
    assert (scene.table.moves, scene.seconds_left()) == ((), 20)


def test_the_last_trick_and_its_winner_stay_in_view_into_the_next_deal():
    scene = Scene(here=ALL, deals=[FORCED, FORCED])
    scene.move(9)
    assert [(card.seat, card.card) for card in scene.view.trick] == [(0, "KH")]
    assert [card.card for card in scene.view.last_trick.cards] == ["AS", "7S", "8S", "9S"]
    scene.move(7)
    assert (scene.view.deal, scene.view.trick, scene.view.last_trick.winner) == (2, (), 0)
    assert [card.card for card in scene.view.last_trick.cards] == ["QS", "7C", "8C", "9C"]
