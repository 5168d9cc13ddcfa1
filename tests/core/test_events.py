import pytest

from chalicelib.core.errors import BadInput
from chalicelib.core.events import as_json, parse_event, salvage_event
from tests.support.events import day, prize, sample_events

GOOD = prize("p1", 500, day(0))


@pytest.mark.parametrize(
    ("change", "field"),
    [
        *(
            ({"coins": coins}, "coins")
            for coins in (0, -5, 1.5, True, "1.000", None, 10**12 + 1, float("nan"))
        ),
        *(
            ({"at": at}, "at")
            for at in ("2026-03-02T10:00:00", "soon", 1772445600, "0001-01-01T00:00:00+09:00")
        ),
        *(({"id": text}, "id") for text in ("", "a\nb", "x" * 129, "\ud800", None, True, ["a"])),
        ({"player_id": "bot:1"}, "player_id"),
        ({"type": "prize"}, "type"),
        ({"type": {}}, "type"),
        ({"type": "void"}, "target_id"),
        ({"type": "challenge_game", "place": 0}, "place"),
        ({"type": "challenge_game", "place": 7}, "place"),
        ({"type": "challenge_entry", "bars": -1}, "bars"),
        ({"type": "challenge_win", "day": "2026-02-30"}, "day"),
        ({"type": "challenge_win", "day": "2026-03-04"}, "day"),
        ({"type": "player", "time_zone": "../etc"}, "time_zone"),
        ({"type": "player", "time_zone": "Europe"}, "time_zone"),
        ({"type": "player", "vip_weekdays": ["sat", "sat"]}, "vip_weekdays"),
        ({"type": "player", "name": "x" * 201}, "name"),
    ],
)
def test_an_impossible_value_is_refused_by_its_fields_name(change, field):
    with pytest.raises(BadInput, match=f"^{field}: "):
        parse_event(GOOD | change)


def test_a_refusal_never_repeats_the_input():
    with pytest.raises(BadInput) as refusal:
        parse_event(GOOD | {"type": "player", "email": "ana@example.com" * 30})
    assert "ana@" not in refusal.value.message


def test_spellings_of_one_event_are_one_event():
    spelt = GOOD | {"at": "2026-03-02t12:00:00.000+02:00", "coins": 500.0, "player_id": 7, "table": "vip"}
    assert parse_event(spelt) == parse_event(GOOD | {"player_id": "7"})


def test_an_event_reads_back_from_its_json():
    events = [parse_event(raw) for raw in sample_events()]
    assert [parse_event(as_json(event)) for event in events] == events


PROFILE = GOOD | {"type": "player", "name": "Ana", "email": "ana@example.com"}
WORDS_FOR_EMPTY = ["null", "NULL", " null ", "nan", "NaN", "None", "undefined", "#N/A", "#REF!", "#Н/Д", " "]


@pytest.mark.parametrize(
    "name", [*WORDS_FOR_EMPTY, "\u200b\u200d", "\u3164", "\u2800 \ufe0f", "\u202e\u0301"]
)
def test_a_name_that_stands_for_nothing_or_shows_nothing_is_left_out(name):
    event, reason = salvage_event(PROFILE | {"name": name})
    assert (event.name, event.email) == (None, "ana@example.com")
    assert reason.startswith("name: ")


@pytest.mark.parametrize("name", ["Nan", "Null", "nullius", "#1", ".", "\u200bAna", "\U0001fae9", "খে", ""])
def test_any_other_name_is_kept_as_it_was_sent(name):
    assert parse_event(PROFILE | {"name": name}).name == name


@pytest.mark.parametrize("email", [*WORDS_FOR_EMPTY, "ana", "ana@", "a@x.example, b@x.example", 0, "a" * 400])
def test_a_value_that_is_no_address_is_left_out(email):
    event, reason = salvage_event(PROFILE | {"email": email})
    assert (event.name, event.email) == ("Ana", None)
    assert reason.startswith("email: ")


@pytest.mark.parametrize("email", ["", "Ana+whist@Example.com", "ana@straße.example"])
def test_an_address_or_its_removal_is_kept_as_it_was_sent(email):
    assert parse_event(PROFILE | {"email": email}).email == email


def test_words_for_empty_still_parse_in_the_fields_that_are_stored_with_an_event():
    assert parse_event(PROFILE | {"id": "null", "player_id": "nan", "locale": "null"}).locale == "null"
    assert parse_event(GOOD | {"type": "flag", "reason": "#N/A"}).reason == "#N/A"
