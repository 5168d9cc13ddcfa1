"""Dates and times as people, spreadsheets and databases write them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

DAY_FIRST = "the day first"
MONTH_FIRST = "the month first"

_ISO_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d[\d:.]*(?:Z|[+-][\d:]+)?")
_CLOCK = re.compile(
    r"""(?:[\s,]+|(?<=\d)t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?
    \s*(?:(?P<half>[ap])\.?m\.?)?
    \s*(?:(?P<named>z|utc|gmt|eet|eest)
      |(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?:\s*[(\[].*[)\]])?)?$""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_OFFSETS = {"z": 0, "utc": 0, "gmt": 0, "eet": 2, "eest": 3}
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|[2-9]\d)")
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "at", "la", "г", "года", "в"})
_COUNT = re.compile(r"(\d{1,19})(?:[.,]\d{1,20})?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECONDS_BY_DIGITS = {10: Decimal(10**6), 13: Decimal(1000), 16: Decimal(1), 19: Decimal("0.001")}
_SPREADSHEET_DAY_ZERO = datetime.combine(date(1899, 12, 30), time())


def moment(text: str, read_date: Callable[[str], date]) -> date | datetime:
    if _ISO_TIME.fullmatch(text):
        return datetime.fromisoformat(text)
    if counted := _counted_time(text):
        return counted
    day, clock = split_clock(text)
    return read_date(day) if clock is None else datetime.combine(read_date(day), clock)


def _counted_time(text: str) -> datetime | None:
    """A time given as one number: since the Unix epoch, in a spreadsheet's days, or as 20260302193000."""
    if not (match := _COUNT.fullmatch(text)):
        return None
    count, digits = Decimal(text.replace(",", ".")), len(match[1])
    if digits in _MICROSECONDS_BY_DIGITS:
        return _EPOCH + timedelta(microseconds=int(count * _MICROSECONDS_BY_DIGITS[digits]))
    if digits == 5:
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(count * 86400))
    return datetime.fromisoformat(f"{text[:8]}T{text[8:]}") if digits in (12, 14) else None


def split_clock(text: str) -> tuple[str, time | None]:
    """The text's date, still unread, and its time of day with any offset."""
    if len(text) > 100:
        raise ValueError("is too long for a date or time")
    if not (clock := _CLOCK.search(text)):
        return text, None
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("has an hour that is not on a 12-hour clock")
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    microsecond = int((clock["part"] or "").ljust(6, "0")[:6])
    return text[: clock.start()], time(
        hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, _zone(clock)
    )


@lru_cache(maxsize=4096)
def date_readings(text: str) -> dict[str, date]:
    """What the text means under each habit that could have written it."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), _year(match[4])
        # Nobody writes the month first with dots.
        other = (year, second, first) if match[2] == "." else (year, first, second)
        spelled = {DAY_FIRST: (year, second, first), MONTH_FIRST: other}
    elif match := _YEAR_FIRST.fullmatch(text):
        if not match[2] and len(text) != 8:
            return {}
        spelled = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (int(match[1]), int(match[3]), int(match[4])))
    else:
        spelled = dict.fromkeys((DAY_FIRST, MONTH_FIRST), _with_month_name(text))
    readings = {}
    for habit, parts in spelled.items():
        with suppress(ValueError):
            readings[habit] = date(*parts)
    return readings


def in_zone(wall: datetime, zone: ZoneInfo) -> datetime:
    early, late = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
    if early.utcoffset() != late.utcoffset():
        happened = "came twice" if early.timestamp() < late.timestamp() else "never came"
        offsets = " or ".join(sorted(each.isoformat()[-6:] for each in (early, late)))
        city = zone.key.removeprefix("Europe/")
        raise ValueError(f"{happened} in {city}, as the clocks changed. Add its offset, {offsets}")
    return early


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if clock["named"]:
        return timezone(timedelta(hours=_NAMED_OFFSETS[clock["named"].lower()]))
    if not clock["sign"]:
        return None
    offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return timezone(-offset if clock["sign"] == "-" else offset)


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _with_month_name(text: str) -> tuple[int, int, int]:
    """Year, month and day of `2 March 2026`, `Mon, Mar 2nd, 2026` or `2-mar-26`; zeros for anything else."""
    months, weekdays = _names()
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.split(r"[\d\s,./-]+", text) if word and word not in _FILLERS]
    if len(words) == 2 and words[0] in weekdays:
        del words[0]
    if len(words) != 1 or len(numbers) != 2:
        return 0, 0, 0
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    if len(day) > 2 or len(year) not in (2, 4):
        return 0, 0, 0
    return _year(year), months.get(words[0], 0), int(day)


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    from babel.dates import get_day_names, get_month_names

    months, weekdays = {"sept": 9}, set()
    for language in ("en", "ro", "ru", "bn"):
        for width in ("wide", "abbreviated"):
            weekdays |= {_bare(name) for name in get_day_names(width, locale=language).values()}
            for context in ("format", "stand-alone"):
                months |= {_bare(name): n for n, name in get_month_names(width, context, language).items()}
    return months, weekdays


def _bare(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
