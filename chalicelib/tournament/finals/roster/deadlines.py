"""What the passing of time does to a roster. Each rule may safely be applied late or twice."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice

from chalicelib.core.calendar import Calendar
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.roster.model import PROMPT_MAIL, SEATS, Claim, Roster
from chalicelib.tournament.outages.questions import deadline_after
from chalicelib.tournament.outages.uptime import Outage
from chalicelib.tournament.players.accounts import Eligibility

REMINDER_LEAD = timedelta(hours=12)
ENDED_OFFERS_KEPT = 100
"""Older offers are forgotten, so that the roster stays small however many reserves say no."""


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


def start_clocks(roster: Roster, told_at: Mapping[str, datetime]) -> Roster:
    """Note which players' mail has gone out. An invitation that went out late keeps the vote open longer."""
    for claim in roster.untold:
        if (at := told_at.get(claim.player_id)) is None:
            continue
        moves_by = at + roster.least_notice - roster.vote_closes_at
        if not claim.has_own_deadline and moves_by > timedelta():
            roster = roster.replace(vote_closes_at=at + roster.least_notice)
            if moves_by > PROMPT_MAIL:  # A smaller move is not worth a mail.
                roster = roster.replace(vote_extended_at=at)
        roster = roster.with_claims(claim.replace(told_at=at))
    return roster


def give_time_back(roster: Roster, outage: Outage) -> Roster:
    """Move each running deadline by what the outage took of its last hours. No minute counts twice."""
    start = max(outage.start, roster.outages_counted_until or outage.start)
    if start >= outage.end:
        return roster
    uncounted = Outage(start=start, end=outage.end)
    after = roster.replace(outages_counted_until=outage.end)
    if roster.voting:
        after = after.replace(vote_closes_at=deadline_after(uncounted, roster.vote_closes_at))
    for claim in roster.claims:
        if not (claim.unanswered and claim.has_own_deadline):
            continue
        ends_at = roster.deadline_of(claim, outage.end)
        is_running = claim.told_at or ends_at >= roster.noon  # The lock ends even an offer with unsent mail.
        later = min(deadline_after(uncounted, ends_at), roster.latest_lock)
        if is_running and later > after.deadline_of(claim, outage.end):
            after = after.with_claims(claim.replace(extended_to=later))
    return after


def apply_flags(roster: Roster, accounts: Mapping[str, Eligibility], now: datetime) -> Roster:
    """During the vote, a flag suspends the player's vote. From then to the lock, it takes their seat."""
    closes_at = roster.vote_deadline(now)
    if roster.voting:
        counted_at = min(now, closes_at)
        roster = roster.with_claims(
            *(
                claim.replace(flagged=accounts[claim.player_id].flags.at(counted_at))
                for claim in roster.claims
            )
        )
    if roster.voting and (now < closes_at or _vote_would_pass_noon(roster, now)):
        return roster
    until = min(now, roster.locks_at - timedelta.resolution)  # The last instant before the lock.

    def caught(claim: Claim) -> bool:
        flag = accounts[claim.player_id].flags
        return flag.at(until) or flag.during(min(max(closes_at, claim.since), until), until)

    return roster.with_claims(
        *(c.replace(state="removed", lost_to="flag") for c in roster.holders if caught(c))
    )


def apply_erasures(roster: Roster, accounts: Mapping[str, Eligibility]) -> Roster:
    """An erased player counts as having declined. One who comes back during the vote may confirm again."""
    erased = {id_ for id_, each in accounts.items() if each.erased_at and each.erased_at < roster.locks_at}
    for claim in roster.claims:
        if claim.player_id in erased and roster.may_answer(claim):
            vote = None if roster.voting else claim.vote
            roster = roster.with_claims(claim.replace(state="declined", lost_to="erased", vote=vote))
        elif (
            claim.lost_to == "erased"
            and roster.voting
            and roster.free_seats
            and claim.player_id not in erased
        ):
            roster = roster.with_claims(claim.replace(lost_to=None))
    return roster


def enforce_deadlines(roster: Roster, now: datetime) -> Roster:
    """Close the vote, end the invitations and offers that have run out, and lock the roster when due."""
    if roster.locked:
        return roster
    if roster.voting:
        if _vote_would_pass_noon(roster, now):
            return roster.replace(waiting=True)
        if now < roster.vote_deadline(now):
            return roster
        roster = roster.replace(hour=roster.leading_hour)
    overdue = [c for c in roster.claims if c.unanswered and roster.deadline_of(c, now) <= now]
    roster = roster.with_claims(*(claim.replace(state="expired") for claim in overdue))
    if now < roster.locks_at:
        return roster
    waited_until = max([roster.noon, *(claim.extended_to for claim in roster.claims if claim.extended_to)])
    return roster.replace(locked_at=min(now, waited_until), cancelled=not roster.holders)


def seat_first_reserves(roster: Roster, accounts: Mapping[str, Eligibility], now: datetime) -> Roster:
    """Give each free seat to the player who was reinstated first: during the vote as an invitation."""
    while roster.first_reserves and roster.free_seats and roster.makes_offers(now):
        first, *rest = roster.first_reserves
        roster, account = roster.replace(first_reserves=tuple(rest)), accounts[first.player_id]
        claim = Claim(player_id=first.player_id, place=first.place, state="offered", since=now)
        if roster.voting and not account.erased_at:
            roster = roster.with_claims(
                claim.replace(state="invited", reinstated_as="invitee", invited_late=True)
            )
        elif account.may_sit(now):
            roster = roster.with_claims(claim.replace(reinstated_as="reserve"))
        elif not account.erased_at:  # They were told that they are in line, so they must hear why not.
            roster = roster.with_claims(
                claim.replace(state="removed", lost_to="flag", reinstated_as="reserve")
            )
    return roster


def offer_free_seats(roster: Roster, reserves: Iterable[tuple[int, str]], now: datetime) -> Roster:
    """`reserves` gives the place and id of each reserve who is next in line. Only those needed are read."""
    free = roster.free_seats
    if roster.voting or not (free and roster.reserves_left and roster.makes_offers(now)):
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
    """Return the time of the next reminder or deadline."""
    if roster.locked or roster.waiting:
        return None
    own_deadlines = [
        roster.deadline_of(c, now) for c in roster.claims if c.unanswered and c.told_at and c.has_own_deadline
    ]
    reminders = [_reminder_at(roster, claim) for claim in roster.claims]
    moments = [roster.vote_closes_at, roster.locks_at, *own_deadlines, *reminders]
    return min((at for at in moments if at and at > now), default=None)


def _vote_would_pass_noon(roster: Roster, now: datetime) -> bool:
    return roster.waiting or roster.vote_deadline(now) > roster.noon


def _reminder_at(roster: Roster, claim: Claim) -> datetime | None:
    """An invitee gets one reminder for each deadline, but none soon after another mail about it."""
    if claim.state != "invited" or claim.flagged or claim.reminded_of == roster.vote_closes_at:
        return None
    if claim.told_at is None or roster.vote_waits_for_mail or roster.waiting:
        return None
    last_told_at = max(claim.told_at, roster.vote_extended_at or claim.told_at)
    at = roster.vote_closes_at - REMINDER_LEAD
    return at if last_told_at + REMINDER_LEAD <= at else None
