"""The few tallies that can matter to the standings, however many players there are.

They are everyone with a Challenge win, and everyone whose coins reach a week's floor. A floor keeps
well under the last listed place, so whoever is left out cannot be in that week's ranking.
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
        """These floors, but lower where voids and flags have left too few above one to fill its week."""
        floors = dict(self.floors)
        for week, rows in ranking.weeks.items():
            if len(rows) < WEEK_LISTED or rows[-1].coins < floors[week]:
                floors[week] = max(1, floors[week] // 4)
        return floors


def read_contenders(
    system: System, season: int, floors: Mapping[int, int], changed_since: int | None = None
) -> Contenders:
    """All of them, read consistently; or from the index, those changed since an epoch second."""
    # A Challenge may be won on the eve of its day. From the index any flag is news, to replace an older copy.
    first_win = calendar_of(system).season_start(season) - timedelta(days=2)
    flags = registered_flags(system, changed_since, standing_since=None if changed_since else first_win)
    found = Contenders(dict(floors), flags=dict(flags))
    for shard in range(SHARDS):
        tallies = dict(read_shard(system, season, shard, found.floors, changed_since))
        found.tallies |= tallies
        # With floors still low, as after an outage, this spares us most of the next shards.
        if sum(not own.watched for own in tallies.values()) > CROWD:
            found.raise_floors()
    found.raise_floors()
    return found


def _keep_newer(known: dict[str, Versioned], news: Mapping[str, Versioned]) -> None:
    # An index that is behind can offer an older copy than a consistent read already gave us.
    for player_id, own in news.items():
        if player_id not in known or own.version > known[player_id].version:
            known[player_id] = own
