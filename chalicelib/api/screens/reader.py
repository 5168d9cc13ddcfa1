"""The reader of a screen: their language, their time zone, and how times are written for them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field

from chalicelib.api.routing import Call
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.languages import Language, choose_language, zone_named
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.finals.situation import MilestoneCode
from chalicelib.tournament.players.profiles import Profile


class Reading(Value):
    lang: str | None = Field(None, max_length=35)
    """A locale such as `ro` or `bn-BD`. It wins over the player's own, and that over Accept-Language."""


class ReadingTimes(Reading):
    tz: str | None = Field(None, max_length=64)
    """The device's IANA zone, for a player whose profile names none. An unknown one gives Bucharest."""


class Screen(Value):
    language: Language
    """The language of every word in the reply."""


class Moment(Value):
    """One instant, ready to show."""

    at: datetime
    """The instant, with Bucharest's offset."""
    local: datetime
    """The instant, with the offset that the reader's zone has then."""
    text: str
    """`at` in words."""
    local_text: str
    """`local` in words."""
    label: str
    """Both in one phrase, or only Bucharest's where they are the same."""


class Milestone(Moment):
    """What happens next, for a countdown."""

    code: MilestoneCode
    title: str


@dataclass(frozen=True)
class Reader:
    words: Words
    zone: ZoneInfo

    @classmethod
    def of(cls, call: Call, query: ReadingTimes, profile: Profile) -> Self:
        return cls(words_for(call, query, profile.locale), zone_named(profile.time_zone or query.tz))

    def moment(self, instant: datetime) -> Moment:
        _ = self.words.gettext
        at, local = instant.astimezone(BUCHAREST), instant.astimezone(self.zone)
        text, local_text = self.words.moment(at, BUCHAREST), self.words.moment(at, self.zone)
        if text == local_text:
            label = _("%(time)s Bucharest time", time=text)
        else:
            own = self.words.clock(at, self.zone) if at.date() == local.date() else local_text
            label = _("%(time)s Bucharest time (%(own)s your time)", time=text, own=own)
        return Moment(at=at, local=local, text=text, local_text=local_text, label=label)

    def milestone(self, code: MilestoneCode, instant: datetime, title: str) -> Milestone:
        return Milestone(code=code, title=title, **dict(self.moment(instant)))


def words_for(call: Call, query: Reading, locale: str | None = None) -> Words:
    return Words(
        choose_language(query.lang, locale, call.accept_language, call.system.settings.default_language)
    )
