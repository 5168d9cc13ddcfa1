import json
import zlib
from itertools import permutations

import pytest

from chalicelib.core.events import parse_event
from chalicelib.tournament.players.profiles import (
    KEPT_PER_FIELD,
    Profile,
    ProfileHistory,
    profiles_of,
)
from tests.support.events import day, event, prize, void
from tests.support.stored_standings import (
    bucket_keys,
    everything_in_table,
    just_before,
    on_both_emulators,
    points,
    send,
)

ANA = {"name": "Ana Secret", "email": "secret@example.com"}


@pytest.fixture
def profile(system, clock):
    clock.move_to(day(20))
    return lambda: profiles_of(system, ["a"])["a"]


def told(number, **fields):
    return event("player", "a", day(number), **fields)


def test_for_each_field_the_latest_wins_and_erasure_reaches_back_in_any_order():
    raws = (
        told(0, locale="ro", **ANA),
        told(1, email="x@example.com"),
        event("erase", "a", day(1)),
        told(2, name="B"),
    )
    for order in permutations(raws):
        history = ProfileHistory()
        for raw in order:
            history = history.including(parse_event(raw))
        assert history.profile == Profile(name="B", locale="ro")


def test_a_stored_placeholder_does_not_hide_the_value_before_it():
    stored = {"name": ["\u3164"], "email": ["ana@example.com", "null"], "locale": ["ro", ""]}
    given = {
        field: [(day(n), f"e{n}", text) for n, text in enumerate(texts)] for field, texts in stored.items()
    }
    assert ProfileHistory(given=given).profile == Profile(email="ana@example.com")


def test_an_unknown_or_impossible_id_has_an_empty_profile(system):
    assert list(profiles_of(system, ["nobody", "x" * 3000]).values()) == [Profile(), Profile()]


@on_both_emulators
def test_voiding_a_player_event_brings_back_the_values_before(system, profile):
    newer = told(1, name="Typo", vip_weekdays=["mon", "tue"])
    send(system, newer, told(0, vip_weekdays=["sat", "sun"], **ANA), void(newer))
    assert profile() == Profile(vip_weekdays=("sat", "sun"), **ANA)


def test_a_profile_sent_at_every_sign_in_stays_small(system, profile):
    send(system, told(0, locale="ro"), *(told(n, name=f"Name {n}") for n in range(20)))
    assert profile() == Profile(name="Name 19", locale="ro")
    assert json.dumps(everything_in_table(system)).count("Name ") == KEPT_PER_FIELD


def test_a_player_event_with_another_name_is_other_content(system, profile):
    first = told(0, id="x", **ANA)
    assert send(system, first, first, first | {"name": "Bob"}) == ["accepted", "duplicate", "rejected"]


@on_both_emulators
def test_erasure_leaves_no_trace_of_name_or_address_and_keeps_the_results(api, system, profile):
    first, voided, erasure = told(0, **ANA), told(1, **ANA), event("erase", "a", day(5))
    send(system, first, void(voided), voided, prize("a", 1, day(0)))
    points(system)
    assert api("GET", "/v1/seasons/3/standings").json["standings"][0]["name"] == ANA["name"]
    statuses = send(system, erasure, first, told(4, **ANA), void(erasure))
    assert statuses == ["accepted", "duplicate", "accepted", "accepted"]
    objects = [zlib.decompress(system.bucket.get(key)).decode() for key in bucket_keys(system)]
    assert "secret" not in json.dumps([everything_in_table(system), objects]).lower()
    [row] = api("GET", "/v1/seasons/3/standings").json["standings"]
    assert (row["player_id"], row["name"], row["points"]) == ("a", None, 100)


def test_an_erasure_voided_before_it_arrives_still_erases(system, profile):
    erasure = event("erase", "a", day(5))
    send(system, told(0, **ANA), void(erasure), erasure)
    assert profile() == Profile()


def test_a_player_event_in_flight_cannot_undo_an_erasure(account, system, profile):
    with just_before(account, "TransactWriteItems", lambda: send(system, event("erase", "a", day(5)))):
        send(system, told(0, locale="ro", **ANA))
    assert profile() == Profile(locale="ro")


def test_a_function_forgets_its_copy_of_a_profile_that_it_erases(system, clock, profile):
    send(system, told(0, **ANA))
    assert profiles_of(system, ["a"], cached=True)["a"].name == ANA["name"]
    clock.move_to(day(20, 12, 0.05))
    send(system, event("erase", "a", day(5)))
    assert profiles_of(system, ["a"], cached=True) == {"a": Profile()}
