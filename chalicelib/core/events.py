"""The events that the game sends to the Masters. They are slotted dataclasses, so a million fit in memory.

Stored events are parsed again when they are read, so a check here must never refuse what was once stored.
Names and addresses are the exception, because they are not stored with their event.
"""

import re
import unicodedata
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from chalicelib.core.addresses import ascii_address
from chalicelib.core.brand import IMAGE_URL
from chalicelib.core.calendar import day_of
from chalicelib.core.errors import BadInput
from chalicelib.core.i18n.languages import known_zone

BOT_PREFIX = "bot:"
OPERATOR_PREFIX = "ops-"
"""The ids of the events that operators make start with this."""
MAX_COINS = 10**12
MAX_ID_LENGTH = 128
YEARS = range(1970, 3000)
DISPENSABLE = frozenset({"name", "email", "avatar_url", "locale", "time_zone", "reason"})
"""If one of these fields has a value that we cannot use, the rest of its event still counts."""
EMPTY_WORDS = frozenset(
    {"NULL", "null", "(null)", "\\N", "None", "undefined", "NaN", "nan", "NaT", "NA", "<NA>", "N/A", "n/a"}
)
"""What other tools write for a missing value. Letter case matters, because Nan and Na are real names."""
PLACEHOLDERS = EMPTY_WORDS.union(
    {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"},
    {"#VALOARE!", "#NUME?", "#Н/Д", "#ССЫЛКА!", "#ЗНАЧ!", "#ИМЯ?", "#ДЕЛ/0!", "#ЧИСЛО!", "#ПУСТО!"},
)
"""Those words, and what a spreadsheet in English, Romanian or Russian writes for a formula that failed."""
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf", "Me", "Mn", "Zl", "Zp", "Zs"})
"""Unicode's categories for control and format characters, accents and spaces."""
_BLANK_CHARACTERS = frozenset("\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159")
"""Unicode counts these as letters or symbols, but they are drawn as nothing."""


def _as_text(value: object) -> object:
    return str(value) if type(value) is int and abs(value) < 10**40 else value


def _as_whole(value: object) -> object:
    # Pydantic's own coercion would read true as 1, and would read the Romanian thousand "1.000" as 1 too.
    if type(value) is str and value.isascii() and value.removeprefix("-").isdigit() and len(value) < 40:
        return int(value)
    return int(value) if type(value) is float and value.is_integer() else value


def _as_instant(value: object) -> datetime:
    try:
        instant = datetime.fromisoformat(value.upper()) if isinstance(value, str) else value
    except ValueError:
        instant = None
    if not isinstance(instant, datetime) or instant.tzinfo is None:
        raise ValueError("should be a time with an offset, such as 2026-03-02T19:30:00+02:00")
    if instant.year not in YEARS or (instant := instant.astimezone(UTC)).year not in YEARS:
        raise ValueError(f"should be in the years {YEARS[0]} to {YEARS[-1]}")
    return instant


def _as_day(value: object) -> date:
    try:
        day = date.fromisoformat(str(value))
    except (ValueError, RecursionError):
        day = None
    if day is None or day.year not in YEARS:
        raise ValueError("should be a date, such as 2026-03-02")
    return day


def _known_zone(name: str) -> str:
    if not known_zone(name):
        raise ValueError("should be an IANA time zone, such as Europe/Bucharest")
    return name


def is_placeholder(text: str) -> bool:
    """Whether the text is another tool's word for a missing value, or has only invisible characters."""
    if text.strip() in PLACEHOLDERS:
        return True
    for char in text:
        if unicodedata.category(char) not in _INVISIBLE_CATEGORIES and char not in _BLANK_CHARACTERS:
            return False
    return text != ""  # An empty text is how the game removes a value on purpose.


def _name_or_empty(text: str) -> str:
    if is_placeholder(text):
        raise ValueError("should have a visible character, and not be a word for empty, such as null")
    return text


def _address_or_empty(text: str) -> str:
    if text and not ascii_address(text):
        raise ValueError("should be one email address, with only ASCII characters before the @")
    return text


def _image_or_empty(url: str) -> str:
    if url and not re.fullmatch(IMAGE_URL, url):
        raise ValueError("should be an https address, with any special characters percent-encoded")
    return url


def _two_days(days: tuple[str, ...]) -> tuple[str, ...]:
    if len(days) != 2 or days[0] == days[1]:
        raise ValueError("should be two different days of mon, tue, wed, thu, fri, sat, sun")
    return days


Id = Annotated[
    str,
    Field(strict=True, min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00-\x1f\x7f]*$"),
    BeforeValidator(_as_text),
]
Instant = Annotated[datetime, BeforeValidator(_as_instant)]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_whole = BeforeValidator(_as_whole)
Coins = Annotated[int, Field(strict=True, gt=0, le=MAX_COINS), _whole]


@dataclass(frozen=True, slots=True, kw_only=True)
class BaseEvent:
    id: Id
    at: Instant
    player_id: Id

    def __post_init__(self) -> None:
        if self.player_id.startswith(BOT_PREFIX):
            raise ValueError(f"player_id: ids that start with `{BOT_PREFIX}` are kept for bots")


@dataclass(frozen=True, slots=True, kw_only=True)
class Player(BaseEvent):
    """Facts about a player. Each may be left out; for each, the latest `at` wins."""

    type: Literal["player"] = "player"
    name: Annotated[str, Field(max_length=200), AfterValidator(_name_or_empty)] | None = None
    email: Annotated[str, Field(max_length=320), AfterValidator(_address_or_empty)] | None = None
    avatar_url: Annotated[str, Field(max_length=500), AfterValidator(_image_or_empty)] | None = None
    locale: Annotated[str, Field(max_length=35)] | None = None
    time_zone: Annotated[str, Field(max_length=64), AfterValidator(_known_zone)] | None = None
    vip_weekdays: Annotated[tuple[Weekday, ...], AfterValidator(_two_days)] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class LeaguePrize(BaseEvent):
    """Coins won in a league game."""

    type: Literal["league_prize"] = "league_prize"
    coins: Coins


@dataclass(frozen=True, slots=True, kw_only=True)
class MastersPayout(BaseEvent):
    """The coins of a Masters prize. They count for nothing."""

    type: Literal["masters_prize"] = "masters_prize"
    coins: Coins


@dataclass(frozen=True, slots=True, kw_only=True)
class LeagueEntry(BaseEvent):
    """An entry fee, with either sign. It counts for nothing."""

    type: Literal["league_entry"] = "league_entry"
    coins: Annotated[int, Field(strict=True, ge=-MAX_COINS, le=MAX_COINS), _whole]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChallengeEvent(BaseEvent):
    day: Annotated[date, BeforeValidator(_as_day)] | None = None

    def __post_init__(self) -> None:
        BaseEvent.__post_init__(self)
        if self.day and (self.day - day_of(self.at)).days > 1:
            raise ValueError("day: should be no later than the day after `at`")


@dataclass(frozen=True, slots=True, kw_only=True)
class ChallengeEntry(ChallengeEvent):
    """The day's entry, paid in gold bars."""

    type: Literal["challenge_entry"] = "challenge_entry"
    bars: Annotated[int, Field(strict=True, ge=0, le=MAX_COINS), _whole]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChallengeGame(ChallengeEvent):
    """A Challenge game that has ended."""

    type: Literal["challenge_game"] = "challenge_game"
    place: Annotated[int, Field(strict=True, ge=1, le=6), _whole]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChallengeWin(ChallengeEvent):
    """A day won, from a game that scores its own Challenge."""

    type: Literal["challenge_win"] = "challenge_win"


@dataclass(frozen=True, slots=True, kw_only=True)
class Flagging(BaseEvent):
    """A fair-play flag, raised or lifted."""

    type: Literal["flag", "unflag"] = "flag"
    reason: Annotated[str, Field(max_length=1000)] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Void(BaseEvent):
    """Cancels an event of this player, even one that has yet to arrive."""

    type: Literal["void"] = "void"
    target_id: Id


@dataclass(frozen=True, slots=True, kw_only=True)
class Erase(BaseEvent):
    """Removes every name, address and avatar given up to `at`, for good."""

    type: Literal["erase"] = "erase"


Event = (
    Player
    | LeaguePrize
    | MastersPayout
    | LeagueEntry
    | ChallengeEntry
    | ChallengeGame
    | ChallengeWin
    | Flagging
    | Void
    | Erase
)
FIELDS_OF_TYPE = {
    name: frozenset(field.name for field in fields(kind))
    for kind in get_args(Event)
    for name in get_args(kind.__annotations__["type"])
}
_PLAINER_MESSAGES = {
    "string_pattern_mismatch": "should hold no control character",
    "string_unicode": "should be valid Unicode, with no half of an emoji",
}


@cache
def adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


class BadEvent(BadInput):
    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__("bad_event", next(iter(faults.values())))
        self.faults = faults
        """For each field that is wrong, a sentence that says why."""


def parse_event(raw: object) -> Event:
    """Check an event's JSON object. Unknown fields, and those of other types, are ignored."""
    if not isinstance(raw, dict):
        raise BadInput("bad_event", "an event should be a JSON object")
    try:
        return adapter().validator.validate_python(raw)  # type: ignore[no-any-return]
    except ValidationError as error:
        raise BadEvent(_faults(error)) from None


def salvage_event(raw: Any) -> tuple[Event, str | None]:
    """Parse an event, leaving out any dispensable field that we cannot use. Also return the reasons."""
    try:
        return parse_event(raw), None
    except BadEvent as bad:
        event = parse_event({field: raw[field] for field in raw.keys() - (DISPENSABLE & bad.faults.keys())})
        return event, "; ".join(f"{fault}, so it was left out" for fault in bad.faults.values())


def as_json(event: Event) -> dict[str, Any]:
    """Return JSON that `parse_event` reads back. It is the same however the event was spelled."""
    raw: dict[str, Any] = adapter().dump_python(event, mode="json", exclude_none=True)
    return raw


def order(event: BaseEvent) -> tuple[datetime, str]:
    return event.at, event.id


def day_it_counts(event: BaseEvent) -> date:
    return event.day if isinstance(event, ChallengeEvent) and event.day else day_of(event.at)


def _faults(error: ValidationError) -> dict[str, str]:
    faults: dict[str, str] = {}
    # The message never repeats the input, which may be private.
    for found in error.errors(include_input=False, include_url=False, include_context=False):
        if found["type"].startswith("union_tag"):
            return {"type": f"type: should be one of {', '.join(FIELDS_OF_TYPE)}"}
        message = found["msg"].removeprefix("Value error, ").removeprefix("Input ")
        fault = _PLAINER_MESSAGES.get(found["type"], message)
        field = str(found["loc"][1]) if len(found["loc"]) > 1 else ""
        faults.setdefault(field, f"{field}: {fault}" if field else fault)
    return faults
