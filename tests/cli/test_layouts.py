import json
from random import Random

import pytest

from chalicelib.cli.files import json_rows
from chalicelib.cli.files.reading import read_events
from chalicelib.core.errors import BadInput
from chalicelib.core.events import parse_event

AT = "2026-03-02T19:30:00+02:00"
RAWS = [
    {
        "id": "e1",
        "type": "player",
        "at": AT,
        "player_id": "p1",
        "name": "Ană",
        "vip_weekdays": ["sat", "sun"],
    },
    {"id": "e2", "type": "league_prize", "at": AT, "player_id": "p1", "coins": 20000},
]
EVENTS = [parse_event(raw) for raw in RAWS]
HEADER = "id,type,at,player_id,coins,name,vip_weekdays\n"
CSV = f"{HEADER}e1,player,{AT},p1,,Ană,sat sun\ne2,league_prize,{AT},p1,20000,,\n"
LINES = "".join(json.dumps(raw, ensure_ascii=False) + "\n" for raw in RAWS)

SAVED = {
    "csv": CSV,
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "spaces round cells": CSV.replace(",", " , "),
    "all quoted": "\n".join('"' + line.replace(",", '", "') + '"' for line in CSV.splitlines()),
    "header in words": CSV.replace("player_id", "Player ID ").replace("vip_weekdays", "vipWeekdays"),
    "type in words": CSV.replace("league_prize", "League Prize"),
    "weekdays in words": CSV.replace("sat sun", '"Saturday, Sun"'),
    "title rows": 'sep=,\n"Export of 2 March\n\n' + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,,\n  \n"),
    "short rows": CSV.replace("20000,,", "20000"),
    "spare separators": HEADER + CSV.removeprefix(HEADER).replace("\n", ",\n"),
    "database nulls": CSV.replace(",,Ană", ",\\N,Ană").replace("20000,,", "20000,NULL,NULL"),
    "separate accents": CSV.replace("ă", "a\u0306"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 with no mark": CSV.encode("utf-16-le"),
    "big-endian utf-16 with no mark": CSV.encode("utf-16-be"),
    "utf-32": CSV.encode("utf-32"),
    "psql's table": CSV.replace(",", " | ").replace("\n", "\n---+---\n", 1) + "(2 rows)\n",
    "fenced": f"```csv\n{CSV}```",
    "two exports joined": CSV.replace("\ne2", f"\n{HEADER}e2"),
    "utf-16 exports joined": b"".join(f"{HEADER}{row}\n".encode("utf-16") for row in CSV.splitlines()[1:]),
    "export details": "Exported,2026-03-02 10:00,by,Ana\nType,player\nPlayer events,2 March 2026\n" + CSV,
    "mongodb's id alone": CSV.replace("id,", "_id,", 1),
    "json lines": LINES,
    "json lines from powershell": LINES.replace("\n", "\r\n").encode("utf-16"),
    "json with a comment": "// exported\n" + LINES,
    "json with nulls": LINES.replace('"id"', '"email": null, "locale": "", "ID"'),
    "json array": json.dumps(RAWS, indent=2),
    "json array on one line": json.dumps(RAWS),
    "the api's body": json.dumps({"events": RAWS}),
}


@pytest.mark.parametrize("saved", SAVED)
def test_the_same_events_come_however_the_file_was_saved(read, saved):
    assert read(SAVED[saved]) == EVENTS


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Ştefăniţă", "windows-1250"), ("Пётр", "windows-1251"), ("Muñoz", "windows-1252"), ("Игрок", "cp866")],
)
def test_text_that_is_not_unicode_needs_its_encoding(read, refusal, name, encoding, line_end):
    data = CSV.replace("Ană", name).replace("\n", line_end).encode(encoding)
    assert "line 2 is not utf-8 text" in refusal(data)
    assert read(data, encoding=encoding)[0].name == name


def test_the_line_with_a_bad_byte_is_named_whatever_stands_before_it(refusal):
    text = CSV.replace("Ană", "An\ufffd")
    assert "line 4 is not utf-8" in refusal(text.encode("utf-8-sig") + b"\xe3,")
    assert "line 2004 is not utf-8" in refusal((text + f"{'ă' * 400}\n" * 2000).encode() + b"\xe3,\n" * 9000)
    assert "line 4 is not utf-16" in refusal(text.encode("utf-16") + b"\x00\xd8,\x00")


