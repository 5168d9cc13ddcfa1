"""Delivers what the outbox owes, writing each mail from how things stand at that moment."""

from functools import partial

from chalicelib.core.i18n.languages import choose_language
from chalicelib.core.i18n.wording import Words
from chalicelib.core.system import System
from chalicelib.tournament.emails import invitations
from chalicelib.tournament.emails.layout import Letter, email_link, typeset
from chalicelib.tournament.emails.result import result
from chalicelib.tournament.emails.start_time import start
from chalicelib.tournament.finals.mail_due import news_of_weekend
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.outbox.mail import Mail
from chalicelib.tournament.outbox.notices import publish_notices
from chalicelib.tournament.outbox.sending import Message, send_owed
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.awards import load_award
from chalicelib.tournament.roster import service as roster_service
from chalicelib.tournament.roster.mail_due import News, news_of
from chalicelib.tournament.roster.store import change_roster

_SEAT_LETTERS = {
    "invitation": invitations.invitation,
    "reminder": invitations.reminder,
    "offer": invitations.offer,
    "postponement": invitations.postponement,
    "extension": invitations.extension,
    "hold": invitations.hold,
    "cancellation": invitations.cancellation,
}


def deliver(system: System) -> None:
    try:
        settled = send_owed(system, partial(compose, system))
        # Deadlines start with these mails, and each needs its wake-up.
        for season in {mail.season for mail in settled if mail.kind in ("invitation", "offer")}:
            roster_service.advance(system, season)
    finally:
        publish_notices(system)


def compose(system: System, mail: Mail) -> Message | None:
    reader = profiles_of(system, [mail.player_id])[mail.player_id]
    words = Words(choose_language(reader.locale))
    letter = (_result_letter if mail.kind == "result" else _roster_letter)(system, mail, words)
    return typeset(letter, mail.season, reader, words, link=email_link(system.settings)) if letter else None


def _roster_letter(system: System, mail: Mail, words: Words) -> Letter | None:
    roster = change_roster(system, mail.season)  # A deadline or a flag may have come since the wake-up.
    claim = roster.claim_of(mail.player_id)
    weekend = load_weekend(system, mail.season) if roster.locked else None
    called_for = news_of(roster) | news_of_weekend(weekend)
    if claim is None or News(mail.kind, mail.player_id, mail.occasion) not in called_for:
        return None
    # The roster counts a deadline from this same moment, so the letter never promises more than it gets.
    now = mail.tried_at or system.now()
    if mail.kind == "start":
        link = email_link(system.settings)
        return start(roster, weekend, mail.player_id, words, link, now)
    return _SEAT_LETTERS[mail.kind](roster, claim, words, now)


def _result_letter(system: System, mail: Mail, words: Words) -> Letter | None:
    award = load_award(system, mail.season, mail.player_id)
    # A release has a mail of its own, which says all that the first would have.
    if award is None or award.state == "voided" or (award.released_on and not mail.occasion):
        return None
    weekend = load_weekend(system, mail.season)
    return result(award, words, abandoned=weekend is not None and weekend.ending == "abandoned")
