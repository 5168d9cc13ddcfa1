"""The standings that a set of events gives, with nothing stored."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import reduce
from operator import attrgetter
from typing import Any, TypeVar

from chalicelib.core.calendar import WEEKS, Calendar
from chalicelib.core.errors import BadInput
from chalicelib.core.events import (
    BaseEvent,
    ChallengeEntry,
    ChallengeGame,
    ChallengeWin,
    Erase,
    Event,
    Flagging,
    LeagueEntry,
    LeaguePrize,
    Player,
    Void,
    day_it_counts,
    order,
)
from chalicelib.core.settings import Rules
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.players.profiles import Profile, ProfileHistory
from chalicelib.tournament.qualifying.challenge import DayEvent, score_day
from chalicelib.tournament.qualifying.listings import Standings, standings_rows
from chalicelib.tournament.qualifying.ranking import GameRow, Ranking, Tally, Winnings, rank

E = TypeVar("E", bound=BaseEvent)


def standings_of(events: Iterable[Event], calendar: Calendar, rules: Rules) -> Standings:
    """Rank the season of the last league or Challenge event, as of that season's invitations."""
    log = EventLog(events)
    season = last_season(log, calendar)
    as_of = calendar.invitations_at(season, rules.invitation_hour)
    rows = ranking_of(log, {}, calendar, season, rules, as_of, events_until=as_of).rows
    profiles = _profiles(log, [row.player_id for row in rows])
    return Standings(
        season=season, as_of=as_of, final=True, standings=standings_rows(rows, range(len(rows)), profiles)
    )


def ranking_of(
    log: "EventLog",
    game_rankings: Mapping[int, Sequence[GameRow]],
    calendar: Calendar,
    season: int,
    rules: Rules,
    as_of: datetime,
    *,
    events_until: datetime | None,
) -> Ranking:
    """Rank with the flags that stand at `as_of`. Events dated after `events_until` have not happened."""
    flags: dict[str, Flags] = defaultdict(Flags)
    for event in log.of(Flagging, events_until):
        flags[event.player_id] = flags[event.player_id].including(event)
    tallies = _tallies(log.of(LeaguePrize, events_until), calendar, season)
    for (player_id, day), played in _days(log, events_until).items():
        if calendar.week_of(day)[0] == season and (won_at := score_day(played, rules).won_at):
            tallies[player_id].wins[day] = won_at
    return rank(tallies, game_rankings, flags, calendar, season, rules, as_of)


class EventLog:
    """Events without repeats. They are grouped by kind once, so that no later step has to read them all."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        for event in _distinct(list(events)):
            self._by_kind[type(event)].append(event)

    def of(self, kind: type[E], as_of: datetime | None = None) -> list[E]:
        """Return the events of a kind that are not voided. Events and voids after `as_of` are ignored."""
        events, voids = self._dated(kind, as_of), self._dated(Void, as_of)
        if not voids or kind is Erase:
            return events
        voided = {(void.target_id, void.player_id) for void in voids}
        targets = {void.target_id for void in voids}
        return [each for each in events if each.id not in targets or (each.id, each.player_id) not in voided]

    def _dated(self, kind: type[E], as_of: datetime | None) -> list[E]:
        return [event for event in self._by_kind[kind] if event.at <= as_of] if as_of else self._by_kind[kind]


def _distinct(events: list[Event]) -> Iterable[Event]:
    if len(set(map(attrgetter("id"), events))) == len(events):
        return events
    by_id: dict[str, Event] = {}
    for event in events:
        first = by_id.setdefault(event.id, event)
        if first is not event and first != event:
            raise BadInput("id_reused", f"Two different events have the id {event.id!r}.")
    return by_id.values()


def last_season(log: EventLog, calendar: Calendar) -> int:
    kinds: list[type[BaseEvent]] = [LeaguePrize, LeagueEntry, ChallengeEntry, ChallengeGame, ChallengeWin]
    lasts = [max(played, key=attrgetter("at", "id")) for kind in kinds if (played := log.of(kind))]
    if not lasts:
        raise BadInput("no_results", "There is no league or Challenge event, so there is no season to rank.")
    season, _ = calendar.week_of(day_it_counts(max(lasts, key=order)))
    if season < 1:
        raise BadInput("no_results", f"The last result is from before season 1, {calendar.first_monday}.")
    return season


def _tallies(prizes: list[LeaguePrize], calendar: Calendar, season: int) -> dict[str, Tally]:
    edges = [calendar.season_start(season), *(calendar.week_end(season, week) for week in WEEKS)]
    # There is one dictionary for the time before the season, one for each week and one for the time after.
    # The sums change in place, because this loop runs for every prize.
    weeks: list[dict[str, list[Any]]] = [{} for _ in range(len(edges) + 1)]
    for prize in prizes:
        at = prize.at
        sums = weeks[bisect_right(edges, at)]
        if own := sums.get(prize.player_id):
            own[0] += prize.coins
            if at > own[1]:
                own[1] = at
        else:
            sums[prize.player_id] = [prize.coins, at]
    tallies: dict[str, Tally] = defaultdict(lambda: Tally({}, {}))
    for week in WEEKS:
        for player_id, own in weeks[week].items():
            tallies[player_id].weeks[week] = Winnings._make(own)
    return tallies


def _days(log: EventLog, as_of: datetime | None) -> dict[tuple[str, date], list[DayEvent]]:
    days: dict[tuple[str, date], list[DayEvent]] = defaultdict(list)
    played: list[DayEvent] = [
        *log.of(ChallengeEntry, as_of),
        *log.of(ChallengeGame, as_of),
        *log.of(ChallengeWin, as_of),
    ]
    for event in played:
        days[event.player_id, day_it_counts(event)].append(event)
    return days


def _profiles(log: EventLog, player_ids: list[str]) -> dict[str, Profile]:
    told: dict[str, list[Player | Erase]] = {player_id: [] for player_id in player_ids}
    events: list[Player | Erase] = [*log.of(Player), *log.of(Erase)]
    for event in events:
        if event.player_id in told:
            told[event.player_id].append(event)
    nothing = ProfileHistory()
    return {
        player_id: reduce(ProfileHistory.including, own, nothing).profile for player_id, own in told.items()
    }
