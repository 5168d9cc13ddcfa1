"""The few tallies that can matter to the standings, however many players there are.

A contender is anyone with a Challenge win, and anyone whose coins reach a week's floor. Each floor stays well
below the coins of the last listed place, so a player who is left out cannot be in that week's ranking.
"""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TypeVar

from chalicelib.core.calendar import WEEKS
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.tournament.players.flags import Registered, registered_flags
from chalicelib.tournament.qualifying.ranking import WEEK_LISTED, Ranking
from chalicelib.tournament.qualifying.tallies import SHARDS, StoredTally, read_shard

ABOVE_FLOOR = 2 * WEEK_LISTED
NO_FLOORS = dict.fromkeys(WEEKS, 1)
CROWD = 2000
"""If one shard gives more tallies than this, the floors are raised before the next shard is read."""

Versioned = TypeVar("Versioned", StoredTally, Registered)


@dataclass
class Contenders:
    floors: dict[int, int]
    tallies: dict[str, StoredTally] = field(default_factory=dict)
    flags: dict[str, Registered] = field(default_factory=dict)

    def absorb(self, news: "Contenders") -> None:
        self.floors = news.floors
        _keep_newer(self.flags, news.flags)
        _keep_newer(self.tallies, news.tallies)
        self.raise_floors()

    def raise_floors(self) -> None:
        never_flagged = [own.tally.weeks for player, own in self.tallies.items() if player not in self.flags]
        for week, floor in self.floors.items():
            top = heapq.nlargest(ABOVE_FLOOR, (weeks[week].coins for weeks in never_flagged if week in weeks))
            if len(top) == ABOVE_FLOOR:
                self.floors[week] = max(floor, top[-1])
        self.tallies = {player: own for player, own in self.tallies.items() if own.contends(self.floors)}

    def floors_for(self, ranking: Ranking) -> dict[int, int]:
        """Return the floors, lowered for each week that voids and flags have left with too few players."""
        floors = dict(self.floors)
        for week, rows in ranking.weeks_by_prizes.items():
            if len(rows) < WEEK_LISTED or rows[-1].coins < floors[week]:
                floors[week] = max(1, floors[week] // 4)
        return floors


def read_contenders(
    system: System,
    season: int,
    floors: Mapping[int, int],
    changed_since: int | None = None,
    uncommitted: Mapping[str, StoredTally] | None = None,
) -> Contenders:
    """Read them all consistently, or read from the index those that have changed since an epoch second.

    The `uncommitted` tallies take the place of the stored ones.
    """
    flags = dict(registered_flags(system, changed_since)) if changed_since else read_flags(system, season)
    found = Contenders(dict(floors), flags=flags)
    for shard in range(SHARDS):
        tallies = dict(read_shard(system, season, shard, found.floors, changed_since))
        found.tallies |= tallies | dict(uncommitted or {})
        if sum(not own.watched for own in tallies.values()) > CROWD:
            found.raise_floors()
    found.raise_floors()
    return found


def read_flags(system: System, season: int) -> dict[str, Registered]:
    """Read the flags that can matter to the season. Its first Challenge can be won before it starts."""
    first_win = calendar_of(system).season_start(season) - timedelta(days=2)
    return dict(registered_flags(system, None, standing_since=first_win))


def _keep_newer(known: dict[str, Versioned], news: Mapping[str, Versioned]) -> None:
    # The index can lag, and then it gives an older copy than the one that we already have.
    for player_id, own in news.items():
        if player_id not in known or own.version > known[player_id].version:
            known[player_id] = own
