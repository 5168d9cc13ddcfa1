"""A finalist's calendar: one entry for each day of play, moved and withdrawn as their situation changes."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.ical import Appointment, ical
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES, earliest_start

EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
"""Sequences count seconds from here, so that they fit the format's 32 bits."""


class Publisher(NamedTuple):
    link: str
    site: str
    """The deployment's own URL, which makes an entry's id unique."""
    organiser: str


def entries(situation: Situation, words: Words, publisher: Publisher) -> str:
    """If a reschedule has split a day's rounds, its entry is for the first part until that has begun."""
    firsts = {STAGES[number].day: number for number in reversed(situation.play)}
    days = {number: situation.play[number] for number in sorted(firsts.values())}
    return _calendar(situation, days, words, publisher, cancelled=False)


def withdrawal(situation: Situation, words: Words, publisher: Publisher) -> str | None:
    """Of each day that will not be played as it was told. One that the player has played stays."""
    roster, placing = situation.roster, situation.placing
    if roster is None or roster.hour is None:
        return None
    played = len(placing.contender.places) if placing else 0
    days = {n: earliest_start(n, roster.saturday, roster.hour) for n in (1, 3) if played < n}
    return _calendar(situation, days, words, publisher, cancelled=True) if days else None


def _calendar(
    situation: Situation, days: Mapping[int, datetime], words: Words, publisher: Publisher, *, cancelled: bool
) -> str:
    assert situation.roster
    appointments = [
        Appointment(
            uid=f"season-{situation.season}-day-{STAGES[number].day + 1}@{urlsplit(publisher.site).hostname}",
            title=f"Whist Masters: {round_name(number, words)}",
            starts_at=at,
            ends_at=at + ROUND_GAP * sum(STAGES[n].day == STAGES[number].day for n in STAGES if n >= number),
        )
        for number, at in days.items()
    ]
    # The clock, and then all else that only grows, since two changes can come within a second.
    revision = max(0, int((situation.now - EPOCH).total_seconds())) + situation.roster.saturday.toordinal()
    revision += 2 * (situation.weekend.attempt if situation.weekend else 0) + cancelled
    link, _, organiser = publisher
    return ical(
        appointments,
        revision=revision,
        link=link,
        now=situation.now,
        organiser=organiser,
        cancelled=cancelled,
    )
