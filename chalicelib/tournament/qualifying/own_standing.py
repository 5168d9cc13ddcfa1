"""One player's place in the standings, and the results that make it. It takes two DynamoDB requests."""

from datetime import datetime
from typing import Literal

from chalicelib.core.calendar import WEEKS, day_of
from chalicelib.core.seasons import calendar_of, first_season, rules_of, running_season
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import profile_in, profile_key
from chalicelib.tournament.qualifying.challenge import POINTS_PER_DAY
from chalicelib.tournament.qualifying.listings import StandingsRow, standings_rows
from chalicelib.tournament.qualifying.own_results import (
    ChallengeToday,
    OwnDay,
    OwnResults,
    OwnWeek,
    coins_of_20th,
    current_challenge,
    days_in_view,
)
from chalicelib.tournament.qualifying.published import head_of, is_being_checked, newest
from chalicelib.tournament.qualifying.ranking import INVITED, Row, TieBreak
from chalicelib.tournament.qualifying.tallies import day_in, day_key, tally_in, tally_key


class Standing(Value):
    season: int
    as_of: datetime
    final: bool
    checking: bool
    """The standings are past their published time and not final, because results are still being checked."""
    state: Literal["ahead", "running", "ended"]
    """`ahead` only before the first season."""
    flagged: bool
    left_out: bool
    """A flag keeps you out of these standings, or did when they became final."""
    ranked_players: int
    place: int | None
    """Null without a point, and while flagged."""
    points: int
    """The sum of the next two."""
    points_from_weeks: int
    points_from_challenge: int
    best_week: int
    challenge_days: int
    coins: int
    tie_above: TieBreak | None
    """If level with `above`, the tie-break that put you below."""
    tie_below: TieBreak | None
    """If level with `below`, the tie-break that put you above."""
    above: StandingsRow | None
    below: StandingsRow | None
    in_top_18: bool
    points_short_of_18th: int
    """What would draw you level. 0 in the top 18, and while fewer than 18 have points."""
    tie_with_18th: TieBreak | None
    """If level with 18th and still outside, the tie-break that decided."""
    coins_short_of_20th: int | None
    """What would draw you level in the running week. Null once the season is over."""
    coins_to_reach_20th: int | None
    """What would put you in the running week's top 20: one more than drawing level. 0 if you are there."""
    weeks: list[OwnWeek]
    challenge: list[OwnDay]
    """The season's days so far."""
    today: ChallengeToday | None
    """Null once the season is over."""


class LastSeason(Value):
    """Your place in the season that has just ended."""

    season: int
    final: bool
    checking: bool
    """As in `standing`."""
    place: int
    points: int
    in_top_18: bool


def standing_of(system: System, player_id: str, season: int | None = None) -> Standing:
    """Without `season`, use the running season, or the first one if that has not begun."""
    season = max(first_season(system), running_season(system)) if season is None else season
    now, calendar, rules = system.now(), calendar_of(system), rules_of(system, season)
    head = head_of(system, season, cached=True)
    snapshot = newest(system, season, head)
    index = snapshot.index_of(player_id)
    position = len(snapshot) if index is None else index
    around = range(0) if index is None else range(max(0, index - 1), min(len(snapshot), index + 2))

    own_keys = tally_key(season, player_id), flags_key(player_id)
    day_keys = {day: day_key(player_id, day) for day in days_in_view(now)}
    people = {player_id, *(snapshot[near].player_id for near in around)}
    # This is a large game's commonest read. It decides nothing, and the points come from the snapshot.
    items = system.store.get_many(
        [*own_keys, *day_keys.values(), *map(profile_key, people)], consistent=False
    )
    tally_item, flags_item = map(items.get, own_keys)
    played = {day: day_in(items.get(key)) for day, key in day_keys.items()}
    origins = system.settings.avatar_origins
    profiles = {person: profile_in(items.get(profile_key(person)), origins) for person in people}
    tally, flags = tally_in(tally_item or {}), flags_in(flags_item)

    shown = dict(zip(around, standings_rows(snapshot, around, profiles), strict=True))
    own = shown.get(position)
    row = snapshot[position] if own else Row(player_id, 0, 0, (), tally.coins, now)
    last_invited = snapshot[INVITED - 1] if position >= INVITED else None
    # A player who has a week's points and no place was left out by a flag, even if that is gone by now.
    earned = any(
        each.points for rows in snapshot.weeks.values() for each in rows if each.player_id == player_id
    )
    left_out = not own and (earned or flags.at(head.as_of if head.final else now))
    results = OwnResults(player_id, tally, flags, calendar, season, now, head.final, left_out)
    weeks = [results.week(week, snapshot.weeks[week], head.source_of(week), rules) for week in WEEKS]
    running = next((week for week in weeks if week.state == "running"), None)
    to_beat = coins_of_20th(snapshot.weeks[running.week], rules) if running else 0
    from_challenge = POINTS_PER_DAY * len(row.days_won)
    state: Literal["ahead", "running", "ended"] = "ahead" if now < calendar.season_start(season) else "ended"
    return Standing(
        season=season,
        as_of=head.as_of,
        final=head.final,
        checking=is_being_checked(system, season, head),
        state="running" if running else state,
        flagged=flags.at(now),
        left_out=left_out,
        ranked_players=len(snapshot),
        place=own.place if own else None,
        points=row.points,
        points_from_weeks=row.points - from_challenge,
        points_from_challenge=from_challenge,
        best_week=row.best_week,
        challenge_days=len(row.days_won),
        coins=row.coins,
        tie_above=own.tie_above if own else None,
        tie_below=own.tie_below if own else None,
        above=shown.get(position - 1),
        below=shown.get(position + 1),
        in_top_18=own is not None and position < INVITED,
        points_short_of_18th=last_invited.points - row.points if last_invited else 0,
        tie_with_18th=row.tie_break(last_invited) if last_invited else None,
        coins_short_of_20th=max(0, to_beat - running.coins) if running else None,
        coins_to_reach_20th=_coins_to_pass(running, to_beat) if running else None,
        weeks=weeks,
        challenge=results.days(row.days_won),
        today=current_challenge(played, flags, rules, now) if running else None,
    )


def last_season_of(system: System, player_id: str) -> LastSeason | None:
    """Return the player's place in the season before, but only during a season's first week."""
    running, week = calendar_of(system).week_of(day_of(system.now()))
    if week > 1 or (season := running - 1) < first_season(system):
        return None
    head = head_of(system, season, cached=True)
    snapshot = newest(system, season, head)
    if (index := snapshot.index_of(player_id)) is None:
        return None
    return LastSeason(
        season=season,
        final=head.final,
        checking=is_being_checked(system, season, head),
        place=index + 1,
        points=snapshot[index].points,
        in_top_18=index < INVITED,
    )


def _coins_to_pass(own: OwnWeek, to_beat: int) -> int:
    # Equal coins go to whoever reached them first, so drawing level is not enough.
    return 0 if own.points or not to_beat else max(0, to_beat + 1 - own.coins)
