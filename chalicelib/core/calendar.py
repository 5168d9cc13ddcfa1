"""Seasons, weeks and deadlines. Days are Bucharest's; every instant returned is in UTC.

Python adds and compares datetimes of one zone by their wall clocks, which goes wrong when clocks
change. So instants stay in UTC. Use `bucharest` and `day_of` to convert between them and local days.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

BUCHAREST = ZoneInfo("Europe/Bucharest")
WEEKS = (1, 2, 3, 4)
SEASON_DAYS = 28
VOTE_CLOSES_HOUR = 22
LOCK_HOUR = 12


def bucharest(day: date, hour: int = 0) -> datetime:
    return datetime.combine(day, time(hour), BUCHAREST).astimezone(UTC)


def day_of(instant: datetime) -> date:
    return instant.astimezone(BUCHAREST).date()


def format_time(instant: datetime) -> str:
    """Format a time for an operator, in Bucharest's zone."""
    return f"{instant.astimezone(BUCHAREST):%a %Y-%m-%d %H:%M}"


@dataclass(frozen=True)
class Calendar:
    first_monday: date

    def week_of(self, day: date) -> tuple[int, int]:
        """The day's season and its week in that season. Days before season 1 give a season below 1."""
        seasons, days = divmod((day - self.first_monday).days, SEASON_DAYS)
        return seasons + 1, days // 7 + 1

    def season_at(self, instant: datetime) -> int:
        return self.week_of(day_of(instant))[0]

    def monday(self, season: int, week: int = 1) -> date:
        return self.first_monday + timedelta(days=(season - 1) * SEASON_DAYS, weeks=week - 1)

    def week_start(self, season: int, week: int) -> datetime:
        return bucharest(self.monday(season, week))

    def week_end(self, season: int, week: int) -> datetime:
        return self.week_start(season, week + 1)

    def season_start(self, season: int) -> datetime:
        return self.week_start(season, 1)

    def season_end(self, season: int) -> datetime:
        return self.season_start(season + 1)

    def invitations_at(self, season: int, hour: int) -> datetime:
        return bucharest(self.monday(season + 1), hour)

    def vote_closes_at(self, season: int) -> datetime:
        return bucharest(self.monday(season + 1) + timedelta(days=2), VOTE_CLOSES_HOUR)

    def saturday(self, season: int) -> date:
        """The first day of the season's finals, unless they are postponed."""
        return self.monday(season + 1) + timedelta(days=5)

    def lock_at(self, season: int) -> datetime:
        return bucharest(self.saturday(season), LOCK_HOUR)
