"""What a player may answer, and what their answer does. The roster must be up to date."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from chalicelib.core.errors import BadInput, Error, NotNow, NotYours
from chalicelib.core.values import Value
from chalicelib.tournament.finals.roster.model import HOURS, Claim, ClaimState, FirstReserve, Roster

Action = Literal["confirm", "vote", "decline"]

NO_ROSTER = Error(NotNow, "no_roster", "The invitations have not gone out yet.")
TOO_LATE = Error(NotNow, "too_late", "The seat or offer is no longer yours.")
FLAGGED = Error(NotYours, "flagged", "A flagged account cannot take a seat or vote.")
VOTE_CLOSED = Error(NotNow, "vote_closed", "The vote has closed. Your seat is still confirmed.")
HOUR_NEEDED = Error(BadInput, "hour_needed", "Confirming is also a vote: send an `hour` of 17, 18 or 19.")
NO_SEAT = Error(NotYours, "no_seat", "You have no invitation or offer for this season's finals.")
ON_HOLD = Error(NotNow, "on_hold", "These finals are waiting for a new date. You will be told of it.")
CANCELLED = Error(NotNow, "cancelled", "These finals are cancelled.")
LOCKED = Error(NotNow, "locked", "The roster has locked.")
NOW_FINAL = Error(NotNow, "now_final", "The vote has closed, so declining would be for good.")
DECLINE_ERRORS = (NO_ROSTER, NO_SEAT, TOO_LATE, ON_HOLD, LOCKED, CANCELLED)
CONFIRM_ERRORS = (*DECLINE_ERRORS, FLAGGED, VOTE_CLOSED, HOUR_NEEDED)


class RosterStatus(Value):
    """A player's part in a season's roster."""

    model_config = ConfigDict(title="Seat")

    season: int
    state: ClaimState | Literal["cancelled", "reserve", "none"]
    """`expired`: not answered in time. `removed`: by a flag or an operator. `reserve`: waiting for an
    offer. `none`: unranked, or a reserve whose turn has gone by or will not come."""
    deadline: datetime | None = None
    """When the actions listed end: the vote's close, an offer's end or the lock."""
    vote: int | None = None
    actions: tuple[Action, ...] = ()
    """`confirm` and `vote` are PUT, `decline` is DELETE. With `vote` listed, the PUT carries an hour."""
    reserves_ahead: int | None = None


def confirm(roster: Roster, player_id: str, hour: int | None) -> Roster:
    claim = _claim_of(roster, player_id)
    # A reserve has no vote, and nor has a late invitee who answers after the vote has closed.
    has_vote = claim.invitee and (roster.voting or not claim.unanswered)
    vote = hour if hour and has_vote else claim.vote
    if claim.state == "confirmed" and vote == claim.vote and not roster.cancelled:
        return roster
    _check_open(roster)
    if not roster.may_answer(claim):
        raise TOO_LATE(_ENDINGS[claim.state])
    if claim.flagged:
        raise FLAGGED()
    if has_vote and not roster.voting:
        raise VOTE_CLOSED()
    if has_vote and vote not in HOURS:
        raise HOUR_NEEDED()
    return roster.with_claims(claim.replace(state="confirmed", vote=vote))


def decline(roster: Roster, player_id: str, *, unless_final: bool = False) -> Roster:
    claim = _claim_of(roster, player_id)
    if claim.state == "declined":
        return roster
    _check_open(roster)
    if not claim.holds_seat:
        raise TOO_LATE(_ENDINGS[claim.state])
    if unless_final and not roster.voting:
        raise NOW_FINAL()
    return give_up(roster, claim.replace(lost_to=None if roster.voting else "declined"), "declined")


def give_up(roster: Roster, claim: Claim, state: ClaimState) -> Roster:
    """The player loses their vote with their seat, unless the votes have been counted already."""
    return roster.with_claims(claim.replace(state=state, vote=None if roster.voting else claim.vote))


def seat_of(
    roster: Roster, player_id: str, now: datetime, *, place: int | None = None, flagged: bool = False
) -> RosterStatus:
    """`place` is the player's place in the final standings, which matters only for a reserve."""
    claim, first = roster.claim_of(player_id), [each.player_id for each in roster.first_reserves]
    if player_id in first and roster.makes_offers(now):
        return RosterStatus(season=roster.season, state="reserve", reserves_ahead=first.index(player_id))
    if claim is None:
        if (
            place is None
            or place <= roster.reached
            or not (roster.makes_offers(now) and roster.reserves_left)
        ):
            return RosterStatus(season=roster.season, state="none")
        others: list[Claim | FirstReserve] = [*roster.claims, *roster.first_reserves]
        out_of_line = sum(roster.reached < other.place < place for other in others)
        return RosterStatus(
            season=roster.season,
            state="reserve",
            reserves_ahead=len(first) + place - roster.reached - 1 - out_of_line,
        )
    nobody_came = claim.invitee and claim.state == "expired" and not roster.holders
    if roster.cancelled and (claim.holds_seat or nobody_came):
        return RosterStatus(season=roster.season, state="cancelled")
    flagged = flagged or claim.flagged
    seat = RosterStatus(season=roster.season, state=claim.state, vote=claim.vote)
    if roster.locked or roster.waiting or not roster.may_answer(claim):
        return seat
    allowed: dict[Action, bool] = {
        "confirm": not flagged and claim.state != "confirmed",
        "vote": not flagged and roster.voting,
        "decline": claim.holds_seat,
    }
    if claim.unanswered:
        deadline = roster.deadline_of(claim, now)
    else:
        deadline = roster.vote_deadline(now) if roster.voting else roster.locks_at
    return seat.replace(deadline=deadline, actions=tuple(action for action in allowed if allowed[action]))


_ENDINGS = {
    "declined": "You declined this seat, and it has gone to the reserves.",
    "expired": "The time to answer has run out.",
    "removed": "This seat has been withdrawn.",
}


def _claim_of(roster: Roster, player_id: str) -> Claim:
    claim = roster.claim_of(player_id)
    if claim is None:
        raise NO_SEAT()
    return claim


def _check_open(roster: Roster) -> None:
    check_unlocked(roster)
    if roster.waiting:
        raise ON_HOLD()


def check_unlocked(roster: Roster) -> None:
    if roster.cancelled:
        raise CANCELLED()
    if roster.locked:
        raise LOCKED()
