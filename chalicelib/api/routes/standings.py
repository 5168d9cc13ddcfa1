"""The standings and the weekly rankings, a page at a time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from chalicelib.api.routing import Call, Paging, Routes
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import BAD_CURSOR, Error, NotFound
from chalicelib.core.seasons import SEASON_ERRORS, calendar_of, named_season
from chalicelib.core.system import System
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.prizes.anchors import with_anchors
from chalicelib.tournament.qualifying import published
from chalicelib.tournament.qualifying.listings import Standings, WeekRanking, ranking_rows, standings_rows
from chalicelib.tournament.qualifying.ranking import Row, WeekRow
from chalicelib.tournament.qualifying.snapshot import Snapshot

routes = Routes(__name__, tag="qualifying")

EPOCH = datetime.fromtimestamp(0, UTC)
CURSOR = re.compile(r"([0-9a-f]{24})-([0-9]{1,16})-([0-9]{1,8})")
NO_SUCH_WEEK = Error(NotFound, "no_such_week", "A season has weeks 1 to 4.")
LISTING_ERRORS = (*SEASON_ERRORS, BAD_CURSOR, published.CURSOR_EXPIRED)


@routes.add("GET /v1/seasons/{n}/standings", refusals=LISTING_ERRORS, max_age=10)
def get_standings(call: Call, n: str, query: Paging) -> Standings:
    """The season's standings: everyone with a point, as of about a minute ago until they are final."""
    page = _Page.at(call.system, named_season(call.system, n, current_is_previous=False), query)
    span, profiles, listing = page.of(call.system, page.snapshot)
    return with_anchors(
        call.system, Standings(**listing, standings=standings_rows(page.snapshot, span, profiles))
    )


@routes.add("GET /v1/seasons/{n}/weeks/{week}", refusals=(*LISTING_ERRORS, NO_SUCH_WEEK), max_age=10)
def get_week(call: Call, n: str, week: str, query: Paging) -> WeekRanking:
    """A week's first 100 by league prize coins. `week` is 1 to 4; places 1 to 20 earn points."""
    season = named_season(call.system, n, current_is_previous=False)
    if week not in map(str, WEEKS):
        raise NO_SUCH_WEEK()
    page = _Page.at(call.system, season, query)
    rows = page.snapshot.weeks[int(week)]
    span, profiles, listing = page.of(call.system, rows)
    closed = page.as_of >= calendar_of(call.system).week_end(season, int(week))
    source = page.head.source_of(int(week))
    ranking = list(ranking_rows(rows, span, profiles, source))
    return with_anchors(
        call.system, WeekRanking(**listing, week=int(week), source=source, closed=closed, ranking=ranking)
    )


class _Page(NamedTuple):
    """A cursor names its snapshot, so that a listing stays whole while the standings move on."""

    season: int
    snapshot: Snapshot
    as_of: datetime
    head: published.Head
    start: int
    limit: int

    @classmethod
    def at(cls, system: System, season: int, query: Paging) -> "_Page":
        head = published.head_of(system, season, cached=True)
        if not query.cursor:
            return cls(season, published.newest(system, season, head), head.as_of, head, 0, query.limit)
        if not (cursor := CURSOR.fullmatch(query.cursor)):
            raise BAD_CURSOR()
        as_of = EPOCH + timedelta(microseconds=int(cursor[2]))
        if as_of > head.as_of:  # The page before came from a process with a newer head than ours.
            head = published.head_of(system, season)
        snapshot = published.newest(system, season, head)
        if snapshot.id != cursor[1]:
            snapshot = published.earlier(system, season, cursor[1])
        return cls(season, snapshot, as_of, head, int(cursor[3]), query.limit)

    def of(
        self, system: System, rows: Sequence[Row | WeekRow]
    ) -> tuple[range, dict[str, Profile], dict[str, Any]]:
        span = range(self.start, min(self.start + self.limit, len(rows)))
        cursor = f"{self.snapshot.id}-{(self.as_of - EPOCH) // timedelta.resolution}-{span.stop}"
        listing = {
            "season": self.season,
            "as_of": self.as_of,
            "final": self.head.final and self.as_of == self.head.as_of,
            "checking": published.is_being_checked(system, self.season, self.head),
            "next": cursor if span.stop < len(rows) else None,
        }
        return span, profiles_of(system, [rows[index].player_id for index in span], cached=True), listing
