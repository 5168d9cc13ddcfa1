"""Reads JSON leniently, so that an odd value fails only its own field and not the whole message."""

import json
from typing import Any


def read_json(body: str | bytes) -> Any:
    """Raises ValueError with the cause."""
    text = body if isinstance(body, str) else body.decode(errors="surrogateescape")
    try:
        return json.loads(text, parse_int=_whole, strict=False)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def _whole(digits: str) -> int | float:
    return int(digits) if len(digits) < 1000 else float("inf")  # `int` refuses thousands of digits.
