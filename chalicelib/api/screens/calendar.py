"""The calendar as Home shows it: what comes next, who the champion is, and which finals to follow."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal

from chalicelib.api.screens.reader import Reader
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.seasons import invitations_at
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.model import State
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.podiums import SeasonPodium, with_medallists

UPCOMING_SHOWN = 3
RESULTS_SHOWN_DAYS = 7


class Champion(Badged):
    season: int
    player_id: str
    name: str | None


class Upcoming(Value):
    code: Literal["season_ends", "invitations", "round"]
    season: int
    title: str
    at: datetime | None
    """Null for finals whose hour is still to be voted. `label` then gives only the day."""
    label: str


class FinalsToFollow(Value):
    season: int
    state: State


def champions(system: System, podiums: Sequence[SeasonPodium]) -> dict[int, Champion]:
    """By season. A winner who was disqualified afterwards is left out, and nobody moves up."""
    medals = (award for past in with_medallists(system, podiums, cached=True) for award in past.medallists)
    winners = {award.season: award.player_id for award in medals if award.place == 1}
    profiles = profiles_of(system, winners.values(), cached=True)
    return {
        season: Champion(season=season, player_id=player_id, **profiles[player_id].public)
        for season, player_id in winners.items()
    }


def upcoming(system: System, in_sight: Iterable[Finals], reader: Reader) -> list[Upcoming]:
    steps = sorted((step for each in in_sight for step in _steps(system, each, reader)), key=lambda s: s[0])
    return [step for at, step in steps if at > system.now()][:UPCOMING_SHOWN]


def finals_to_follow(in_sight: Iterable[Finals], now: datetime) -> FinalsToFollow | None:
    """The earliest that are locked and still to end, or else the latest that have just ended."""
    weekends = [finals.weekend for finals in in_sight if finals.weekend and not finals.cancelled]
    unfinished = [weekend for weekend in weekends if not weekend.ended_at]
    recent = [w for w in weekends if w.ended_at and (now - w.ended_at).days < RESULTS_SHOWN_DAYS]
    chosen = next(iter([*unfinished, *reversed(recent)]), None)
    return FinalsToFollow(season=chosen.season, state=chosen.state) if chosen else None


def _steps(system: System, finals: Finals, reader: Reader) -> Iterator[tuple[datetime, Upcoming]]:
    """Each step comes with the time by which to sort it."""
    _, season = reader.words.gettext, finals.season

    def timed(code: str, title: str, at: datetime) -> tuple[datetime, Upcoming]:
        label = reader.moment(at).label
        return at, Upcoming(code=code, season=season, title=title, at=at.astimezone(BUCHAREST), label=label)

    yield timed("season_ends", _("Season %(season)s ends", season=season), finals.calendar.season_end(season))
    if finals.cancelled:
        return
    if finals.roster is None:
        yield timed("invitations", _("Invitations go out"), invitations_at(system, season))
    public = Situation("", system.now(), finals)
    if public.phase in ("qualifying", "voting"):
        title, day = _("The finals of season %(season)s begin", season=season), finals.saturday
        yield (
            finals.locks_at,
            Upcoming(code="round", season=season, title=title, at=None, label=reader.words.day(day)),
        )
    elif public.next_round and (at := public.round_start(public.next_round)):
        yield timed("round", round_name(public.next_round, reader.words), at)
