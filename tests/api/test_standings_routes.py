from datetime import timedelta
from itertools import count

import pytest

from chalicelib.tournament.qualifying import service
from tests.support.events import INVITATIONS, day, event, prize, win
from tests.support.stored_standings import calls_of, expire_live_objects, send

STANDINGS = "/v1/seasons/current/standings"


@pytest.fixture(autouse=True)
def _five_level_players(system, clock):
    clock.move_to(day(3))
    send(system, *(win(f"p{n}", day(0, n)) for n in range(5)), event("player", "p0", day(0), name="Ana"))
    service.advance(system, 3)


@pytest.mark.parametrize("later", [day(3, 13), INVITATIONS])
def test_pages_come_from_one_snapshot_while_events_arrive(api, system, clock, later):
    pages = [api("GET", "/v1/seasons/3/standings?limit=2").json]
    while cursor := pages[-1]["next"]:
        send(system, prize(f"new{len(pages)}", 1, day(3)), event("flag", f"p{len(pages)}", day(0)))
        clock.move_to(later)
        service.advance(system, 3)
        pages.append(api("GET", f"/v1/seasons/3/standings?limit=2&cursor={cursor}").json)
    rows = [row for page in pages for row in page["standings"]]
    assert [(row["place"], row["player_id"]) for row in rows] == [(n + 1, f"p{n}") for n in range(5)]
    assert [row["tie_above"] for row in rows] == [None] + ["reached_first"] * 4
    assert {(page["as_of"], page["final"]) for page in pages} == {("2026-03-05T10:00:00Z", False)}
    assert api("GET", "/v1/seasons/3/standings").json["standings"][0]["player_id"] == "new1"


def test_caches_keep_a_page_until_the_next_snapshot_is_ready_and_briefly_if_that_is_late(api, clock):
    kept = []
    for seconds in (0, 45, 600):
        clock.move_to(day(3) + timedelta(seconds=seconds))
        kept.append(api("GET", STANDINGS).headers["Cache-Control"])
    assert kept == [f"public, max-age={seconds}" for seconds in (70, 25, 10)]


def test_a_page_takes_three_requests_and_a_crowd_shares_them(api, account, clock):
    ticks = count()
    account.system.now = lambda: clock.now() + next(ticks) * timedelta.resolution

    def dynamodb_calls():
        with calls_of(account) as calls:
            assert api("GET", STANDINGS).json["standings"][0]["name"] == "Ana"
        return [call.operation for call in calls if call.service == "dynamodb"]

    head_names_and_podiums = ["GetItem", "BatchGetItem", "GetItem"]
    clock.move_to(day(3, 12, 1))
    assert dynamodb_calls() == head_names_and_podiums
    clock.move_to(day(3, 12, 1.05))
    assert dynamodb_calls() == []
    clock.move_to(day(3, 12, 1.1))
    assert dynamodb_calls() == head_names_and_podiums


def test_a_cursor_lasts_as_long_as_its_snapshot(api, system):
    second_page = f"{STANDINGS}?cursor={api('GET', f'{STANDINGS}?limit=2').json['next']}"
    expire_live_objects(system)
    assert api("GET", second_page).json["standings"][0]["place"] == 3
    send(system, prize("new", 1, day(3)))
    service.advance(system, 3)
    reply = api("GET", second_page)
    assert (reply.status, reply.json["error"]["code"]) == (409, "cursor_expired")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"{STANDINGS}?cursor=nonsense", 400),
        (f"{STANDINGS}?cursor={'0' * 24}-{'9' * 16}-1", 409),
        (f"{STANDINGS}?limit=101", 400),
        ("/v1/seasons/4/standings", 404),
        ("/v1/seasons/3/weeks/5", 404),
    ],
)
def test_a_bad_request_is_refused(api, path, status):
    assert api("GET", path).status == status


def test_past_weeks_stay_readable_and_explain_their_ties(api, system, clock):
    send(system, prize("b", 5, day(0)), prize("a", 5, day(1)), prize("c", 1, day(1)))
    clock.move_to(day(90))
    service.advance(system, 3)
    week = api("GET", "/v1/seasons/3/weeks/1").json
    assert (week["closed"], week["final"]) == (True, True)
    assert [(row["player_id"], row["coins"], row["points"], row["tie_above"]) for row in week["ranking"]] == [
        ("b", 5, 100, None),
        ("a", 5, 85, "reached_first"),
        ("c", 1, 72, None),
    ]


def test_a_season_with_no_snapshot_yet_is_empty(api, clock):
    clock.move_to(day(28, 0))
    assert (
        api("GET", STANDINGS).json["standings"] == api("GET", "/v1/seasons/4/weeks/1").json["ranking"] == []
    )
