"""Chooses the server's moves at one table, from the seat's own view."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from random import Random

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.tables.table import Table
from chalicelib.whist.bots.quick_bot import quick_move
from chalicelib.whist.deal import Move
from chalicelib.whist.game import View

Bot = Callable[[View, Random], Move]


class BotRunner:
    """With a pool, the bot thinks ahead of time in another process.

    So no table waits for another table's search, and a move comes at its fixed time however hard it was.
    """

    def __init__(self, system: System, bot: Bot, pool: Executor | None) -> None:
        self._system = system
        self._bot = bot
        self._pool = pool
        self._search: tuple[int, Future[Move]] | None = None

    def prepare(self, table: Table) -> None:
        if self._pool and not self._search_for(table):
            with suppress(RuntimeError):  # The pool is broken, so `choose` will think on the spot.
                self._search = table.turn_number, self._pool.submit(self._bot, *self._arguments(table))

    def choose(self, table: Table) -> Move:
        """The move is always legal. If the bot fails or is late, the quick bot chooses."""
        try:
            search = self._search_for(table)
            move = search.result(timeout=0) if search else self._bot(*self._arguments(table))
            if move in table.game.legal:
                return move
            fault = "IllegalMove"
        except Exception as error:
            fault = type(error).__name__  # Its message might name a card.
        if self._search:
            self._search[1].cancel()  # A search that is still queued would make the next one late too.
        log.warning("The bot gave no move", table=table.id, fault=fault)
        return quick_move(table.game.view(table.game.turn))

    def _search_for(self, table: Table) -> Future[Move] | None:
        return self._search[1] if self._search and self._search[0] == table.turn_number else None

    def _arguments(self, table: Table) -> tuple[View, Random]:
        rng = self._system.random(f"bot/{table.id}/{table.turn_number}")
        # The system's generator cannot be sent to another process.
        return table.game.view(table.game.turn), Random(rng.getrandbits(128)) if self._pool else rng
