"""The calendar: every season as a list, and as a feed that a calendar app can subscribe to."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

from pydantic import Field

from chalicelib.api.routing import CalendarText, Call, Paging, Routes
from chalicelib.api.screens.calendar import Champion, champions
from chalicelib.api.screens.reader import Reading, words_for
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.wording import Words
from chalicelib.core.seasons import first_season, running_season
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.store import load_many_finals
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES
from chalicelib.tournament.prizes.anchors import with_anchors
from chalicelib.tournament.prizes.podiums import load_podiums

routes = Routes(__name__, tag="calendar")

COMING_SEASONS = 3
SEASONS_IN_THE_FEED = 7
DAY = timedelta(days=1)


class SeasonsPage(Paging):
    cursor: str | None = Field(None, pattern="^[0-9]{1,6}$")
    """The `next` of the page before."""


class ListedSeason(Value):
    season: int
    starts_at: datetime
    ends_at: datetime
    finals_on: date | None
    """The Saturday of its finals, after any postponement. Null if they are cancelled."""
    champion: Champion | None


class Seasons(Value):
    seasons: list[ListedSeason]
    next: str | None


@routes.add("GET /v1/seasons", max_age=60)
def list_seasons(call: Call, query: SeasonsPage) -> Seasons:
    """The past seasons, the running one and the next three, in order."""
    system = call.system
    numbers = [season for season in _listed_seasons(system) if season > int(query.cursor or 0)]
    page = numbers[: query.limit]
    winners = champions(system, [each for each in load_podiums(system, cached=True) if each.season in page])
    seasons = [
        ListedSeason(
            season=season,
            starts_at=finals.calendar.season_start(season).astimezone(BUCHAREST),
            ends_at=finals.calendar.season_end(season).astimezone(BUCHAREST),
            finals_on=None if finals.cancelled else finals.saturday,
            champion=winners.get(season),
        )
        for season, finals in load_many_finals(system, page, cached=True).items()
    ]
    return with_anchors(system, Seasons(seasons=seasons, next=str(page[-1]) if page != numbers else None))


@routes.add("GET /v1/calendar.ics", max_age=300)
def get_calendar_feed(call: Call, query: Reading) -> CalendarText:
    """An iCalendar feed with each season's last day and its finals. It follows every change of date."""
    from icalendar import TRANSP, Calendar, Event  # This is slow to import, and no other route needs it.

    system, words = call.system, words_for(call, query)
    name, site = system.settings.brand.name, system.settings.web_url
    feed = Calendar(version="2.0", prodid="-//Whist Masters//EN", method="PUBLISH")
    feed.add("x-wr-calname", name)
    feed.add("refresh-interval", timedelta(hours=6), parameters={"VALUE": "DURATION"})
    seasons = _listed_seasons(system)[-SEASONS_IN_THE_FEED:]
    for finals in load_many_finals(system, seasons, cached=True).values():
        for key, title, start, end in _entries(Situation("", system.now(), finals), words):
            event = Event.new(
                uid=f"feed-{finals.season}-{key}@{urlsplit(site).hostname}",
                stamp=system.now(),
                summary=f"{name}: {title}",
                start=start,
                end=end,
                url=site,
                transparency=TRANSP.TRANSPARENT,
            )
            feed.add_component(event)
    return CalendarText(text=feed.to_ical().decode())


def _listed_seasons(system: System) -> range:
    first = first_season(system)
    return range(first, max(first, running_season(system)) + COMING_SEASONS + 1)


def _entries(public: Situation, words: Words) -> Iterator[tuple[str, str, date, date]]:
    """The finals fill two whole days until the vote has given the hour. Then each round has an entry."""
    finals, weekend = public.finals, public.weekend
    if finals.cancelled:
        return
    monday = finals.calendar.monday(finals.season + 1)
    yield "last-day", words.gettext("The last day to qualify"), monday - DAY, monday
    if public.phase in ("qualifying", "voting"):
        title = words.gettext("The finals of season %(season)s", season=finals.season)
        yield "finals", title, finals.saturday, finals.saturday + 2 * DAY
    for number in range(1, len(weekend.played) + 1) if weekend and weekend.ending else STAGES:
        if at := public.round_start(number):
            yield f"round-{number}", round_name(number, words), at, at + ROUND_GAP
