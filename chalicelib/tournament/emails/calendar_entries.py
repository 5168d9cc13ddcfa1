"""A finalist has one calendar entry for each day of play. Our emails add, move and withdraw these entries."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.ical import Appointment, ical
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES, earliest_start
from chalicelib.tournament.outbox.ses import CalendarFile

EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
"""An entry's sequence number counts seconds from here, so that it fits in the format's 32 bits."""
ROUNDS_BY_DAY = [[number for number in STAGES if STAGES[number].day == day] for day in (0, 1)]


class Publisher(NamedTuple):
    name: str
    link: str
    site: str
    """The deployment's own URL. It makes an entry's id unique."""
    organiser: str
    """An email address."""


def entries(situation: Situation, words: Words, publisher: Publisher) -> list[CalendarFile]:
    """Return one file with an entry for the player's next start on each day."""
    appointments = []
    for rounds in ROUNDS_BY_DAY:
        if starts := [number for number in rounds if number in situation.play]:
            appointments.append(_entry(situation, starts[0], situation.play[starts[0]], words, publisher))
    return [_file("masters.ics", situation, appointments, publisher, cancelled=False)]


def withdrawals(situation: Situation, words: Words, publisher: Publisher) -> list[CalendarFile]:
    """Return a file for each entry to withdraw, because RFC 5546 lets a file cancel only one."""
    roster, files = situation.roster, []
    if roster is None or roster.hour is None:
        return []
    for day, rounds in enumerate(ROUNDS_BY_DAY, 1):
        if not _has_kept_appointment(situation, rounds):
            at = earliest_start(rounds[0], roster.saturday, roster.hour)
            entry = _entry(situation, rounds[0], at, words, publisher)
            files.append(_file(f"masters-day-{day}.ics", situation, [entry], publisher, cancelled=True))
    return files


def _has_kept_appointment(situation: Situation, rounds: list[int]) -> bool:
    """Whether the player played at the time that this day's entry shows. Such an entry stays."""
    weekend, placing = situation.weekend, situation.placing
    played = len(placing.contender.places) if placing else 0
    if weekend is None or played < rounds[0]:
        return False
    if played >= rounds[-1]:
        return True
    # If the day's timetable changed, the entry may have moved on to a round that the player will not play.
    first = weekend.rounds[rounds[0] - 1]
    postponed = first.saturday != weekend.saturday
    replayed = any(each.replays for each in weekend.rounds if each.number in rounds)
    return not (postponed or replayed or any(number in weekend.delays for number in rounds))


def _entry(
    situation: Situation, number: int, at: datetime, words: Words, publisher: Publisher
) -> Appointment:
    """The entry lasts from the start of this round to the end of the day's last round."""
    day = STAGES[number].day
    return Appointment(
        uid=f"season-{situation.season}-day-{day + 1}@{urlsplit(publisher.site).hostname}",
        title=f"{publisher.name}: {round_name(number, words)}",
        starts_at=at,
        ends_at=at + ROUND_GAP * (ROUNDS_BY_DAY[day][-1] - number + 1),
    )


def _file(
    name: str, situation: Situation, appointments: list[Appointment], publisher: Publisher, *, cancelled: bool
) -> CalendarFile:
    assert situation.roster
    # Two changes can come within one second, so we add to the time the other numbers that only ever grow.
    revision = max(0, int((situation.now - EPOCH).total_seconds())) + situation.roster.saturday.toordinal()
    revision += 2 * (situation.weekend.attempt if situation.weekend else 0) + cancelled
    text = ical(
        appointments,
        revision=revision,
        link=publisher.link,
        now=situation.now,
        organiser=publisher.organiser,
        cancelled=cancelled,
    )
    return CalendarFile(name, "CANCEL" if cancelled else "PUBLISH", text)
