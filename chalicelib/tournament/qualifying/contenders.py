"""The few tallies that can earn a week's points, however many players there are.

A contender is anyone whose coins reach a week's floor, and anyone in the game's own ranking of a week. Each
floor stays well below the coins of the last listed place, so nobody else can be in that week's ranking.
"""

import heapq
from collections.abc import Collection
from dataclasses import dataclass, field

from chalicelib.core.calendar import WEEKS
from chalicelib.tournament.players.flags import Registered
from chalicelib.tournament.qualifying.ranking import WEEK_LISTED, Ranking
from chalicelib.tournament.qualifying.tallies import StoredTally

ABOVE_FLOOR = 2 * WEEK_LISTED
NO_FLOORS = dict.fromkeys(WEEKS, 1)


@dataclass
class Contenders:
    """What one ranking hands to the next, beside its snapshot."""

    floors: dict[int, int]
    tallies: dict[str, StoredTally] = field(default_factory=dict)
    flags: dict[str, Registered] = field(default_factory=dict)
    just_changed: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The version and epoch second of each tally that the index may still offer, perhaps as an older copy."""

    def raise_floors(self, listed_by_game: Collection[str]) -> None:
        never_flagged = [own.tally.weeks for player, own in self.tallies.items() if player not in self.flags]
        for week, floor in self.floors.items():
            top = heapq.nlargest(ABOVE_FLOOR, (weeks[week].coins for weeks in never_flagged if week in weeks))
            if len(top) == ABOVE_FLOOR:
                self.floors[week] = max(floor, top[-1])
        self.tallies = {
            player: own
            for player, own in self.tallies.items()
            if own.reaches(self.floors) or player in listed_by_game
        }

    def floors_for(self, ranking: Ranking) -> dict[int, int]:
        """Return the floors, lowered for each week that voids and flags have left with too few players."""
        floors = dict(self.floors)
        for week, rows in ranking.weeks_by_prizes.items():
            if len(rows) < WEEK_LISTED or rows[-1].coins < floors[week]:
                floors[week] = max(1, floors[week] // 4)
        return floors
