"""The roster's use cases: the wake-up, players' replies and operators' changes."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from chalicelib.core.agenda import Step
from chalicelib.core.aws.store import Write, parse, save
from chalicelib.core.calendar import LOCK_HOUR, VOTE_CLOSES_HOUR, bucharest
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.seasons import calendar_of, invitations_at, rules_of
from chalicelib.core.system import System
from chalicelib.tournament.players.accounts import accounts_of
from chalicelib.tournament.qualifying.service import final_at, final_count, final_order, final_place
from chalicelib.tournament.roster import amendments, answers, deadlines
from chalicelib.tournament.roster.answers import Seat, seat_of
from chalicelib.tournament.roster.model import SEATS, Cause, Roster
from chalicelib.tournament.roster.plan import change_plan, load_plan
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
        plan = load_plan(system, season)
        if plan.cancelled:
            return [Step("invite nobody: the finals are cancelled", due_at, done=False)]
        saturday = plan.saturday or calendar.saturday(season)
        return [
            invite,
            Step("close the vote", bucharest(saturday - timedelta(days=3), VOTE_CLOSES_HOUR), done=False),
            Step("lock the roster", bucharest(saturday, LOCK_HOUR), done=False),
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


def decline(system: System, season: int, player_id: str, *, unless_final: bool = False) -> Seat:
    roster = change_roster(
        system,
        season,
        lambda roster, now: answers.decline(roster, player_id, unless_final=unless_final),
        by_player=True,
    )
    return seat_of(roster, player_id, system.now())


def extend_deadline(system: System, season: int, to: datetime, player_id: str | None = None) -> None:
    """Move the vote's close, or with `player_id` the end of that reserve's offer."""
    change_roster(system, season, lambda roster, now: amendments.extend_deadline(roster, to, player_id, now))


def withdraw(system: System, season: int, player_id: str) -> None:
    place = final_place(system, season, player_id)
    change_roster(system, season, lambda roster, now: amendments.withdraw(roster, player_id, place, now))


def reinstate(system: System, season: int, player_id: str) -> None:
    account, place = accounts_of(system, [player_id])[player_id], final_place(system, season, player_id)
    if not (place or account.known):
        raise NotFound("no_such_player", "The game has told us of no player with that id.")
    if account.erased_at:
        raise NotNow("erased", "That player stands erased.")
    if account.flags.at(system.now()):
        raise NotNow("flagged", "That player is flagged. Void or lift the flag first.")
    place = place or max(final_count(system, season), SEATS) + 1
    change_roster(system, season, lambda roster, now: amendments.reinstate(roster, player_id, place, now))


def postpone(system: System, season: int, saturday: date) -> None:
    calendar = calendar_of(system)
    if not change_plan(
        system, season, roster_key(season), lambda plan: plan.postponed(saturday, season, calendar)
    ):
        change_roster(
            system, season, lambda roster, now: amendments.postpone(roster, saturday, calendar, now)
        )


def cancel(system: System, season: int) -> None:
    if not change_plan(system, season, roster_key(season), lambda plan: plan.replace(cancelled=True)):
        change_roster(system, season, amendments.cancel)


def writes_after_lock(
    system: System,
    season: int,
    *,
    saturday: date | None = None,
    cancelled: bool = False,
    moved_by: Cause = "operator",
    tell: Callable[[Roster, Roster, datetime], list[Write]] = owed_by,
) -> list[Write]:
    """For the transaction that changes a weekend: the roster follows it, and the players are told."""
    item = system.store.get(roster_key(season))
    assert item is not None, "a weekend is made from a roster"
    before = parse(Roster, item)
    after = before if before.locked else current_roster(system, season) or before
    if saturday and saturday != after.saturday:
        after = after.replace(saturday=saturday, postponed=True, moved_by=moved_by)
    after = after.replace(cancelled=cancelled or after.cancelled)
    return [*[save(roster_key(season), after, item)] * (after != before), *tell(before, after, system.now())]
