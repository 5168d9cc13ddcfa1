"""The live race: the weekend as it would stand if every table ended now."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal

from chalicelib.tables.bulletins import Bulletin
from chalicelib.tournament.finals.weekend.model import Round, Weekend
from chalicelib.tournament.finals.weekend.transitions import scored

Crossing = Literal["in", "out"]
NEWS_LASTS = timedelta(seconds=90)


def projection(weekend: Weekend, current: Round, bulletins: Mapping[str, Bulletin], now: datetime) -> Weekend:
    """Score every table as it stands now, with the same code that scores a finished table."""
    for table in current.tables:
        zeros, bulletin = (0,) * len(table.seats), bulletins.get(table.id)
        totals, made = (
            (bulletin.scores.totals, bulletin.scores.contracts_made) if bulletin else (zeros, zeros)
        )
        weekend = scored(weekend, table.id, totals, made, now)
    return weekend


def crossings(
    weekend: Weekend, current: Round, bulletins: Mapping[str, Bulletin], now: datetime
) -> dict[str, Crossing]:
    """Return the players whom the latest deals have moved across the cut, with their new side."""
    fresh = {
        key: each.replace(scores=each.scores_before)
        for key, each in bulletins.items()
        if now - each.scored_at < NEWS_LASTS
    }
    unscored = tuple(table.replace(outcome=None) if table.id in fresh else table for table in current.tables)
    earlier = weekend.with_round(current.replace(tables=unscored))
    was = projection(earlier, current, {**bulletins, **fresh}, now).still_in
    is_now = projection(weekend, current, bulletins, now).still_in
    return {player: "in" if player in is_now else "out" for player in was ^ is_now}
