"""Turns a row's values into those that an event takes. Where a value reads two ways, the file decides."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from chalicelib.calendar import BUCHAREST
from chalicelib.files.columns import FIELDS_OF_TYPE, Row, plain
from chalicelib.files.numbers import number_readings
from chalicelib.files.times import counted_time, date_readings, in_bucharest, split_clock

T = TypeVar("T")

_TYPES = {plain(name): name for name in FIELDS_OF_TYPE}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_ISO_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d[\d:.]*(?:Z|[+-][\d:]+)?")
_LONGEST_TIME = 100


@dataclass
class Habit(Generic[T]):
    """One choice that a file's writer made for all of it, such as putting the day before the month."""

    readings: Callable[[str], dict[str, T]]
    texts: Callable[[], Iterator[tuple[str, str]]]
    """Every text of this kind in the file, after its place. Read only if one turns out to be ambiguous."""
    kind: str
    advice: str
    usual: str | None = None
    """Taken when the file shows neither habit."""
    given: str | None = None

    def read(self, text: str) -> T:
        readings = self.readings(text)
        if self.given:
            readings = {habit: value for habit, value in readings.items() if habit == self.given}
        values = set(readings.values())
        if len(values) == 1:
            return values.pop()
        if not values:
            raise ValueError(f"is not {self.kind}" + (f" with {self.given}" if self.given else ""))
        shown = self._shown
        if len(shown) == 1:
            return readings[next(iter(shown))]
        if not shown and self.usual:
            return readings[self.usual]
        why = (
            " but ".join(f"{place} has {habit}" for habit, place in shown.items())
            or "no other row says which"
        )
        raise ValueError(f"could be {' or '.join(map(str, readings.values()))}, and {why}. {self.advice}")

    @cached_property
    def _shown(self) -> dict[str, str]:
        """Each habit that some value proves, with the first such value's place."""
        shown: dict[str, str] = {}
        for place, text in self.texts():
            if len(readings := self.readings(text)) == 1:
                shown.setdefault(next(iter(readings)), place)
        return shown


class ValueReader:
    """Each of `by_field` takes a value as the file has it, and raises ValueError with what is wrong."""

    def __init__(
        self,
        rows: Callable[[], Iterator[Row]],
        note: Callable[[str], None],
        *,
        date_order: str | None,
        usual_decimal: str,
    ) -> None:
        self._rows = rows
        self._note = note
        self._numbers = Habit(
            number_readings,
            lambda: self._texts("coins", "bars", "place"),
            "a number",
            "Write numbers with digits alone",
            usual=usual_decimal,
        )
        self._dates = Habit(
            date_readings,
            self._date_texts,
            "a date or time such as 2026-03-02 19:30",
            "Write dates as 2026-03-02, or give --day-first or --month-first",
            given=date_order,
        )
        self.by_field: dict[str, Callable[[Any], object]] = {
            **dict.fromkeys(("id", "player_id", "target_id"), _id),
            **dict.fromkeys(("coins", "bars", "place"), self._number),
            **dict.fromkeys(("name", "reason"), _text),
            "at": self._instant,
            "day": self._day,
            "vip_weekdays": _weekdays,
        }

    def _number(self, value: object) -> object:
        if not isinstance(value, str) or (value.isdigit() and value.isascii()):
            return value
        number = self._numbers.read(value)
        if number != int(number):
            raise ValueError("is not a whole number")
        return int(number)

    def _instant(self, value: object) -> datetime:
        moment = self._moment(str(value))
        if not isinstance(moment, datetime):
            self._note("a date with no time of day was read as 00:00 in Bucharest.")
            moment = datetime.combine(moment, time())
        return moment if moment.tzinfo else in_bucharest(moment)

    def _day(self, value: object) -> date:
        moment = self._moment(str(value))
        if not isinstance(moment, datetime):
            return moment
        if moment.tzinfo and moment.time() != time():
            moment = moment.astimezone(BUCHAREST)
        if moment.time() != time():
            raise ValueError("should be a date alone, such as 2026-03-02")
        return moment.date()

    def _moment(self, text: str) -> date | datetime:
        if _ISO_TIME.fullmatch(text):
            return datetime.fromisoformat(text)
        if len(text) > _LONGEST_TIME:
            raise ValueError("is too long for a date or time")
        if counted := counted_time(text):
            return counted
        day, clock = split_clock(text)
        return self._dates.read(day) if clock is None else datetime.combine(self._dates.read(day), clock)

    def _texts(self, *fields: str) -> Iterator[tuple[str, str]]:
        for place, values in self._rows():
            for field in fields:
                if isinstance(text := values.get(field), str):
                    yield place, text

    def _date_texts(self) -> Iterator[tuple[str, str]]:
        for place, text in self._texts("at", "day"):
            with suppress(ValueError):  # Its own row reports it.
                yield place, split_clock(text[:_LONGEST_TIME])[0]


@lru_cache(maxsize=256)
def type_named(text: str) -> str | None:
    return _TYPES.get(plain(text))


def _id(value: object) -> object:
    if isinstance(value, str) and "+" in value and _ROUNDED_ID.fullmatch(value):
        raise ValueError("was rounded by a spreadsheet. Export the column as text")
    return value


def _text(value: object) -> object:
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _weekdays(value: object) -> list[str]:
    return list(_weekdays_in(str(value)))


@lru_cache(maxsize=256)
def _weekdays_in(text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    return tuple(word[:3] if any(day.startswith(word) for day in _WEEKDAYS) else word for word in words)
