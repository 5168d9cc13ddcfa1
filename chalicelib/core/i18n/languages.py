"""Which language and time zone a reader gets."""

import re
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from chalicelib.core.calendar import BUCHAREST

Language = Literal["en", "ro", "ru", "bn"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
MAX_WISHES_READ = 32

_WISH = re.compile(r"\s*([a-z]+)(?:[-_.@][^;\s]*)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


def choose_language(*wishes: str | None) -> Language:
    """The first wish that we can meet, else English. Each is a locale (`ro_MD`) or an Accept-Language."""
    for wish in wishes:
        ranges = (wish or "").lower().split(",")[:MAX_WISHES_READ]
        weighed = [(match[1], float(match[2] or 1)) for match in map(_WISH.fullmatch, ranges) if match]
        for name, weight in sorted(weighed, key=lambda pair: -pair[1]):
            if weight and name in LANGUAGES:
                return name
    return "en"


def zone_named(name: str | None) -> ZoneInfo:
    """Bucharest stands in for a zone that is missing or unknown, so that nobody goes untold."""
    return known_zone(name or "") or BUCHAREST


def known_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except Exception:  # The name is tried as a file and as a module, and either can fail in many ways.
        return None
