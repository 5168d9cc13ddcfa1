"""What a player is told of their own qualifying, when the plain numbers would mislead."""

from datetime import date, timedelta

import pytest

from chalicelib.core.calendar import bucharest
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.gateway import Gateway
from chalicelib.tournament.qualifying import service
from tests.support.events import INVITATIONS, challenge, day, event, prize, win
from tests.support.stored_standings import send


@pytest.fixture
def me(api, system, clock):
    """In season 3's second week p1 to p22 have coins, in that order. This gives a player's screen."""
    clock.move_to(day(8, 20))
    send(system, *(prize(f"p{n}", 1000 - 10 * n, day(8)) for n in range(1, 23)))
    service.advance(system, 3)

    def me(player, query="", *, at=None, counted=True):
        clock.move_to(at or clock.now())
        if counted:
            service.advance(system, 3)
        screen = api("GET", f"/v1/me{query}", player=player).json
        return screen | {"notes": {note["code"]: note["text"] for note in screen["standing_notes"]}}

    return me


def test_the_coins_that_a_player_is_short_are_enough_and_one_fewer_is_not(me, system):
    assert me("p22")["notes"]["short_of_20th"] == "You are 21 coins short of this week's top 20."
    send(system, prize("p22", 20, day(8, 13)))
    assert me("p22")["notes"]["short_of_20th"] == "You are 1 coin short of this week's top 20."
    send(system, prize("p22", 1, day(8, 14)))
    assert (me("p22")["standing"]["points"], me("p22")["standing"]["coins_to_reach_20th"]) == (2, 0)


def test_points_that_are_not_counted_yet_are_not_called_none(me, system):
    send(system, win("winner", day(8)), prize("rich", 5000, day(8)), prize("poor", 5, day(8)))
    winner, rich = me("winner", counted=False), me("rich", counted=False)
    assert list(winner["notes"]) == list(rich["notes"]) == ["counting"]
    assert winner["standing"]["challenge"][-1]["uncounted"] == "counting"
    assert "unranked" in me("poor", counted=False)["notes"]
    assert "counting" not in me("winner")["notes"] | me("rich")["notes"]


def test_a_flag_says_what_it_holds_back_and_then_what_it_took(me, system, clock):
    send(
        system, prize("p1", 5, day(0)), win("p1", day(1)), event("flag", "p1", day(8)), win("p1", day(8, 13))
    )
    screen = me("p1")
    assert [week["uncounted"] for week in screen["standing"]["weeks"]] == ["withheld", "withheld", None, None]
    assert [d["uncounted"] for d in screen["standing"]["challenge"] if d["won"]] == ["withheld", "flagged"]
    assert "earns no Masters points" in screen["challenge_text"]

    clock.move_to(day(15))
    send(system, event("unflag", "p1", day(15)))
    screen = me("p1")
    assert screen["standing_sum"] == "100 from weekly rankings + 20 from the Challenge (1 × 20) = 120"
    assert screen["notes"]["week_flagged"].startswith("Week 2 ended under a fair-play flag")
    assert screen["notes"]["days_flagged"].endswith(": 10 March.")


def test_a_challenge_stays_in_view_across_midnight_until_the_next_is_entered(me, system, clock):
    *evening, last = challenge("owl", day(8, 23, 35), (1, 1, 2), day="2026-03-10")
    clock.move_to(day(8, 23, 59))
    send(system, *evening, *challenge("quitter", day(8), (1,)), *challenge("early", day(8, 23), (1, 1, 1)))
    screen = me("owl", at=day(9, 0, 2))
    assert (screen["standing"]["today"]["day"], screen["standing"]["today"]["games_left"]) == (
        "2026-03-10",
        1,
    )
    assert screen["challenge_text"].startswith("Your Challenge is under way. It counts for yesterday")
    assert me("quitter")["challenge_text"] == me("early")["challenge_text"] == "You have not entered today."

    clock.move_to(day(9, 0, 30))
    send(system, last)
    assert me("owl")["challenge_text"].startswith("You won the day! It counts for yesterday")
    send(system, *challenge("owl", day(9, 0, 30), ()))
    assert me("owl")["challenge_text"] == "Your Challenge is under way."


def test_only_a_win_sent_without_its_games_is_ready_made(me, system):
    send(system, win("told", day(8)), *challenge("played", day(8), (1, 1, 1)))
    assert [me(player)["standing"]["today"]["ready_made"] for player in ("told", "played")] == [True, False]


def test_from_monday_a_player_sees_how_the_last_season_ended(me, system):
    assert me("p18", at=day(27, 23, 59))["last_season"] is None
    send(system, event("flag", "p20", day(27)))
    last = me("p18", at=day(28, 0))["last_season"]
    assert (last["title"], last["final"], last["in_top_18"]) == ("Season 3 standings: place 18", False, True)
    assert "Late results can change that" in last["text"]

    assert me("p18", at=INVITATIONS)["last_season"]["text"] == "You finished in the top 18 of season 3."
    assert me("p19")["last_season"]["text"] == me("p19", "?season=3")["notes"]["outside_top_18"]
    assert me("p22", "?season=3")["notes"] == {"unranked": "You earned no points in this season."}
    send(system, event("unflag", "p20", INVITATIONS + timedelta(seconds=1)))
    assert "so you were left out" in me("p20", "?season=3", at=day(29))["notes"]["flagged"]
    assert me("p18", at=day(35))["last_season"] is None


def test_before_the_first_season_everything_is_about_season_1(request):
    account = Account(Clock(bucharest(date(2025, 12, 20))))
    request.addfinalizer(account.close)
    api = Gateway(account.issuer).request
    screen = api("GET", "/v1/me", player="ana").json
    assert (screen["standing"]["season"], screen["standing"]["state"]) == (1, "ahead")
    assert (screen["week_ends"]["title"], screen["week_ends"]["at"][:10]) == ("Season 1 begins", "2026-01-05")
    for page in ("current/standings", "current/weeks/1", "1/roster", "1/finals"):
        assert api("GET", f"/v1/seasons/{page}").json["season"] == 1


@pytest.mark.parametrize(
    ("hour", "days"), [(5, ["DAY#2026-03-10", "DAY#2026-03-11"]), (6, ["DAY#2026-03-11"])]
)
def test_the_screen_reads_each_item_once_and_yesterday_only_at_night(me, account, hour, days):
    def note(call, perform):
        requests.append(call)
        return perform()

    requests = []
    me("p1", at=day(9, hour))
    account.emulators.interceptors.append(note)
    me("p10", counted=False)
    [request] = requests
    [asked] = request.json["RequestItems"].values()
    assert sorted(key["sk"]["S"] for key in asked["Keys"]) == [*days, "FLAGS", *["PROFILE"] * 3, "p10"]
