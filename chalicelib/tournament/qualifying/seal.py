"""The moment the standings become final: a result lands before the seal and counts, or after and is late."""

from datetime import datetime

from chalicelib.core.aws.store import ABSENT, Check, Key, Put, Write
from chalicelib.core.events import ChallengeEvent, Event, LeaguePrize, day_it_counts
from chalicelib.core.seasons import calendar_of, first_season, invitations_at
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.qualifying.tallies import SHARDS, shard_of


class TooLate(Exception):
    """The result's season takes no more changes."""


def seal(system: System, season: int) -> None:
    """After this no tally of the season can change, so whatever reads them next reads them for good."""
    for shard in range(SHARDS):
        system.store.write(Put(_seal_key(season, shard), {}))


def in_time(work: UnitOfWork, event: Event, dated: datetime) -> list[Write]:
    """Return the condition on counting or voiding a result, or raise `TooLate`."""
    if not isinstance(event, LeaguePrize | ChallengeEvent):
        return []
    season, _ = calendar_of(work.system).week_of(day_it_counts(event))
    seals = seal_keys(work, event)
    if season < first_season(work.system) or dated > invitations_at(work.system, season):
        raise TooLate
    if work.get_many(seals):
        raise TooLate
    return [Check(key, condition=ABSENT) for key in seals]


def seal_keys(work: UnitOfWork, event: Event) -> list[Key]:
    """Return the key of the seal that could make this result late.

    The seal comes an hour or more after the season's end, and no function runs that long. So during the
    season, which is nearly all of the traffic, there is no seal to read or to queue on.
    """
    calendar = calendar_of(work.system)
    season, _ = calendar.week_of(day_it_counts(event))
    return [_seal_key(season, shard_of(event.player_id))] if work.now >= calendar.season_end(season) else []


def _seal_key(season: int, shard: int) -> Key:
    return Key(f"SEAL#{season}#{shard}", "SEAL")
