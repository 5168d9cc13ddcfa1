"""What fair-play flags cost one player in one season."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.system import System
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.game_rankings import game_rankings
from chalicelib.tournament.qualifying.published import head_of, newest
from chalicelib.tournament.qualifying.ranking import WEEK_LISTED, Tally
from chalicelib.tournament.qualifying.snapshot import Snapshot
from chalicelib.tournament.qualifying.tallies import tally_in, tally_key


class Losses(NamedTuple):
    final: bool
    weeks: dict[int, int]
    """The weeks ranked without the player, with the points that their coins would have earned."""
    days: list[date]
    """Challenge wins that do not count."""
    left_out: bool
    """The standings leave out a player who would have had points."""


def losses_of(system: System, player_id: str, season: int, flags: Flags) -> Losses:
    """Say what these flags cost the player. Final standings are read as they are, whatever the flags."""
    head, calendar = head_of(system, season), calendar_of(system)
    now = system.now()
    snapshot, tally = (
        newest(system, season, head),
        tally_in(system.store.get(tally_key(season, player_id)) or {}),
    )
    scale = dict(enumerate(rules_of(system, season).week_points))
    weeks, earns = {}, bool(tally.wins)
    for week, ahead in sorted(_players_ahead(system, season, player_id, tally, snapshot)):
        rows = snapshot.weeks[week]
        earns |= ahead in scale
        if head.final:
            lost = ahead < WEEK_LISTED and all(row.player_id != player_id for row in rows)
        else:
            lost = flags.at(min(now, calendar.week_end(season, week) - timedelta.resolution))
        if lost:
            weeks[week] = scale.get(ahead, 0)
    if not head.final:
        days = [day for day, won_at in tally.wins.items() if flags.at(won_at)]
        return Losses(False, weeks, sorted(days), left_out=earns and flags.at(now))
    index = snapshot.index_of(player_id)
    days = [day for day in tally.wins if index is None or day not in snapshot[index].days_won]
    return Losses(True, weeks, sorted(days), left_out=earns and index is None)


def _players_ahead(
    system: System, season: int, player_id: str, tally: Tally, snapshot: Snapshot
) -> Iterator[tuple[int, int]]:
    """For each week in which the player would be ranked without a flag, yield how many would be ahead."""
    rankings = game_rankings(system, season)
    for week, ranking in rankings.items():
        if listed := ranking.row_of(player_id):
            above = {row.player_id for row in ranking.rows[: ranking.rows.index(listed)]}
            yield week, sum(row.player_id in above for row in snapshot.weeks[week])
    for week, won in tally.weeks.items():
        if week not in rankings:
            others = (row for row in snapshot.weeks[week] if row.player_id != player_id)
            own = (-won.coins, won.last_prize_at, player_id)
            yield week, sum((-row.coins, row.reached_at, row.player_id) < own for row in others)
