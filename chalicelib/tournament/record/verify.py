"""Checks a record against the rules, from the top down, and names the first thing wrong.

Where the rules allow several seatings, any of them passes.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise

from chalicelib.core.calendar import Calendar, bucharest
from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.core.prizes import prize_for
from chalicelib.tournament.finals.roster.model import SEATS
from chalicelib.tournament.finals.weekend.order_and_cut import Contender, History, Players, classify, still_in
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES, earliest_start
from chalicelib.tournament.finals.weekend.seating import best_split, imbalance_among
from chalicelib.tournament.record.faults import require, same, show, within
from chalicelib.tournament.record.models import FinalResult, Record, RecordedRound, without_prize
from chalicelib.tournament.record.replay import Sizes, replay, replay_given_up

DAY = timedelta(days=1)
ROUNDS_BY_STATE = {"completed": (GRAND_FINAL,), "abandoned": range(1, GRAND_FINAL), "cancelled": (0,)}


def verify(record: Record) -> None:
    """Raises BadInput at the first thing that breaks a rule. A rehearsal has no timetable and no results."""
    play_format = format_of(record.season)
    sizes = play_format.deals
    saturdays = _possible_saturdays(record) if play_format.follows_calendar else []
    with within("entrants"):
        _check_entrants(record)
    count = len(record.rounds)
    require(count in ROUNDS_BY_STATE[record.state], f"A {record.state} weekend cannot have {count} rounds.")
    history: list[list[Players]] = []
    for number, played in enumerate(record.rounds, 1):
        with within(f"round {number}"):
            same("its number", played.number, number)
            if play_format.follows_calendar:
                _check_times(record, played, saturdays)
            _check_seating(record, played, history)
            for table in played.tables:
                with within(f"table {show(table.id)}"):
                    replay(table, record.entrants, record.settings.streak_bonuses, sizes)
        history.append([table.places for table in played.tables])
    _check_given_up(record, sizes)
    _check_results(record, history if play_format.has_prizes else [])


def _check_given_up(record: Record, sizes: Sizes) -> None:
    counted = [table for played in record.rounds for table in played.tables]
    ids = Counter([table.id for table in counted] + [table.id for table in record.given_up])
    for table_id, uses in ids.items():
        require(uses == 1, f"{uses} tables have the id {show(table_id)}.")
    for table in record.given_up:
        with within(f"given-up table {show(table.id)}"):
            replay_given_up(table, record.entrants, record.settings.streak_bonuses, sizes)
    # A table's cards depend on its id, so we can trust the id to show that it replaced another table.
    # Records whose tables have no shuffle do not list their given-up tables.
    for table_id in [table.id for table in counted if table.shuffle] + [each.id for each in record.given_up]:
        if later := re.fullmatch(r"(.*)-d([0-9]{1,4})", table_id):
            before = later[1] if later[2] == "2" else f"{later[1]}-d{int(later[2]) - 1}"
            require(before in ids, f"{show(table_id)} replaced {show(before)}, which is not in `given_up`.")


def _possible_saturdays(record: Record) -> list[date]:
    """Return the season's own Saturday, and each later one up to the Grand final's."""
    require(record.first_monday.weekday() == 0, f"first_monday, {record.first_monday}, is not a Monday.")
    require(record.saturday.weekday() == 5, f"saturday, {record.saturday}, is not a Saturday.")
    season, week = Calendar(record.first_monday).week_of(record.saturday)
    require(season == record.season + 1, f"Season {record.season}'s finals cannot be on {record.saturday}.")
    return [record.saturday - timedelta(weeks=back) for back in range(week)]


def _check_entrants(record: Record) -> None:
    entrants = record.entrants
    same("their number", len(entrants), SEATS)
    for player, listed in Counter(entrant.player_id for entrant in entrants).items():
        require(listed == 1, f"{show(player)} is listed {listed} times.")
    for entrant in entrants:
        placed = entrant.season_place is not None and entrant.season_place >= 1
        fault = "a bot has no season place" if entrant.bot else "a human has a season place, from 1"
        require(
            entrant.season_place is None if entrant.bot else placed, f"{show(entrant.player_id)}: {fault}."
        )
    for above, below in pairwise(entrants):
        in_order = below.bot or (not above.bot and (above.season_place or 0) < (below.season_place or 0))
        require(in_order, f"{show(below.player_id)} is out of season order, in which bots are last.")
    may_lack_humans = record.state == "cancelled" or format_of(record.season) is REHEARSAL
    require(may_lack_humans or not entrants[0].bot, "a weekend with no human is cancelled.")


def _check_times(record: Record, played: RecordedRound, saturdays: Sequence[date]) -> None:
    days = saturdays[:1] if played.number == GRAND_FINAL else saturdays
    slots = [earliest_start(played.number, saturday, record.hour) for saturday in days]
    require(played.scheduled_at in slots, f"{_time(played.scheduled_at)} is not a time that it can have.")
    before = record.rounds[played.number - 2] if played.number > 1 else None
    require(not before or before.scheduled_at < played.scheduled_at, "it is set before the round before.")
    earliest = bucharest(saturdays[-1]) if played.moved else played.scheduled_at
    due = max([earliest, *(table.ended_at for table in (before.tables if before else ()))])
    for table in played.tables:
        with within(f"table {show(table.id)}"):
            require(table.started_at >= due, f"it started before {_time(due)}, when the round was due.")
            require(table.ended_at >= table.started_at, "it ended before it started.")


def _check_seating(record: Record, played: RecordedRound, history: History) -> None:
    stage, field = STAGES[played.number], still_in(record.entrants, history)
    order = [contender.player_id for contender in field]
    tables = [table.seats for table in played.tables]
    same("the tables' sizes", [len(seats) for seats in tables], [stage.seats] * stage.tables)
    for player in Counter(player for seats in tables for player in seats) - Counter(order):
        fault = "has two seats" if player in order else "is not among those who go on to it"
        require(False, f"{show(player)} {fault}.")
    for table in played.tables:
        with within(f"table {show(table.id)}"):
            same("seats, in weekend order,", table.seats, tuple(sorted(table.seats, key=order.index)))
            if played.number == 2:
                _check_mixing(table.seats, field, history[0])
    if stage.tables == 2:
        imbalance = imbalance_among(field, history)
        least = imbalance(best_split(field, history))
        same("the tables' gap in points, gap in rank and repeated pairs", imbalance(tables), least)


def _check_mixing(seats: Players, field: Sequence[Contender], round_1: Sequence[Players]) -> None:
    same("the players from each table of round 1", [len(set(seats) & set(old)) for old in round_1], [2] * 3)
    points = sum(contender.points for contender in field if contender.player_id in seats)
    same("its players' points, evened out,", points, sum(contender.points for contender in field) // 3)


def _check_results(record: Record, history: History) -> None:
    placings = classify(record.entrants, history) if history else []
    same("The number of results", len(record.results), len(placings))
    for result, (place, contender, *_) in zip(record.results, placings, strict=True):
        with within(f"result {place}"):
            same("place", result.place, place)
            same("player_id", result.player_id, contender.player_id)
            same("bot", result.bot, contender.bot)
            if contender.competes:
                _check_prize(record, result)
            else:
                who = "a bot" if contender.bot else "a disqualified player"
                require(result == without_prize(place, contender), f"{who} wins nothing.")


def _check_prize(record: Record, result: FinalResult) -> None:
    for field in ("prize", "prize_state", "vip_weekdays"):
        require(getattr(result, field) is not None, f"every human wins a prize, but `{field}` is missing.")
    own_days = result.vip_weekdays or ()
    require(len(own_days) == len(set(own_days)) in (0, 2), "vip_weekdays is two different days, or none.")
    if result.released_on:
        last_end = max(table.ended_at for table in record.rounds[-1].tables)
        require(
            result.prize_state == "awarded" or bool(result.disqualified),
            "a prize that was released is awarded.",
        )
        require(bucharest(result.released_on + DAY) > last_end, "it was released before the weekend ended.")
    require(
        not result.disqualified or result.prize_state == "voided", "a disqualified player's prize is voided."
    )
    final_day = record.saturday + DAY
    granted_on = result.granted_on or result.released_on or final_day
    if not result.granted_on and granted_on.weekday() == 0:
        granted_on += DAY  # In a record without `granted_on`, a prize released on a Monday waited a week.
    for field, right in prize_for(result.place, own_days, final_day, record.settings, granted_on):
        same(f"the prize's {field}", getattr(result.prize, field), right)


def _time(instant: datetime) -> str:
    return instant.isoformat(timespec="seconds")
