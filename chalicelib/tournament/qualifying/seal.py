"""The moment the standings become final: a result lands before the seal and counts, or after and is late."""

from datetime import datetime, timedelta

from chalicelib.core.aws.store import ABSENT, Check, Key, Put, Seen, Write
from chalicelib.core.events import ChallengeEvent, Event, LeaguePrize, day_it_counts
from chalicelib.core.seasons import calendar_of, first_season, invitations_at
from chalicelib.core.system import System
from chalicelib.core.uptime import Uptime
from chalicelib.tournament.qualifying.tallies import SHARDS, shard_of

TIME_TO_SEND_AGAIN = timedelta(hours=1)


class TooLate(Exception):
    """The result's season takes no more changes."""


def seal_due_at(invitations_at: datetime, uptime: Uptime, now: datetime) -> datetime:
    """After an outage the game gets an hour to send again."""
    outage = uptime.outage_since(invitations_at - TIME_TO_SEND_AGAIN, now)
    return outage.end + TIME_TO_SEND_AGAIN if outage else invitations_at


def seal(system: System, season: int) -> None:
    """After this no tally of the season can change, so whatever reads them next reads them for good."""
    for shard in range(SHARDS):
        system.store.write(Put(_seal_key(season, shard), {}))


def in_time(system: System, event: Event, dated: datetime, seen: Seen) -> list[Write]:
    """The condition on counting or voiding a result. A seal is `seen` once it has failed one."""
    if not isinstance(event, LeaguePrize | ChallengeEvent):
        return []
    calendar = calendar_of(system)
    season, _ = calendar.week_of(day_it_counts(event))
    key = _seal_key(season, shard_of(event.player_id))
    if season < first_season(system) or seen.get(key) or dated > invitations_at(system, season):
        raise TooLate
    # The seal comes an hour or more after the season's end, and no function runs that long. So until
    # the end, which is nearly all of the traffic, writes need not queue on the seal's item.
    return [Check(key, condition=ABSENT)] if system.now() >= calendar.season_end(season) else []


def _seal_key(season: int, shard: int) -> Key:
    return Key(f"SEAL#{season}#{shard}", "SEAL")
