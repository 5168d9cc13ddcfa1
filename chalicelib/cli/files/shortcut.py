"""The quick way through a large file, nearly all of which is an id, a time, a player and one number.

A full check costs several times as much, so it is skipped for a row that stays within what full checks
have passed: the same type, no new cell filled, a player seen before, and a number between two seen before.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import compress
from operator import itemgetter
from typing import Any

from chalicelib.cli.files.columns import FIELDS_OF_TYPE, Columns
from chalicelib.core.events import MAX_ID_LENGTH, YEARS, Event

_NUMBER_OF_TYPE = {
    kind: number for kind, fields in FIELDS_OF_TYPE.items() for number in fields & {"coins", "bars", "place"}
}
_is_plain_id = re.compile(rf"(?!NULL)[\w:./=#@-]{{1,{MAX_ID_LENGTH}}}", re.ASCII).fullmatch
_FIRST_YEAR, _LAST_YEAR = YEARS[0], YEARS[-1]
_parse_time = datetime.fromisoformat


class _Passed:
    """What the full check has passed of one type of event."""

    def __init__(self, columns: Columns, event: Event, field: str) -> None:
        self.kind, self.type, self.field = type(event), event.type, field
        self.blank = _unfrozen(self.kind)
        self.pick = itemgetter(*(columns.position[name] for name in ("id", "at", "player_id", field)))
        self.lowest = self.highest = getattr(event, field)
        self.must_be_empty = [True] * len(columns.fields)


class Shortcut:
    def __init__(self) -> None:
        self._passed: dict[tuple[Columns, str], _Passed] = {}
        self._players: dict[str, str] = {}

    def learn(self, columns: Columns, cells: Sequence[Any], event: Event) -> None:
        """`event` is what the full check made of this row."""
        self._players.setdefault(event.player_id, event.player_id)
        if field := _NUMBER_OF_TYPE.get(event.type):
            key = columns, str(cells[columns.position["type"]])
            passed = self._passed.get(key) or self._passed.setdefault(key, _Passed(columns, event, field))
            number = getattr(event, field)
            passed.lowest, passed.highest = min(passed.lowest, number), max(passed.highest, number)
            for position in compress(range(len(columns.fields)), cells):
                passed.must_be_empty[position] = columns.fields[position] == "day"

    def event(self, columns: Columns, cells: Sequence[Any]) -> Event | None:
        """The row's event, or None if it needs the full check."""
        try:
            passed = self._passed.get((columns, cells[columns.position["type"]]))
            if passed is None:
                return None
            event_id, time, player_id, number = passed.pick(cells)
            player_id = self._players[player_id]
            at = _parse_time(time)
            if type(number) is not int:
                number = int(number) if number.isdigit() or number[1:].isdigit() else None
            if not (
                _is_plain_id(event_id)
                and at.tzinfo
                and _FIRST_YEAR < at.year < _LAST_YEAR
                and passed.lowest <= number <= passed.highest
                and not any(compress(cells, passed.must_be_empty))
            ):
                return None
        except (LookupError, TypeError, ValueError, AttributeError):
            return None
        event: Any = passed.blank()
        event.id, event.type, event.at, event.player_id = event_id, passed.type, at.astimezone(UTC), player_id
        if passed.field == "coins":
            event.coins = number
        else:
            setattr(event, passed.field, number)
            event.day = None
        event.__class__ = passed.kind
        return event  # type: ignore[no-any-return]


def _unfrozen(kind: type) -> type:
    """A twin that takes plain assignments, which are far quicker than a frozen dataclass's."""
    plain = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
    return type(kind.__name__, (kind,), {"__slots__": (), **plain})
