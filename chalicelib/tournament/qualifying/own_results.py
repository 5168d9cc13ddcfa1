"""A player's weeks and Challenge days, and why any of them has not earned its points."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from chalicelib.core.calendar import SEASON_DAYS, Calendar, day_of
from chalicelib.core.settings import Rules
from chalicelib.core.values import Value
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.challenge import GAMES, POINTS_PER_DAY, DayEvent, score_day
from chalicelib.tournament.qualifying.ranking import Source, Tally, WeekRow

OVERNIGHT = timedelta(hours=3)
"""For this long after its latest event, yesterday's Challenge may still be the one that is being played."""
NIGHT = timedelta(hours=6)
"""From this long after midnight, yesterday's Challenge is neither shown nor read."""

Uncounted = Literal["counting", "flagged", "withheld"]


class OwnWeek(Value):
    week: int
    state: Literal["closed", "running", "ahead"]
    source: Source
    """`prizes`: ranked by our sums of the prizes. `game`: the game's own ranking."""
    ends_at: datetime
    coins: int
    place: int | None
    """Null below the first 100."""
    points: int
    uncounted: Uncounted | None = None
    """`counting`: newer than `as_of`. `flagged`: a flag took it. `withheld`: left out while a flag stands."""


class OwnDay(Value):
    day: date
    won: bool
    points: int
    """0 for a day won while flagged, and for a win newer than `as_of`."""
    uncounted: Uncounted | None = None
    """Why a day won has no points, as for a week."""


class ChallengeToday(Value):
    day: date
    """Yesterday, for a Challenge that has crossed midnight, until the player enters today's."""
    entered: bool
    places: list[int]
    """The place in each game that counts."""
    games_left: int
    points: int
    winning_sum: int
    won: bool
    ready_made: bool = False
    """The game sent only the win, so there are no places or points to show."""
    flagged: bool = False
    """Won while flagged, which earns no Masters points."""


@dataclass(frozen=True)
class OwnResults:
    """What the player has done. It is compared with a snapshot that may be a minute older."""

    player_id: str
    tally: Tally
    flags: Flags
    calendar: Calendar
    season: int
    now: datetime
    final: bool
    left_out: bool

    def week(self, week: int, rows: list[WeekRow], source: Source, rules: Rules) -> OwnWeek:
        start, end = self.calendar.week_start(self.season, week), self.calendar.week_end(self.season, week)
        ranked = ((place, row) for place, row in enumerate(rows, 1) if row.player_id == self.player_id)
        place, row = next(ranked, (None, None))
        winnings = row or self.tally.weeks.get(week)
        state: Literal["closed", "running", "ahead"] = "running" if self.now < end else "closed"
        uncounted = self._week_uncounted(week, row, coins_of_20th(rows, rules))
        if source == "game" and uncounted == "counting":
            uncounted = None  # A prize does not move the game's ranking, so we have nothing left to count.
        return OwnWeek(
            week=week,
            state="ahead" if self.now < start else state,
            source=source,
            ends_at=end,
            coins=winnings.coins if winnings else 0,
            place=place,
            points=row.points if row else 0,
            uncounted=uncounted,
        )

    def days(self, counted: tuple[date, ...]) -> list[OwnDay]:
        monday, today = self.calendar.monday(self.season), day_of(self.now)
        return [
            OwnDay(
                day=day,
                won=day in self.tally.wins,
                points=POINTS_PER_DAY if day in counted else 0,
                uncounted=None if day in counted else self._day_uncounted(day),
            )
            for day in (monday + timedelta(days=number) for number in range(SEASON_DAYS))
            if day <= today or day in self.tally.wins
        ]

    def _week_uncounted(self, week: int, row: WeekRow | None, to_beat: int) -> Uncounted | None:
        if row and row.points and self.left_out:
            return self._why_left_out()
        if not (won := self.tally.weeks.get(week)):
            return None
        end = self.calendar.week_end(self.season, week)
        if not row and self.flags.at(min(self.now, end - timedelta.resolution)):
            return "withheld" if self.now < end else "flagged"
        is_news = won.coins > to_beat and (not row or row.coins != won.coins)
        return "counting" if is_news and not self.final else None

    def _day_uncounted(self, day: date) -> Uncounted | None:
        if day not in self.tally.wins:
            return None
        if self.flags.at(self.tally.wins[day]):
            return "flagged"
        return self._why_left_out()

    def _why_left_out(self) -> Uncounted:
        """Final standings keep what a flag took, even if the flag is lifted or voided afterwards."""
        if self.final:
            return "flagged"
        return "withheld" if self.left_out and self.flags.at(self.now) else "counting"


def coins_of_20th(rows: list[WeekRow], rules: Rules) -> int:
    """Return 0 while a place that earns points is still free."""
    paid = len(rules.week_points)
    return rows[paid - 1].coins if len(rows) >= paid else 0


def days_in_view(now: datetime) -> list[date]:
    """Return today, and at night also yesterday."""
    return sorted({day_of(now - NIGHT), day_of(now)})


def current_challenge(
    events: Mapping[date, list[DayEvent]], flags: Flags, rules: Rules, now: datetime
) -> ChallengeToday:
    """Choose between today's Challenge and yesterday's. `events` holds the `days_in_view`."""
    *earlier, today = (_challenge_on(day, events[day], flags, rules) for day in sorted(events))
    yesterday = next((each for each in earlier if each.entered or each.won), None)
    if today.entered or today.won or not yesterday:
        return today
    latest = max(event.at for event in events[yesterday.day])
    crossed_midnight = yesterday.games_left > 0 or day_of(latest) == today.day
    return yesterday if crossed_midnight and now < latest + OVERNIGHT else today


def _challenge_on(day: date, events: list[DayEvent], flags: Flags, rules: Rules) -> ChallengeToday:
    score = score_day(events, rules)
    return ChallengeToday(
        day=day,
        entered=score.entered,
        places=score.places,
        games_left=0 if score.won_at else GAMES - len(score.places),
        points=score.points,
        winning_sum=rules.challenge_winning_sum,
        won=score.won_at is not None,
        ready_made=score.won_at is not None and not score.scored_win,
        flagged=score.won_at is not None and flags.at(score.won_at),
    )
