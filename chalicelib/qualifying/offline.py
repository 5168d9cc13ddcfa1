"""The standings that a set of events gives, with nothing stored."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import reduce

from chalicelib.calendar import WEEKS, Calendar, day_of
from chalicelib.errors import BadInput
from chalicelib.events import ChallengeEvent, Erase, Event, Flagging, Player, Prize, Void, order
from chalicelib.players.flags import Flags
from chalicelib.players.profiles import Profile, ProfileHistory
from chalicelib.qualifying.challenge import DayEvent, score_day
from chalicelib.qualifying.ranking import Tally, Winnings, rank
from chalicelib.qualifying.replies import Standings, standings_rows
from chalicelib.settings import Rules


def standings_of(events: Iterable[Event], calendar: Calendar, rules: Rules) -> Standings:
    """For the season of the last league or Challenge event, as of that season's invitations."""
    distinct = _distinct(events)
    standing = _unvoided(distinct)
    season = _last_season(standing, calendar)
    as_of = calendar.invitations_at(season, rules.invitation_hour)
    in_time = _unvoided([event for event in distinct if event.at <= as_of])
    flags: dict[str, Flags] = defaultdict(Flags)
    for event in in_time:
        if isinstance(event, Flagging):
            flags[event.player_id] = flags[event.player_id].including(event)
    rows = rank(_tallies(in_time, calendar, season, rules), flags, calendar, season, rules, as_of).rows
    profiles = _profiles(standing, [row.player_id for row in rows])
    return Standings(
        season=season, as_of=as_of, final=True, standings=standings_rows(rows, range(len(rows)), profiles)
    )


def _distinct(events: Iterable[Event]) -> list[Event]:
    by_id: dict[str, Event] = {}
    for event in events:
        first = by_id.setdefault(event.id, event)
        if first is not event and first != event:
            raise BadInput("id_reused", f"Two different events have the id {event.id!r}.")
    return list(by_id.values())


def _unvoided(events: list[Event]) -> list[Event]:
    voided = {(event.player_id, event.target_id) for event in events if isinstance(event, Void)}
    targets = {target_id for _, target_id in voided}
    return [
        event
        for event in events
        if event.id not in targets or (event.player_id, event.id) not in voided or isinstance(event, Erase)
    ]


def _last_season(events: list[Event], calendar: Calendar) -> int:
    played = (event for event in events if event.type.startswith(("league_", "challenge_")))
    last = max(played, key=order, default=None)
    if last is None:
        raise BadInput("no_results", "There is no league or Challenge event, so there is no season to rank.")
    season, _ = calendar.week_of(last.counts_on if isinstance(last, ChallengeEvent) else day_of(last.at))
    if season < 1:
        raise BadInput("no_results", f"The last result is from before season 1, {calendar.first_monday}.")
    return season


def _tallies(events: list[Event], calendar: Calendar, season: int, rules: Rules) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(lambda: Tally({}, {}))
    days: dict[tuple[str, date], list[DayEvent]] = defaultdict(list)
    edges = [calendar.season_start(season), *(calendar.week_end(season, w) for w in WEEKS)]
    for event in events:
        if isinstance(event, Prize):
            if event.type == "league_prize" and (week := bisect_right(edges, event.at)) in WEEKS:
                weeks = tallies[event.player_id].weeks
                coins, last_prize_at = weeks.get(week) or (0, event.at)
                weeks[week] = Winnings(coins + event.coins, max(last_prize_at, event.at))
        elif isinstance(event, DayEvent):
            days[event.player_id, event.counts_on].append(event)
    for (player_id, day), played in days.items():
        if calendar.week_of(day)[0] == season and (won_at := score_day(played, rules).won_at):
            tallies[player_id].wins[day] = won_at
    return tallies


def _profiles(events: list[Event], player_ids: list[str]) -> dict[str, Profile]:
    told: dict[str, list[Player | Erase]] = {player_id: [] for player_id in player_ids}
    for event in events:
        if event.player_id in told and isinstance(event, (Player, Erase)):
            told[event.player_id].append(event)
    nothing = ProfileHistory()
    return {
        player_id: reduce(ProfileHistory.including, own, nothing).profile for player_id, own in told.items()
    }
