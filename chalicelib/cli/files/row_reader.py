"""Makes an event of a row, however its values are spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any, NoReturn

from chalicelib.cli.files.columns import FIELDS_OF_TYPE, REQUIRED, Row, plain
from chalicelib.cli.files.habit import Habit
from chalicelib.cli.files.numbers import DECIMAL_COMMA, DECIMAL_POINT, number_readings
from chalicelib.cli.files.times import counted_time, date_readings, in_bucharest, split_clock
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Event, parse_event

_TYPES = {plain(name): name for name in FIELDS_OF_TYPE}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_ISO_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d[\d:.]*(?:Z|[+-][\d:]+)?")
_LONGEST_TIME = 100

Respell = Callable[[Any], object]
"""Gives a value in the API's spelling, or raises ValueError with what is wrong."""


class RowReader:
    def __init__(
        self,
        rows: Callable[[], Iterator[Row]],
        note: Callable[[str], None],
        *,
        date_order: str | None,
        point_is_decimal: bool,
    ) -> None:
        self.unread: dict[str, str] = {}
        """Each name whose value an event had no field for, with the first place where that happened."""
        self._rows = rows
        self._note = note
        self._thousands, self._usual = (",", DECIMAL_POINT) if point_is_decimal else (".", DECIMAL_COMMA)
        self._numbers = Habit(
            number_readings,
            lambda: self._texts("coins", "bars", "place"),
            "a number",
            "Write numbers with digits alone",
        )
        self._dates = Habit(
            date_readings,
            self._date_texts,
            "a date or time such as 2026-03-02 19:30",
            "Write dates as 2026-03-02, or give --day-first or --month-first",
            given=date_order,
        )
        self._respell: dict[str, Respell] = {
            "at": self._instant,
            "day": self._day,
            "vip_weekdays": _weekdays,
            **dict.fromkeys(("id", "player_id", "target_id"), _id),
            **dict.fromkeys(("coins", "bars", "place"), self._number),
            **dict.fromkeys(("name", "reason"), _text),
        }

    def event(self, place: str, values: dict[str, Any]) -> Event:
        kind = values["type"] = _type_named(str(values.get("type"))) or _refuse_type(place, values)
        fields = FIELDS_OF_TYPE[kind]
        for field, value in values.items():
            if field not in fields:
                self.unread.setdefault(field, place)
            elif field in self._respell:
                try:
                    values[field] = self._respell[field](value)
                except (ValueError, OverflowError) as error:
                    raise BadInput("bad_file", f"{place}: {field} {quoted(value)}: {error}.") from None
        try:
            return parse_event(values)
        except BadInput as error:
            cause = error.message.replace(": Field required", " is missing")
            raise BadInput("bad_file", f"{place}: {cause}.") from None

    def _number(self, value: object) -> object:
        if not isinstance(value, str) or (value.isdigit() and value.isascii()):
            return value
        # The usual thousands mark is believed; three decimals on a whole number need proof.
        number = self._numbers.read(value, self._usual if self._thousands in value else None)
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
        if len(text) > _LONGEST_TIME:
            raise ValueError("is too long for a date or time")
        if _ISO_TIME.fullmatch(text):
            return datetime.fromisoformat(text)
        if counted := counted_time(text):
            return counted
        day, clock = split_clock(text)
        return self._dates.read(day) if clock is None else datetime.combine(self._dates.read(day), clock)

    def _texts(self, *fields: str) -> Iterator[tuple[str, str]]:
        for place, columns, cells in self._rows():
            values = columns.values(cells)
            for field in fields:
                if isinstance(text := values.get(field), str):
                    yield place, text

    def _date_texts(self) -> Iterator[tuple[str, str]]:
        for place, text in self._texts("at", "day"):
            with suppress(ValueError):  # Its own row reports it.
                yield place, split_clock(text[:_LONGEST_TIME])[0]


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")


@lru_cache(maxsize=256)
def _type_named(text: str) -> str | None:
    return _TYPES.get(plain(text))


def _refuse_type(place: str, values: dict[str, Any]) -> NoReturn:
    if "type" in values:
        cause = f"type {quoted(values['type'])} is not one of {', '.join(FIELDS_OF_TYPE)}"
    else:
        cause = f"this is no event: it has no {', '.join(name for name in REQUIRED if name not in values)}"
    raise BadInput("bad_file", f"{place}: {cause}.")


def _id(value: object) -> object:
    if isinstance(value, str) and "+" in value and _ROUNDED_ID.fullmatch(value):
        raise ValueError("was rounded by a spreadsheet. Export ids as text")
    return value


def _text(value: object) -> object:
    return unicodedata.normalize("NFC", value).replace("\xa0", " ") if isinstance(value, str) else value


def _weekdays(value: object) -> tuple[str, ...]:
    return _weekdays_in(str(value))


@lru_cache(maxsize=256)
def _weekdays_in(text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    return tuple(word[:3] if any(day.startswith(word) for day in _WEEKDAYS) else word for word in words)
