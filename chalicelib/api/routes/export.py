"""The host's export of one player, for a player who asks for their data."""

from datetime import datetime
from typing import Any

from pydantic import Field

from chalicelib.api.routing import Call, Routes
from chalicelib.core.errors import BAD_CURSOR
from chalicelib.core.events import as_json
from chalicelib.core.values import Value
from chalicelib.tournament.player_data.service import NOT_LISTED, PlayerData
from chalicelib.tournament.players.profiles import Profile
from chalicelib.tournament.practice import practice_histories

routes = Routes(__name__, tag="players")

EVENTS_A_PAGE = 1000
OWN_STANDING = {"season", "final", "place", "points", "best_week", "challenge_days", "coins", "weeks"}

Rows = list[dict[str, Any]]


class ExportPage(Value):
    limit: int = Field(EVENTS_A_PAGE, ge=1, le=EVENTS_A_PAGE)
    """The most events to give."""
    cursor: str | None = Field(None, max_length=1000)
    """The `next` of the page before."""


class PlayerExport(Value):
    """The rows are for people to read, and may gain fields."""

    player_id: str
    profile: Profile
    profile_history: Rows
    """Each value that is still kept, with the event that gave it."""
    erased_at: datetime | None
    events: Rows
    """The latest first, each with `counted` and `why_not`. Only this list is paged."""
    standings: Rows
    seats: Rows
    tables: Rows
    """Their cards and moves are in each season's record."""
    practice: Rows
    mails: Rows
    awards: Rows
    rewards: Rows
    operator_changes: Rows
    not_listed: str
    """What is stored but cannot be found by player."""
    next: str | None


@routes.add("GET /v1/players/{id}/export", who="host", refusals=(BAD_CURSOR,))
def export_player(call: Call, id: str, query: ExportPage) -> PlayerExport:
    """All that is stored about a player, and nothing about any other. An unknown id has empty lists."""
    player_data = PlayerData(call.system, id)
    history, (events, cursor) = player_data.history, player_data.ledger.page(query.limit, query.cursor)
    judged = ((event, player_data.ledger.why_not_counted(event)) for event in events)
    return PlayerExport(
        player_id=id,
        profile=history.profile,
        profile_history=[
            {"field": field, **each._asdict()} for field, given in history.given.items() for each in given
        ],
        erased_at=history.erased_at,
        events=[as_json(event) | {"counted": why is None, "why_not": why} for event, why in judged],
        standings=[
            player_data.standing(n).model_dump(include=OWN_STANDING) for n in player_data.seasons_played
        ],
        seats=[{"season": roster.season, **claim.model_dump()} for roster, claim in player_data.claims],
        tables=[
            {"season": n, "round": each.number, "table_id": table.id} for n, each, table in player_data.tables
        ],
        practice=[each.model_dump() for each in practice_histories(call.system, [id]).values()],
        mails=[{"id": mail.id, **mail.model_dump(exclude={"sender"})} for mail in player_data.mails],
        awards=[award.model_dump() for award in player_data.awards],
        rewards=[{"id": reward, "acknowledged_at": at} for reward, at in player_data.payments.items()],
        operator_changes=[
            {"at": each["at"], "effect": each["effect"], "reason": each["request"]["reason"]}
            for each in player_data.changes
        ],
        not_listed=NOT_LISTED,
        next=cursor,
    )
