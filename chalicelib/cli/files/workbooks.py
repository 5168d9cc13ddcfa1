"""Reads the visible sheets of an .xlsx workbook. A cell is read as it is shown, or refused."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from chalicelib.cli.files.columns import DATE_FIELDS, FIELDS, NUMBER_FIELDS, BadFile, Note, Row, plain
from chalicelib.cli.files.tables import Table, find_header, table_rows

_TRUE = ("1", "true")
_DIGITS_FORMAT = re.compile(r"General|@|0+|#+|", re.IGNORECASE)
_AMOUNT_FORMAT = re.compile(r"(?!;|.*%|.*[0#],(?![0#])).*")  # It is not blank, a percentage or in thousands.
warnings.filterwarnings("ignore", module="openpyxl")  # It warns of features that it could not save again.


def workbook_rows(data: bytes, note: Note) -> Iterator[Row]:
    try:
        for sheet in load_workbook(io.BytesIO(data), read_only=True, keep_links=False).worksheets:
            reader, place = _SheetReader(sheet), f"sheet {sheet.title!r}, row"
            table = reader.table()
            if sheet.sheet_state != "visible":
                note(f"sheet {sheet.title!r} was not read", "it is hidden")
            elif header := find_header(table, place, note):
                reader.fields = {column: FIELDS.get(plain(name)) for column, name in enumerate(header[1], 1)}
                yield from table_rows(*header, table, place)
                for merged in reader.merged_cells.mergeCell if reader.merged_cells else ():
                    if merged.max_row > header[0] and reader.fields.get(merged.min_col):
                        raise BadFile(f"sheet {sheet.title!r}: cells {merged.ref} are merged. Unmerge them")
    except (BadFile, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error class of its own for a file that it cannot read.
        raise BadFile(f"this is not a workbook that we can read ({error}). Save it as .xlsx or CSV") from None


class _SheetReader(WorkSheetParser):  # type: ignore[misc]
    """We extend openpyxl's parser, because its public streaming API leaves out which rows are hidden."""

    def __init__(self, sheet: Any) -> None:
        book = sheet.parent
        super().__init__(sheet._get_source(), sheet._shared_strings, True, book.epoch, book._date_formats)
        # A program that writes formulas without calculating them sets this flag. Their results are dummies.
        self.calculated = not re.search(rb'fullCalcOnLoad="(1|true)"', book._archive.read("xl/workbook.xml"))
        self.sheet, self.hidden_columns = sheet, set[int]()
        self.fields: dict[int, str | None] = {}

    def parse_column_dimensions(self, columns: Any) -> None:
        if columns.get("hidden") in _TRUE:
            self.hidden_columns.update(range(int(columns.get("min")), int(columns.get("max")) + 1))

    def parse_cell(self, element: Any) -> Any:
        cell = ReadOnlyCell(self.sheet, **super().parse_cell(element))
        has_result = self.calculated and (cell.value is not None or cell.data_type == "str")
        if not has_result and cell.data_type != "e" and element.find(FORMULA_TAG) is not None:
            return ReadOnlyCell(self.sheet, cell.row, cell.column, "=", "f")
        return cell

    def table(self) -> Table:
        for number, cells in self.parse():
            texts = {cell.column: self._text(cell) for cell in cells if cell.value is not None}
            width = len(self.fields) or max(texts, default=0) + 1
            # The header gets one column with no name, which takes all that stands to the right of the table.
            row = [texts.pop(column, "") for column in range(1, width)]
            yield number, [*row, " ".join(texts.values())]

    def _text(self, cell: Any) -> str:
        if (field := self.fields.get(cell.column)) and (fault := self._fault(cell, field)):
            raise BadFile(f"sheet {self.sheet.title!r}, cell {cell.coordinate}: {field} {fault}")
        if cell.data_type != "n":
            return str(cell.value).replace("_x000D_", "")  # This is how Excel stores a carriage return.
        digits = f"{cell.value:.15G}"  # A spreadsheet keeps 15 digits.
        return digits if cell.number_format.strip("0") else digits.zfill(len(cell.number_format))

    def _fault(self, cell: Any, field: str) -> str | None:
        row = self.row_dimensions.get(str(cell.row), {})
        if row.get("hidden") in _TRUE or cell.column in self.hidden_columns:
            return "is in a hidden row or column. Clear any filter, and show or delete what is hidden"
        if cell.data_type == "e":
            return f"is the error {cell.value}. Correct or empty the cell"
        if cell.data_type == "f":
            return "is a formula that was never calculated. Recalculate the workbook and save it"
        if cell.data_type == "d" and field not in DATE_FIELDS:
            return "has been turned into a date. Format the column as text, and enter its values again"
        if cell.data_type != "n" or field in DATE_FIELDS:
            return None
        if float(f"{cell.value:.15G}") % 1:
            return f"holds {cell.value}, which is not a whole number"
        if not (_AMOUNT_FORMAT if field in NUMBER_FIELDS else _DIGITS_FORMAT).fullmatch(cell.number_format):
            return f"holds {cell.value}, but the format {cell.number_format!r} shows it otherwise. Enter text"
        return None
