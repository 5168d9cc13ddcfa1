"""Writes a calendar file. By RFC 5546 it needs an organiser, and only a higher sequence changes an entry."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

ALARM = timedelta(minutes=-15)


class Appointment(NamedTuple):
    uid: str
    """It stays the same when the appointment moves, so that a calendar replaces the old entry."""
    title: str
    starts_at: datetime
    ends_at: datetime


def ical(
    appointments: Iterable[Appointment],
    *,
    revision: int,
    link: str,
    now: datetime,
    organiser: str,
    cancelled: bool = False,
) -> str:
    from icalendar import STATUS, Alarm, Calendar, Event

    calendar = Calendar(
        version="2.0", prodid="-//Whist Masters//EN", method="CANCEL" if cancelled else "PUBLISH"
    )
    for uid, title, starts_at, ends_at in appointments:
        event = Event.new(
            uid=uid,
            sequence=revision,
            stamp=now,
            start=starts_at.astimezone(UTC),
            end=ends_at.astimezone(UTC),
            summary=title,
            url=link,
            organizer=f"mailto:{organiser}",
            status=STATUS.CANCELLED if cancelled else STATUS.CONFIRMED,
        )
        if not cancelled:
            alarm = Alarm(action="DISPLAY")
            alarm.description, alarm.TRIGGER = title, ALARM
            event.add_component(alarm)
        calendar.add_component(event)
    return str(calendar.to_ical().decode())
