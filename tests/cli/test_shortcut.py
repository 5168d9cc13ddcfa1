import pytest

from chalicelib.cli.files.columns import Columns
from chalicelib.cli.files.row_reader import RowReader
from chalicelib.cli.files.shortcut import Shortcut

AT = "2026-03-02T19:30:00+02:00"
NUMBERS = {
    "league_prize": "coins",
    "masters_prize": "coins",
    "league_entry": "coins",
    "challenge_entry": "bars",
    "challenge_game": "place",
}
ODD = {
    "id": ["", " e9", "NULL", "1.2E+15", "e\n", "e\x00", "e" * 129, 9, None],
    "at": ["", "2026-03-02 19:30", "1970-01-01T00:00+02:00", "3000-01-01T00:00Z", "1772472600", 1772472600],
    "player_id": ["", " p1", "bot:1", ["p1"]],
    "number": ["", "0", "-1", "7", "2.000", "0_2", "²", 2.5, True, None, "9" * 5000],
    "day": ["2026-03-01", "never"],
    "remarks": ["lucky"],
}


@pytest.fixture(params=NUMBERS)
def kind(request):
    return request.param


@pytest.fixture
def columns(kind):
    return Columns(["id", "type", "at", "player_id", NUMBERS[kind], "day", "remarks"], "row 1")


def cells(kind, **changes):
    row = {"id": "e9", "type": kind, "at": AT, "player_id": "p1", "number": "2", "day": "", "remarks": ""}
    return list((row | changes).values())


def fully_checked(columns, row):
    return RowReader(list, print, date_order=None, point_is_decimal=True).event("row", columns.values(row))


@pytest.fixture
def shortcut(kind, columns):
    shortcut = Shortcut()
    for row in (cells(kind, number="1"), cells(kind, number="3", day="2026-03-01")):
        shortcut.learn(columns, row, fully_checked(columns, row))
    return shortcut


@pytest.mark.parametrize("number", ["2", 2])
def test_the_shortcut_gives_the_event_that_the_full_check_gives(shortcut, columns, kind, number):
    row = cells(kind, number=number)
    assert repr(shortcut.event(columns, row)) == repr(fully_checked(columns, row))


def test_anything_unusual_takes_the_full_check(shortcut, columns, kind):
    for field, values in ODD.items():
        for value in values:
            assert shortcut.event(columns, cells(kind, **{field: value})) is None, (field, value)
