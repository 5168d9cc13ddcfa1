"""A player's picture comes only from an origin that the stage allows, and goes when their name does."""

import json
from datetime import timedelta

import pytest

from chalicelib.core.events import parse_event
from chalicelib.tournament import intake
from chalicelib.tournament.intake.receipts import content_of
from chalicelib.tournament.players.profiles import profiles_of
from tests.support.events import day, event
from tests.support.stored_standings import everything_in_table
from tests.support.weekends import deployment, short_games

ORIGIN = "https://faces.example"
FACE = f"{ORIGIN}/secret-face.png"


def allow(system, *origins):
    system.settings = system.settings.model_copy(update={"avatar_origins": origins})


def rows_naming(player_id, reply):
    if isinstance(reply, dict) and reply.get("player_id") == player_id and "name" in reply:
        yield reply
    if isinstance(reply, dict | list):
        for part in reply.values() if isinstance(reply, dict) else reply:
            yield from rows_naming(player_id, part)


def test_every_reply_that_names_a_player_has_their_avatar_until_they_are_erased():
    with short_games(), deployment() as masters:
        allow(masters.system, ORIGIN)
        masters.invite(2).send({"id": "face", "type": "player", "player_id": "p01", "avatar_url": FACE})

        def avatars(*paths):
            replies = {
                path: masters.runtime.request("GET", f"/v1/{path}", player="p01").json for path in paths
            }
            for path, reply in replies.items():
                assert list(rows_naming("p01", reply)), path
            return {row["avatar_url"] for row in rows_naming("p01", replies)}

        masters.run_to(0, 18, 1)
        always = [
            "me",
            "players/p01",
            *(f"seasons/3/{page}" for page in ("standings", "weeks/4", "roster", "finals")),
        ]
        assert avatars("home", *always) == {FACE}
        masters.clock.move_to(masters.clock.now() + timedelta(seconds=1))
        masters.send({"id": "gone", "type": "erase", "player_id": "p01"})
        assert avatars("home", *always) == {None}
        assert "secret-face" not in json.dumps(everything_in_table(masters.system))


@pytest.mark.parametrize(
    "url",
    [
        "https://elsewhere.example/a.png",
        f"{ORIGIN}.elsewhere.example/a.png",
        f"{ORIGIN}@elsewhere.example/a.png",
        f"{ORIGIN}:8443/a.png",
        f'{ORIGIN}/a.png" onerror="x',
        "http://faces.example/a.png",
        "javascript:alert(1)",
    ],
)
def test_any_other_address_is_named_in_the_reason_and_never_shown(system, clock, url):
    allow(system, ORIGIN)
    clock.move_to(day(2))
    [result] = intake.take(system, [event("player", "a", day(1), name="Ana", avatar_url=url)])
    assert (result.status, result.reason.partition(":")[0]) == ("accepted", "avatar_url")
    assert profiles_of(system, ["a"])["a"].public == {"name": "Ana", "avatar_url": None}


def test_an_avatar_shows_only_while_its_origin_is_allowed_and_an_empty_text_removes_it(system, clock):
    clock.move_to(day(3))
    intake.take(system, [event("player", "a", day(1), avatar_url=FACE)])
    assert profiles_of(system, ["a"])["a"].avatar_url is None
    allow(system, ORIGIN)
    assert profiles_of(system, ["a"])["a"].avatar_url == FACE
    intake.take(system, [event("player", "a", day(2), avatar_url="")])
    assert profiles_of(system, ["a"])["a"].avatar_url is None


def test_an_event_without_an_avatar_keeps_the_checksum_that_stored_receipts_have():
    raw = {"id": "e1", "type": "player", "at": "2026-03-02T10:00:00Z", "player_id": "a", "name": "Ana"}
    assert content_of(parse_event(raw))["checksum"] == "d553"
