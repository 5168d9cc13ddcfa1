"""The roster's use cases: the wake-up, players' replies and operators' changes."""

from datetime import date, datetime

from chalicelib.core.agenda import Step
from chalicelib.core.aws.store import Write, parse, save
from chalicelib.core.seasons import calendar_of, invitations_at, rules_of
from chalicelib.core.system import System
from chalicelib.tournament.qualifying.service import final_at, final_order, final_place
from chalicelib.tournament.roster import amendments, answers, deadlines
from chalicelib.tournament.roster.answers import Seat, seat_of
from chalicelib.tournament.roster.model import SEATS, Roster
from chalicelib.tournament.roster.store import change_roster, current_roster, load_roster, owed_by, roster_key


def advance(system: System, season: int) -> None:
    if system.now() < invitations_at(system, season):
        return
    roster = load_roster(system, season)
    if roster is None:
        top = final_order(system, season, 0, SEATS)
        if top is None:
            return
        roster = deadlines.invite(season, top, calendar_of(system), rules_of(system, season), system.now())
    if roster.locked:
        return
    if when := deadlines.next_wake_up(change_roster(system, season, first=roster), system.now()):
        system.wake_at(when)


def agenda(system: System, season: int) -> list[Step]:
    calendar, roster = calendar_of(system), load_roster(system, season)
    due_at = invitations_at(system, season) if roster else final_at(system, season)
    invite = Step("invite the top 18", due_at, done=roster is not None)
    if roster is None:
        return [
            invite,
            Step("close the vote", calendar.vote_closes_at(season), done=False),
            Step("lock the roster", calendar.lock_at(season), done=False),
        ]
    if roster.waiting:
        due_at = roster.locks_at - roster.least_notice
        return [
            invite,
            Step("postpone or cancel: the vote would pass the lock", due_at, done=False),
        ]
    now = system.now()
    offers = [claim for claim in roster.claims if claim.state == "offered" and not roster.locked]
    return [
        invite,
        Step("close the vote", roster.vote_deadline(now), done=not roster.voting),
        *(Step(f"end the offer to place {c.place}", roster.deadline_of(c, now), done=False) for c in offers),
        Step("lock the roster", roster.locks_at, done=roster.locked),
    ]


def confirm(system: System, season: int, player_id: str, hour: int | None = None) -> Seat:
    roster = change_roster(
        system, season, lambda roster, now: answers.confirm(roster, player_id, hour), by_player=True
    )
    return seat_of(roster, player_id, system.now())


def decline(system: System, season: int, player_id: str) -> Seat:
    roster = change_roster(
        system, season, lambda roster, now: answers.decline(roster, player_id), by_player=True
    )
    return seat_of(roster, player_id, system.now())


def extend_deadline(system: System, season: int, to: datetime, player_id: str | None = None) -> None:
    """Move the vote's close, or with `player_id` the end of that reserve's offer."""
    change_roster(system, season, lambda roster, now: amendments.extend_deadline(roster, to, player_id, now))


def withdraw(system: System, season: int, player_id: str) -> None:
    place = final_place(system, season, player_id)
    change_roster(system, season, lambda roster, now: amendments.withdraw(roster, player_id, place, now))


def postpone(system: System, season: int, saturday: date) -> None:
    calendar = calendar_of(system)
    change_roster(system, season, lambda roster, now: amendments.postpone(roster, saturday, calendar, now))


def cancel(system: System, season: int) -> None:
    change_roster(system, season, amendments.cancel)


def writes_after_lock(
    system: System, season: int, *, saturday: date | None = None, cancelled: bool = False
) -> list[Write]:
    """For the transaction that moves or cancels a weekend after the lock: the roster follows, and tells."""
    item = system.store.get(roster_key(season))
    assert item is not None, "a weekend is made from a roster"
    before = parse(Roster, item)
    after = before if before.locked else current_roster(system, season) or before
    after = after.but(saturday=saturday, postponed=True) if saturday else after
    after = after.but(cancelled=cancelled or before.cancelled)
    return [save(roster_key(season), after, item), *owed_by(before, after, system.now())]
