"""Posts a table's bulletin when a deal ends, it is paused or resumed, or its number of spectators changes."""

import threading
from collections.abc import Iterable, Mapping

from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.tables.bulletins import REPOST_EVERY, Bulletin, post
from chalicelib.tables.table import Table


class BulletinPoster:
    def __init__(self, system: System, engine: str) -> None:
        self.watching: Mapping[str, int] = {}
        """How many spectators each table has on this engine. The server keeps this up to date."""
        self.shortest_gap = RECENT_FOR
        """Between two posts that differ only in their spectators. The API would not read them any sooner."""
        self._system = system
        self._engine = engine
        self._posted: dict[str, Bulletin] = {}
        self._lock = threading.Lock()

    def post_news(self, tables: Iterable[Table]) -> None:
        with self._lock:
            self._post_news(tables)

    def _post_news(self, tables: Iterable[Table]) -> None:
        for table in tables:
            watching = self.watching.get(table.id, 0)
            if self._has_news(table, watching):
                bulletin = Bulletin.of(table, watching, self._system.now())
                try:
                    post(self._system, table.opening.season, table.opening.round, self._engine, bulletin)
                except Exception:  # Play does not depend on it.
                    log.warning("A bulletin was not posted", table=table.id, exc_info=True)
                    return
                self._posted[table.id] = bulletin

    def _has_news(self, table: Table, watching: int) -> bool:
        deals, last = len(table.game.finished), self._posted.get(table.id)
        if last is None:
            return not table.done and bool(deals or watching or table.paused)
        if (deals, table.paused) != (last.scores.deals, last.paused):
            return True
        if table.done:
            return False
        age = self._system.now() - last.at
        if watching != last.watching:
            return age >= self.shortest_gap
        return bool(watching) and age >= REPOST_EVERY
