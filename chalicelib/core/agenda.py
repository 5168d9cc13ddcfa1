"""A season's steps: each feature lists its own, for `advance`, the alarms and an operator's status."""

from datetime import datetime
from typing import NamedTuple


class Step(NamedTuple):
    what: str
    """In plain words, such as "close week 2"."""
    due_at: datetime
    done: bool
