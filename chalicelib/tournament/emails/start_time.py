"""The letter that tells a finalist when to play, with its calendar attachment."""

from datetime import datetime
from urllib.parse import urlsplit

from chalicelib.core.calendar import day_of
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.ical import Appointment, ical
from chalicelib.tournament.emails.invitations import postponement_note
from chalicelib.tournament.emails.layout import Fact, Letter
from chalicelib.tournament.finals.rounds import GRAND_FINAL, ROUND_GAP, STAGES, earliest_start
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.roster.model import Roster


def start(
    roster: Roster, weekend: Weekend | None, player_id: str, words: Words, link: str, now: datetime
) -> Letter | None:
    """None once this player has no day's play left to look forward to."""
    placing = weekend.placing_of(player_id) if weekend else None
    days = _days_ahead(roster, weekend, now)
    if not days or (placing and placing.out_after):
        return None
    appointments = [
        Appointment(
            uid=f"season-{roster.season}-day-{STAGES[number].day + 1}@{urlsplit(link).hostname}",
            title=f"Whist Masters: {_round_name(number, words)}",
            starts_at=at,
            ends_at=at + ROUND_GAP * sum(STAGES[n].day == STAGES[number].day for n in STAGES if n >= number),
        )
        for number, at in days.items()
    ]
    moved = words.gettext("The Masters finals are postponed"), words.gettext("New dates")
    usual = words.gettext("Your Masters start time"), words.gettext("Your seat is confirmed")
    subject, heading = moved if roster.postponed else usual
    news = postponement_note(roster, words)
    if weekend and weekend.delay:
        subject, heading = words.gettext("A new time for your Masters round"), words.gettext("New time")
        news = (words.gettext("We are sorry: a fault on our side has delayed play. The new time is below."),)
        if weekend.unfinished:
            news += (words.gettext("Your table goes on from the move where it stopped."),)
    return Letter(
        subject=subject,
        heading=heading,
        opening=(
            *news,
            words.gettext("Be in the game when play starts. If you are away, the server plays your seat."),
        ),
        facts=tuple(Fact(_round_name(number, words), (at,)) for number, at in days.items()),
        closing=(
            words.gettext("All 18 play two rounds on Saturday. The best 10 go on to Sunday."),
            words.gettext("Open the attachment to add the finals to your calendar."),
        ),
        calendar=ical(appointments, revision=_revision(roster, now), link=link, now=now),
    )


def _revision(roster: Roster, now: datetime) -> int:
    """Higher in each later mail: a calendar ignores an entry that is not."""
    return roster.saturday.toordinal() + int(now.timestamp() // 60)


def _days_ahead(roster: Roster, weekend: Weekend | None, now: datetime) -> dict[int, datetime]:
    """The round that opens each day of play still to come, with its start."""
    assert roster.hour is not None, "the start is told after the vote"
    if weekend and (weekend.ending or weekend.held):
        return {}
    starts = {
        n: weekend.scheduled_at(n) if weekend else earliest_start(n, roster.saturday, roster.hour)
        for n in STAGES
    }
    days = {n: at for n, at in starts.items() if n == 1 or day_of(starts[n - 1]) != day_of(at)}
    if weekend and weekend.delay and (first := weekend.next_number):
        days = {first: weekend.starts_at(first)} | {n: at for n, at in days.items() if n > first}
    return {n: at for n, at in days.items() if at > now}


def _round_name(number: int, words: Words) -> str:
    if number == GRAND_FINAL:
        return words.gettext("Grand final")
    return words.gettext("Round %(number)s", number=number)
