"""The home screen: the banner, the Masters medallion and the tables being played."""

from datetime import datetime, timedelta
from typing import Literal

from chalicelib.api.screens.announcement import Announcement
from chalicelib.api.screens.calendar import Champion, FinalsToFollow, Upcoming
from chalicelib.api.screens.live_tables import LiveTable
from chalicelib.api.screens.reader import Milestone, Reader, Screen
from chalicelib.api.screens.seat import next_milestone
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import headline
from chalicelib.tournament.finals.situation import Reason, SeatState, Situation

NEWS_LASTS = timedelta(days=7)


class Banner(Value):
    code: SeatState
    """Your seat's state. The banner leads to the Masters screen."""
    reason: Reason | None
    season: int
    title: str
    text: str
    next: Milestone | None


class Medallion(Value):
    code: Literal["invitation", "live"] | None
    label: str | None


class Home(Screen):
    server_time: datetime
    """Count down from this, not from the device's clock."""
    refresh_after: int
    """Ask again after this many seconds, which is 3600 at most, or at once on a notice."""
    announcement: Announcement | None
    """The operator's announcement, which everyone sees."""
    banner: Banner | None
    medallion: Medallion
    live_tables: list[LiveTable]
    your_table: LiveTable | None
    """The one of `live_tables` at which you have a seat."""
    upcoming: list[Upcoming]
    """The next few dates of the Masters, soonest first. They are the same for everyone."""
    champion: Champion | None
    """The winner of the latest Masters."""
    finals: FinalsToFollow | None
    """The finals to show, from their lock until a week after their end. Link to the race while `running`."""


def banner(situation: Situation, reader: Reader) -> Banner | None:
    """A player who has a seat, may take one or has lost one gets a banner, until a week after the finals."""
    state, old_at = situation.state, old_news_at(situation)
    looks_ahead = state in ("invited", "offered", "confirmed", "playing") or situation.reason == "reinstated"
    looks_back = state in ("out", "finished", "cancelled", "removed")
    if not (looks_ahead or (looks_back and not (old_at and situation.now >= old_at))):
        return None
    title, text = headline(situation, reader.words)
    upcoming = next_milestone(situation, reader) if looks_ahead else None
    return Banner(
        code=state, reason=situation.reason, season=situation.season, title=title, text=text, next=upcoming
    )


def old_news_at(situation: Situation) -> datetime | None:
    ended_at = situation.weekend.ended_at if situation.weekend else None
    return ended_at + NEWS_LASTS if ended_at else None


def medallion(situation: Situation | None, words: Words, *, live: bool) -> Medallion:
    if live:
        return Medallion(code="live", label=words.gettext("Live"))
    if situation and situation.state in ("invited", "offered") and "confirm" in situation.seat.actions:
        return Medallion(code="invitation", label=words.gettext("Invitation!"))
    return Medallion(code=None, label=None)
