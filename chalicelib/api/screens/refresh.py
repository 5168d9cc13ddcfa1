"""Works out `refresh_after`: how long a client may wait before it asks for a screen again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil
from zlib import crc32

from chalicelib.core.seasons import first_season, invitations_at, running_season
from chalicelib.core.system import System
from chalicelib.tournament.finals.outlook import Outlook
from chalicelib.tournament.finals.weekend.amendments import REPLAY_NOTICE
from chalicelib.tournament.finals.weekend.model import Weekend

IDLE = timedelta(hours=1)
WITH_A_PART = timedelta(minutes=1)
"""A rival's answer or an operator can change their seat at any time."""
NEW_STANDINGS = timedelta(minutes=1)
FINALIST_PACE = timedelta(seconds=5)
CROWD_PACE = timedelta(seconds=30)


@dataclass(frozen=True)
class Sleeper:
    now: datetime
    pace: timedelta
    """How often they ask while a change is due at any moment."""
    early_by: timedelta = timedelta()

    @classmethod
    def in_the_crowd(cls, player_id: str | None, now: datetime) -> "Sleeper":
        """Each player starts asking a little early, so that a crowd does not ask in the same second."""
        return cls(now, CROWD_PACE, CROWD_PACE * (crc32((player_id or "").encode()) / 2**32))

    def until(self, moment: datetime) -> timedelta:
        left = moment - self.early_by - self.now
        return left if left > timedelta() else self.pace


def refresh_after(*waits: Iterable[timedelta]) -> int:
    return ceil(min([IDLE, *(wait for each in waits for wait in each)]).total_seconds())


def for_tables(weekends: Iterable[Weekend], sleeper: Sleeper) -> Iterator[timedelta]:
    """Yield how long it is until a table can open or end."""
    for weekend in weekends:
        if weekend.under_way:
            yield sleeper.pace
        elif number := weekend.next_number:
            yield REPLAY_NOTICE  # An operator gives at least this much notice of a new time.
            if not weekend.held:
                yield sleeper.until(weekend.starts_at(number))


def for_seat(system: System, outlook: Outlook) -> Iterator[timedelta]:
    """Yield waits that are short enough for the player to miss no invitation, offer or table."""
    situation = outlook.situation
    now, crowd = situation.now, Sleeper.in_the_crowd(situation.player_id, situation.now)
    uninvited = [season for season, finals in outlook.finals.items() if finals.roster is None]
    next_season = min(uninvited, default=max(running_season(system), first_season(system)))
    yield crowd.until(invitations_at(system, next_season))
    if outlook.rehearsal:
        yield FINALIST_PACE
    for season, finals in outlook.finals.items():
        roster, weekend = finals.roster, finals.weekend
        has_part = season in outlook.has_part_in and not (weekend and weekend.settled)
        sleeper = Sleeper(now, FINALIST_PACE) if has_part else crowd
        if roster and not (roster.locked or roster.waiting):
            # Anyone can get an offer, and it ends at the lock. They must see it with time to spare.
            yield max(sleeper.pace, (roster.locks_at - now) / 4)
        if has_part:
            yield sleeper.pace if roster is None or (weekend and weekend.ending) else WITH_A_PART
            yield from for_tables([weekend] if weekend else [], sleeper)
            if situation.upcoming:
                yield sleeper.until(situation.upcoming[1])
