"""The Challenge: one player's day, scored from its events."""

from datetime import datetime
from typing import NamedTuple

from chalicelib.core.events import ChallengeEntry, ChallengeGame, ChallengeWin, order
from chalicelib.core.settings import Rules

GAMES = 3
POINTS_PER_DAY = 20

DayEvent = ChallengeEntry | ChallengeGame | ChallengeWin


class DayScore(NamedTuple):
    entered: bool
    places: list[int]
    """The place in each game that counts."""
    points: int
    won_at: datetime | None
    scored_win: bool
    """The games that we were sent win the day."""
    earns_draw: bool
    """We owe a draw for a win that we scored, unless the game sent its own win and so runs its own draw."""


def score_day(events: list[DayEvent], rules: Rules) -> DayScore:
    entered = False
    games: list[ChallengeGame] = []
    wins = []
    for event in sorted(events, key=order):
        if isinstance(event, ChallengeEntry):
            entered = True
        elif isinstance(event, ChallengeWin):
            wins.append(event.at)
        elif entered and len(games) < GAMES:
            games.append(event)
    scale = rules.challenge_place_points
    points = sum(scale[game.place - 1] for game in games if game.place <= len(scale))
    scored_win = len(games) == GAMES and points >= rules.challenge_winning_sum
    earns_draw = scored_win and not wins
    if scored_win:
        wins.append(games[-1].at)
    places = [game.place for game in games]
    return DayScore(entered, places, points, min(wins, default=None), scored_win, earns_draw)
