"""Reads a record from a file that may hold anything."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from chalicelib.core.errors import BadInput
from chalicelib.core.values import FORMAT, explain
from chalicelib.tournament.record.models import Record

MAX_BYTES = 32_000_000
"""A record is under 1 MB as it is served, and about 10 MB when indented widely in UTF-16."""


def read_record(path: Path) -> Record:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _unreadable(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise _unreadable(f"The file is over {MAX_BYTES // 1_000_000} MB, which no record is.")
    return parse_record(data)


def parse_record(data: bytes) -> Record:
    try:
        whole = json.loads(data, object_pairs_hook=_without_repeats)
        text = json.dumps(whole)
    except UnicodeError:
        raise _unreadable("The file is not text in UTF-8, UTF-16 or UTF-32.") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise _unreadable(f"The file is not JSON. At {where}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise _unreadable("The file nests too deeply, or holds a number too long, to be a record.") from None
    if not isinstance(whole, dict):
        raise _unreadable("A record is one JSON object, and this file holds something else.")
    if list(whole) == ["error"]:
        raise _unreadable("The file holds an error from the API, and no record. Open it to see the cause.")
    if type(whole.get("format")) is int and whole["format"] > FORMAT:
        raise _unreadable(f"The record is in a newer format than {FORMAT}. Verify it with a newer release.")
    try:
        # Parse strictly: the text "7" is not a score, and a field that nothing checks is refused.
        return Record.model_validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        fault = "".join(filter(str.isprintable, explain(error)))  # It may quote a field's name.
        raise _unreadable(f"The record is malformed: {fault:.300}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers differ on which of two equal keys counts, so one of them could go unchecked."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise _unreadable(f"An object has the field {key!r:.80} twice.")
    return fields


def _unreadable(message: str) -> BadInput:
    return BadInput("unreadable_record", message)
