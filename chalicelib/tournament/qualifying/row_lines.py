"""A row of the standings as one line of text. Lines sort as their rows rank, so ranking need not parse them.

A line has three parts, with tabs between them: the numbers of `Row.key`, the player's id, and the days won.
An id holds no control character, so it cannot be mistaken for another part.
"""

from datetime import UTC, date, datetime, timedelta

from chalicelib.tournament.qualifying.ranking import Row

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TOP = 16**16 - 1
"""Each number is subtracted from this, so that all have 16 hexadecimal digits and the highest sorts first."""


def line_of(row: Row) -> str:
    best_first = (row.points, row.best_week, len(row.days_won), row.coins)
    numbers = " ".join(f"{TOP - number:016x}" for number in best_first)
    reached_at = (row.reached_at - EPOCH) // timedelta.resolution
    days = " ".join(str(day.toordinal()) for day in row.days_won)
    return f"{numbers} {reached_at:016x}\t{row.player_id}\t{days}"


def row_in(line: str) -> Row:
    numbers, player_id, days = line.split("\t")
    points, best_week, _, coins, reached_at = (int(number, 16) for number in numbers.split())
    days_won = tuple(date.fromordinal(int(day)) for day in days.split())
    return Row(
        player_id,
        TOP - points,
        TOP - best_week,
        days_won,
        TOP - coins,
        EPOCH + reached_at * timedelta.resolution,
    )


def player_in(line: str) -> str:
    return line.split("\t")[1]
