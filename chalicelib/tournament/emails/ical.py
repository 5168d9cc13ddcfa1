"""The calendar attachment, as RFC 5545 has it."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

LINE_BYTES = 75


class Appointment(NamedTuple):
    uid: str
    """The same when it moves, so that a calendar replaces its entry."""
    title: str
    starts_at: datetime
    ends_at: datetime


def ical(appointments: Iterable[Appointment], *, revision: int, link: str, now: datetime) -> str:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Whist Masters//EN", "METHOD:PUBLISH"]
    for appointment in appointments:
        title = re.sub(r"([\\;,])", r"\\\1", appointment.title)
        lines += [
            "BEGIN:VEVENT",
            f"UID:{appointment.uid}",
            f"SEQUENCE:{revision}",
            f"DTSTAMP:{_utc(now)}",
            f"DTSTART:{_utc(appointment.starts_at)}",
            f"DTEND:{_utc(appointment.ends_at)}",
            f"SUMMARY:{title}",
            f"URL:{link}",
            *("BEGIN:VALARM", "ACTION:DISPLAY", f"DESCRIPTION:{title}", "TRIGGER:-PT15M", "END:VALARM"),
            "END:VEVENT",
        ]
    return "".join(_folded(line) for line in [*lines, "END:VCALENDAR"])


def _utc(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def _folded(line: str) -> str:
    first = line.encode()[:LINE_BYTES].decode(errors="ignore")
    return f"{first}\r\n" + ("" if first == line else _folded(f" {line[len(first) :]}"))
