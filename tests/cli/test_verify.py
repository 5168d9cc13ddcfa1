"""`masters verify` on files as people save them, and on files that are no record."""

import json

import pytest

from chalicelib.cli.verify import verify
from chalicelib.core.errors import BadInput
from chalicelib.tournament.record import reading
from tests.compatibility.test_released_formats import frozen
from tests.support.records import SIZES, real_record
from tests.support.weekends import short_games


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_record_is_read_however_it_was_saved(tmp_path, capsys, encoding):
    text = json.dumps(real_record(SIZES), indent=2, sort_keys=True)
    (tmp_path / "record.json").write_text(text, encoding, newline="\r\n")
    capsys.readouterr()
    with short_games(SIZES):
        verify(tmp_path / "record.json")
    assert capsys.readouterr().out == (
        "The record of season 3 (completed) keeps the rules. Rounds: 5, tables: 11, moves: 720, prizes: 12.\n"
        "Every hand derives from its table's shuffle. Tables where nobody cut: 11.\n"
    )


def test_it_says_whose_hands_cannot_be_derived(tmp_path, capsys):
    (tmp_path / "old.json").write_bytes(frozen("record", 1))
    verify(tmp_path / "old.json")
    said = capsys.readouterr().out
    assert "The hands of this record cannot be derived" in said
    assert "derives" not in said
    record = real_record(SIZES)
    del record["rounds"][1]["tables"][0]["shuffle"]
    (tmp_path / "mixed.json").write_text(json.dumps(record))
    with short_games(SIZES):
        verify(tmp_path / "mixed.json")
    assert "The hands of 's3-r2-t1' cannot be derived" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "not JSON. At line 1, column 1"),
        (b'{"season": 3,\n "state": ', "not JSON. At line 2, column 11"),
        (b"\x1f\x8b\x08\xff\xfe\xfa", "not text"),
        (b"[]", "one JSON object"),
        (b"{}", "format: Field required"),
        (b'{"error": {"code": "weekend_not_over"}}', "an error from the API"),
        (b'{"format": 2}', "newer format"),
        (b'{"format": 1, "season": "3"}', "season: Input should be a valid integer"),
        (b'{"season": 3, "season": 4}', "the field 'season' twice"),
        (b'{"season": "\\ud800"}', "malformed"),
        (b"[" * 100_000, "nests too deeply"),
        (b'{"season": ' + b"9" * 5000 + b"}", "number too long"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_is_no_record_gets_a_clear_error(tmp_path, content, fault):
    (tmp_path / "record.json").write_bytes(content)
    with pytest.raises(BadInput, match=fault):
        verify(tmp_path / "record.json")


def test_a_field_that_nothing_checks_cannot_ride_along():
    record = real_record(SIZES)
    record["results"][0]["prize"]["cars"] = 1
    with pytest.raises(BadInput, match=r"results\.0\.prize\.cars: Extra inputs are not permitted"):
        reading.parse_record(json.dumps(record).encode())


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(10 * reading.MAX_BYTES)
    for path, fault in {"none": "Cannot read", ".": "Cannot read", "huge": "over 32 MB"}.items():
        with pytest.raises(BadInput, match=fault):
            verify(tmp_path / path)
