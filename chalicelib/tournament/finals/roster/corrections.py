"""What a correction of the standings does to a roster. Only those who enter or leave the top 18 are moved."""

from collections.abc import Sequence
from datetime import datetime

from chalicelib.core.errors import NotNow
from chalicelib.tournament.finals.roster.answers import check_unlocked
from chalicelib.tournament.finals.roster.model import SEATS, Claim, FirstReserve, Roster, Uninvited


def correct(roster: Roster, order: Sequence[str], now: datetime) -> Roster:
    """`order` is everyone in the corrected standings. Applying the same order again changes nothing."""
    check_unlocked(roster)
    if not roster.voting:
        raise NotNow("vote_closed", "The vote has closed, so the standings can no longer be corrected.")
    top, ranked = order[:SEATS], {player_id: place for place, player_id in enumerate(order, 1)}
    leaving = [c for c in roster.claims if c.place <= SEATS and c.player_id not in top and _may_return(c)]
    staying = [claim for claim in roster.claims if claim not in leaving]
    waiting = [each for each in roster.first_reserves if each.player_id not in top]
    on_roster = [claim.player_id for claim in staying] + [each.player_id for each in waiting]
    unranked = [player_id for player_id in on_roster if player_id not in ranked]
    places = ranked | {
        player_id: place for place, player_id in enumerate(unranked, max(len(order), SEATS) + 1)
    }

    entering = [
        Claim(player_id=player_id, place=places[player_id], state="invited", since=now, invited_late=True)
        for player_id in top
        if roster.claim_of(player_id) is None
    ]
    uninvited = [each for each in roster.uninvited if each.player_id not in top]
    uninvited += [Uninvited(player_id=c.player_id, since=now) for c in leaving if c.lost_to != "erased"]
    corrected = roster.replace(
        claims=(),
        first_reserves=tuple(each.replace(place=places[each.player_id]) for each in waiting),
        uninvited=tuple(each.replace(place=ranked.get(each.player_id)) for each in uninvited),
        reserves_left=len(top) == SEATS,
    ).with_claims(*entering, *(claim.replace(place=places[claim.player_id]) for claim in staying))
    return _within_18_seats(corrected, now)


def _may_return(claim: Claim) -> bool:
    """A player whom an operator has withdrawn keeps that claim, so that they are never offered a seat."""
    return claim.state != "removed"


def _within_18_seats(roster: Roster, now: datetime) -> Roster:
    """A reinstated player may hold a seat that the top 18 now need. Then they wait for the next free one."""
    while roster.free_seats < 0:
        reinstated = (claim for claim in roster.claims if claim.place > SEATS and roster.may_answer(claim))
        last = max(reinstated, key=lambda claim: claim.since)
        first_reserve = FirstReserve(player_id=last.player_id, place=last.place, since=now)
        roster = roster.replace(
            claims=tuple(claim for claim in roster.claims if claim != last),
            first_reserves=(first_reserve, *roster.first_reserves),
        )
    return roster
