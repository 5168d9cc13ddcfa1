"""The seal makes a season's later results late. Each result commits either before it or after it."""

from chalicelib.core.aws.store import ABSENT, Check, Key, Put, Write
from chalicelib.core.seasons import calendar_of, first_season
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.qualifying.tallies import SHARDS, shard_of


class TooLate(Exception):
    """The result's season takes no more changes."""

    def __init__(self, season: int) -> None:
        super().__init__(f"season {season} is sealed")
        self.season = season


def seal_writes(season: int) -> list[Write]:
    """There is one item for each shard of tallies, so that the results that check it do not all meet."""
    return [Put(_seal_key(season, shard), {}) for shard in range(SHARDS)]


def require_unsealed(work: UnitOfWork, season: int, player_id: str) -> list[Write]:
    """Return the condition on counting or voiding a player's result, or raise `TooLate`."""
    keys = seal_keys(work, season, player_id)
    if season < first_season(work.system) or work.get_many(keys):
        raise TooLate(season)
    return [Check(key, condition=ABSENT) for key in keys]


def seal_keys(work: UnitOfWork, season: int, player_id: str) -> list[Key]:
    """Return the key of the seal that could make this player's result late.

    The seal comes an hour or more after the season's end, and no function runs that long. So during the
    season, which has nearly all of the traffic, there is no seal to read or to check.
    """
    if work.now < calendar_of(work.system).season_end(season):
        return []
    return [_seal_key(season, shard_of(player_id))]


def _seal_key(season: int, shard: int) -> Key:
    return Key(f"SEAL#{season}#{shard}", "SEAL")
