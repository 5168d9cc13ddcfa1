"""Reads dates and times as people, spreadsheets and databases write them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from babel.dates import get_day_names, get_month_names

DAY_FIRST = "the day first"
MONTH_FIRST = "the month first"
CLOCK = re.compile(
    r"""(?:[\s,]{1,9}|(?<=\d)t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?
    (?:\s*(?P<half>[ap])\.?m\.?)?
    \s*(?:(?P<named>z|utc|gmt|eet|eest)
      |(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?:\s*[(\[].*[)\]])?)?$""",
    re.VERBOSE | re.IGNORECASE,
)
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2((?!0)\d{4}|[2-9]\d)")
_YEAR_FIRST = re.compile(r"(?!0)(\d{4})([-/.]|(?=\d{4}))(\d\d?)\2(\d\d?)")
_ISO_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d[\d:.]*(?:Z|[+-][\d:]+)?")
_NAMED_OFFSETS = {"z": 0, "utc": 0, "gmt": 0, "eet": 2, "eest": 3}
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "at", "la", "г", "года", "в"})
_COUNT = re.compile(r"(\d{1,19})(?:[.,]\d{1,20})?")
_SPREADSHEET_DAY_ZERO = datetime.combine(date(1899, 12, 30), time())


def date_or_time(text: str, read_date: Callable[[str], date]) -> date | datetime:
    if len(text) > 100:
        raise ValueError("is too long for a date or time")
    if _ISO_TIME.fullmatch(text):
        return datetime.fromisoformat(text)
    if number := _COUNT.fullmatch(text):
        count, digits = Decimal(text.replace(",", ".")), len(number[1])
        if digits in (10, 13, 16, 19):  # Unix time, in seconds or in milli-, micro- or nanoseconds.
            return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(count.scaleb(16 - digits)))
        if digits == 5:
            return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(count * 86400))
        if digits in (12, 14):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
    if clock := CLOCK.search(text):
        return datetime.combine(read_date(text[: clock.start()]), _time_of_day(clock))
    return read_date(text)


def _time_of_day(clock: re.Match[str]) -> time:
    hour, zone = int(clock["hour"]), None
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("has an hour that is not on a 12-hour clock")
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    if clock["named"]:
        zone = timezone(timedelta(hours=_NAMED_OFFSETS[clock["named"].lower()]))
    elif clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    microsecond = int((clock["part"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, zone)


@lru_cache(maxsize=4096)
def date_readings(text: str) -> dict[str, date]:
    """What the text means under each convention that could have written it."""
    if match := YEAR_LAST.fullmatch(text := _folded(text)):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        spelled = {DAY_FIRST: (year, second, first), MONTH_FIRST: (year, first, second)}
    elif match := _YEAR_FIRST.fullmatch(text):
        spelled = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (int(match[1]), int(match[3]), int(match[4])))
    else:
        spelled = dict.fromkeys((DAY_FIRST, MONTH_FIRST), _with_month_name(text))
    readings = {}
    for convention, (year, month, day) in spelled.items():
        with suppress(ValueError):
            readings[convention] = date(year if year > 99 else 2000 + year, month, day)
    return readings


def in_zone(wall: datetime, zone: ZoneInfo) -> datetime:
    early, late = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
    if early.utcoffset() != late.utcoffset():
        happened = "came twice" if early.timestamp() < late.timestamp() else "never came"
        offsets = " or ".join(sorted(each.isoformat()[-6:] for each in (early, late)))
        raise ValueError(f"{happened} in {zone.key}, as the clocks changed. Add its offset, {offsets}")
    return early


def _with_month_name(text: str) -> tuple[int, int, int]:
    """The year, month and day of `2 March 2026` or `Mon, Mar 2nd, 26`. Anything else gives zeros."""
    months, weekdays = _names()
    numbers = sorted(re.findall(r"\d+", text), key=lambda number: len(number) == 4)  # The year goes last.
    words = [word for word in re.split(r"[\d\s,./-]+", text) if word and word not in _FILLERS]
    if len(words) == 2 and words[0] in weekdays:
        del words[0]
    if len(words) != 1 or not re.fullmatch(r"\d\d? (\d\d|(?!0)\d{4})", " ".join(numbers)):
        return 0, 0, 0
    return int(numbers[1]), months.get(words[0], 0), int(numbers[0])


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    months, weekdays = {"sept": 9}, set()
    for language in ("en", "ro", "ru", "bn"):
        for width in ("wide", "abbreviated"):
            weekdays |= {_folded(name) for name in get_day_names(width, locale=language).values()}
            for context in ("format", "stand-alone"):
                months |= {_folded(name): n for n, name in get_month_names(width, context, language).items()}
    return months, weekdays


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(". ")
