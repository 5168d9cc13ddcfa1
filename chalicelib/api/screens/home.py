"""The home screen: the banner, the Masters medallion and the tables being played."""

from datetime import datetime, timedelta
from typing import Literal

from chalicelib.api.screens.announcement import Announcement
from chalicelib.api.screens.headlines import headline
from chalicelib.api.screens.live_tables import LiveTable
from chalicelib.api.screens.reader import Milestone, Reader, Screen
from chalicelib.api.screens.seat import next_milestone
from chalicelib.api.screens.situation import SeatState, Situation
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value

NEWS_LASTS = timedelta(days=7)


class Banner(Value):
    code: SeatState
    """Your seat's state. The banner leads to the Masters screen."""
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
    announcement: Announcement | None
    """The operator's, for everyone."""
    banner: Banner | None
    medallion: Medallion
    live_tables: list[LiveTable]
    your_table: LiveTable | None
    """The one of `live_tables` at which you have a seat."""


def banner(situation: Situation, reader: Reader) -> Banner | None:
    """For whoever has a seat or may take one, and for a week after their finals have ended."""
    over = situation.state in ("finished", "cancelled")
    if over:
        ended_at = situation.weekend.ended_at if situation.weekend else None
        shown = ended_at is None or situation.now < ended_at + NEWS_LASTS
    else:
        shown = situation.state in ("invited", "offered", "confirmed", "playing")
    if not shown:
        return None
    title, text = headline(situation, reader.words)
    upcoming = None if over else next_milestone(situation, reader)
    return Banner(code=situation.state, season=situation.season, title=title, text=text, next=upcoming)


def medallion(situation: Situation | None, words: Words, *, live: bool) -> Medallion:
    if live:
        return Medallion(code="live", label=words.gettext("Live"))
    if situation and situation.state in ("invited", "offered") and "confirm" in situation.seat.actions:
        return Medallion(code="invitation", label=words.gettext("Invitation!"))
    return Medallion(code=None, label=None)
