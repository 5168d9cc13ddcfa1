"""Practice: who may play a few deals against bots and when, and how their tables are cleared away."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.calendar import day_of
from chalicelib.core.errors import Error, NotNow, NotYours
from chalicelib.core.formats import PRACTICE_PREFIX
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.core.values import Document
from chalicelib.tables.practice import (
    PracticeTable,
    delete_practice_table,
    listing_key,
    open_practice_table,
    practice_tables,
)
from chalicelib.tables.service import close_table, load_table
from chalicelib.tables.table import Table
from chalicelib.tournament.finals.outlook import load_outlook
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.store import recent_weekends
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.workflow.engine_scaling import plays_within

PRACTISING_STATES = ("invited", "offered", "confirmed", "playing", "out")
"""A finalist who is out keeps their seat on the roster, so they may practise until the finals end."""
GAMES_A_DAY = 10
BREAK_BEFORE_A_ROUND = timedelta(minutes=15)
IDLE_AFTER = timedelta(minutes=10)
"""When nothing has happened at a table for this long, it is closed, or deleted if it has ended.

Until then it keeps the engine running, so the player's next game starts at once.
"""

NOT_A_FINALIST = Error(NotYours, "not_a_finalist", "Practice needs an invitation, an offer or a seat.")
ROUND_IS_NEAR = Error(
    NotNow, "round_is_near", "There is no practice from 15 minutes before a round of yours until it ends."
)
PRACTICE_LIMIT = Error(
    NotNow, "practice_limit", f"A player gets {GAMES_A_DAY} practice games a day, by Bucharest's clock."
)
PRACTICE_ERRORS = (NOT_A_FINALIST, ROUND_IS_NEAR, PRACTICE_LIMIT)


class PracticeHistory(Document):
    """All that is kept of a player's practice."""

    table_id: str
    """Their latest table, which may have been deleted."""
    day: date
    games_that_day: int
    sat_down_at: datetime | None = None
    """When the latest table at which they really sat down was opened."""


def history_key(player_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", "PRACTICE")


def practice_histories(system: System, player_ids: Iterable[str]) -> dict[str, PracticeHistory]:
    """By player. Those who have never asked for a table are left out."""
    players = {history_key(player_id): player_id for player_id in player_ids}
    items = system.store.get_many(players)
    return {players[key]: parse(PracticeHistory, item) for key, item in items.items()}


def may_practise(situation: Situation) -> bool:
    """Whether to offer practice. The daily limit is left out, because it would cost every screen a read."""
    plays_soon = _plays_soon(situation.player_id, [situation.weekend], situation.now)
    return situation.state in PRACTISING_STATES and not plays_soon


def start_practice(work: UnitOfWork, player_id: str) -> str:
    """Returns the id of the player's table: the one that is still open, or else a new one."""
    outlook = load_outlook(work.system, player_id)
    if outlook.situation.state not in PRACTISING_STATES:
        raise NOT_A_FINALIST()
    if _plays_soon(player_id, [*outlook.weekends, outlook.rehearsal], work.now):
        raise ROUND_IS_NEAR()
    history, today = work.load(history_key(player_id), PracticeHistory), day_of(work.now)
    table = _stored_table(work.system, history.table_id) if history else None
    if table and not table.done:
        return table.id
    games = history.games_that_day if history and history.day == today else 0
    if games >= GAMES_A_DAY:
        raise PRACTICE_LIMIT()
    rng = work.system.random(f"practice/{player_id}/{today}/{games}")
    table_id = PRACTICE_PREFIX + rng.randbytes(12).hex()
    open_practice_table(work, table_id, outlook.situation.season, player_id)
    changes = {"table_id": table_id, "day": today, "games_that_day": games + 1}
    work.save(history_key(player_id), history.replace(**changes) if history else PracticeHistory(**changes))
    return table_id


def tidy_practice_tables(system: System) -> None:
    """Close each table that is abandoned or whose player has a round to play, and delete the old ones."""
    for listed in practice_tables(system):
        table, now = load_table(system, listed.id), system.now()
        if table and table.ever_joined:
            transact(system, _note_sitting, listed, table.opened_at)
        is_idle = table is not None and now >= table.last.at + IDLE_AFTER
        if table is None or (table.done and is_idle):
            delete_practice_table(system, listed.id)
        elif is_idle or _plays_soon(listed.player_id, recent_weekends(system), now):
            transact(system, close_table, listed.id)


def _stored_table(system: System, table_id: str) -> Table | None:
    """This process may remember a table as open, although it has since been closed and deleted."""
    return load_table(system, table_id) if system.store.get(listing_key(table_id)) else None


def _note_sitting(work: UnitOfWork, listed: PracticeTable, at: datetime) -> None:
    history = work.load(history_key(listed.player_id), PracticeHistory)
    assert history, "a table is stored together with its player's history"
    work.save(history_key(listed.player_id), history.replace(sat_down_at=max(at, history.sat_down_at or at)))


def _plays_soon(player_id: str, weekends: Iterable[Weekend | None], now: datetime) -> bool:
    for weekend in filter(None, weekends):
        if player_id in weekend.humans and plays_within(weekend, BREAK_BEFORE_A_ROUND, now):
            placing = weekend.placing_of(player_id)
            if placing and not placing.out_after:
                return True
    return False
