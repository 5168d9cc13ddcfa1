"""A workbook's cell is read as it is shown, or refused."""

import io
import zipfile
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

AT = "2026-03-03T10:00:00Z"
HEADER = ["id", "type", "at", "player_id", "coins", "name", "day", "Remarks"]
IN_UTC = {"time_zone": ZoneInfo("UTC")}


@pytest.fixture
def sheet():
    """Two prizes, in rows 2 and 3."""
    sheet = Workbook().active
    for row in (HEADER, ["w1", "league_prize", AT, "p1", 500], ["w2", "league_prize", AT, "p2", 700]):
        sheet.append(row)
    return sheet


def saved(sheet, replacing=()):
    """The workbook's bytes, with edits to its XML for what openpyxl does not write."""
    first, edited = io.BytesIO(), io.BytesIO()
    sheet.parent.save(first)
    with zipfile.ZipFile(first) as parts, zipfile.ZipFile(edited, "w") as copy:
        for name in parts.namelist():
            text = parts.read(name).decode()
            for old, new in replacing:
                text = text.replace(old, new)
            copy.writestr(name, text)
    return edited.getvalue()


def put(sheet, coordinate, value, number_format=None):
    sheet[coordinate] = value
    if number_format:
        sheet[coordinate].number_format = number_format


@pytest.mark.parametrize(
    ("value", "number_format", "player_id"),
    [(42, None, "42"), (42, "0", "42"), (42, "00000", "00042"), (10**14 + 1, "0", "100000000000001")],
)
def test_an_id_has_the_digits_that_are_shown(read, sheet, value, number_format, player_id):
    put(sheet, "D2", value, number_format)
    assert read(saved(sheet))[0].player_id == player_id


@pytest.mark.parametrize("number_format", ["#,##0", "#,##0.00", '#,##0 "coins"', "0.00E+00", "0;[Red]-0;;@"])
def test_an_amount_may_have_any_usual_format(read, sheet, number_format):
    put(sheet, "E2", 20000, number_format)
    assert read(saved(sheet))[0].coins == 20000


@pytest.mark.parametrize(
    ("coordinate", "value", "number_format", "cause"),
    [
        ("G2", "#REF!", None, "cell G2: day is the error #REF!"),
        ("E3", "=E2*2", None, "cell E3: coins is a formula that was never calculated"),
        ("A2", date(2026, 3, 1), "d-mmm", "cell A2: id has been turned into a date"),
        ("D2", time(12, 30), None, "cell D2: player_id has been turned into a date"),
        ("F2", date(2026, 5, 1), None, "cell F2: name has been turned into a date"),
        ("D2", 42, '"P"000', "cell D2: player_id holds 42, but the format"),
        ("D2", 4200, "#,##0", "cell D2: player_id holds 4200, but the format"),
        ("D2", 1.1, "0.00", "cell D2: player_id holds 1.1"),
        ("D2", 12345678901234567, "0", "was rounded by a spreadsheet"),
        ("E2", 5.125, "0", "cell E2: coins holds 5.125, which is not a whole number"),
        ("E2", 5000, "#,##0,", "cell E2: coins holds 5000, but the format"),
        ("E2", 5, "0%", "cell E2: coins holds 5, but the format"),
        ("E2", 5000, ";;;", "cell E2: coins holds 5000, but the format"),
        ("F2", f"Ana\nw3,league_prize,{AT},p3,900", None, "row 2: a stray quote"),
    ],
)
def test_a_cell_that_is_not_what_it_shows_is_refused(refusal, sheet, coordinate, value, number_format, cause):
    put(sheet, coordinate, value, number_format)
    assert cause in refusal(saved(sheet))


def test_a_formula_is_read_only_if_a_spreadsheet_has_calculated_it(read, refusal, sheet):
    sheet["E3"], sheet["F3"] = "=E2*2", '=""'
    unflagged = ('fullCalcOnLoad="1"', "")
    results = [("E2*2</f><v />", "E2*2</f><v>1000</v>"), ('<c r="F3">', '<c r="F3" t="str">')]
    assert read(saved(sheet, [unflagged, *results]))[1].coins == 1000
    assert "cell E3: coins is a formula" in refusal(saved(sheet, [unflagged]))
    assert "cell E3: coins is a formula" in refusal(saved(sheet, results))