def test_an_encoding_that_is_given_must_exist_and_fit(refusal):
    assert "cannot be read with --encoding 'zip'" in refusal(CSV, encoding="zip")
    assert "line 4 is not utf-8" in refusal(CSV.encode() + b"\xe3", encoding="utf-8")


def test_no_nickname_is_too_odd_for_utf_8(read, capsys):
    random = Random(1)
    for _ in range(40):
        name = "".join(random.sample("★彡éÐß😀র李Ș™Ñツ﷽☠Ω", random.randint(1, 6)))
        assert read(CSV.replace("Ană", name))[0].name == name
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (HEADER, "holds no events"),
        ("[]", "holds no events"),
        (b"PK\x03\x04", "a workbook"),
        (b"\xd0\xcf\x11\xe0", "not a workbook that we can read"),
        (b"\x1f\x8b\x08", "damaged or cut short"),
        (CSV + "(3 rows)", "row 4: the export ends with (3 rows), but 2 stand above"),
        (CSV.replace("e2", "12345678901234568.0"), "was rounded"),
        (LINES.replace('"e2"', "1e17"), "was rounded"),
        (LINES.replace("20000", '{"sum": 5}'), "line 2: coins: an object that is no typed value"),
        ("Dear all,\nhello\n", "not JSON, and none of its first 100 rows is a CSV header"),
        (CSV.replace("player_id", "user"), "row 1: the header has no column named player_id"),
        (CSV.replace("name", "Coins"), "row 1: `coins` is there twice"),
        (CSV.replace("20000", "20,000"), "row 3: 8 cells under a header of 7"),
        (f"{HEADER}e2,league_prize,{AT},p1,20,000,,\n", "row 2: 8 cells under a header of 7"),
        (CSV.replace("Ană", '"Ană'), "row 2: a quote is misplaced or left open"),
        (CSV.replace("20000", ""), "row 3: coins is missing"),
        (CSV.replace("league_prize", "bonus"), "row 3: type 'bonus' is not one of player, league_prize"),
        (CSV + "Total,,,,20000,,\n", "row 4: type '' is not one of"),
        (CSV.replace("e2", "e1"), "row 3: id 'e1' is also that of row 2, with other content"),
        (CSV.replace("e2", "1.23457E+15"), "row 3: id '1.23457E+15': was rounded by a spreadsheet"),
        (LINES[:-9], "line 2: not a JSON object"),
        (LINES + "[1]", "line 3: an event should be a JSON object"),
        (LINES.replace('"coins"', '"coins": 1, "coins"'), "line 2: `coins` is there twice"),
        (LINES.replace("20000", "true"), "line 2: coins"),
        (LINES.replace("20000", "9" * 5000), "line 2: Exceeds the limit"),
        (json.dumps(RAWS)[:-1], "the array is never closed"),
        (json.dumps(RAWS).replace("20000", "0"), "line 1, event 2: coins"),
        ("[" * 100_000, "line 1, event 1: maximum recursion depth"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_refusal_names_the_row_and_the_cause(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match=r"absent\.csv: cannot be read"):
        read_events(tmp_path / "absent.csv")


def test_nothing_is_left_unread_in_silence(read, capsys):
    row = f"e2,league_prize,{AT},p1,20000,,,lucky\n"
    assert read("Ledger\n" + HEADER.replace("\n", ",Remarks\n") + row + row) == EVENTS[1:]
    notes = capsys.readouterr().err
    assert "rows with no header above them were not read (the first is 1)" in notes
    assert "'Remarks' was not read where the event has no such field (row 3)" in notes
    assert "counts once (repeats: 1)" in notes


def test_a_plain_file_needs_no_note(read, capsys):
    read(CSV)
    assert capsys.readouterr() == ("", "")


def test_json_longer_than_what_is_held_at_once_keeps_its_events_and_lines(read, refusal, monkeypatch):
    monkeypatch.setattr(json_rows, "LONGEST_EVENT", 200)
    raws = [RAWS[1] | {"id": f"e{n}"} for n in range(50)]
    assert read(json.dumps(raws, indent=1)) == [parse_event(raw) for raw in raws]
    assert "line 51:" in refusal("".join(json.dumps(raw) + "\n" for raw in raws) + "oops")
