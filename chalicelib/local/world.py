"""What `masters serve` runs: a system, its clock and its sample players. It is new, or resumed."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count, islice
from typing import Any

from pydantic import Field

from chalicelib.core.calendar import Calendar
from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.core.system import Silence
from chalicelib.core.values import Value
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.crowd import Crowd
from chalicelib.local.folder import Folder
from chalicelib.local.game_servers import GameServers, RewardCollector, made_up_season
from chalicelib.local.runtime import Runtime
from chalicelib.local.timetable import run_to
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.workflow import executions

SAMPLE_SEED = 1
SAMPLE_PACE = 0.3
"""A visitor should not wait long for the sample players."""
LAST_EVENING = timedelta(hours=3)


class Bookmark(Value):
    """The state that a server holds outside the emulators. `serve --data` saves it."""

    first_monday: date
    now: datetime
    running: bool
    outages_from: tuple[datetime, ...] = ()
    silences: tuple[Silence, ...] = ()
    issuer_secret: str = Field(default_factory=lambda: secrets.token_hex(24), repr=False)
    sample_season: int | None = None
    """The first season that has made-up events, or None with `--empty`."""
    sample_events_sent: int = 0
    handed_over: tuple[str, ...] = ()


def first_bookmark(first_monday: date, *, empty: bool, at: datetime | None) -> Bookmark:
    calendar, now = Calendar(first_monday), at or datetime.now(UTC)
    bookmark = Bookmark(first_monday=first_monday, now=now, running=at is None)
    if empty:
        return bookmark
    # In finals week, the sample is the season being decided.
    season = max(1, calendar.season_at(now - timedelta(days=7) if at else now))
    last_evening = calendar.season_end(season) - LAST_EVENING
    return bookmark.replace(now=min(at or last_evening, last_evening), sample_season=season)


class World:
    def __init__(self, runtime: Runtime, bookmark: Bookmark) -> None:
        self.runtime = runtime
        self.crowd: Crowd | None = None
        self._servers: GameServers | None = None
        self._start = bookmark
        if bookmark.sample_season:
            calendar = Calendar(bookmark.first_monday)
            seasons = (made_up_season(calendar, n, SAMPLE_SEED) for n in count(bookmark.sample_season))
            unsent = islice(chain.from_iterable(seasons), bookmark.sample_events_sent, None)
            self._servers = GameServers(runtime, unsent)
            self.crowd = Crowd(runtime, SAMPLE_SEED, pace=SAMPLE_PACE)
            self.crowd.handed_over = frozenset(bookmark.handed_over)
            runtime.actors += [self._servers, RewardCollector(runtime), self.crowd]

    def begin(self, at: datetime | None, moment: str | None) -> None:
        if moment and (season := self._start.sample_season):
            self.runtime.clock.move_to(Calendar(self._start.first_monday).season_end(season) - LAST_EVENING)
            run_to(self.runtime, season, moment)
        else:
            self.runtime.run_until(at or self._start.now)

    def resume(self) -> None:
        runtime, bookmark = self.runtime, self._start
        # `advance` replaces the lost execution of real finals, but would fail a rehearsal that has none.
        rehearsal = load_rehearsals(runtime.system).running
        if rehearsal and (weekend := load_weekend(runtime.system, rehearsal.season)) and weekend.rounds:
            executions.start(runtime.system, weekend)
        runtime.run_until(bookmark.now)
        # An interrupted jump may have left tables ahead of the clock.
        catch_up_to = [table.last.at for table in runtime.engine.tables.values()]
        if bookmark.running and not bookmark.sample_season:
            catch_up_to.append(datetime.now(UTC))  # The game's servers date their events by real time.
        runtime.run_until(max([runtime.clock.now(), *catch_up_to]))

    def bookmark(self) -> str:
        clock, start = self.runtime.clock, self._start
        return start.replace(
            now=clock.now(),
            outages_from=clock.outages_from,
            silences=clock.silences,
            sample_events_sent=start.sample_events_sent + (self._servers.sent if self._servers else 0),
            handed_over=tuple(sorted(self.crowd.handed_over)) if self.crowd else (),
        ).model_dump_json()


@contextmanager
def opened_world(bookmark: Bookmark, folder: Folder | None, **settings: Any) -> Iterator[World]:
    clock = Clock(bookmark.now, running=bookmark.running)
    clock.outages_from, clock.silences = bookmark.outages_from, bookmark.silences
    with ExitStack() as stack:
        settings |= {"first_monday": bookmark.first_monday, "issuer_secret": bookmark.issuer_secret}
        account = stack.enter_context(closing(Account(clock, seed=None, **settings)))
        if folder:
            stack.enter_context(folder.attached_to(account.emulators))
        fix_settings(account.system, first_season(account.system))
        runtime = stack.enter_context(closing(Runtime(account)))
        runtime.strict = False
        yield World(runtime, bookmark)
