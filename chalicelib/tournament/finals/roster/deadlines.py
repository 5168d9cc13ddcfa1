"""What the passing of time does to a roster. Each rule may be applied late or twice."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice

from chalicelib.core.calendar import Calendar
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.roster.model import SEATS, Claim, Roster
from chalicelib.tournament.outages.questions import deadline_after
from chalicelib.tournament.outages.uptime import Outage
from chalicelib.tournament.players.accounts import Account

REMINDER_LEAD = timedelta(hours=12)
# Older ones are known by the cursor alone, so the roster stays small however many reserves say no.
ENDED_OFFERS_KEPT = 100


def invite(season: int, top: Sequence[str], calendar: Calendar, rules: Rules, now: datetime) -> Roster:
    return Roster(
        season=season,
        saturday=calendar.saturday(season),
        claims=tuple(
            Claim(player_id=player_id, place=place, state="invited", since=now)
            for place, player_id in enumerate(top, start=1)
        ),
        vote_closes_at=calendar.vote_closes_at(season),
        least_notice=timedelta(hours=rules.late_invitation_hours),
        reserves_left=len(top) == SEATS,
        outages_counted_until=now,
    )


def start_clocks(roster: Roster, told: Mapping[str, datetime]) -> Roster:
    """A deadline counts from the moment its player was told."""
    for claim in roster.untold:
        if (at := told.get(claim.player_id)) is None:
            continue
        if claim.invitee and at + roster.least_notice > roster.vote_closes_at:
            roster = roster.replace(vote_closes_at=at + roster.least_notice, vote_extended_at=at)
        roster = roster.with_claims(claim.replace(told_at=at))
    return roster


def give_time_back(roster: Roster, outage: Outage) -> Roster:
    """Move each running deadline by what the outage took of its last hours. No minute counts twice."""
    start = max(outage.start, roster.outages_counted_until or outage.start)
    if roster.locked or roster.waiting or start >= outage.end:
        return roster
    uncounted = Outage(start=start, end=outage.end)
    roster = roster.replace(outages_counted_until=outage.end)
    if roster.voting:
        return roster.replace(vote_closes_at=deadline_after(uncounted, roster.vote_closes_at))
    for offer in (claim for claim in roster.claims if claim.state == "offered" and claim.told_at):
        ends_at = roster.deadline_of(offer, outage.end)
        if (later := min(deadline_after(uncounted, ends_at), roster.locks_at)) > ends_at:
            roster = roster.with_claims(offer.replace(extended_to=later))
    return roster


def apply_flags(roster: Roster, accounts: Mapping[str, Account], now: datetime) -> Roster:
    """A flag suspends a vote until the vote closes, and from then to the lock it takes the seat."""
    closes_at = roster.vote_deadline(now)
    if roster.voting:
        counted_at = min(now, closes_at)
        roster = roster.with_claims(
            *(
                claim.replace(flagged=accounts[claim.player_id].flags.at(counted_at))
                for claim in roster.claims
            )
        )
    if roster.voting and (now < closes_at or _too_late(roster, now)):
        return roster
    # The lock's own instant is already after the lock.
    until = min(now, roster.locks_at - timedelta.resolution)

    def caught(claim: Claim) -> bool:
        flag = accounts[claim.player_id].flags
        return flag.at(until) or flag.during(min(max(closes_at, claim.since), until), until)

    return roster.with_claims(
        *(c.replace(state="removed", lost_to="flag") for c in roster.holders if caught(c))
    )


def apply_erasures(roster: Roster, accounts: Mapping[str, Account]) -> Roster:
    """An erased player counts as having declined. One who comes back during the vote may confirm again."""
    erased = {id_ for id_, each in accounts.items() if each.erased_at and each.erased_at < roster.locks_at}
    for claim in roster.claims:
        if claim.player_id in erased and roster.may_answer(claim):
            vote = None if roster.voting else claim.vote
            roster = roster.with_claims(claim.replace(state="declined", lost_to="erased", vote=vote))
        elif claim.lost_to == "erased" and roster.voting and claim.player_id not in erased:
            roster = roster.with_claims(claim.replace(lost_to=None))
    return roster


def enforce_deadlines(roster: Roster, now: datetime) -> Roster:
    """Close the vote, end the invitations and offers that have run out, and lock the roster when due."""
    if roster.locked:
        return roster
    if roster.voting:
        if _too_late(roster, now):
            return roster.replace(waiting=True)
        if now < roster.vote_deadline(now):
            return roster
        roster = roster.replace(hour=roster.leading_hour)
    overdue = [c for c in roster.claims if c.unanswered and roster.deadline_of(c, now) <= now]
    roster = roster.with_claims(*(claim.replace(state="expired") for claim in overdue))
    if now < roster.locks_at:
        return roster
    return roster.replace(locked_at=roster.locks_at, cancelled=not roster.holders)


def offer_to_first_reserves(roster: Roster, accounts: Mapping[str, Account], now: datetime) -> Roster:
    """One whose turn comes while they may not sit is passed over, like any reserve."""
    while roster.first_reserves and not (roster.voting or roster.locked) and len(roster.holders) < SEATS:
        first, *rest = roster.first_reserves
        offer = Claim(
            player_id=first.player_id, place=first.place, state="offered", since=now, reinstated_as="reserve"
        )
        roster = roster.replace(first_reserves=tuple(rest))
        if accounts[first.player_id].may_sit(now):
            roster = roster.with_claims(offer)
    return roster


def offer_free_seats(roster: Roster, reserves: Iterable[tuple[int, str]], now: datetime) -> Roster:
    """`reserves` are the unflagged places and players past the cursor. Only those needed are read."""
    free = SEATS - len(roster.holders)
    if roster.voting or roster.locked or not roster.reserves_left or not free:
        return roster
    known = {claim.player_id for claim in roster.claims}
    offers = [
        Claim(player_id=player_id, place=place, state="offered", since=now)
        for place, player_id in islice((r for r in reserves if r[1] not in known), free)
    ]
    reached = offers[-1].place if offers else roster.reached
    ended = [c for c in roster.claims if not c.holds_seat and SEATS < c.place <= reached]
    forgotten = {claim.player_id for claim in ended[:-ENDED_OFFERS_KEPT]}
    kept = tuple(claim for claim in roster.claims if claim.player_id not in forgotten)
    return roster.replace(claims=kept, reached=reached, reserves_left=len(offers) == free).with_claims(
        *offers
    )


def remind(roster: Roster, now: datetime) -> Roster:
    due = [claim for claim in roster.claims if (at := _reminder_at(roster, claim)) and at <= now]
    return roster.with_claims(*(claim.replace(reminded_of=roster.vote_closes_at) for claim in due))


def next_wake_up(roster: Roster, now: datetime) -> datetime | None:
    """The next reminder or deadline that is running."""
    if roster.locked or roster.waiting:
        return None
    offers = [roster.deadline_of(c, now) for c in roster.claims if c.state == "offered" and c.told_at]
    reminders = [_reminder_at(roster, claim) for claim in roster.claims]
    moments = [roster.vote_closes_at, roster.locks_at, *offers, *reminders]
    return min((at for at in moments if at and at > now), default=None)


def _too_late(roster: Roster, now: datetime) -> bool:
    return roster.waiting or roster.vote_deadline(now) > roster.locks_at


def _reminder_at(roster: Roster, claim: Claim) -> datetime | None:
    """One reminder for each firm deadline, and none on the heels of a late invitation or an extension."""
    at = roster.vote_closes_at - REMINDER_LEAD
    wanted = claim.state == "invited" and not claim.flagged and claim.reminded_of != roster.vote_closes_at
    firm = not roster.untold and not roster.waiting
    told_at = claim.told_at and max(claim.told_at, roster.vote_extended_at or claim.told_at)
    return at if wanted and firm and told_at and told_at + REMINDER_LEAD <= at else None
