"""Brings the finals up to a moment: it does everything that is due, however late or often it is called."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from chalicelib.core.calendar import format_time
from chalicelib.core.errors import NotNow
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.roster import deadlines
from chalicelib.tournament.finals.roster.model import Roster
from chalicelib.tournament.finals.scheduling import cancel, postpone
from chalicelib.tournament.finals.weekend.transitions import begin_weekend
from chalicelib.tournament.outages.questions import latest_proven_moment
from chalicelib.tournament.outages.uptime import OutageEffect, Uptime
from chalicelib.tournament.players.accounts import Eligibility

Actor = Literal["schedule", "operator", "player"]
"""Who is acting on the finals. A player's request proves that we are up, and a sweep does not."""


@dataclass(frozen=True)
class Facts:
    """What an open roster depends on. A screen leaves out the facts that are too costly to read for a crowd,
    and then nothing is concluded from them.
    """

    uptime: Uptime
    told_at: Mapping[str, datetime] = field(default_factory=dict)
    """By player, when the mail that asks for their answer went out."""
    accounts: Mapping[str, Eligibility] | None = None
    """By player, for everyone on the roster who can still lose or get a seat."""
    reserves: Iterable[tuple[int, str]] = ()
    """The place and id of each reserve who may take a seat and has had no turn yet, in order."""


def invite(finals: Finals, top: Sequence[str], rules: Rules, now: datetime) -> Finals:
    """Make the roster from the top of the final standings, and apply the plan to it."""
    plan = finals.plan
    invitees = () if plan.cancelled else top
    finals = finals.with_roster(deadlines.invite(finals.season, invitees, finals.calendar, rules, now))
    if plan.cancelled:
        return cancel(finals, now)
    if plan.saturday:
        with suppress(NotNow):  # It is too late even for that weekend, so the roster waits for an operator.
            return postpone(finals, plan.saturday, now)
    return finals


def catch_up(finals: Finals, facts: Facts, now: datetime, actor: Actor) -> tuple[Finals, list[OutageEffect]]:
    """Enforce deadlines and flags, offer the free seats, and begin the weekend once the roster is locked."""
    if finals.roster is None or finals.weekend:
        return finals, []
    roster, effects = finals.roster, list[OutageEffect]()
    if not (roster.locked or roster.waiting):
        roster = deadlines.start_clocks(roster, facts.told_at)
        roster, effects = _give_back_outages(roster, facts.uptime, now, actor)
        moment = _moment_to_enforce(roster, facts.uptime, now, actor)
        if facts.accounts is not None:
            roster = deadlines.apply_erasures(roster, facts.accounts)
            roster = deadlines.apply_flags(roster, facts.accounts, moment)
        roster = deadlines.enforce_deadlines(roster, moment)
    if facts.accounts is not None:
        roster = deadlines.seat_first_reserves(roster, facts.accounts, now)
        roster = deadlines.offer_free_seats(roster, facts.reserves, now)
    finals = finals.with_roster(deadlines.remind(roster, now))
    return finals.with_weekend(begin_weekend(roster, now)) if roster.locked else finals, effects


def _give_back_outages(
    roster: Roster, uptime: Uptime, now: datetime, actor: Actor
) -> tuple[Roster, list[OutageEffect]]:
    """A sweep counts an outage once it has ended, so that players are told the new deadline once."""
    must_count_ongoing = actor != "schedule" or roster.must_lock(now)
    effects = []
    for outage in uptime.outages(now) if must_count_ongoing else uptime.past_outages:
        before, roster = roster, deadlines.give_time_back(roster, outage)
        if moved := _describe_moved_deadlines(before, roster, now):
            effects.append(OutageEffect(outage, f"roster-{roster.season}", moved))
            if roster.voting and outage in uptime.past_outages:
                roster = roster.replace(vote_extended_at=now, moved_by="outage")
    return roster, effects


def _moment_to_enforce(roster: Roster, uptime: Uptime, now: datetime, actor: Actor) -> datetime:
    """A deadline passes only if we were up at it, or if the outage at it has just been given back."""
    if actor == "player" or roster.must_lock(now) or (actor == "operator" and uptime.ongoing(now)):
        return now
    return latest_proven_moment(uptime, now)


def _describe_moved_deadlines(before: Roster, after: Roster, now: datetime) -> str:
    moved = [
        f"The offer to place {claim.place} ends on {format_time(after.deadline_of(claim, now))}."
        for claim in after.claims
        if claim not in before.claims
    ]
    if after.vote_closes_at > after.noon >= before.vote_closes_at:
        moved.append(f"Season {after.season}'s vote would pass the lock, and waits for an operator.")
    elif after.vote_closes_at != before.vote_closes_at:
        moved.append(f"Season {after.season}'s vote closes on {format_time(after.vote_closes_at)}.")
    return " ".join(moved)
