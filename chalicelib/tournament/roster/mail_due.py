"""The mail that a roster calls for. A mail is owed when it enters this set, and true while it stays."""

from collections.abc import Iterator
from typing import NamedTuple

from chalicelib.tournament.roster.model import Claim, Roster


class News(NamedTuple):
    kind: str
    player_id: str
    occasion: str


def news_of(roster: Roster | None) -> set[News]:
    if roster is None or roster.waiting:
        return set()
    return {news for claim in roster.claims for news in _news_for(roster, claim)}


def call_to_answer(roster: Roster, claim: Claim) -> News:
    """The mail from which an unanswered claim's deadline counts."""
    return News("invitation" if claim.invitee else "offer", claim.player_id, str(roster.saturday))


def _news_for(roster: Roster, claim: Claim) -> Iterator[News]:
    player_id = claim.player_id
    extended_at = roster.vote_extended_at if roster.voting and roster.may_answer(claim) else None
    # An invitation that has yet to go, or went since, has the new deadline in it.
    if extended_at and claim.told_at and claim.told_at < extended_at:
        yield News("extension", player_id, extended_at.isoformat())
    if roster.cancelled:
        nobody_came = claim.invitee and claim.state == "expired" and not roster.holders
        if claim.holds_seat or nobody_came:
            yield News("cancellation", player_id, "")
    elif claim.unanswered:
        yield call_to_answer(roster, claim)
        if claim.reminded_of and claim.reminded_of == roster.vote_closes_at and not claim.flagged:
            yield News("reminder", player_id, claim.reminded_of.isoformat())
        if claim.extended_to:
            yield News("offer", player_id, claim.extended_to.isoformat())
    elif roster.voting:
        if claim.answered_before_move and roster.may_answer(claim):
            yield News("postponement", player_id, str(roster.saturday))
    elif claim.state == "confirmed":
        yield News("start", player_id, str(roster.saturday))
