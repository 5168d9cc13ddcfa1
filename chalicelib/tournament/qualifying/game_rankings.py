"""The weekly rankings that the game sends. For its week, one stands in place of our sums of prizes."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic_core import to_json

from chalicelib.core.aws.store import Key, parse, save
from chalicelib.core.calendar import WEEKS
from chalicelib.core.seasons import first_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.published import Head, head_key
from chalicelib.tournament.qualifying.ranking import GameRow

RankingStatus = Literal["accepted", "duplicate", "outdated", "late"]


class GameRanking(Document):
    as_of: datetime | None = None
    """None if the week has no ranking, because none was sent or it was deleted."""
    final: bool = True
    """False while the standings must wait for a final ranking of this week."""
    wait_ended_at: datetime | None = None
    """When a ranking that was not final was last replaced by a final one, or deleted."""
    rows: tuple[GameRow, ...] = ()

    @property
    def checksum(self) -> str:
        return hashlib.sha256(to_json(self.rows)).hexdigest()[:16]

    def row_of(self, player_id: str) -> GameRow | None:
        return next((row for row in self.rows if row.player_id == player_id), None)


def stored_rankings(system: System, seasons: Iterable[int]) -> dict[tuple[int, int], GameRanking]:
    """Return the items by season and week, including those whose ranking was deleted."""
    keys = {_key(season, week): (season, week) for season in seasons for week in WEEKS}
    return {keys[key]: parse(GameRanking, item) for key, item in system.store.get_many(keys).items()}


def game_rankings(system: System, season: int) -> dict[int, GameRanking]:
    """Return, by week, the rankings that stand."""
    return {week: each for (_, week), each in stored_rankings(system, [season]).items() if each.as_of}


def replace_ranking(work: UnitOfWork, season: int, week: int, new: GameRanking) -> RankingStatus:
    """Store a ranking unless we have a later one. An empty `GameRanking()` deletes the week's ranking.

    A late ranking is stored like any other. Only a correction of the standings reads it.
    """
    old = work.load(_key(season, week), GameRanking) or GameRanking()
    if new.as_of and old.as_of and (new.as_of, new.final) < (old.as_of, old.final):
        return "outdated"
    head = work.load(head_key(season), Head)
    is_late = season < first_season(work.system)
    if head and head.final:
        is_late = head.game_weeks.get(week) != (new.checksum if new.as_of else None)
    if (new.as_of, new.final, new.rows) == (old.as_of, old.final, old.rows):
        return "late" if is_late else "duplicate"
    wait_ended_at = work.now if new.final and not old.final else old.wait_ended_at
    changed = old.replace(as_of=new.as_of, final=new.final, rows=new.rows, wait_ended_at=wait_ended_at)
    work.save(_key(season, week), changed)
    work.require_unchanged(head_key(season))
    if head and head.sealed and not head.final:
        # The final standings are being made right now. A new version of the head makes that start again.
        work.add(save(head_key(season), head, work.get(head_key(season))))
    return "late" if is_late else "accepted"


def _key(season: int, week: int) -> Key:
    return Key(f"SEASON#{season}", f"RANKING#{week}")
