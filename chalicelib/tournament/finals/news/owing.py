"""Works out whom a change must tell, by comparing each player's situation before and after it."""

from dataclasses import replace
from datetime import datetime

from chalicelib.core.aws.store import Write
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.news.kinds import (
    INVITATION,
    KINDS,
    OFFER,
    REMINDER,
    MailKind,
    answer_occasion,
    status_of,
)
from chalicelib.tournament.finals.news.notices import calls_to_tables
from chalicelib.tournament.finals.roster.model import Claim, Roster
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.outbox.mail import Mail, mail_id, owe_mail

ATTEMPT_MARK = "@"
"""A mail's occasion can end with this and the weekend's attempt. So a second hold is told like the first."""


def news_owed(before: Finals, after: Finals, now: datetime) -> list[Write]:
    """Return the mail and notices for a change to the finals.

    They fit in a transaction of 100 writes. Each of the 18 seats causes at most two mails with their
    notices: two for its holder, or one for a player who loses it and one for the player who gets it.
    """
    if after.roster is None:
        return []
    attempt = after.weekend.attempt if before.weekend and after.weekend else 1
    suffix = f"{ATTEMPT_MARK}{attempt}" if attempt > 1 else ""
    players = [claim.player_id for claim in after.roster.claims]
    players += [reserve.player_id for reserve in after.roster.first_reserves]
    players += [each.player_id for each in after.roster.uninvited if each.player_id not in players]
    writes = calls_to_tables(before.weekend, after.weekend, now)
    for player_id in players:
        writes += _owed(Situation(player_id, now, before), Situation(player_id, now, after), suffix)
    return writes


def news_owed_for_award(finals: Finals, before: Award | None, after: Award, now: datetime) -> list[Write]:
    situation = Situation(after.player_id, now, finals, award=after)
    return _owed(replace(situation, award=before), situation, suffix="")


def is_still_relevant(mail: Mail, situation: Situation) -> bool:
    return (KINDS.get(mail.kind), mail.occasion.partition(ATTEMPT_MARK)[0]) in _news_for(situation)


def request_for_answer(roster: Roster, claim: Claim) -> str:
    """Return the id of the invitation or offer from whose sending the claim's time to answer runs."""
    kind = INVITATION if claim.invitee else OFFER
    return mail_id(kind.name, roster.season, claim.player_id, answer_occasion(roster, claim))


def _news_for(situation: Situation) -> list[tuple[MailKind, str]]:
    """List everything that a player in this situation should have been told by now."""
    status = status_of(situation)
    kinds = (kind for kind in KINDS.values() if kind.status == status)
    return [(kind, str(occasion)) for kind in kinds for occasion in kind.occasions(situation)]


def _owed(before: Situation, after: Situation, suffix: str) -> list[Write]:
    known = _news_for(before)
    # One mail of each kind is enough, because its words are written only when it is sent.
    new: dict[MailKind, str] = {}
    for kind, occasion in _news_for(after):
        if (kind, occasion) not in known:
            new.setdefault(kind, occasion)
    if INVITATION in new:
        new.pop(REMINDER, None)
    writes = []
    for kind, occasion in new.items():
        if kind.letter:
            writes.append(owe_mail(kind.name, after.season, after.player_id, after.now, occasion + suffix))
        if kind.notice and (notice := kind.notice(after, kind.name)):
            writes.append(notice)
    return writes
