"""Reads JSON Lines, an array, or an array in an object. It goes one event at a time, to save memory."""

import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from boto3.dynamodb.types import TypeDeserializer

from chalicelib.cli.files.columns import FIELDS, BadFile, Row, fields_named

LONGEST_EVENT = 1 << 18
_GAP = r"(?:[\s,\ufeff]++|//.*|```\w*)*+"
_START = re.compile(_GAP + r'(?:(?P<array>(?:\{\s*"(?:events|Items)"\s*:\s*)?\[(?![^\W\d]))|(?=\{))')
# After the array, a DynamoDB scan gives its counts.
_BETWEEN_EVENTS = re.compile(_GAP + r'(?P<end>\](?:(?:\s*,\s*"\w+"\s*:\s*\w+)*\s*\})?' + _GAP + ")?")
# Objects are decoded as pairs, because a dict would hide a key that was given twice.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)


def is_json(data: bytes) -> bool:
    return bool(_START.match(data[:LONGEST_EVENT].decode(errors="ignore")))


def json_rows(data: bytes) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    start = _START.match(held := text.read(2 * LONGEST_EVENT))
    assert start
    at, counted, line, count, unclosed = start.end(), 0, 1, 0, bool(start["array"])
    while gap := _BETWEEN_EVENTS.match(held, at):
        if len(held) - gap.end() < LONGEST_EVENT and (more := text.read(LONGEST_EVENT)):
            held, at, counted = held[counted:] + more, at - counted, 0
            continue
        at, count, unclosed = gap.end(), count + 1, unclosed and not gap["end"]
        line, counted = line + held.count("\n", counted, at), at
        if at == len(held):
            break
        place = f"line {line}, event {count}" if start["array"] else f"line {line}"
        try:
            pairs, at = _DECODER.raw_decode(held, at)
            yield place, _values(pairs)
        except json.JSONDecodeError as error:
            cause = f"not a JSON object of up to {LONGEST_EVENT:,} characters ({error.msg})"
            raise BadFile(f"{place}: {cause}") from None
        except (ValueError, RecursionError) as error:
            raise BadFile(f"{place}: {error}") from None
    if unclosed:
        raise BadFile(f"line {line}: the array is never closed. Was the file cut short? Export it again")


def _values(pairs: Any) -> dict[str, Any]:
    if type(pairs) is not tuple or not pairs:
        raise ValueError("an event should be a JSON object with its fields")
    keys, cells = zip(*pairs)  # noqa: B905 - `strict` would add half to this function's time.
    if keys == ("Item",):  # A DynamoDB export.
        return _values(cells[0])
    values = {}
    for field, cell in zip(fields_named(keys), cells):  # noqa: B905
        if type(cell) is tuple and field in FIELDS.values():
            cell = _untyped(field, cell)
        if type(cell) is str:
            cell = cell.strip()
        # As in the API, an empty address removes the one before.
        if cell is not None and (cell != "" or field == "email"):
            values[field] = cell
    return values


def _untyped(field: str, typed: Any) -> Any:
    """The value in MongoDB's `{"$date": ...}` or DynamoDB's `{"N": ...}`."""
    try:
        [(kind, value)] = typed
        if kind.startswith("$number"):
            value = Decimal(value)
        elif not kind.startswith("$"):
            value = TypeDeserializer().deserialize({kind: list(map(dict, value)) if kind == "L" else value})
        if type(value) is Decimal:
            return int(value) if value == round(value, 0) else float(value)
        if type(value) is tuple:
            return _untyped(field, value)
        return sorted(value) if type(value) is set else value
    except (ValueError, TypeError, AttributeError, ArithmeticError):
        raise ValueError(f"{field}: an object that is no typed value of MongoDB or DynamoDB") from None
