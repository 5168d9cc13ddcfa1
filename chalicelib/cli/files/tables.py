"""Reads a table, from CSV or from a sheet: finds its header, and gives the rows under it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from chalicelib.cli.files.columns import REQUIRED, TYPES, BadFile, Note, Row, Rows, fields_named, plain
from chalicelib.core.events import EMPTY_WORDS

Table = Iterator[tuple[int, list[str]]]  # Each row's number and its cells.
_HEADER_ADVICE = f"The events need a header above them that names at least {', '.join(REQUIRED)}"
_NO_HEADER = f"looks like an event, but has no header. {_HEADER_ADVICE}"
_EMPTY = EMPTY_WORDS | {""}
_SIGN_OF_TIME = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|\b(?:20[2-9]\d|1\d{9}|4[5-9]\d{3}\b)")
_SPLIT_NUMBER = re.compile(r",\d{1,3},\d{3},")
_ROW_COUNT = re.compile(r"\((\d+) rows?(?: affected)?\)")
_ESCAPE = re.compile(rb'\\(?:"(?![,;\t|"\n])|N\w|[^"])')
# What MySQL and PostgreSQL write, and what `csv` needs in its place.
_FOR_CSV = {rb"\N": b"", rb"\t": b"\\\t", rb"\n": b"\\\n", rb"\r": b"\\\r"}
_FOR_CSV |= {escape: escape for escape in (b"\\%c" % same for same in b'\\"\n,;\t|')}


def csv_rows(data: bytes, note: Note) -> tuple[Rows, str]:
    """The rows, and the separator, which is the one that gives the most complete header."""
    top = [line[:100_000].decode(errors="ignore") for line in islice(io.BytesIO(data), 100)]
    splits = {mark: [next(csv.reader([line], delimiter=mark), []) for line in top] for mark in ",;\t|"}
    separator = min(splits, key=lambda mark: min(map(len, map(_missing, splits[mark])), default=0))
    if not (header := find_header(enumerate(splits[separator], 1), "row", note)):
        raise BadFile(f"this is not JSON, and none of its first 100 rows is a CSV header. {_HEADER_ADVICE}")
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True, "strict": True}
    escapes = set(_ESCAPE.findall(data))
    # Backslashes are escapes only if one is of a kind that databases write, and all are valid as escapes.
    if escapes & {rb"\N", rb"\""} and escapes <= _FOR_CSV.keys():
        if separator == "\t" and '"' not in top[header[0] - 1] and b'""' not in data:
            dialect["quoting"] = csv.QUOTE_NONE  # PostgreSQL's text format has no quotes.
        if escapes != {rb"\N"}:
            note("backslashes were read as a database's escapes", "such as \\\\ for one backslash")
            dialect["escapechar"] = "\\"
            data = b"".join(_ESCAPE.sub(lambda found: _FOR_CSV[found[0]], line) for line in io.BytesIO(data))

    def rows() -> Iterator[Row]:
        lines, numbers = map(bytes.decode, islice(io.BytesIO(data), header[0] - 1, None)), count(header[0])
        table = zip(numbers, csv.reader(lines, **dialect), strict=False)
        try:
            yield from table_rows(*next(table), table, "row")
        except csv.Error as error:
            raise BadFile(f"row {next(numbers) - 1}: a quote is misplaced or left open ({error})") from None

    return rows, separator


def find_header(table: Table, place: str, note: Note) -> tuple[int, list[str]] | None:
    """Reads up to the header and returns it. Titles may stand above it, but events may not."""
    above: dict[int, list[str]] = {}
    for number, cells in table:
        if not (missing := _missing(cells)):
            for earlier, row in above.items():  # An event with a wrong type still fits under the header.
                named = dict(zip(map(plain, cells), row, strict=False))
                if named.get("id") and named.get("playerid") and _SIGN_OF_TIME.search(named.get("at", "")):
                    raise BadFile(f"{place} {earlier} {_NO_HEADER}")
            return number, cells
        if len(missing) <= len(REQUIRED) / 2:
            raise BadFile(f"{place} {number}: the header has no column named {' or '.join(missing)}")
        if _looks_like_event("\t".join(cells)):
            raise BadFile(f"{place} {number} {_NO_HEADER}")
        if any(map(plain, cells)):
            above[number] = cells
            note(f"{place}s with no header above them were not read", f"the first is {number}")
    return None


def table_rows(number: int, names: list[str], table: Table, place: str) -> Iterator[Row]:
    """The rows of `table`, which stand under the header `names` in row `number`."""
    rows_above = first_width = 0
    try:
        fields = fields_named(tuple(names))
        for number, cells in table:
            values = {}
            for field, cell in zip(fields, cells):  # noqa: B905 - a row may be short.
                if cell and (text := cell.strip()) not in _EMPTY:
                    values[field] = text
            line = "".join(cells)
            if "\n" in line and any(_looks_like_event(cell) for cell in cells if "\n" in cell):
                raise ValueError("a stray quote has made one cell of the rows that follow. Remove the quote")
            if len(values) < len(REQUIRED) and _is_decoration(line.strip(), rows_above):
                continue
            first_width = first_width or len(cells)
            if len(cells) > len(fields) or first_width > len(fields):
                _check_width(cells, len(fields), first_width)
            if cells != names:  # Exports that were joined repeat their header.
                rows_above += 1
                yield f"{place} {number}", values
    except ValueError as error:
        raise BadFile(f"{place} {number}: {error}") from None


def _missing(names: list[str]) -> list[str]:
    return [field for field in REQUIRED if plain(field) not in map(plain, names)]


def _looks_like_event(text: str) -> bool:
    """Whether the text has a type, a time and enough values for an event, under any separator."""
    values = [value for value in map(plain, re.split(r'[,;\t|"\n]', text)) if value]
    has_type = any(value in TYPES for value in values)
    return has_type and len(values) >= len(REQUIRED) and bool(_SIGN_OF_TIME.search(text))


def _is_decoration(text: str, rows_above: int) -> bool:
    """Whether this is an empty row, a code fence, or the ruler or row count of a database console."""
    if (footer := _ROW_COUNT.fullmatch(text)) and int(footer[1]) != rows_above:
        raise ValueError(f"the export ends with {text}, but {rows_above:,} stand above that")
    return bool(footer) or not text.strip("-+` ")


def _check_width(cells: list[str], columns: int, first_width: int) -> None:
    """Every row may end with the same spare separators. Any other extra cell has shifted the values."""
    if len(cells) != first_width or "".join(cells[columns:]).strip() or _SPLIT_NUMBER.search(",".join(cells)):
        found = f"{len(cells)} cells" if len(cells) > columns else f"the first row has {first_width} cells"
        raise ValueError(f"{found} under a header of {columns}. Quote any value that holds the separator")
