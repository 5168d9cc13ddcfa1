"""Notices for everybody. Each is owed once a season, in every language, while it is still news."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.aws.store import Key
from chalicelib.core.calendar import bucharest
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.core.values import Document
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.store import finals_in_sight
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL
from chalicelib.tournament.outbox.notices import ForEverybody, Occasion, owe_notice

LAST_DAY_HOUR = 10
START_IS_NEWS_FOR = timedelta(minutes=30)
DAY = timedelta(days=1)


class Announced(Document):
    occasions: tuple[Occasion, ...] = ()


class News(NamedTuple):
    occasion: Occasion
    since: datetime
    until: datetime
    champion_id: str | None = None


def owe_public_notices(system: System) -> None:
    now = system.now()
    for finals in finals_in_sight(system):
        for news in _news_of(finals):
            if news.since <= now < news.until:
                transact(system, _owe_once, finals.season, news)
            elif now < news.since <= now + DAY / 2:
                system.wake_at(news.since)


def _news_of(finals: Finals) -> Iterator[News]:
    if finals.cancelled:
        return
    last_day = finals.calendar.monday(finals.season + 1) - DAY
    yield News("last_day", bucharest(last_day, LAST_DAY_HOUR), finals.calendar.season_end(finals.season))
    if (weekend := finals.weekend) is None:
        return
    if (current := weekend.under_way) and current.started_at and current.number in (1, GRAND_FINAL):
        occasion: Occasion = "play_begins" if current.number == 1 else "grand_final_begins"
        yield News(occasion, current.started_at, current.started_at + START_IS_NEWS_FOR)
    if weekend.settled and weekend.ended_at and weekend.has_prizes:
        winner = weekend.placings[0].contender
        if winner.competes:
            yield News("champion", weekend.ended_at, weekend.ended_at + DAY, winner.player_id)


def _owe_once(work: UnitOfWork, season: int, news: News) -> None:
    key = Key(f"SEASON#{season}", "ANNOUNCED")
    announced = work.load(key, Announced) or Announced()
    if news.occasion in announced.occasions:
        return
    work.save(key, announced.replace(occasions=(*announced.occasions, news.occasion)))
    for language in LANGUAGES:
        notice = ForEverybody(
            type=news.occasion, season=season, language=language, champion_id=news.champion_id
        )
        work.add(owe_notice(notice, until=news.until))
