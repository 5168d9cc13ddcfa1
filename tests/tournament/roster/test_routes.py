import pytest

from tests.support.roster_week import at, players

SEAT, ROSTER = "/v1/seasons/3/seat", "/v1/seasons/current/roster"


def states(api):
    return [seat["state"] for seat in api("GET", ROSTER).json["seats"]]


def test_before_the_invitations_every_seat_is_empty(season, api):
    season.wake(at("mon", 9))
    assert states(api) == ["empty"] * 18
    assert api("PUT", SEAT, {"hour": 17}, player="p01").status == 409


def test_replies_are_safe_to_repeat_even_after_the_lock(week, api):
    for moment in (at("mon", 11), at("mon", 12), at("sat", 13)):
        week.clock.move_to(moment)
        seat = api("PUT", SEAT, {"hour": 17}, player="p01").json
        assert (seat["season"], seat["state"], seat["vote"]) == (3, "confirmed", 17)
        assert api("DELETE", SEAT, player="p02").json["state"] == "declined"


@pytest.mark.parametrize("body", [{}, {"hour": 20}, {"hour": "17"}, {"hour": True}, [17]])
def test_an_invitee_must_vote_for_one_of_the_hours(week, api, body):
    assert api("PUT", SEAT, body, player="p01").status == 400
    assert week.holding("confirmed") == []


def test_only_its_own_player_may_answer_for_a_seat(week, api):
    callers = [{}, {"host": True}, {"player": "p19"}, {"player": "stranger"}]
    assert [api("PUT", SEAT, {"hour": 17}, **who).status for who in callers] == [401, 403, 403, 403]
    assert [api("DELETE", SEAT, **who).status for who in callers] == [401, 403, 403, 403]


def test_the_roster_always_has_18_seats_and_is_true_by_the_clock(offering, api):
    assert states(api) == ["confirmed"] * 16 + ["offered"] * 2
    assert api("PUT", SEAT, {}, player="p19").status == 200
    offering.clock.move_to(at("thu", 10))
    assert states(api) == ["confirmed"] * 17 + ["empty"]
    offering.wake(at("sat", 12))
    roster = api("GET", ROSTER).json
    assert (roster["hour"], roster["locked"], roster["cancelled"]) == (18, True, False)
    assert [seat["player_id"] for seat in roster["seats"]] == [*players(1, 16), "p19", "bot:1"]
    assert "@" not in str(roster)
