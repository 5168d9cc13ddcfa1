"""Files that can be read in two ways, or that hide a fault. Each is read exactly or refused."""

import json
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from chalicelib.core.calendar import Calendar
from chalicelib.core.settings import Rules
from chalicelib.tournament.qualifying.offline import standings_of

SAMPLES = Path(__file__).parent.parent / "samples/doubtful"
UTC = ZoneInfo("UTC")
HEADER = "id,type,at,player_id,coins,name"
AT = "2026-03-03T10:00:00Z"
PRIZE = f"w1,league_prize,{AT},p1,900,"


def sample(name):
    return (SAMPLES / name).read_bytes()


def standings(events):
    rows = standings_of(events, Calendar(date(2026, 1, 5)), Rules()).standings
    return [(row.player_id, row.name, row.points) for row in rows]


@pytest.mark.parametrize(
    ("name", "options", "cause", "way_out"),
    [
        ("ro-ansi.csv", {}, "line 2 is not utf-8", "--encoding"),
        ("utf8-plus-one-ansi-row.csv", {}, "line 8 is not utf-8", "retype it"),
        ("utc-naive.csv", {}, "row 2: at '2026-03-08 22:30:00': has no offset", "--time-zone UTC"),
        ("dots-us.csv", {}, "could be 2026-04-03 or 2026-03-04", "--month-first"),
        ("half-swapped.xlsx", {}, "row 2: at '2026-04-03 19:30:00': has no offset", "--time-zone"),
        ("half-swapped.xlsx", {"time_zone": UTC}, "row 2: a spreadsheet may have swapped", "year first"),
        ("half-swapped.xlsx", {"time_zone": UTC, "day_first": True}, "may have swapped", "year first"),
        ("error-cell.xlsx", {}, "cell F2: name is the error #N/A", "Correct or empty"),
        ("formula-zero.xlsx", {}, "cell D2: player_id is a formula that was never calculated", "Recalculate"),
        ("quote-swallow.tsv", {}, "row 2: a stray quote", "Remove the quote"),
        ("sorted.csv", {}, "row 1 looks like an event", "need a header above them"),
        ("second-sheet.xlsx", {}, "sheet 'Week 2', row 1", "no column named player_id"),
    ],
)
def test_a_doubtful_sample_is_refused_with_its_place_cause_and_way_out(
    refusal, name, options, cause, way_out
):
    message = refusal(sample(name), **options)
    assert cause in message
    assert way_out in message


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("ro-ansi.csv", {"encoding": "cp1250"}, [("q1", "Dragoş Brânză", 100)]),
        ("utc-naive.csv", {"time_zone": UTC}, [("p2", None, 100), ("p1", None, 100)]),
        ("hidden-sheet.xlsx", {}, [("p1", None, 100)]),
        ("padded-id.xlsx", {}, [("000042", "Ana", 100)]),
        ("null-word.csv", {}, [("p1", "Ana", 100)]),
    ],
)
def test_a_doubtful_sample_gives_the_right_standings(read, name, options, expected):
    assert standings(read(sample(name), **options)) == expected


def test_the_month_comes_first_between_dots_when_the_flag_says_so(read):
    assert read(sample("dots-us.csv"), day_first=False)[0].at.date() == date(2026, 3, 4)


def test_a_hidden_sheet_is_named(read, capsys):
    read(sample("hidden-sheet.xlsx"))
    assert "sheet 'Example' was not read (it is hidden)" in capsys.readouterr().err


def test_joined_exports_may_each_have_a_byte_order_mark(read):
    assert [event.id for event in read(sample("joined-bom.csv"))] == ["w1", "w2"]


@pytest.mark.parametrize("word", ["null", "NULL", "nan", "NaN", "None", "<NA>", "#N/A", "#REF!"])
def test_a_word_for_empty_is_no_name_address_or_id_in_any_format(read, refusal, word):
    def files(**fields):
        raw = {"id": "e1", "type": "player", "at": AT, "player_id": "p1"} | fields
        return json.dumps(raw), f"{','.join(raw)}\n{','.join(raw.values())}"

    for file in files(name=word, email=word, locale="ru"):
        [event] = read(file)
        assert (event.name, event.email, event.locale) == (None, None, "ru")
    for file in files(player_id=word):
        assert "missing" in refusal(file)


def test_a_failed_formula_is_not_taken_for_a_day_that_was_left_empty(refusal):
    assert "row 2: day '#N/A'" in refusal(f"id,type,at,player_id,day\nc1,challenge_win,{AT},p1,#N/A")


@pytest.mark.parametrize(
    "row",
    [
        PRIZE,
        PRIZE.replace(",", ";"),
        PRIZE.replace("league_prize", "prize"),
        PRIZE.replace("league_prize", ""),
        PRIZE.replace(AT, "1772472600"),
        PRIZE.replace(AT, "2 martie 2026"),
        json.dumps({"id": "w1", "type": "league_prize", "at": AT, "player_id": "p1"}),
    ],
)
def test_an_event_above_the_header_is_refused(refusal, row):
    assert ": row 2" in refusal(f"Week 1\n{row}\n{HEADER}\n{PRIZE.replace('w1', 'w2')}")


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("column", range(5))
def test_stray_quotes_in_neighbouring_rows_are_refused_in_any_column(refusal, separator, column):
    rows = [["id", "type", "at", "player_id"], ["e1", "player", AT, "p1"], ["e2", "player", AT, "p2"]]
    for row, name in zip(rows, ["name", '"Regele', 'Ion 12"'], strict=True):
        row.insert(column, name)
    assert "row 2: a stray quote" in refusal("\n".join(map(separator.join, rows)))


def test_a_quoted_reason_may_have_several_lines(read):
    reason = "Reported by a player, twice,\non 2026-03-02 at 19:30, at tables 4, 5 and 6"
    assert read(f'id,type,at,player_id,reason\nf1,flag,{AT},p1,"{reason}"')[0].reason == reason
