"""The screens through a real finals week. Every look at /v1/me is also held to four DynamoDB requests."""

from contextlib import closing
from datetime import date, timedelta

from chalicelib.core.calendar import bucharest
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.gateway import Gateway
from tests.support.operator import postpone, release_prize
from tests.support.phone import (
    AFTERWARDS,
    INVITATIONS,
    LOCK,
    PLAYERS,
    ROUND_1,
    SUNDAY_NOON,
    VOTE_CLOSES,
    Phone,
)

NO_MEDALLION = {"code": None, "label": None}


def notes(screen):
    return {note["code"]: note["text"] for note in screen["standing_notes"]}


def test_a_new_deployment_has_every_screen(runtime):
    phone = Phone(runtime)
    phone.get("/v1/home")  # A process reads the season's rules only once.
    home = phone.get("/v1/home")
    assert phone.requests == 2
    assert home["server_time"] == "2026-03-02T00:00:00+02:00"
    assert (home["banner"], home["medallion"], home["live_tables"]) == (None, NO_MEDALLION, [])
    seat = phone.get("/v1/me", "stranger")["seat"]
    assert (seat["season"], seat["phase"], seat["state"], seat["actions"]) == (3, "qualifying", "none", [])
    assert seat["next"]["at"] == "2026-03-30T10:00:00+03:00"
    assert phone.get("/v1/winners")["winners"] == []
    card = phone.get("/v1/players/stranger")
    assert (card["name"], card["anchor"], card["keepsakes"]) == (None, None, [])


def test_the_screens_open_before_the_first_season():
    with closing(Account(Clock(bucharest(date(2025, 10, 1))))) as account:
        api = Gateway(account.issuer).request
        assert api("GET", "/v1/me", player="ana").json["seat"]["next"]["at"] == "2026-02-02T10:00:00+02:00"
        assert api("GET", "/v1/rules").json["season"] == 1


def test_a_standing_explains_itself_to_anyone_ranked_or_not(phone):
    assert list(notes(phone.me("p18"))) == ["in_top_18"]
    assert notes(phone.me("p21")) == {
        "short_of_18th": "You are 6 points short of 18th.",
        "tie_below": "Level with the player below, you are ahead on: league prize coins.",
        "short_of_20th": "You are 2 coins short of this week's top 20.",
    }
    assert list(notes(phone.me("stranger"))) == ["unranked", "short_of_18th", "short_of_20th"]
    assert "profile" not in phone.me("p01")["standing"]


def test_a_request_s_language_wins_over_the_profile_s_and_that_over_the_header(phone):
    romanian = {"headers": {"Accept-Language": "ro-RO,ro;q=0.9"}}
    assert phone.get("/v1/me?lang=bn", "p01", **romanian)["language"] == "bn"
    assert phone.get("/v1/me", "p01", **romanian)["language"] == "ru"
    assert phone.get("/v1/me", "p03", **romanian)["language"] == "ro"
    assert phone.get("/v1/players/p01", **romanian)["language"] == "ro"
    assert phone.get("/v1/me?tz=Asia/Tokyo", "p02")["time_zone"] == "Asia/Dhaka"
    assert phone.get("/v1/me?tz=Asia/Tokyo", "p03")["time_zone"] == "Asia/Tokyo"


