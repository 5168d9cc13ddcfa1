"""Makes an event of a row. The API's own model checks it, and a cell that fails is respelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from sys import intern
from typing import Any
from zoneinfo import ZoneInfo

from chalicelib.cli.files.columns import REQUIRED, BadFile, Note, Rows, plain
from chalicelib.cli.files.habit import Habit
from chalicelib.cli.files.numbers import DECIMAL_COMMA, DECIMAL_POINT, number_readings
from chalicelib.cli.files.times import DAY_FIRST, MONTH_FIRST, date_readings, in_zone, moment, split_clock
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import FIELDS_OF_TYPE, BadEvent, Event, parse_event, salvage_event

_TYPES: dict[str, str] = {plain(name): name for name in FIELDS_OF_TYPE}
_IDS = ("id", "player_id", "target_id")
_TEXTS = frozenset({"name", "reason", "email"})
_NUMBERS = ("coins", "bars", "place")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d|\d{16,}\.0")
_FLOAT_ID = re.compile(r"\d+\.0")


class RowReader:
    def __init__(
        self, rows: Rows, note: Note, separator: str | None, day_first: bool | None, zone: ZoneInfo | None
    ) -> None:
        self.unread: dict[str, str] = {}
        """Each name whose value an event had no field for, with the first place where that happened."""
        self._rows, self._note, self._zone = rows, note, zone
        kind, advice = "a number", "Write numbers with digits alone"
        self._numbers = {m: Habit(number_readings, self._number_texts(m), note, kind, advice) for m in ",."}
        # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
        thousands, habit = (".", DECIMAL_COMMA) if separator == ";" else (",", DECIMAL_POINT)
        self._numbers[thousands].usual = habit
        kind = "a date or time such as 2026-03-02 19:30"
        advice = "Write dates as 2026-03-02, or give --day-first or --month-first"
        order = None if day_first is None else DAY_FIRST if day_first else MONTH_FIRST
        self._dates = Habit(date_readings, self._date_texts(), note, kind, advice, given=order)
        self._respell: dict[str, Callable[[Any], object]] = {
            "at": self._instant,
            "day": self._day,
            "vip_weekdays": _weekdays,
            **dict.fromkeys(_IDS, self._id),
            **dict.fromkeys(_NUMBERS, self._number),
        }

    def event(self, place: str, values: dict[str, Any]) -> Event:
        if not (fields := FIELDS_OF_TYPE.get(str(values.get("type")))):
            values["type"] = _type_of(place, values)
            return self.event(place, values)
        if not fields.issuperset(values):
            for field in [field for field in values if field not in fields]:
                if values.pop(field) != "":
                    self.unread.setdefault(field, place)
        # The model takes any text, so it cannot see what an export did to an id or a name.
        ids = f"{values.get('id')}{values.get('player_id')}{values.get('target_id', '')}"
        if "." in ids or "+" in ids:
            self._mend(place, values, _IDS)
        if type(player := values.get("player_id")) is str:
            values["player_id"] = intern(player)  # One copy for all of a player's events.
        if not _TEXTS.isdisjoint(values):
            self._tidy_texts(place, values)
        try:
            return parse_event(values)
        except BadEvent as bad:
            self._mend(place, values, bad.faults)
        try:
            event, left_out = salvage_event(values)
        except BadEvent as bad:
            raise BadFile(f"{place}: {bad.message.replace(': Field required', ' is missing')}") from None
        if left_out:
            self._note(left_out, f"first in {place}")
        return event

    def _tidy_texts(self, place: str, values: dict[str, Any]) -> None:
        for field in ("name", "reason"):
            if type(text := values.get(field)) in (str, int):
                values[field] = unicodedata.normalize("NFC", str(text)).replace("\xa0", " ")
        if values.get("email") == "":
            self._note("an empty email removes the player's address", f"first in {place}")

    def _mend(self, place: str, values: dict[str, Any], fields: Iterable[str]) -> None:
        for field in fields:
            try:
                if field in values and field in self._respell:
                    values[field] = self._respell[field](values[field])
            except (ValueError, OverflowError) as error:
                raise BadFile(f"{place}: {field} {quoted(values[field])}: {error}") from None

    def _id(self, value: object) -> object:
        if _ROUNDED_ID.fullmatch(text := str(value)):
            raise ValueError("was rounded by a spreadsheet. Export ids as text")
        if _FLOAT_ID.fullmatch(text):
            self._note("ids that end in .0 were read without it", f"{text} is {text[:-2]}")
            return text[:-2]
        return value

    def _number(self, value: object) -> object:
        if not isinstance(value, str):
            return value
        number = self._numbers["," if "," in value else "."].read(value)
        if number != int(number):
            raise ValueError("is not a whole number")
        return int(number)

    def _instant(self, value: object) -> datetime:
        at, zone = moment(str(value), self._dates.read), self._zone or BUCHAREST
        if not isinstance(at, datetime):
            self._note(f"a date with no time of day was read as 00:00 in {zone.key.removeprefix('Europe/')}")
            at = datetime.combine(at, time())
        if not (at.tzinfo or self._zone):
            self._note("times with no offset were read as Europe/Bucharest. For UTC, give --time-zone UTC")
        return at if at.tzinfo else in_zone(at, zone)

    def _day(self, value: object) -> date:
        day = moment(str(value), self._dates.read)
        if not isinstance(day, datetime):
            return day
        if day.time() != time() and (day := self._instant(value).astimezone(BUCHAREST)).time() != time():
            raise ValueError("should be a date alone, such as 2026-03-02")
        return day.date()

    def _texts(self, *fields: str) -> Iterator[tuple[str, str]]:
        for place, values in self._rows():
            yield from ((place, text) for field in fields if isinstance(text := values.get(field), str))

    def _number_texts(self, mark: str) -> Iterator[tuple[str, str]]:
        """`4000.0` is no sign that `5.000` has three decimals, as `4000.000` would be."""
        other_decimals = re.compile(rf"[{mark}](?:\d\d?|\d{{4,}})(?:e|$)", re.IGNORECASE)
        return (each for each in self._texts(*_NUMBERS) if not other_decimals.search(each[1]))

    def _date_texts(self) -> Iterator[tuple[str, str]]:
        for place, text in self._texts("at", "day"):
            with suppress(ValueError):  # Its own row reports it.
                yield place, split_clock(text)[0]


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")


def _type_of(place: str, values: dict[str, Any]) -> str:
    if kind := _TYPES.get(plain(str(values.get("type")))):
        return kind
    if "type" in values:
        raise BadFile(f"{place}: type {quoted(values['type'])} is not one of {', '.join(FIELDS_OF_TYPE)}")
    raise BadFile(f"{place}: this is no event: it has no {', '.join(f for f in REQUIRED if f not in values)}")


def _weekdays(value: object) -> tuple[str, ...]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", str(value)).casefold())
    return tuple(word[:3] if any(day.startswith(word) for day in _WEEKDAYS) else word for word in words)