def test_a_hidden_row_is_neither_counted_nor_dropped(refusal, sheet):
    sheet.row_dimensions[3].hidden = True
    assert "cell A3: id is in a hidden row or column" in refusal(saved(sheet))


def test_a_hidden_column_is_neither_counted_nor_dropped(refusal, sheet):
    sheet.column_dimensions.group("D", "E", hidden=True)
    assert "cell D2: player_id is in a hidden row or column" in refusal(saved(sheet))


def test_a_value_that_is_shown_across_two_rows_is_refused(refusal, sheet):
    sheet["G2"] = "2026-03-02"
    sheet.merge_cells("G2:G3")
    assert "cells G2:G3 are merged" in refusal(saved(sheet))


def test_titles_remarks_and_sheets_of_notes_are_harmless(read, sheet, capsys):
    sheet["H2"], sheet["H3"], sheet["K3"] = "#N/A", "=1+1", "Checked"
    sheet.column_dimensions["H"].hidden = True
    sheet.insert_rows(1, 2)
    sheet["A1"] = "League prizes, exported on 2026-03-04 at 10:00"
    sheet.merge_cells("A1:E1")
    sheet.row_dimensions[9].hidden = True
    notes = sheet.parent.create_sheet("Notes", 0)
    for row in (["type", "Meaning"], ["league_prize", "Coins won", "Since 2026"], ["p1", AT, 500, "#REF!"]):
        notes.append(row)
    assert [event.coins for event in read(saved(sheet))] == [500, 700]
    assert "sheet 'Notes', rows with no header above them were not read" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["id", "when", "player_id", "coins"], ["w3", AT, "p3", 900]], "no column named type or at"),
        ([["Cod", "Tip", "Data", "Jucător"], ["w3", "league_prize", AT, "p3"]], "row 2 looks like an event"),
        ([*[["A note"]] * 150, ["w3", "League prize", date(2026, 3, 3), 7]], "row 151 looks like an event"),
        ([[f"w3,league_prize,{AT},p3,900"]], "row 1 looks like an event"),
    ],
)
def test_a_sheet_of_events_with_no_good_header_is_refused(refusal, sheet, rows, cause):
    other = sheet.parent.create_sheet("Week 2")
    for row in rows:
        other.append(row)
    assert cause in refusal(saved(sheet))


def test_a_date_cell_is_read_in_either_of_excels_date_systems(read, sheet):
    sheet["C2"] = datetime.fromisoformat("2026-03-04 19:30:15.250")
    expected = datetime(2026, 3, 4, 19, 30, 15, 250000, UTC)
    assert read(saved(sheet), **IN_UTC)[0].at == expected
    sheet.parent.epoch = CALENDAR_MAC_1904
    assert read(saved(sheet), **IN_UTC)[0].at == expected


@pytest.mark.parametrize("text", ["14/03/2026 19:30", "03/14/2026 19:30", "14.03.2026 19:30"])
def test_half_converted_dates_are_refused_even_if_one_was_corrected(refusal, sheet, text):
    sheet["C2"], sheet["C3"] = datetime.fromisoformat("2026-04-03 19:30"), text
    sheet.append(["w3", "league_prize", datetime.fromisoformat("2026-03-25 19:30"), "p3", 900])
    assert "may have swapped the day and month of 2026-04-03" in refusal(saved(sheet), **IN_UTC)


def test_a_date_flag_cannot_change_what_excel_has_already_read(read, refusal, sheet):
    sheet["C2"] = datetime.fromisoformat("2026-04-03 19:30")
    assert "no flag can undo that" in refusal(saved(sheet), day_first=True, **IN_UTC)
    sheet["C2"] = "04/03/2026 19:30"
    assert read(saved(sheet), day_first=True, **IN_UTC)[0].at.date() == date(2026, 3, 4)


def test_a_damaged_sheet_is_refused(refusal, sheet):
    assert "not a workbook that we can read" in refusal(saved(sheet, [("</sheetData>", "")]))
