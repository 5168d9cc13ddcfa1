"""Makes an event of each row. The API's own model checks the row, and a cell that fails is converted."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from sys import intern
from typing import Any
from zoneinfo import ZoneInfo

from chalicelib.cli.files import times
from chalicelib.cli.files.ambiguous import AmbiguousFormat
from chalicelib.cli.files.columns import DATE_FIELDS, NUMBER_FIELDS, TYPES, BadFile, Note, Rows, plain
from chalicelib.cli.files.numbers import DECIMAL_COMMA, DECIMAL_POINT, THREE_DIGIT_MARK, number_readings
from chalicelib.cli.text import quoted
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import FIELDS_OF_TYPE, PLACEHOLDERS, BadEvent, Event, parse_event, salvage_event

_IDS = ("id", "player_id", "target_id")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d|\d{16,}\.0")


class RowReader:
    def __init__(self, rows: Rows, form: str, note: Note, day_first: bool | None, zone: ZoneInfo | None):
        """`form` is "workbook", "json" or a CSV file's separator."""
        self._rows, self._form, self._note, self._zone = rows, form, note, zone
        numbers, advice = self._texts(NUMBER_FIELDS), "Write numbers with digits alone"
        self._numbers = AmbiguousFormat(number_readings, THREE_DIGIT_MARK, numbers, note, "a number", advice)
        dates = ((place, times.CLOCK.sub("", text[:100])) for place, text in self._texts(DATE_FIELDS))
        advice = "Give --day-first or --month-first, or write dates as 2026-03-02"
        order = {True: times.DAY_FIRST, False: times.MONTH_FIRST, None: None}[day_first]
        self._dates = AmbiguousFormat(times.date_readings, "[-/.]", dates, note, "a date", advice, order)
        self._converted_dates: dict[date, str] = {}
        self._unconverted_date = self._place = ""

    def event(self, place: str, values: dict[str, Any]) -> Event:
        self._place = place
        if not (fields := FIELDS_OF_TYPE.get(str(values.get("type")))):
            if not (kind := TYPES.get(plain(text := str(values.get("type", ""))))):
                raise BadFile(f"{place}: type {quoted(text)} is not one of {', '.join(FIELDS_OF_TYPE)}")
            values["type"], fields = kind, FIELDS_OF_TYPE[kind]
        if not fields.issuperset(values):
            for field in sorted(values.keys() - fields):
                if values.pop(field) != "":
                    self._note(f"{field!r:.60} was not read where the event has no such field", place)
        if type(player := values.get("player_id")) is str:
            values["player_id"] = intern(player)  # All of a player's events share one copy.
        # The model accepts any text, so we look here for ids and names that an export has damaged.
        ids = f"{values.get('id')}{player}{values.get('target_id', '')}"
        if "." in ids or "+" in ids or "#" in ids or f"{player}" in PLACEHOLDERS:
            self._convert(values, _IDS)
        if "name" in fields or "reason" in fields:
            for field in ("name", "reason"):
                if type(values.get(field)) in (str, int):
                    values[field] = unicodedata.normalize("NFC", str(values[field])).replace("\xa0", " ")
            if values.get("email") == "":
                self._note("an empty email removes the player's address", place)
        try:
            return parse_event(values)
        except BadEvent as bad:
            self._convert(values, bad.faults)
        try:
            event, left_out = salvage_event(values)
        except BadEvent as bad:
            raise BadFile(f"{place}: {bad.message.replace(': Field required', ' is missing')}") from None
        if left_out:
            self._note(left_out, place)
        return event

    def check_for_swapped_dates(self) -> None:
        """A spreadsheet that expects the month first turns 04/03 into 3 April, and leaves 14/03 as text."""
        converted, text = self._converted_dates, self._unconverted_date
        for day, place in converted.items():
            if day.day > 12 or day.day == day.month:
                continue
            doubt = f"{place}: a spreadsheet may have swapped the day and month of {day}"
            if text and (self._form == "workbook" or all(other.day <= 12 for other in converted)):
                raise BadFile(f"{doubt}, since it left {text} as text. Enter all dates again, year first")
            if self._form == "workbook" and self._dates.given:
                raise BadFile(f"{doubt}, and no flag can undo that. If the date is right, give no date flag")

    def _convert(self, values: dict[str, Any], fields: Iterable[str]) -> None:
        converters = {"at": self._instant, "day": self._day, "vip_weekdays": _weekdays}
        for field in filter(values.__contains__, fields):
            try:
                if field in converters:
                    values[field] = converters[field](str(values[field]))
                elif field in _IDS:
                    values[field] = self._id(values[field])
                elif field in NUMBER_FIELDS and isinstance(values[field], str):
                    values[field] = self._number(values[field])
            except (ValueError, OverflowError) as error:
                raise BadFile(f"{self._place}: {field} {quoted(values[field])}: {error}") from None

    def _id(self, value: object) -> object:
        if _ROUNDED_ID.fullmatch(text := str(value)):
            raise ValueError("was rounded by a spreadsheet. Export ids as text")
        if text in PLACEHOLDERS:
            raise ValueError("stands for a missing value. Fill in the id")
        return text[:-2] if re.fullmatch(r"\d+\.0", text) else value  # pandas writes 104 as 104.0.

    def _number(self, text: str) -> int:
        # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
        thousands, convention = (".", DECIMAL_COMMA) if self._form == ";" else (",", DECIMAL_POINT)
        number = self._numbers.read(text, default=convention if thousands in text else None)
        if number != int(number):
            raise ValueError("is not a whole number")
        return int(number)

    def _instant(self, text: str) -> datetime:
        if isinstance(at := self._date_or_time(text), datetime) and at.tzinfo:
            return at
        if not self._zone:
            raise ValueError(
                "has no offset, so name the file's time zone. That is probably --time-zone UTC if a database "
                "or a server wrote it, and --time-zone Europe/Bucharest if it was typed in Romania"
            )
        if isinstance(at, datetime):
            return times.in_zone(at, self._zone)
        at = times.in_zone(datetime.combine(at, time()), self._zone)
        if at.astimezone(BUCHAREST).time() != time():
            raise ValueError(f"needs a time of day, because a day in {self._zone} spans two in Bucharest")
        self._note("a date with no time of day was read as the start of that day", self._place)
        return at

    def _day(self, text: str) -> date:
        if not isinstance(day := self._date_or_time(text), datetime):
            return day
        if day.time() != time() and (day := self._instant(text).astimezone(BUCHAREST)).time() != time():
            raise ValueError("should be a date alone, such as 2026-03-02")
        return day.date()

    def _date_or_time(self, text: str) -> date | datetime:
        # Countries that write dates with dots put the day first, and do not write AM or PM.
        default = times.DAY_FIRST if re.match(r"\d+\.(?!.*[ap]\.?m)", text, re.IGNORECASE) else None
        at = times.date_or_time(text, lambda day: self._dates.read(day, default))
        if not times.YEAR_LAST.match(text):
            if not getattr(at, "tzinfo", None):
                self._converted_dates.setdefault(date(at.year, at.month, at.day), self._place)
        elif at.day > 12 and not self._unconverted_date:
            self._unconverted_date = f"{quoted(text)} in {self._place}"
        return at

    def _texts(self, fields: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for place, values in self._rows():
            yield from ((place, text) for field in fields if isinstance(text := values.get(field), str))


def _weekdays(text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    return tuple(word[:3] if any(day.startswith(word) for day in _WEEKDAYS) else word for word in words)
