"""What a player must have been told, as a function of their situation.

A piece of news is owed, as a mail and a notice, by the write that makes it so. It is dropped unsent once it
is no longer so.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.aws.store import Write
from chalicelib.tournament.finals.rounds import STAGES
from chalicelib.tournament.outbox import notices
from chalicelib.tournament.outbox.mail import Mail, owe_mail
from chalicelib.tournament.prizes.awards import Award
from chalicelib.tournament.roster.model import PROMPT_MAIL, Claim, Roster
from chalicelib.tournament.situation.model import Finals, Situation

REPEAT = "@"
"""After it, a mail's occasion has the weekend's attempt, so that what becomes so again is told again."""


class News(NamedTuple):
    kind: str
    player_id: str
    occasion: str


def news_for(situation: Situation) -> list[News]:
    return [News(kind, situation.player_id, str(occasion)) for kind, occasion in _news(situation)]


def is_still_relevant(mail: Mail, situation: Situation) -> bool:
    return News(mail.kind, mail.player_id, mail.occasion.partition(REPEAT)[0]) in news_for(situation)


def news_of(roster: Roster | None) -> set[News]:
    if roster is None:
        return set()
    situations = (
        Situation(claim.player_id, claim.since, roster.season, roster=roster) for claim in roster.claims
    )
    return {news for situation in situations for news in news_for(situation)}


def call_to_answer(roster: Roster, claim: Claim) -> News:
    """The mail from which an unanswered claim's deadline counts."""
    return News(
        "invitation" if claim.invitee else "offer", claim.player_id, f"{roster.saturday}{_again(claim)}"
    )


def owed_for(before: Finals, after: Finals, now: datetime) -> list[Write]:
    """A mail and a notice each for at most 18 who lose a seat and 18 who get one: inside one transaction."""
    assert after.roster
    players = [claim.player_id for claim in after.roster.claims]
    players += [each.player_id for each in after.roster.first_reserves]
    writes = []
    for player_id in players:
        situation = Situation(player_id, now, after.roster.season, roster=after.roster, weekend=after.weekend)
        writes += _owed(replace(situation, roster=before.roster, weekend=before.weekend), situation)
    return writes


def owed_for_award(before: Award | None, after: Award, now: datetime) -> list[Write]:
    situation = Situation(after.player_id, now, after.season, award=after)
    return _owed(replace(situation, award=before), situation)


def _news(situation: Situation) -> Iterator[tuple[str, object]]:
    roster, weekend, claim, award = situation.roster, situation.weekend, situation.claim, situation.award
    if situation.disqualified:
        yield "removal", "disqualified"
    elif award:
        yield "result", "voided" if award.state == "voided" else "released" if award.released_on else ""
    elif roster is None or situation.reason == "erased":
        return
    elif situation.state == "cancelled":
        yield "cancellation", ""
    elif first := roster.first_reserve(situation.player_id):
        yield from [] if roster.locked else [("reinstatement", first.since.isoformat())]
    elif claim is None:
        return
    elif situation.state == "removed" or claim.lost_to:
        yield "removal", claim.since.isoformat()
    elif situation.state == "expired":
        yield from [("expiry", claim.since.isoformat())] if claim.told_at else []
    elif situation.state == "out":
        yield "elimination", ""
    elif not roster.may_answer(claim) or situation.state == "finished":
        return
    elif situation.waits:
        yield from [("hold", roster.saturday)] if claim.told_at or not claim.unanswered else []
    elif roster.voting or claim.unanswered:
        yield from _news_of_the_week(roster, claim)
    else:
        yield "start", f"{roster.saturday}{_again(claim)}"
        if weekend and (number := weekend.next_number):
            at, seated = weekend.starts_at(number), weekend.round(number)
            replays = seated.replays if seated else 0
            if number in situation.play and (STAGES[number].slot or replays or weekend.delay):
                yield "start", f"{at.isoformat()} {number} {replays}"
            yield from [("today", at.isoformat())] if weekend.reminded_of == at else []
            yield from [("soon", at.isoformat())] if weekend.called_for == at else []


def _news_of_the_week(roster: Roster, claim: Claim) -> Iterator[tuple[str, object]]:
    if claim.unanswered:
        call = call_to_answer(roster, claim)
        yield call.kind, call.occasion
        if claim.reminded_of and claim.reminded_of == roster.vote_closes_at and not claim.flagged:
            yield "reminder", claim.reminded_of.isoformat()
        if claim.extended_to:
            yield "offer", claim.extended_to.isoformat()
    elif claim.answered_before_move:
        yield "postponement", roster.saturday
    if roster.voting and (extended_at := roster.vote_extended_at) and _knew_an_earlier_close(roster, claim):
        yield "extension", extended_at.isoformat()


def _again(claim: Claim) -> str:
    """A reinstated player is told anew what they were told before."""
    return f" {claim.since.isoformat()}" if claim.reinstated_as else ""


def _knew_an_earlier_close(roster: Roster, claim: Claim) -> bool:
    if claim.told_at is None or roster.vote_extended_at is None:
        return not claim.unanswered
    same_batch = claim.told_at + roster.least_notice + PROMPT_MAIL >= roster.vote_closes_at
    return claim.told_at <= roster.vote_extended_at and not same_batch


def _owed(before: Situation, after: Situation) -> list[Write]:
    known = news_for(before)
    # One of a kind is enough, since a mail is written from how things stand when it is sent.
    fresh = {news.kind: news for news in reversed(news_for(after)) if news not in known}
    repeat = f"{REPEAT}{after.weekend.attempt}" if after.weekend and after.weekend.attempt > 1 else ""
    writes = []
    for kind, player_id, occasion in fresh.values():
        if kind != "soon":
            writes.append(owe_mail(kind, after.season, player_id, after.now, occasion + repeat))
        if notice := _notice(kind, after):
            writes.append(notices.owe_notice(*notice))
    return writes


def _notice(kind: str, situation: Situation) -> tuple[notices.Notice, datetime | None] | None:
    """With the moment after which it is of no use."""
    player_id, season, deadline = situation.player_id, situation.season, situation.seat.deadline
    number = situation.next_round or 1
    calls = {"invitation": notices.Invited, "offer": notices.Offered, "reminder": notices.Reminder}
    if kind in calls and deadline:
        return calls[kind](player_id=player_id, season=season, deadline=deadline), deadline
    if kind == "soon" and (at := situation.round_start(number)):
        return notices.RoundSoon(player_id=player_id, season=season, round=number, starts_at=at), at
    if kind == "today" or (situation.award and situation.award.state == "awarded"):
        return None  # A prize has its own notice.
    changed = notices.SeatChanged(
        player_id=player_id,
        season=season,
        change=kind,
        reason="disqualified" if situation.disqualified else situation.reason,
        deadline=deadline,
        starts_at=min(situation.play.values(), default=None),
        changed_at=situation.now,
    )
    return changed, None
