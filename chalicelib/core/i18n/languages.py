"""Chooses the language and the time zone for a reader."""

import re
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from chalicelib.core.calendar import BUCHAREST

Language = Literal["en", "ro", "ru", "bn"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
MAX_WISHES_READ = 32

_WISH = re.compile(r"\s*([a-z]+)(?:[-_.@][^;\s]*)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


def choose_language(*wishes: str | None) -> Language:
    """Return the language of the first wish that we can meet, or else English.

    A wish is a locale, such as `ro_MD`, or the value of an Accept-Language header.
    """
    for wish in wishes:
        ranges = (wish or "").lower().split(",")[:MAX_WISHES_READ]
        weighed = [(match[1], float(match[2] or 1)) for match in map(_WISH.fullmatch, ranges) if match]
        for name, weight in sorted(weighed, key=lambda pair: -pair[1]):
            if weight and name in LANGUAGES:
                return name
    return "en"


def zone_named(name: str | None) -> ZoneInfo:
    """If the zone is missing or unknown, return Bucharest's, so that the reader still gets their message."""
    return known_zone(name or "") or BUCHAREST


def known_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except Exception:  # ZoneInfo tries the name as a file and as a module, and each can fail in many ways.
        return None
