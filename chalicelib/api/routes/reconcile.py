"""What `masters reconcile` asks, to compare the game's own export with what we have counted."""

from datetime import date, datetime
from typing import Any

from pydantic import Field

from chalicelib.api.routing import Call, Routes
from chalicelib.core.events import Id
from chalicelib.core.seasons import SEASON_ERRORS, calendar_of, named_season, rules_of
from chalicelib.core.values import Value
from chalicelib.tournament.finals.service import can_be_corrected
from chalicelib.tournament.player_data.comparison import (
    checksum,
    compared_form,
    counted_events,
    uncounted_events,
)
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.qualifying.game_rankings import game_rankings
from chalicelib.tournament.qualifying.published import head_of

routes = Routes(__name__, tag="intake")

PLAYERS_AT_ONCE = 100
EVENTS_AT_ONCE = 10_000
"""A reply stops after the player who takes it past this many events, so that it stays quick and small."""


class GameRankingRow(Value):
    week: int
    player_id: str
    coins: int
    reached_at: datetime


class Basis(Value):
    """All that a season's standings depend on, apart from the events."""

    first_monday: date
    week_points: list[int]
    challenge_place_points: list[int]
    challenge_winning_sum: int
    final: bool
    correctable: bool
    """The standings are final, and an operator can still correct them."""
    flags_as_of: datetime
    game_weeks: list[int]
    """The weeks for which the game has sent its own ranking."""
    game_rankings: list[GameRankingRow]
    """Those rankings, each with its best player first."""


class PlayerChecksum(Value):
    player_id: Id
    checksum: str
    """Of the events that the caller expects us to have counted. An empty one asks for our events."""


class Checksums(Value):
    players: list[PlayerChecksum] = Field(max_length=PLAYERS_AT_ONCE)


class PlayerEvents(Value):
    player_id: str
    counted: list[dict[str, Any]]
    """Their prizes and Challenge events of the season, and their flags of any date."""
    voided: list[str]
    late: list[str]


class Differences(Value):
    compared: int
    """How many of the players were compared, from the first on. Send the others again."""
    players: list[PlayerEvents]
    """Those whose checksum is not ours."""


@routes.add("GET /v1/seasons/{n}/basis", who="host", refusals=SEASON_ERRORS)
def get_basis(call: Call, n: str) -> Basis:
    """The calendar, rules and game's rankings by which a season is ranked. `masters reconcile` uses it."""
    system, season = call.system, named_season(call.system, n, current_is_previous=False)
    rules, head, rankings = rules_of(system, season), head_of(system, season), game_rankings(system, season)
    return Basis(
        first_monday=calendar_of(system).first_monday,
        week_points=list(rules.week_points),
        challenge_place_points=list(rules.challenge_place_points),
        challenge_winning_sum=rules.challenge_winning_sum,
        final=head.final,
        correctable=can_be_corrected(system, season),
        flags_as_of=head.as_of if head.final else system.now(),
        game_weeks=sorted(rankings),
        game_rankings=[
            GameRankingRow(week=week, **row._asdict())
            for week in sorted(rankings)
            for row in rankings[week].rows
        ],
    )


@routes.add("POST /v1/seasons/{n}/comparison", who="host", refusals=SEASON_ERRORS)
def compare_players(call: Call, n: str, body: Checksums) -> Differences:
    """Our events for each player whose checksum differs. It changes nothing. `masters reconcile` uses it."""
    system, season = call.system, named_season(call.system, n, current_is_previous=False)
    flags = flags_of(system, (player.player_id for player in body.players))
    differing, compared, events_read = [], 0, 0
    for player in body.players:
        if events_read > EVENTS_AT_ONCE:
            break
        player_id = player.player_id
        events = counted_events(system, season, player_id, flags[player_id])
        compared, events_read = compared + 1, events_read + len(events)
        if checksum(events) != player.checksum:
            voided, late = uncounted_events(system, player_id)
            counted = [compared_form(event) for event in events]
            differing.append(PlayerEvents(player_id=player_id, counted=counted, voided=voided, late=late))
    return Differences(compared=compared, players=differing)
