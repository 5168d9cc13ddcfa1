"""The stored roster. Every change first catches up with the clock, and carries what it owes."""

from collections.abc import Callable, Iterator
from datetime import datetime

from chalicelib.core.aws.store import Key, Write, parse_if_found, unchanged
from chalicelib.core.calendar import format_time
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.core.uptime import note_effect, uptime_of
from chalicelib.tournament.outbox.mail import mail_id, records_of
from chalicelib.tournament.players.accounts import accounts_of
from chalicelib.tournament.qualifying.service import final_order
from chalicelib.tournament.roster import deadlines
from chalicelib.tournament.roster.answers import NO_ROSTER
from chalicelib.tournament.roster.model import SEATS, Roster
from chalicelib.tournament.roster.plan import Plan, plan_key
from chalicelib.tournament.situation.model import Finals
from chalicelib.tournament.situation.news import call_to_answer, owed_for

Act = Callable[[Roster, datetime], Roster]


def roster_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "ROSTER")


def load_roster(system: System, season: int) -> Roster | None:
    return system.store.load(roster_key(season), Roster)


def change_roster(
    system: System,
    season: int,
    act: Act | None = None,
    *,
    first: Roster | None = None,
    by_player: bool = False,
) -> Roster:
    """Enforce what is due, apply `act`, and offer the seats that are then free: all in one write."""

    def decide(stored: Roster | None) -> tuple[Roster, list[Write]]:
        now = system.now()
        roster, guards = (stored, []) if stored else _as_planned(system, season, first, now)
        before, effects = _caught_up(system, roster, now, acting=act is not None, by_player=by_player)
        roster = act(before, now) if act else before
        if by_player and roster != before:
            # Or the last untold invitee's answer would take back a deadline on show.
            roster = roster.replace(vote_closes_at=max(roster.vote_closes_at, before.vote_deadline(now)))
        roster = deadlines.offer_to_first_reserves(
            roster, lambda id_: accounts_of(system, [id_])[id_].may_sit(now), now
        )
        roster = deadlines.offer_free_seats(roster, _reserves(system, roster, now), now)
        roster = deadlines.remind(roster, now)
        return roster, [*owed_by(stored, roster, now), *effects, *guards]

    return system.store.change(roster_key(season), Roster, decide)


def current_roster(system: System, season: int) -> Roster | None:
    """As an operator's change would find it. Nothing is stored."""
    stored = load_roster(system, season)
    return stored and _caught_up(system, stored, system.now(), acting=True, by_player=False)[0]


def owed_by(before: Roster | None, after: Roster, now: datetime) -> list[Write]:
    return owed_for(Finals(before, None), Finals(after, None), now)


def _as_planned(
    system: System, season: int, first: Roster | None, now: datetime
) -> tuple[Roster, list[Write]]:
    if first is None:
        raise NO_ROSTER(f"Season {season}'s invitations have not gone out yet.")
    item = system.store.get(plan_key(season))
    plan = parse_if_found(Plan, item) or Plan()
    return plan.applied_to(first, calendar_of(system), now), [unchanged(plan_key(season), item)]


def _caught_up(
    system: System, roster: Roster, now: datetime, *, acting: bool, by_player: bool
) -> tuple[Roster, list[Write]]:
    """A deadline passes only once we are known to have been up at it. A player's request shows that too.

    An outage is counted when it ends, or before that if somebody acts or the roster locks in it.
    """
    if roster.locked or roster.waiting:
        return roster, []
    uptime = uptime_of(system)
    roster, effects = deadlines.start_clocks(roster, _told(system, roster)), []
    at_the_lock = now >= roster.locks_at and not roster.voting
    for outage in uptime.outages(now) if acting or at_the_lock else uptime.past_outages:
        before, roster = roster, deadlines.give_time_back(roster, outage)
        if moved := _moved(before, roster, now):
            effects.append(note_effect(outage, f"roster-{roster.season}", moved))
            if roster.voting and outage in uptime.past_outages:
                roster = roster.replace(vote_extended_at=now, moved_by="outage")
    settled = by_player or at_the_lock or (acting and uptime.ongoing(now))
    moment = now if settled else min(now, uptime.up_at)
    accounts = accounts_of(
        system, [c.player_id for c in (roster.claims if roster.voting else roster.holders)]
    )
    erased = [id_ for id_, each in accounts.items() if each.erased_at and each.erased_at < roster.locks_at]
    roster = deadlines.apply_erasures(roster, erased)
    roster = deadlines.apply_flags(roster, {id_: each.flags for id_, each in accounts.items()}, moment)
    return deadlines.as_of(roster, moment), effects


def _moved(before: Roster, after: Roster, now: datetime) -> str:
    offers = (claim for claim in after.claims if claim not in before.claims)
    moved = [
        f"The offer to place {c.place} ends on {format_time(after.deadline_of(c, now))}." for c in offers
    ]
    if after.vote_closes_at > after.locks_at >= before.vote_closes_at:
        moved.append(f"Season {after.season}'s vote would pass the lock, and waits for an operator.")
    elif after.vote_closes_at != before.vote_closes_at:
        moved.append(f"Season {after.season}'s vote closes on {format_time(after.vote_closes_at)}.")
    return " ".join(moved)


def _told(system: System, roster: Roster) -> dict[str, datetime]:
    """A mail that can never arrive counts too: a bad address holds nobody up, and the banner shows."""
    calls = (call_to_answer(roster, claim) for claim in roster.untold)
    mails = records_of(system, (mail_id(kind, roster.season, who, occasion) for kind, who, occasion in calls))
    return {mail.player_id: mail.done_at for mail in mails.values() if mail.done_at}


def _reserves(system: System, roster: Roster, now: datetime) -> Iterator[tuple[int, str]]:
    passed = roster.reached
    while page := final_order(system, roster.season, passed, 2 * SEATS):
        accounts = accounts_of(system, page)
        for place, player_id in enumerate(page, start=passed + 1):
            if accounts[player_id].may_sit(now):
                yield place, player_id
        passed += len(page)
