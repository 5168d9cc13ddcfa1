"""The rules of qualifying, on the pure code alone."""

from datetime import timedelta

import pytest

from chalicelib.core.errors import BadInput
from chalicelib.core.events import parse_event
from chalicelib.core.settings import Rules
from chalicelib.tournament.players.flags import Flags
from tests.support.events import (
    CALENDAR,
    INVITATIONS,
    assert_is_sample_table,
    challenge,
    day,
    event,
    offline,
    prize,
    sample_events,
    void,
    win,
)

TICK = timedelta.resolution


def points(*raws):
    return {row.player_id: row.points for row in offline(raws).standings}


def test_the_sample_season_gives_the_sample_table():
    standings = offline(sample_events())
    assert_is_sample_table(standings.standings)
    assert (standings.season, standings.as_of) == (3, INVITATIONS)


def test_twenty_places_earn_points():
    earned = points(*(prize(f"p{n}", 100 - n, day(0)) for n in range(25)))
    assert tuple(earned.values()) == Rules().week_points


def test_equal_coins_go_to_who_reached_the_sum_first_then_to_the_id_as_text():
    raws = prize("a", 1, day(0)), prize("a", 4, day(2)), prize("9", 5, day(1)), prize("10", 5, day(1))
    assert points(*raws) == {"10": 100, "9": 85, "a": 72}


def test_entry_fees_and_masters_prizes_count_for_nothing():
    others = event("league_entry", "a", day(0), coins=9), event("masters_prize", "b", day(0), coins=99)
    assert points(prize("a", 2, day(0)), prize("b", 1, day(0)), *others) == {"a": 100, "b": 85}


def test_the_week_in_which_clocks_change_ends_at_bucharests_midnight():
    end = CALENDAR.week_end(3, 4)
    assert end - CALENDAR.week_start(3, 4) == timedelta(hours=167)
    assert offline([prize("a", 1, end - TICK)]).season == 3
    assert offline([prize("a", 1, end)]).season == 4


def five_wins(player):
    return [win(player, day(n)) for n in range(5)]


@pytest.mark.parametrize(
    ("tie_break", "raws"),
    [
        ("best_week", [prize("z", 1, day(9)), *five_wins("b")]),
        (
            "challenge_days",
            [prize("z", 1, day(9)), *five_wins("z"), prize("b", 9, day(0)), prize("b", 9, day(15))],
        ),
        ("coins", [prize("z", 2, day(9)), prize("b", 1, day(0))]),
        ("reached_first", [prize("z", 1, day(0)), prize("b", 1, day(9))]),
        ("player_id", [win("z", day(0)), win("zz", day(0))]),
    ],
)
def test_level_rows_say_which_tie_break_decided(tie_break, raws):
    first, second = offline(raws).standings
    assert (first.player_id, first.points) == ("z", second.points)
    assert (first.tie_above, first.tie_below, second.tie_above, second.tie_below) == (
        None,
        tie_break,
        tie_break,
        None,
    )


def test_a_prize_in_a_week_without_points_adds_coins_but_not_time():
    crowd = [prize(f"p{n}", 100, day(8)) for n in range(20)]
    row = next(
        r for r in offline([*crowd, win("a", day(0)), prize("a", 7, day(9))]).standings if r.player_id == "a"
    )
    assert (row.coins, row.reached_at) == (7, day(0))


@pytest.mark.parametrize(
    ("places", "won"),
    [((1, 1, 3), True), ((1, 2, 2), True), ((2, 2, 2), False), ((1, 1), False), ((1, 1, 4, 1), False)],
)
def test_seven_points_from_the_first_three_games_win_the_day(places, won):
    assert points(*challenge("a", day(0), places)) == ({"a": 20} if won else {})


def test_games_before_the_entry_and_after_a_second_entry_do_not_count():
    early = challenge("a", day(0, 8), (1, 1, 1))[1:]
    assert (
        points(*early, *challenge("a", day(0, 10), (4, 4, 4)), *challenge("a", day(0, 12), (1, 1, 1))) == {}
    )


def test_a_day_is_won_once_at_the_earliest_moment():
    [row] = offline([*challenge("a", day(0, 9), (1, 1, 1)), win("a", day(0, 20))]).standings
    assert (row.points, row.reached_at) == (20, day(0, 9, 30))


def test_a_game_that_ends_after_the_season_counts_on_the_day_it_names():
    standings = offline(challenge("a", day(27, 23, 45), (1, 1, 1), day="2026-03-29"))
    assert (standings.season, standings.standings[0].points) == (3, 20)


TWO_WEEKS = [prize(player, coins, day(n)) for n in (0, 7) for player, coins in (("a", 2), ("b", 1))]


def test_a_flagged_player_is_left_out_but_weeks_closed_before_stand():
    assert points(*TWO_WEEKS, event("flag", "a", day(7, 0))) == {"b": 85 + 100}


def test_a_week_that_ends_flagged_is_lost_and_the_rest_comes_back():
    span = event("flag", "a", day(7, 0) - TICK), event("unflag", "a", day(7, 0))
    standings = offline([*TWO_WEEKS, *span]).standings
    assert [(row.player_id, row.points, row.coins) for row in standings] == [("b", 185, 2), ("a", 100, 4)]


def test_a_day_won_while_flagged_does_not_count():
    span = event("flag", "a", day(1, 0)), event("unflag", "a", day(2, 0))
    assert points(*span, win("a", day(0)), win("a", day(1)), win("a", day(2))) == {"a": 40}


def test_voiding_a_flag_clears_the_account_fully():
    flag = event("flag", "a", day(0))
    assert points(*TWO_WEEKS, flag, void(flag, day(20))) == points(*TWO_WEEKS)


def test_a_void_cannot_be_voided_nor_reach_another_player():
    first, second = prize("a", 2, day(0)), prize("b", 1, day(0))
    voiding = void(first)
    assert points(first, second, voiding, void(voiding), void(second) | {"player_id": "a"}) == {"b": 100}


def test_what_is_dated_after_the_invitations_changes_nothing():
    later = event("flag", "a", INVITATIONS + TICK), void(TWO_WEEKS[0], INVITATIONS + TICK)
    assert points(*TWO_WEEKS, *later) == points(*TWO_WEEKS)


def test_a_flag_lifted_again_still_stood_during_its_span():
    flags = Flags()
    for raw in event("unflag", "a", day(3)), event("flag", "a", day(2)):
        flags = flags.including(parse_event(raw))
    spans = [(0, 1), (1, 2), (1, 4), (3, 4)]
    assert [flags.during(day(start), day(end)) for start, end in spans] == [False, True, True, False]


@pytest.mark.parametrize(
    ("raws", "cause"),
    [
        ([prize("a", 1, day(0), id="x"), prize("a", 2, day(0), id="x")], "have the id 'x'"),
        ([event("player", "a", day(0))], "no league or Challenge event"),
        ([prize("a", 1, day(-100))], "before season 1"),
    ],
)
def test_events_that_give_no_one_table_are_refused(raws, cause):
    with pytest.raises(BadInput, match=cause):
        offline(raws)
