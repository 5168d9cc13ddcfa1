import pytest

from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.own_standing import standing_of
from tests.support.events import INVITATIONS, challenge, day, event, prize, win
from tests.support.stored_standings import calls_of, send


@pytest.fixture(autouse=True)
def _second_week(system, clock):
    clock.move_to(day(8, 20))
    send(system, *(prize(f"p{n}", 1000 - 10 * n, day(8)) for n in range(1, 23)))


def standing(system, player):
    service.advance(system, 3)
    return standing_of(system, player)


def test_a_ranked_player_sees_what_makes_their_place_in_two_requests(account, system):
    profiles = (
        event("player", "me", day(0), email="me@example.com"),
        event("player", "p1", day(0), name="Ana"),
    )
    send(system, *profiles, win("me", day(1)), prize("me", 805, day(8)), *challenge("me", day(8), (1, 2)))
    send(system, *(win("me", day(n)) for n in (2, 3, 4)))
    service.advance(system, 3)
    with calls_of(account) as calls:
        mine = standing_of(system, "me")
    assert sum(call.service == "dynamodb" for call in calls) == 2
    assert (mine.place, mine.points, mine.in_top_18, mine.points_short_of_18th) == (3, 82, True, 0)
    assert (mine.above.player_id, mine.below.player_id, standing(system, "p2").above.name) == (
        "p2",
        "p3",
        "Ana",
    )
    assert [(week.state, week.place, week.points) for week in mine.weeks[:3]] == [
        ("closed", None, 0),
        ("running", 20, 2),
        ("ahead", None, 0),
    ]
    assert [own.points for own in mine.challenge] == [0, 20, 20, 20, 20, 0, 0, 0, 0]
    assert (mine.today.places, mine.today.points, mine.today.games_left, mine.today.won) == (
        [1, 2],
        5,
        1,
        False,
    )
    assert "example.com" not in mine.model_dump_json()


def test_an_unranked_player_sees_how_far_it_is(system):
    mine = standing(system, "p22")
    assert (mine.place, mine.coins, mine.above, mine.below) == (None, 780, None, None)
    assert (mine.points_short_of_18th, mine.coins_short_of_20th, mine.in_top_18) == (6, 20, False)
    assert standing(system, "stranger").coins_short_of_20th == 800


def test_a_player_level_with_18th_sees_which_tie_break_keeps_them_out(system):
    send(system, *(win(f"early{n}", day(0)) for n in range(5)), win("me", day(1)))
    mine = standing(system, "me")
    assert (mine.place, mine.points_short_of_18th, mine.in_top_18) == (19, 0, False)
    assert (mine.tie_above, mine.tie_with_18th, mine.tie_below) == ("reached_first", "reached_first", None)


def test_a_flagged_player_has_no_place(system):
    send(system, event("flag", "p1", day(8)), win("p1", day(8, 13)))
    mine = standing(system, "p1")
    assert (mine.flagged, mine.place, mine.challenge[-1].won, mine.challenge[-1].points) == (
        True,
        None,
        True,
        0,
    )


def test_an_id_is_found_whole_whatever_it_holds(system):
    odd = ['p1",', "p", "খ\\", '["p2"']
    send(system, *(win(player, day(n)) for n, player in enumerate(odd)))
    assert [standing(system, player).place for player in odd] == [14, 15, 16, 17]


def test_a_past_season_stays_readable(system, clock):
    clock.move_to(INVITATIONS)
    service.advance(system, 3)
    past = standing_of(system, "p2", 3)
    assert (past.final, past.place, past.today, past.coins_short_of_20th) == (True, 2, None, None)
    assert (standing_of(system, "p2").season, standing_of(system, "p2").place) == (4, None)
