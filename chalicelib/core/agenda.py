"""One step of a season. Each feature lists its steps for the sweep, the alarms and `status`."""

from datetime import datetime
from typing import NamedTuple


class Step(NamedTuple):
    what: str
    """What is to be done, such as "close week 2"."""
    due_at: datetime
    done: bool
