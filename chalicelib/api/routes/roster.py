"""The public roster, and a player's own seat."""

from datetime import date, datetime
from typing import Literal

from chalicelib.api.routing import Call, Routes
from chalicelib.core.seasons import SEASON_ERRORS, named_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.core.values import Value
from chalicelib.tournament.finals import service
from chalicelib.tournament.finals.outlook import as_shown
from chalicelib.tournament.finals.roster.answers import (
    CONFIRM_ERRORS,
    DECLINE_ERRORS,
    NOW_FINAL,
    RosterStatus,
)
from chalicelib.tournament.finals.roster.model import HOURS, SEATS, Roster
from chalicelib.tournament.finals.store import load_roster_or_plan
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.anchors import with_anchors

routes = Routes(__name__, tag="roster")


class RosterSeat(Badged):
    player_id: str | None = None
    name: str | None = None
    season_place: int | None = None
    bot: bool = False
    state: Literal["invited", "offered", "confirmed", "empty"] = "empty"
    """A bot's seat is `confirmed`."""


class PublicRoster(Value):
    season: int
    saturday: date
    locks_at: datetime
    hour: int | None = None
    """The start on both days, in Bucharest. Null until the vote closes."""
    votes: dict[int, int] = dict.fromkeys(HOURS, 0)
    """How many have voted for each hour."""
    locked: bool = False
    cancelled: bool = False
    on_hold: bool = False
    """The vote could not close before the lock, so the weekend awaits a new date."""
    seats: list[RosterSeat] = [RosterSeat()] * SEATS
    """Always 18: players in season order, then bots or empty seats."""


class Confirmation(Value):
    hour: Literal[17, 18, 19] | None = None
    """An invitee's vote for the start, in Bucharest. A reserve leaves it out."""


class Declining(Value):
    unless_final: bool = False
    """Refuse with `now_final` if the vote has closed, so that the player can be warned first."""


DECLINE_EVEN_IF_FINAL = Declining()


@routes.add("GET /v1/seasons/{n}/roster", refusals=SEASON_ERRORS, max_age=5)
def get_roster(call: Call, n: str) -> PublicRoster:
    """Who holds each of the 18 seats. All are empty until the invitations go out."""
    system = call.system
    season = named_season(system, n, current_is_previous=True)
    finals = as_shown(system, load_roster_or_plan(system, season))
    roster = finals.roster
    if roster is None:
        return PublicRoster(
            season=season, saturday=finals.saturday, locks_at=finals.locks_at, cancelled=finals.cancelled
        )
    public = PublicRoster(
        season=season,
        saturday=roster.saturday,
        locks_at=roster.locks_at,
        hour=roster.hour,
        votes=roster.votes,
        locked=roster.locked,
        cancelled=roster.cancelled,
        on_hold=roster.waiting,
        seats=_seats(system, roster),
    )
    return with_anchors(system, public)


@routes.add("PUT /v1/seasons/{n}/seat", who="player", refusals=(*SEASON_ERRORS, *CONFIRM_ERRORS))
def take_seat(call: Call, n: str, body: Confirmation) -> RosterStatus:
    """Confirm an invitation and vote, change the vote, or take an offered seat. Safe to repeat."""
    season = named_season(call.system, n, current_is_previous=True)
    return transact(call.system, service.confirm, season, call.player, body.hour)


@routes.add(
    "DELETE /v1/seasons/{n}/seat", who="player", refusals=(*SEASON_ERRORS, *DECLINE_ERRORS, NOW_FINAL)
)
def decline_seat(call: Call, n: str, query: Declining = DECLINE_EVEN_IF_FINAL) -> RosterStatus:
    """Decline. An invitee may confirm again until the vote closes; after that it is for good."""
    season = named_season(call.system, n, current_is_previous=True)
    return transact(call.system, service.decline, season, call.player, unless_final=query.unless_final)


def _seats(system: System, roster: Roster) -> list[RosterSeat]:
    holders = [claim for claim in roster.holders if not (roster.locked and claim.unanswered)]
    profiles = profiles_of(system, [claim.player_id for claim in holders], cached=True)
    seats = [
        RosterSeat(player_id=c.player_id, **profiles[c.player_id].public, season_place=c.place, state=c.state)
        for c in holders
    ]
    if roster.locked and not roster.cancelled:
        seats += [
            RosterSeat(player_id=e.player_id, bot=True, state="confirmed") for e in roster.entrants if e.bot
        ]
    return seats + [RosterSeat()] * (SEATS - len(seats))
