"""The rows of a table, whatever its separator and whatever stands above its header."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TextIO

from chalicelib.cli.files.columns import FIELDS, REQUIRED, Columns, Row, plain
from chalicelib.core.errors import BadInput

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 100
_LONGEST_HEADER = 100_000
_DATABASE_NULLS = ("NULL", "\\N")
_SPLIT_NUMBER = re.compile(r",\d{1,3},\d{3},")


class Header(NamedTuple):
    row: int
    separator: str
    columns: Columns


def find_header(text: TextIO, note: Callable[[str], None]) -> Header:
    """Read up to the first row that names the columns that every event needs."""
    nearest: tuple[int, list[str]] = (0, list(REQUIRED))
    titled = False
    for row in range(1, HEADER_WITHIN_ROWS + 1):
        line = text.readline(_LONGEST_HEADER)
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            found = {FIELDS.get(plain(name)) for name in names}
            missing = [field for field in REQUIRED if field not in found]
            if not missing:
                if titled:
                    note(f"the header is row {row}; what stands above it was not read.")
                return Header(row, separator, Columns(names, f"row {row}", _DATABASE_NULLS))
            if len(missing) < len(nearest[1]):
                nearest = row, missing
        titled = titled or bool(plain(line))
    row, missing = nearest
    cause = (
        f"row {row}: the header has no column named {' or '.join(missing)}."
        if row
        else f"this is not JSON, and none of its first {HEADER_WITHIN_ROWS} rows is a CSV header."
    )
    raise BadInput("bad_file", f"{cause} A header names at least {', '.join(REQUIRED)}.")


def csv_rows(text: TextIO, header: Header) -> Iterator[Row]:
    for _ in range(header.row):
        text.readline(_LONGEST_HEADER)
    row, separator, columns = header
    width, first_width = len(columns.fields), 0
    try:
        # Strict, so that a quote left open cannot swallow the rows after it.
        for cells in csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True):
            row += 1
            if "".join(cells).strip():
                first_width = first_width or len(cells)
                if len(cells) > width or first_width > width:
                    _check_width(cells, width, first_width, row)
                yield f"row {row}", columns, cells
    except csv.Error as error:
        raise BadInput(
            "bad_file",
            f"row {row + 1}: a quote is out of place or never closed, or a cell is huge ({error}).",
        ) from None


def _check_width(cells: list[str], columns: int, first_width: int, row: int) -> None:
    """Spare separators may end every row alike. Otherwise a value holds one, and the rest have shifted."""
    if len(cells) != first_width or "".join(cells[columns:]).strip() or _SPLIT_NUMBER.search(",".join(cells)):
        found = f"{len(cells)} cells" if len(cells) > columns else f"the first row has {first_width} cells"
        raise BadInput(
            "bad_file",
            f"row {row}: {found} under a header of {columns}. Quote any value that holds the separator.",
        )
