"""What an operator may do to a roster, which must be up to date. A repeat changes nothing."""

from datetime import date, datetime, timedelta
from itertools import count

from chalicelib.core.calendar import BUCHAREST, VOTE_CLOSES_HOUR, bucharest
from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.tournament.finals.roster.answers import LOCKED, check_unlocked, give_up
from chalicelib.tournament.finals.roster.model import Claim, FirstReserve, Roster


def extend_deadline(roster: Roster, to: datetime, player_id: str | None, now: datetime) -> Roster:
    """Move the vote's close, or with `player_id` the end of that reserve's offer."""
    offer = None if player_id is None else roster.claim_of(player_id)
    if player_id is not None and (offer is None or not offer.has_own_deadline):
        raise NotFound("no_such_offer", "That player has no offer. Invitees share the vote's deadline.")
    if to == (offer.extended_to if offer else roster.vote_closes_at):
        return roster
    check_unlocked(roster)
    if offer and not offer.unanswered:
        raise NotNow("offer_ended", f"That offer is no longer open: it is {offer.state}.")
    if not offer and not roster.voting:
        raise NotNow("vote_closed", "The vote has closed, and free seats have gone to the reserves.")
    if to > roster.noon:
        raise BadInput("past_the_lock", f"No deadline may pass the lock, {_local(roster.noon)}.")
    deadline = roster.deadline_of(offer, now) if offer else roster.vote_deadline(now)
    if to < deadline:
        raise BadInput("not_later", f"The deadline is {_local(deadline)}, and can only move later.")
    if offer:
        return roster.with_claims(offer.replace(extended_to=to))
    return roster.replace(vote_closes_at=to, vote_extended_at=now, moved_by="operator")


def withdraw(roster: Roster, player_id: str, place: int | None, now: datetime) -> Roster:
    """Take a seat, an invitation, an offer or a place among the reserves, for good."""
    claim = roster.claim_of(player_id)
    if claim and claim.state == "removed":
        return roster
    check_unlocked(roster)
    if first := roster.first_reserve(player_id):
        roster = roster.replace(first_reserves=tuple(each for each in roster.first_reserves if each != first))
        claim = Claim(player_id=player_id, place=first.place, state="removed", since=now)
    if claim:
        claim = claim.replace(lost_to="operator")
        # This player's mail may be all that held the vote up, so let the roster look again.
        return give_up(roster, claim, "removed").replace(waiting=roster.waiting and now >= roster.locks_at)
    if place is None or place <= roster.reached:
        raise NotFound("no_seat", "That player has no seat, invitation or offer, and is not a reserve.")
    return roster.with_claims(
        Claim(player_id=player_id, place=place, state="removed", since=now, lost_to="operator")
    )


def reinstate(roster: Roster, player_id: str, place: int, now: datetime) -> Roster:
    """Put a player in line for the next free seat. `place` is their final place, or one past the last."""
    claim = roster.claim_of(player_id)
    if (claim and roster.may_answer(claim)) or roster.first_reserve(player_id):
        return roster
    check_unlocked(roster)
    if not roster.makes_offers(now):
        raise LOCKED("No offer is made after noon on Saturday. The lock only waits for an earlier one.")
    others = tuple(each for each in roster.claims if each != claim)
    taken = {each.place for each in others} | {each.place for each in roster.first_reserves}
    place = claim.place if claim else next(number for number in count(place) if number not in taken)
    first = FirstReserve(player_id=player_id, place=place, since=now)
    return roster.replace(claims=others, first_reserves=(*roster.first_reserves, first))


def ask_again_for(roster: Roster, saturday: date, now: datetime) -> Roster:
    """Move an open vote to the new Wednesday, and ask again everyone who has not answered."""
    if roster.voting:
        wednesday = bucharest(saturday - timedelta(days=3), VOTE_CLOSES_HOUR)
        roster = roster.replace(vote_closes_at=max(wednesday, now + roster.least_notice), waiting=False)
        roster = roster.replace(vote_extended_at=None, outages_counted_until=now)
    claims = (
        c.replace(told_at=None) if c.unanswered else c.replace(answered_before_move=True)
        for c in roster.claims
    )
    return roster.replace(saturday=saturday, postponed=True, moved_by="operator", claims=tuple(claims))


def _local(instant: datetime) -> str:
    return f"{instant.astimezone(BUCHAREST):%A %Y-%m-%d %H:%M} in Bucharest"
