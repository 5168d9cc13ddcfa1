"""Delivers what the outbox owes, writing each mail from how things stand at that moment."""

from dataclasses import replace
from datetime import timedelta
from email.utils import parseaddr
from functools import partial

from chalicelib.core.i18n.languages import choose_language
from chalicelib.core.i18n.wording import Words
from chalicelib.core.seasons import calendar_of, is_rehearsal
from chalicelib.core.system import System
from chalicelib.tournament.emails import invitations
from chalicelib.tournament.emails.calendar_entries import Publisher, withdrawal
from chalicelib.tournament.emails.change import change
from chalicelib.tournament.emails.layout import Letter, email_link, typeset
from chalicelib.tournament.emails.result import result
from chalicelib.tournament.emails.start_time import rehearsal, timetable, today
from chalicelib.tournament.finals.rehearsals import STAND_IN
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.outbox.mail import Mail, mail_id, records_of
from chalicelib.tournament.outbox.notices import publish_notices
from chalicelib.tournament.outbox.sending import CONTROL_ADDRESS, Message, send_owed
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.prizes.awards import load_award
from chalicelib.tournament.roster import service as roster_service
from chalicelib.tournament.roster.model import Claim
from chalicelib.tournament.roster.store import change_roster
from chalicelib.tournament.situation.headlines import changes
from chalicelib.tournament.situation.model import Situation
from chalicelib.tournament.situation.news import is_still_relevant

_SEAT_LETTERS = {
    "invitation": invitations.invitation,
    "reminder": invitations.reminder,
    "offer": invitations.offer,
    "postponement": invitations.postponement,
}
_ENDS_PLAY = ("cancellation", "removal", "elimination", "hold", "result")


def deliver(system: System) -> None:
    try:
        settled = send_owed(system, partial(compose, system))
        # Deadlines start with these mails, and each needs its wake-up.
        for season in {mail.season for mail in settled if mail.kind in ("invitation", "offer")}:
            roster_service.advance(system, season)
    finally:
        publish_notices(system)


def compose(system: System, mail: Mail) -> Message | None:
    situation = _situation(system, mail)
    if not is_still_relevant(mail, situation):
        return None
    reader, settings = profiles_of(system, [mail.player_id])[mail.player_id], system.settings
    words = Words(choose_language(reader.locale))
    publisher = Publisher(email_link(settings), settings.web_url, parseaddr(settings.mail_from)[1])
    if mail.player_id == STAND_IN:
        reader = Profile(email=CONTROL_ADDRESS)
    elif is_rehearsal(mail.season):
        link = settings.app_link or f"{settings.web_url.rstrip('/')}/#/weekend?season={mail.season}"
        return typeset(rehearsal(situation, words), mail.season, reader, words, link=link)
    letter = _letter(mail.kind, situation, words, publisher)
    if letter and mail.kind in _ENDS_PLAY and _has_calendar_entries(system, situation):
        letter = replace(letter, calendar=withdrawal(situation, words, publisher))
    return typeset(letter, mail.season, reader, words, link=publisher.link) if letter else None


def _situation(system: System, mail: Mail) -> Situation:
    roster = change_roster(system, mail.season)  # A deadline or a flag may have come since the wake-up.
    weekend = load_weekend(system, mail.season) if roster.locked else None
    award = load_award(system, mail.season, mail.player_id) if weekend and weekend.ending else None
    # The roster counts a deadline from this same moment, so the letter never promises more than it gets.
    now = mail.tried_at or system.now()
    if mail.player_id == STAND_IN:
        roster = roster.with_claims(Claim(player_id=STAND_IN, place=1, state="confirmed", since=now))
    return Situation(mail.player_id, now, mail.season, roster=roster, weekend=weekend, award=award)


def _letter(kind: str, situation: Situation, words: Words, publisher: Publisher) -> Letter | None:
    roster, weekend, claim, award = situation.roster, situation.weekend, situation.claim, situation.award
    if kind == "start":
        return timetable(situation, words, publisher)
    if kind == "today":
        return today(situation, words)
    if kind == "result" and award:
        return result(award, words, abandoned=weekend is not None and weekend.ending == "abandoned")
    if kind == "cancellation" and roster and claim:
        letter = invitations.cancellation(roster, claim, words, situation.now)
        return replace(letter, opening=(letter.opening[0], *changes(situation, words), *letter.opening[1:]))
    if kind in _SEAT_LETTERS and roster and claim:
        return _SEAT_LETTERS[kind](roster, claim, words, situation.now)
    return change(kind, situation, words)


def _has_calendar_entries(system: System, situation: Situation) -> bool:
    """Whoever was on the locked roster or may have been sent a start time. Withdrawing none is harmless."""
    weekend, season, player_id = situation.weekend, situation.season, situation.player_id
    finalist = weekend and weekend.ending != "cancelled" and player_id in weekend.humans
    if finalist or (situation.claim and situation.claim.reinstated_as):
        return True
    first = calendar_of(system).saturday(season)
    ids = (mail_id("start", season, player_id, str(first + timedelta(weeks=n))) for n in range(4))
    return any(each.state != "untrue" for each in records_of(system, ids).values())
