"""The same six events as other tools write them, and the notes that say what the reader did."""

import gzip
import io
import json
import zipfile
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import typer
from typer.testing import CliRunner

from chalicelib.cli.files import contents
from chalicelib.cli.standings import standings

EXPORTS = Path(__file__).parent.parent / "samples/exports"
CLEAN = (EXPORTS / "clean.csv").read_text()
NAIVE = EXPORTS / "utc-without-offset.csv"
PLAYER = {"id": "1", "type": "player", "at": "2026-02-02T08:00:00Z", "player_id": "7"}


def run(*arguments):
    app = typer.Typer()
    app.command()(standings)
    return CliRunner().invoke(app, [*map(str, arguments), "--json"])


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
@pytest.mark.parametrize("sample", sorted(EXPORTS.iterdir()), ids=lambda path: path.name)
def test_every_export_gives_the_clean_files_events(read, sample, pack):
    zone = {NAIVE.name: ZoneInfo("UTC"), "workbook.xlsx": ZoneInfo("Europe/Bucharest")}.get(sample.name)
    assert read(pack(sample.read_bytes()), time_zone=zone) == read(CLEAN)


def test_times_with_no_offset_need_their_zone():
    given = run(NAIVE, "--time-zone", "UTC")
    rows = json.loads(given.stdout)["standings"]
    assert [(row["player_id"], row["name"], row["points"], row["coins"]) for row in rows] == [
        ("8", None, 185, 6000),
        ("7", '"Asul" \\o/', 100, 5000),
    ]
    assert given.stderr == ""
    assert "--time-zone UTC" in run(NAIVE).exception.message
    assert "not an IANA time zone" in run(NAIVE, "--time-zone", "__init__/x").stderr


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace(",104,", ",140,"), "of their player in this file: 1 ('105' of '140')"),
        (CLEAN.replace("8,,104", "7,,104"), "cancel no event of their player"),
        (CLEAN.replace("5000", '"5,000"'), "5,000 is 5000"),
        (
            CLEAN.replace("5000", "5.000").replace("4000", "4000.000"),
            "with a decimal point (5.000 is 5)",
        ),
        ((EXPORTS / "semicolons.csv").read_text(), "5.000 is 5000"),
        ((EXPORTS / "mysql-outfile.csv").read_text(), "a database's escapes"),
        (json.dumps(PLAYER | {"time_zone": "Etc/Unknown"}), "so it was left out (line 1)"),
        (json.dumps(PLAYER | {"name": "Ana \ud83d"}), "name: should be valid Unicode"),
        (json.dumps(PLAYER | {"email": ""}), "an empty email removes the player's address"),
    ],
    ids=lambda value: value[:30] if len(value) < 80 else "",
)
def test_a_note_says_what_was_done(read, capsys, content, said):
    read(content)
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("year", ["2025", "2027", "2062"])
def test_a_result_with_a_mistyped_year_is_refused(refusal, year):
    assert f"row 4 is dated {year}-02-03" in refusal(CLEAN.replace("2026-02-03", f"{year}-02-03"))


def test_a_profile_or_a_flag_may_be_of_any_age(read, capsys):
    assert len(read(CLEAN.replace("player,2026", "player,2019") + "107,flag,2022-01-01T10:00Z,7,,,")) == 7
    assert capsys.readouterr().err == ""


def test_an_empty_address_in_json_is_kept_as_the_api_keeps_it(read):
    assert read(json.dumps(PLAYER | {"email": "", "name": ""}))[0].email == ""
    assert read("id,type,at,player_id,email\n1,player,2026-02-02T08:00Z,7,")[0].email is None


def test_one_decimal_in_another_row_does_not_turn_thousands_into_units(refusal):
    assert "could be 5 or 5000" in refusal(CLEAN.replace("5000", "5.000").replace("4000", "4000.0"))


@pytest.mark.parametrize(
    ("separator", "cell", "name"),
    [
        ("\t", r"a\tb\nc\\N", "a\tb\nc\\N"),
        ("\t", '"Asul"', '"Asul"'),
        ("\t", '"a ""b"""', 'a "b"'),
        (",", '"a\\\nb\\\\"', "a\nb\\"),
        (",", r"\Nick\tom", r"\Nick\tom"),
        (",", r"\o/ \the\\", r"\o/ \the\\"),
    ],
)
def test_a_backslash_is_an_escape_only_in_a_databases_file(read, separator, cell, name):
    rows = [[*PLAYER, "name", "email"], [*PLAYER.values(), cell, r"\N"]]
    [event] = read("\n".join(map(separator.join, rows)))
    assert (event.name, event.email) == (name, None)


def test_typed_values_of_every_kind_are_read(read):
    typed = {field: {"S": value} for field, value in PLAYER.items()} | {"name": {"NULL": True}}
    items = [
        typed | {"vip_weekdays": {"SS": ["sun", "sat"]}},
        typed | {"vip_weekdays": {"L": [{"S": "sat"}, {"S": "sun"}]}, "player_id": {"N": "7"}},
        PLAYER | {"at": {"$date": {"$numberLong": "1770019200000"}}, "vip_weekdays": "sat sun"},
    ]
    scan = {"Items": items, "Count": 3, "ConsumedCapacity": None}
    assert read(json.dumps(scan)) == read(json.dumps(PLAYER | {"vip_weekdays": ["sat", "sun"]}))


def test_a_file_past_the_limit_is_refused_packed_or_not(refusal, monkeypatch):
    monkeypatch.setattr(contents, "MAX_BYTES", 10**6)
    data, book = b"0" * (10**6 + 1), io.BytesIO()
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("xl/worksheets/sheet1.xml", data)
    for content in (data, gzip.compress(data), book.getvalue()):
        assert "it holds over 1 MB" in refusal(content)
