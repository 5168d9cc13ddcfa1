"""The game's own weekly ranking stands in place of our sums."""

from datetime import datetime

import pytest

from chalicelib.ops.actions import ACTIONS
from chalicelib.tournament.qualifying import contenders, ranking
from chalicelib.tournament.qualifying.own_standing import standing_of
from tests.support.events import INVITATIONS, day, event, prize, win
from tests.support.game_rankings import WEEK_1, body, put_ranking
from tests.support.stored_standings import points, send, table


@pytest.fixture(autouse=True)
def in_week_2(clock):
    clock.move_to(day(8))


def week_1(api):
    return api("GET", "/v1/seasons/3/weeks/1").json


def notes(system):
    return ACTIONS["status"]().read(system)["standings"]


def test_the_game_s_order_of_a_tie_holds_until_its_ranking_is_deleted(system, api):
    send(system, prize("a", 500, day(1)), prize("b", 500, day(2)))
    assert points(system) == {"a": 100, "b": 85}
    assert put_ranking(api, {"b": 500, "a": 500}) == "accepted"
    assert points(system) == {"b": 100, "a": 85}
    shown = week_1(api)
    assert (shown["source"], shown["ranking"][1]["tie_above"]) == ("game", "game_ranking")
    assert [week.source for week in standing_of(system, "a").weeks] == ["game", *["prizes"] * 3]
    assert notes(system) == ["Season 3, week 1: the game's own ranking, final."]
    assert [api("DELETE", WEEK_1, host=True).json["status"] for _ in range(2)] == ["accepted", "duplicate"]
    assert (points(system), week_1(api)["source"]) == ({"a": 100, "b": 85}, "prizes")


def test_a_game_may_send_rankings_and_challenge_wins_alone(system, api, clock):
    put_ranking(api, {"cheat": 900, "a": 800, "b": 700})
    send(system, win("b", day(2)), event("flag", "cheat", day(3)))
    clock.move_to(INVITATIONS)
    assert [(row.player_id, row.points, row.coins) for row in table(system)] == [
        ("b", 105, 700),
        ("a", 100, 800),
    ]
    [season] = api("GET", "/v1/players/a/export", host=True).json["standings"]
    assert (season["final"], season["place"], season["weeks"][0]["source"]) == (True, 2, "game")


def test_its_coins_replace_a_listed_player_s_prizes_and_an_unlisted_player_earns_nothing(system, api):
    send(system, prize("a", 10, day(1)), prize("a", 7, day(7)), prize("b", 999, day(1)), win("b", day(2)))
    put_ranking(api, {"a": 400})
    assert [(row.player_id, row.points, row.coins) for row in table(system)] == [
        ("a", 200, 407),
        ("b", 20, 999),
    ]
    assert standing_of(system, "b").weeks[0].uncounted is None
    assert notes(system)[1:] == [
        "Season 3, week 1: the game's ranking gives player a 400 coins, but their prizes add up to 10.",
        "Season 3, week 1: the game's ranking does not list player b, but their prizes add up to 999.",
    ]


def test_a_listed_player_keeps_the_coins_of_a_week_in_which_they_were_no_contender(system, api, monkeypatch):
    monkeypatch.setattr(contenders, "ABOVE_FLOOR", 2)
    for module in (contenders, ranking):
        monkeypatch.setattr(module, "WEEK_LISTED", 1)
    send(system, prize("small", 3, day(7)), *(prize(f"big{n}", 100 + n, day(7)) for n in range(3)))
    put_ranking(api, {"small": 50})
    assert {row.player_id: row.coins for row in table(system)} == {"big2": 102, "small": 53}


def test_a_sum_was_reached_at_its_own_time_or_else_at_as_of_or_the_week_s_end(system, api):
    def reached(as_of, final):
        sent = body({"a": 9, "b": 8}, as_of, final)
        sent["ranking"][0]["reached_at"] = day(1).isoformat()
        api("PUT", WEEK_1, sent, host=True)
        return [row.reached_at for row in table(system)]

    assert reached(day(5), final=False) == [day(1), day(5)]
    assert reached(day(8), final=True) == [day(1), day(7, 0)]


def test_the_latest_ranking_stands_in_whatever_order_they_arrive(system, api):
    sent = [
        ({"a": 1}, day(7, 0), False),
        ({"b": 1}, day(7, 0), True),
        ({"b": 1}, day(7, 0), True),
        ({"a": 1}, day(7, 0), False),
        ({"c": 1}, day(6), False),
    ]
    statuses = [put_ranking(api, *each) for each in sent]
    assert statuses == ["accepted", "accepted", "duplicate", "outdated", "outdated"]
    assert points(system) == {"b": 100}


def test_a_ranking_that_cannot_be_right_is_refused_with_the_cause(system, api):
    twice = body({"a": 9}, day(8), True)
    twice["ranking"] *= 2
    for path, sent, status, cause in (
        (WEEK_1, twice, 400, "Player a is listed twice, in places 1 and 2"),
        (WEEK_1, body({"a": 8, "b": 9}, day(8), True), 400, "The coins rise from place 1 to place 2"),
        ("/v1/weeks/2026-03-03", body({}, day(8), True), 400, "is a Tuesday, not a Monday"),
        ("/v1/weeks/soon", body({}, day(8), True), 400, "the date of its Monday"),
        ("/v1/weeks/2025-03-03", body({}, day(8), True), 400, "is in no season"),
        (WEEK_1, body({}, day(6), True), 400, "cannot be `final` before its week's end"),
        ("/v1/weeks/2026-03-09", body({}, day(8), True), 400, "cannot be `final` before its week's end"),
        (WEEK_1, body({}, day(9), True), 400, "in the future"),
        (WEEK_1, body({}, day(-1), False), 400, "before the week's start"),
        (WEEK_1, body({}, datetime(2026, 3, 9), True), 400, "as_of: should be a time with an offset"),  # noqa: DTZ001
        (WEEK_1, body({"bot:1": 1}, day(8), True), 400, "kept for bots"),
        (WEEK_1, body({f"p{n}": 1 for n in range(1001)}, day(8), True), 413, "up to 1,000 players"),
        (WEEK_1, body({f"{n}{'ট' * 120}": 1 for n in range(1000)}, day(8), True), 413, "350,000 bytes"),
    ):
        reply = api("PUT", path, sent, host=True)
        assert (reply.status, cause in reply.json["error"]["message"]) == (status, True), reply.json
    assert api("PUT", WEEK_1, body({"a": 1}, day(8), True), player="a").status == 403
    assert points(system) == {}


def test_status_names_two_ranked_ids_that_differ_only_in_letter_case(system):
    send(system, prize("7F3A", 5, day(1)), prize("7f3a", 4, day(7)))
    table(system)
    assert notes(system) == ["Season 3: 7F3A and 7f3a differ only in letter case, but are two players."]
