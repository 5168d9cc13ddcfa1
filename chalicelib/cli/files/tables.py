"""The rows of CSV or a workbook, whatever the separator and whatever stands above the header."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from chalicelib.cli.files.columns import FIELDS, REQUIRED, BadFile, Note, Row, Rows, fields_named, plain

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 100
_EMPTY = frozenset({"", "NULL", "\\N"})
_SPLIT_NUMBER = re.compile(r",\d{1,3},\d{3},")
_ROW_COUNT = re.compile(r"\((\d+) rows?(?: affected)?\)")
_ESCAPE = re.compile(rb'\\(?:"(?![,;\t|"\n])|[^"])')
# What MySQL and PostgreSQL write, and what `csv` needs in its place.
_FOR_CSV = {rb"\N": b"", rb"\t": b"\\\t", rb"\n": b"\\\n", rb"\r": b"\\\r"}
_FOR_CSV |= {escape: escape for escape in (b"\\%c" % same for same in b'\\"\n,;\t|')}


def csv_rows(data: bytes, note: Note) -> tuple[Rows, str]:
    """A way to go through the rows, and the separator."""
    top = [line[:100_000].decode(errors="ignore") for line in islice(io.BytesIO(data), HEADER_WITHIN_ROWS)]
    splits = {mark: [next(csv.reader([line], delimiter=mark), []) for line in top] for mark in SEPARATORS}
    separator = min(splits, key=lambda mark: min(map(len, map(_missing, splits[mark])), default=0))
    header = _header(splits[separator], "row", note)
    dialect: dict[str, Any] = {"delimiter": separator}
    escapes = set(_ESCAPE.findall(data))
    # A backslash is an escape only where a database shows its hand, and no backslash is anything else.
    if escapes & {rb"\N", rb"\""} and escapes <= _FOR_CSV.keys():
        if separator == "\t" and '"' not in top[header] and b'""' not in data:
            dialect["quoting"] = csv.QUOTE_NONE  # PostgreSQL's text format has no quotes.
        if escapes != {rb"\N"}:
            note("backslashes were read as a database's escapes")
            dialect["escapechar"] = "\\"
            data = b"".join(_ESCAPE.sub(lambda found: _FOR_CSV[found[0]], line) for line in io.BytesIO(data))

    def rows() -> Iterator[Row]:
        lines = map(bytes.decode, islice(io.BytesIO(data), header, None))
        # Strict, so that a quote left open cannot swallow the rows after it.
        return _rows(csv.reader(lines, skipinitialspace=True, strict=True, **dialect), "row", header + 1)

    return rows, separator


def workbook_rows(data: bytes, note: Note) -> Iterator[Row]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet, place = book.get_sheet_by_name(name), f"sheet {name!r}, row"
            table = ([_as_text(cell) for cell in cells] for cells in sheet.iter_rows() if sheet.height)
            top = list(islice(table, HEADER_WITHIN_ROWS))
            try:
                header = _header(top, place, note)
            except BadFile as cause:
                if top:
                    note(f"sheet {name!r} was not read: {cause}")
                continue
            yield from _rows(chain(top[header:], table), place, header + 1)
    except CalamineError as error:
        raise BadFile(f"this is not a workbook that we can read ({error}). Save it as CSV") from None


def _as_text(cell: object) -> str:
    return f"{cell:.15G}" if isinstance(cell, float) else str(cell)  # A spreadsheet keeps 15 digits.


def _missing(names: list[str]) -> list[str]:
    found = {FIELDS.get(plain(name)) for name in names}
    return [field for field in REQUIRED if field not in found]


def _header(top: list[list[str]], place: str, note: Note) -> int:
    """The position of the first row that names the columns that every event needs."""
    nearest = min(top, key=lambda names: len(_missing(names)), default=[])
    lacking, advice = _missing(nearest), f"A header names at least {', '.join(REQUIRED)}"
    if len(lacking) == len(REQUIRED):
        raise BadFile(f"this is not JSON, and none of its first 100 rows is a CSV header. {advice}")
    header = top.index(nearest)
    if missing := " or ".join(lacking):
        raise BadFile(f"{place} {header + 1}: the header has no column named {missing}. {advice}")
    if any(plain(cell) for cells in top[:header] for cell in cells):
        note(f"the header is {place} {header + 1}; what stands above it was not read")
    return header


def _rows(table: Iterator[list[str]], place: str, number: int) -> Iterator[Row]:
    """`table` starts with its header, which is row `number`."""
    count = first_width = 0
    try:
        names = next(table)
        fields = fields_named(tuple(names))
        for cells in table:
            number += 1
            values = {
                field: text
                for field, cell in zip(fields, cells)  # noqa: B905 - a row may be short.
                if cell and (text := cell.strip()) not in _EMPTY
            }
            if len(values) < len(REQUIRED) and _is_furniture("".join(cells).strip(), count):
                continue
            first_width = first_width or len(cells)
            if len(cells) > len(fields) or first_width > len(fields):
                _check_width(cells, len(fields), first_width)
            if cells != names:  # Exports that were joined repeat their header.
                count += 1
                yield f"{place} {number}", values
    except ValueError as error:
        raise BadFile(f"{place} {number}: {error}") from None
    except csv.Error as error:
        cause = f"a quote is out of place or never closed, or a cell is huge ({error})"
        raise BadFile(f"{place} {number + 1}: {cause}") from None


def _is_furniture(text: str, rows_above: int) -> bool:
    """An empty row, a fence, or the ruler and the count that a database console prints."""
    if (footer := _ROW_COUNT.fullmatch(text)) and int(footer[1]) != rows_above:
        raise ValueError(f"the export ends with {text}, but {rows_above:,} stand above that")
    return bool(footer) or not text.strip("-+` ")


def _check_width(cells: list[str], columns: int, first_width: int) -> None:
    """Spare separators may end every row alike. Otherwise a value holds one, and the rest have shifted."""
    if len(cells) != first_width or "".join(cells[columns:]).strip() or _SPLIT_NUMBER.search(",".join(cells)):
        found = f"{len(cells)} cells" if len(cells) > columns else f"the first row has {first_width} cells"
        raise ValueError(f"{found} under a header of {columns}. Quote any value that holds the separator")
