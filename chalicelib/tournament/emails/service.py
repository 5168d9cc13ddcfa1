"""Delivers what the outbox owes. Each mail is written from how things stand at the moment when it is sent."""

from dataclasses import replace
from datetime import timedelta
from email.utils import parseaddr
from functools import partial

from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.core.i18n.languages import choose_language
from chalicelib.core.i18n.wording import Words
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.tournament.emails.calendar_entries import Publisher, entries, withdrawals
from chalicelib.tournament.emails.layout import link_to, typeset
from chalicelib.tournament.finals import service as finals_service
from chalicelib.tournament.finals.awards import load_award
from chalicelib.tournament.finals.news import play_letters
from chalicelib.tournament.finals.news.kinds import KINDS, START, MailKind
from chalicelib.tournament.finals.news.owing import is_still_relevant
from chalicelib.tournament.finals.outlook import load_outlook
from chalicelib.tournament.finals.rehearsals import STAND_IN
from chalicelib.tournament.finals.roster.model import Claim
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.outbox.mail import Mail, mail_id, records_of
from chalicelib.tournament.outbox.notices import publish_notices
from chalicelib.tournament.outbox.sending import send_owed
from chalicelib.tournament.outbox.ses import CONTROL_ADDRESS, CalendarFile, Message
from chalicelib.tournament.players.profiles import Profile, profiles_of


def deliver(system: System) -> None:
    try:
        settled = send_owed(system, partial(compose, system), urgent_kinds={START.name})
        # A time to answer starts when its mail is sent, so the finals now have new deadlines to store.
        for season in {mail.season for mail in settled}:
            finals_service.advance(system, season)
    finally:
        publish_notices(system)


def compose(system: System, mail: Mail) -> Message | None:
    """Write a mail, or return None if it is no longer relevant. Nothing is stored."""
    situation, settings = _situation(system, mail), system.settings
    if not is_still_relevant(mail, situation):
        return None
    kind, reader = KINDS[mail.kind], profiles_of(system, [mail.player_id])[mail.player_id]
    words = Words(choose_language(reader.locale, settings.default_language))
    if mail.player_id == STAND_IN:
        reader = Profile(email=CONTROL_ADDRESS)
    elif format_of(mail.season) is REHEARSAL:
        link = link_to(settings, f"weekend?season={mail.season}")
        return typeset(
            play_letters.rehearsal(situation, words), mail.season, reader, words, settings.brand, link
        )
    letter = kind.letter(situation, words) if kind.letter else None
    if letter is None:
        return None
    calendars = _calendar_files(system, kind, situation, words)
    has_yet_to_play = situation.state in ("invited", "offered", "confirmed")
    practice = link_to(settings, "practice") if has_yet_to_play else None
    return typeset(letter, mail.season, reader, words, settings.brand, link_to(settings), calendars, practice)


def _situation(system: System, mail: Mail) -> Situation:
    finals = finals_service.current_finals(system, mail.season, "schedule")
    is_over = finals.weekend and finals.weekend.ending
    award = load_award(system, mail.season, mail.player_id) if is_over else None
    # The roster counts a deadline from this same moment, so the letter never promises too much time.
    now = mail.tried_at or system.now()
    if mail.player_id == STAND_IN and finals.roster:
        seat = Claim(player_id=STAND_IN, place=1, state="confirmed", since=now)
        finals = finals.with_roster(finals.roster.with_claims(seat))
    situation = Situation(mail.player_id, now, finals, award=award)
    if situation.uninvited:  # The card knows whether a flag took their place.
        on_card = load_outlook(system, mail.player_id, with_flags=True).situation
        if on_card.season == mail.season:
            return replace(situation, lost_to_flag=on_card.lost_to_flag)
    return situation


def _calendar_files(system: System, kind: MailKind, situation: Situation, words: Words) -> list[CalendarFile]:
    settings = system.settings
    publisher = Publisher(
        settings.brand.name, link_to(settings), settings.web_url, parseaddr(settings.mail_from)[1]
    )
    if kind.calendar == "add":
        return entries(situation, words, publisher)
    if kind.calendar == "withdraw" and _has_calendar_entries(system, situation):
        return withdrawals(situation, words, publisher)
    return []


def _has_calendar_entries(system: System, situation: Situation) -> bool:
    """Whether we may have sent the player an entry. Withdrawing one that they never got does no harm."""
    weekend, season, player_id = situation.weekend, situation.season, situation.player_id
    finalist = weekend and weekend.ending != "cancelled" and player_id in weekend.humans
    claim = situation.claim
    if finalist or (claim and (claim.reinstated_as or claim.invited_late)):
        return True
    first = calendar_of(system).saturday(season)
    ids = (mail_id(START.name, season, player_id, str(first + timedelta(weeks=n))) for n in range(4))
    return any(each.state != "untrue" for each in records_of(system, ids).values())
