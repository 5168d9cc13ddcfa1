"""Simulated players. They answer through the API, sit down at the engine, and sometimes miss things."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from random import Random

from chalicelib.core.errors import Refusal
from chalicelib.core.seasons import running_season
from chalicelib.local.gateway import role
from chalicelib.local.runtime import Runtime
from chalicelib.tables.clocks import ServerMove
from chalicelib.tables.table import Table
from chalicelib.tournament.finals.roster.model import HOURS, Claim
from chalicelib.tournament.finals.store import load_finals

# These are places in the season's standings, so that every seed's story includes each case.
SILENT_INVITEES = (6, 13)
DECLINING_INVITEE = 16
SILENT_RESERVE = 19
DROPS_IN_DEAL = 9
"""One player loses the connection at about this deal."""
SECONDS_A_DEAL = 170
AWAY = timedelta(minutes=4)


class Crowd:
    """One actor that plays all the invited players, except those whom a person has taken over."""

    def __init__(
        self,
        runtime: Runtime,
        seed: int,
        tell: Callable[[str, str], None] = lambda *_: None,
        *,
        pace: float = 1,
    ) -> None:
        """`tell` is given a player's id and what they have just done. `pace` scales their time at tables."""
        self._pace = pace
        self.handed_over: frozenset[str] = frozenset()
        self._seated: set[str] = set()
        self._runtime = runtime
        self._seed = seed
        self._tell = tell
        self._wake_ups_seen = 0
        self._seen: set[str] = set()
        self._plans: list[tuple[datetime, str, Callable[[], None]]] = []

    def __call__(self) -> datetime | None:
        now = self._runtime.clock.now()
        due = [plan for plan in self._plans if plan[0] <= now]
        self._plans = [plan for plan in self._plans if plan[0] > now]
        for _, player, act in due:
            if player not in self.handed_over:
                with suppress(Refusal):  # The table may have ended in the meantime.
                    act()
        if self._wake_ups_seen != self._runtime.wake_ups:
            self._wake_ups_seen = self._runtime.wake_ups
            self._plan_answers()
        for table in self._runtime.engine.tables.values():
            self._plan_table(table)
        self._play_ahead()
        return min((plan[0] for plan in self._plans), default=None)

    def hand_over(self, player: str) -> None:
        """A person plays this player from now on."""
        self.handed_over |= {player}
        for table_id in self._runtime.engine.tables if player in self._seated else ():
            with suppress(Refusal):
                self._runtime.engine.leave(table_id, player)
        self._seated.discard(player)

    def _first_time(self, what: str) -> Random | None:
        """A seeded generator the first time that `what` is seen, and None after that."""
        if what in self._seen:
            return None
        self._seen.add(what)
        return Random(f"{self._seed}/{what}")

    def _plan(self, player: str, since: datetime, seconds: float, act: Callable[[], None]) -> None:
        self._plans.append((since + timedelta(seconds=round(seconds, 1)), player, act))

    def _plan_answers(self) -> None:
        system = self._runtime.system
        season = running_season(system) - 1
        roster = load_finals(system, season).roster
        for claim in roster.claims if roster else ():
            if claim.unanswered and (random := self._first_time(f"claim/{season}/{claim.player_id}")):
                if claim.place in (*SILENT_INVITEES, SILENT_RESERVE) or (
                    not claim.invitee and random.random() < 0.25
                ):
                    continue
                hours = random.uniform(0.2, 50 if claim.invitee else 11)
                self._plan(
                    claim.player_id,
                    claim.since,
                    hours * 3600,
                    partial(self._answer, season, claim, random.choice(HOURS)),
                )

    def _answer(self, season: int, claim: Claim, hour: int) -> None:
        if claim.place == DECLINING_INVITEE:
            method, body, news = "DELETE", None, "declines"
        elif claim.invitee:
            method, body, news = "PUT", {"hour": hour}, f"confirms and votes for {hour}:00"
        else:
            method, body, news = "PUT", {}, "takes the offered seat"
        if (
            self._runtime.request(method, f"/v1/seasons/{season}/seat", body, player=claim.player_id).status
            == 200
        ):
            self._tell(claim.player_id, news)

    def _plan_table(self, table: Table) -> None:
        if not (random := self._first_time(f"table/{table.id}")):
            return
        now = self._runtime.clock.now()
        self._runtime.engine.simulate(table.id, self._next_move)
        players = [seat.player_id for seat in table.seats if not seat.bot]
        for player in players:
            self._plan(player, now, self._pace * random.uniform(2, 15), partial(self._sit, table.id, player))
        first_round = table.opening.round == 1 and not table.moves
        if players and first_round and self._first_time(f"drop/{table.opening.season}"):
            player, seconds = random.choice(players), self._pace * DROPS_IN_DEAL * SECONDS_A_DEAL
            self._plan(player, now, seconds, partial(self._drop, table.id, player))

    def _sit(self, table_id: str, player: str) -> None:
        with role("engine"):
            self._runtime.engine.join(table_id, player)
        self._seated.add(player)

    def _next_move(self, table: Table) -> ServerMove | None:
        if not (table.playing and table.on_turn.connection):
            return None
        if table.seats[table.game.turn].player_id not in self._seated:
            return None
        seconds = self._pace * Random(f"{self._seed}/{table.id}/{table.turn_number}").uniform(1, 5)
        return ServerMove(table.clock_from + timedelta(seconds=round(seconds, 1)), "player")

    def _play_ahead(self) -> None:
        """Play the tables up to the next planned action, so that one write holds many moves."""
        until = min([self._runtime.target_time, *(plan[0] for plan in self._plans)])
        if until > self._runtime.clock.now():
            for table_id in self._runtime.engine.tables:
                with role("engine"):
                    self._runtime.engine.play_table_until(table_id, until)

    def _drop(self, table_id: str, player: str) -> None:
        def come_back() -> None:
            self._sit(table_id, player)
            self._tell(player, "is back, and takes the seat from the server")

        if table := self._runtime.engine.tables.get(table_id):
            with role("engine"):
                self._runtime.engine.leave(table_id, player)
            self._tell(player, f"loses the connection in deal {len(table.game.finished) + 1}")
            self._plan(player, self._runtime.clock.now(), AWAY.total_seconds(), come_back)