def test_from_the_invitation_to_the_keepsake(phone, runtime):
    runtime.run_until(INVITATIONS - timedelta(seconds=1))
    me = phone.me("p01")
    assert (me["standing"]["season"], me["seat"]["season"], me["seat"]["phase"]) == (4, 3, "qualifying")

    runtime.run_until(INVITATIONS)
    home = phone.get("/v1/home", "p01")
    assert home["medallion"] == {"code": "invitation", "label": "Приглашение!"}
    assert (home["banner"]["code"], home["banner"]["next"]["local"]) == (
        "invited",
        "2026-04-01T15:00:00-04:00",
    )
    assert phone.get("/v1/home", "p19")["banner"] is None
    assert phone.seat("p02")["deadline"] == "2026-04-01T22:00:00+03:00"
    assert [phone.seat(player)["reserves_ahead"] for player in ("p19", "p22", "stranger")] == [0, 3, None]
    assert phone.get("/v1/me?season=3", "p19")["standing"]["place"] == 19

    phone.press("p01", "confirm", 17)
    options = phone.seat("p01")["options"]
    assert [(o["votes"], o["yours"], o["leading"]) for o in options[:2]] == [
        (1, True, True),
        (0, False, False),
    ]
    assert phone.get("/v1/home", "p01")["medallion"] == NO_MEDALLION
    phone.press("p01", "vote", 18)
    for player in PLAYERS[1:16]:
        phone.press(player, "confirm", 18)
    phone.press("p17", "decline")

    runtime.run_until(VOTE_CLOSES)
    states = [phone.seat(player)["state"] for player in PLAYERS[15:21]]
    assert states == ["confirmed", "declined", "expired", "offered", "offered", "reserve"]
    assert phone.get("/v1/home", "p19")["medallion"]["code"] == "invitation"
    assert phone.seat("p19")["next"]["at"] == "2026-04-02T10:00:00+03:00"
    assert phone.seat("p02")["starts"]["local"] == "2026-04-04T21:00:00+06:00"
    phone.press("p19", "confirm")

    runtime.run_until(LOCK)
    seat = phone.seat("p19")
    assert (seat["phase"], seat["state"], seat["choices"]) == ("locked", "confirmed", [])
    assert seat["next"]["title"] == "Round 1"

    runtime.run_until(ROUND_1)
    runtime.system.cache.recent.clear()
    home = phone.get("/v1/home")
    assert (home["medallion"], home["your_table"]) == ({"code": "live", "label": "Live"}, None)
    assert [table["label"] for table in home["live_tables"]] == [f"Round 1, table {n}" for n in (1, 2, 3)]
    assert "token" not in str(home)
    assert phone.requests == 3
    yours = phone.get("/v1/home", "p19")["your_table"]
    assert phone.requests == 4
    p19 = {"player_id": "p19", "name": "Name p19", "bot": False, "anchor": None, "avatar_url": None}
    assert p19 in yours["seats"]
    assert phone.seat("p19")["your_table"] == yours
    assert phone.get("/v1/home", "bot:1")["your_table"] is None
    phone.tell(("flag", "p19", {}))

    runtime.run_until(SUNDAY_NOON)
    seats = [phone.seat(player) for player in (*PLAYERS[:16], "p19")]
    assert sorted(seat["place"] for seat in seats if seat["state"] == "out") == list(range(11, 18))
    assert [seat["next"]["at"] for seat in seats if seat["state"] == "playing"] == [
        "2026-04-05T18:00:00+03:00"
    ] * 10
    assert phone.get("/v1/home")["medallion"] == NO_MEDALLION

    runtime.run_until(AFTERWARDS)
    held = phone.seat("p19")["result"]
    assert (held["prize_state"], held["vip_dates"]) == ("held", [])
    assert len(phone.get("/v1/players/p19")["keepsakes"]) == 1
    release_prize(runtime.system, 3, "p19")
    results = [result for result in phone.get("/v1/seasons/3/record")["results"] if not result["bot"]]
    for result, anchor in zip(results, ["gold", "silver", "bronze", *[None] * 14], strict=True):
        seat, card = phone.seat(result["player_id"]), phone.get(f"/v1/players/{result['player_id']}")
        assert (seat["state"], seat["place"]) == ("finished", result["place"])
        assert seat["result"]["vip_dates"] == result["prize"]["vip_dates"]
        assert seat["result"]["prize"]["bars"] == result["prize"]["bars"]
        assert card["anchor"] == anchor
        assert [(k["place"], k["kind"]) for k in card["keepsakes"]] == [
            (seat["place"], result["prize"]["keepsake"])
        ]
    [masters] = phone.get("/v1/winners")["winners"]
    assert [each["name"] for each in masters["podium"]] == [f"Name {r['player_id']}" for r in results[:3]]
    assert phone.get("/v1/home", "p01")["banner"]["code"] == "finished"

    runtime.clock.move_to(AFTERWARDS + timedelta(days=7))
    assert phone.get("/v1/home", "p01")["banner"] is None
    assert phone.seat("p01")["next"]["at"] == "2026-04-27T10:00:00+03:00"
    assert phone.seat("p22")["title"] == "The finals of season 3 are over"
    assert phone.requests <= 3


def test_postponed_and_cancelled_finals_are_told_as_such(phone, runtime):
    runtime.run_until(INVITATIONS)
    phone.press("p04", "confirm", 19)
    runtime.run_until(VOTE_CLOSES)
    postpone(runtime.system, 3, date(2026, 4, 11))
    assert phone.seat("p04")["starts"]["at"] == "2026-04-11T19:00:00+03:00"
    phone.press("p04", "decline")
    runtime.run_until(bucharest(date(2026, 4, 11), 12))
    seat = phone.seat("p04")
    assert (seat["phase"], seat["starts"]) == ("cancelled", None)
    assert seat["title"] == "The finals of season 3 are cancelled"
