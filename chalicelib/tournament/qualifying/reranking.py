"""Makes a new snapshot from an earlier one and from the tallies and flags that have changed since.

A player's row depends on other players only through the weeks' points, and only contenders can earn those.
So the contenders are ranked together every time, and any other row is made from that player's tally alone.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.players.flags import Registered
from chalicelib.tournament.qualifying.contenders import Contenders
from chalicelib.tournament.qualifying.game_rankings import game_rankings
from chalicelib.tournament.qualifying.published import Ranked
from chalicelib.tournament.qualifying.ranking import Ranking, challenge_row, rank
from chalicelib.tournament.qualifying.row_lines import line_of
from chalicelib.tournament.qualifying.snapshot import Snapshot
from chalicelib.tournament.qualifying.tallies import (
    StoredTally,
    read_tallies,
    stored_tallies,
    tallies_changed_in,
)

INDEX_LAG = timedelta(minutes=5)
"""A change that takes longer than this to reach the index is missed there, until the daily check finds it."""
CROWD = 2000
"""The floors are raised each time that this many tallies have been taken, which keeps the contenders few."""


class NeedsEveryTally(Exception):
    """This ranking cannot be made quickly. In a large game, reading every tally takes minutes."""


class Reranking:
    """Hand it the flags, then the tallies, and then call `finish`. It stores nothing.

    Tallies that `work` would write take the place of the stored ones.
    """

    def __init__(self, work: UnitOfWork, season: int, snapshot: Snapshot, contenders: Contenders) -> None:
        self._work, self._season, self._snapshot, self.contenders = work, season, snapshot, contenders
        self._rules = rules_of(work.system, season)
        self._game_rankings = game_rankings(work.system, season)
        self._listed = {row.player_id for each in self._game_rankings.values() for row in each.rows}
        self._uncommitted = tallies_changed_in(work, season)
        self._oldest_in_index = (work.now - INDEX_LAG).timestamp()
        self._lines: dict[str, str | None] = {}
        self.take_tallies(list(contenders.tallies.items()))  # Each starts again without the weeks' points.

    def take_flags(self, flags: dict[str, Registered], last_ranked_at: datetime) -> None:
        """These replace all the flags. A flag that is dated ahead is a change when its time comes."""
        before, self.contenders.flags = self.contenders.flags, flags
        changed = {player for player in before.keys() | flags if before.get(player) != flags.get(player)}
        changed |= {
            player
            for player, own in flags.items()
            if own.flags.at(last_ranked_at) != own.flags.at(self._work.now)
        }
        self._read(changed)

    def take_from_index(self, tallies: Iterable[tuple[str, StoredTally]]) -> None:
        """The index can lag, and then it gives an older copy than one that was taken before."""
        taken = self.contenders.just_changed
        self.take_tallies(
            (player, own) for player, own in tallies if own.version > taken.get(player, (0, 0))[0]
        )

    def take_tallies(self, tallies: Iterable[tuple[str, StoredTally]]) -> None:
        contenders = self.contenders
        for count, (player, stored) in enumerate(tallies, 1):
            own = self._uncommitted.get(player, stored)
            registered = contenders.flags.get(player)
            row = challenge_row(player, own.tally, registered.flags if registered else None, self._work.now)
            self._lines[player] = line_of(row) if row else None
            if own.changed >= self._oldest_in_index:
                contenders.just_changed[player] = own.version, own.changed
            if own.reaches(contenders.floors) or player in self._listed:
                contenders.tallies[player] = own
            else:
                contenders.tallies.pop(player, None)
            if count % CROWD == 0:
                contenders.raise_floors(self._listed)

    def read_contenders_again(self) -> None:
        self.take_tallies(
            read_tallies(self._work.system, self._season, self.contenders.floors, watched=False)
        )

    def finish(self, *, quickly: bool = False) -> Ranked:
        contenders = self.contenders
        self.take_tallies(self._uncommitted.items())
        self._read((self._listed - contenders.tallies.keys()) | self._unindexed_earners())
        ranking, lowered = self._rank_contenders(), False
        while (floors := contenders.floors_for(ranking)) != contenders.floors:
            if quickly:
                raise NeedsEveryTally
            contenders.floors, lowered = floors, True
            self.read_contenders_again()
            ranking = self._rank_contenders()
        lines = self._lines | {row.player_id: line_of(row) for row in ranking.rows}
        contenders.just_changed = {
            player: (version, changed)
            for player, (version, changed) in contenders.just_changed.items()
            if changed >= self._oldest_in_index
        }
        return Ranked(
            self._snapshot.updated(ranking.weeks, lines),
            contenders,
            {week: each.checksum for week, each in self._game_rankings.items()},
            ranking.weeks_by_prizes,
            lowered,
        )

    def _unindexed_earners(self) -> set[str]:
        """Whoever earns points in the game's ranking needs a fresh tally, even one that is in no index."""
        flags, floors, tallies = self.contenders.flags, self.contenders.floors, self.contenders.tallies
        earners = set()
        for each in self._game_rankings.values():
            reach = len(self._rules.week_points) + sum(row.player_id in flags for row in each.rows)
            earners |= {row.player_id for row in each.rows[:reach]}
        return {player for player in earners if player in tallies and not tallies[player].is_indexed(floors)}

    def _read(self, player_ids: Iterable[str]) -> None:
        self.take_tallies(stored_tallies(self._work, self._season, sorted(player_ids)).items())

    def _rank_contenders(self) -> Ranking:
        self.contenders.raise_floors(self._listed)
        return rank(
            {player: own.tally for player, own in self.contenders.tallies.items()},
            {week: each.rows for week, each in self._game_rankings.items()},
            {player: own.flags for player, own in self.contenders.flags.items()},
            calendar_of(self._work.system),
            self._season,
            self._rules,
            self._work.now,
        )
