"""What an operator may do to a weekend. Each names the state to reach, so a repeat changes nothing."""

from datetime import datetime, timedelta

from chalicelib.core.calendar import Calendar, day_of, format_time
from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.tournament.finals.weekend.delays import LEAD_TIME, after_notice
from chalicelib.tournament.finals.weekend.model import Delay, Ending, Round, Seating, Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES

REPLAY_NOTICE = timedelta(minutes=10)
"""This gives players time to come back, an engine time to start, and the operator time to postpone."""


def replayed(weekend: Weekend, number: int, replay: int, now: datetime) -> Weekend:
    """Play a round again, at the same tables with new cards. `replay` counts the round's replays from 1."""
    if number not in STAGES or replay < 1:
        raise BadInput("bad_replay", "A round is 1 to 5, and its replays are counted from 1.")
    name, current, following = STAGES[number].name, weekend.round(number), weekend.round(number + 1)
    if current and replay <= current.replays:
        return weekend
    _refuse_if_over(weekend)
    if current is None or not current.begun:
        raise NotNow("not_started", f"There is nothing to replay: {name} has not started.")
    if following and (following.begun or following.replays):
        raise NotNow("next_started", f"It is too late to replay {name}: the next round has started.")
    if replay > current.replays + 1:
        raise NotNow("bad_replay", f"The next replay of {name} is number {current.replays + 1}.")
    again = Round(
        number=number,
        tables=tuple(_dealt_again(table) for table in current.tables),
        not_before=now.replace(microsecond=0) + REPLAY_NOTICE,
        replays=replay,
    )
    # If the round was stopped, it keeps the new time or the hold that its players have been told of.
    delays = {n: delay for n, delay in weekend.delays.items() if n != number or not current.started_at}
    return _giving_up(weekend, current).with_round(again).replace(delays=delays)


def restarted(weekend: Weekend, table_id: str, now: datetime) -> Weekend:
    """One table of the round under way starts again at once, with new cards. The others play on."""
    if table_id in weekend.given_up:
        return weekend
    if not (found := weekend.table(table_id)):
        raise NotFound("no_such_table", f"Season {weekend.season} has no such table.")
    _refuse_if_over(weekend)
    current, table = found
    if not current.begun:
        raise NotNow("not_started", "There is nothing to restart: that table has not opened.")
    if not current.unscored:
        raise NotNow("round_over", "That table's round is over. Replay the round instead.")
    again = current.with_table(table_id, _dealt_again(table)).replace(redealt_at=now)
    return weekend.replace(given_up=(*weekend.given_up, table_id)).with_round(again)


def held(weekend: Weekend, now: datetime) -> Weekend:
    """The next round does not start until it is given a time. One under way plays on."""
    next_round_of(weekend)
    return weekend if weekend.held else weekend.with_delay(Delay(since=now, until=None, cause="operator"))


def rescheduled(weekend: Weekend, to: datetime, calendar: Calendar, now: datetime) -> Weekend:
    """Start the next round at `to`. Later rounds keep their hours, and move by whole weeks if they must."""
    if weekend.delay and weekend.delay.until == to:
        return weekend
    next_round_of(weekend)
    limit = calendar.lock_at(weekend.season + 1)
    if not now + LEAD_TIME <= to < limit:
        raise BadInput(
            "bad_time", f"to: should be from {format_time(now + LEAD_TIME)} and before {format_time(limit)}"
        )
    saturday, week = weekend.saturday, timedelta(weeks=1)
    while saturday + timedelta(days=1) < day_of(to) and saturday + week < day_of(limit):
        saturday += week
    moved = weekend if saturday == weekend.saturday else weekend.on_saturday(saturday)
    return moved.with_delay(Delay(since=to, until=to, cause="operator"))


def disqualified(weekend: Weekend, player_id: str, now: datetime) -> Weekend:
    """Rounds that have begun are not changed. If a cut comes before the next round, it is made again."""
    if player_id in weekend.disqualified:
        return weekend
    if player_id not in weekend.humans:
        raise NotFound("no_such_finalist", f"That player is not in season {weekend.season}'s finals.")
    _refuse_if_over(weekend)
    begun = sum(each.begun or each.replays > 0 for each in weekend.rounds)
    entrants = (e.replace(disqualified_in=begun) if e.player_id == player_id else e for e in weekend.entrants)
    after = weekend.replace(entrants=tuple(entrants), rounds=weekend.rounds[: begun if begun > 1 else None])
    if after.held or after.still_in == weekend.still_in:
        return after
    # Whoever takes the place has been told that they are out, so they need notice.
    at = max(after.starts_at(begun + 1), after_notice(now))
    return after.with_delay(Delay(since=at, until=at, cause="operator"))


def abandoned(weekend: Weekend, now: datetime) -> Weekend:
    if weekend.ending is None and not weekend.played:
        raise NotNow("no_round_played", "No round has been played, so there is no order. Cancel the weekend.")
    return end(weekend, "abandoned", now)


def end(weekend: Weekend, ending: Ending, now: datetime) -> Weekend:
    """End the weekend. Only whole rounds count, so one that is under way is given up with all its tables."""
    if weekend.ending == ending:
        return weekend
    _refuse_if_over(weekend)
    if weekend.unfinished:
        weekend = _giving_up(weekend, weekend.unfinished)
    return weekend.replace(rounds=tuple(weekend.played), ending=ending, ended_at=now)


def _giving_up(weekend: Weekend, current: Round) -> Weekend:
    return weekend.replace(given_up=(*weekend.given_up, *(table.id for table in current.tables)))


def _dealt_again(table: Seating) -> Seating:
    """`s3-r1-t2` becomes `s3-r1-t2-d2`, and that `s3-r1-t2-d3`."""
    first_id, _, dealing = table.id.partition("-d")
    return Seating(id=f"{first_id}-d{int(dealing or 1) + 1}", seats=table.seats)


def next_round_of(weekend: Weekend) -> int:
    _refuse_if_over(weekend)
    if weekend.next_number is None:
        raise NotNow("nothing_unplayed", "The Grand final has started. To move it, replay it first.")
    return weekend.next_number


def _refuse_if_over(weekend: Weekend) -> None:
    if weekend.ending:
        raise NotNow("weekend_over", f"Season {weekend.season}'s weekend is over: it was {weekend.ending}.")
