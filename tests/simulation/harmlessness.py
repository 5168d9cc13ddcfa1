"""A safeguard that acts without a real fault is itself a fault. Each function yields what is wrong."""

from datetime import date, datetime
from itertools import pairwise

from chalicelib.core.calendar import day_of
from chalicelib.tables.store import follow
from chalicelib.tournament.finals.store import load_finals
from tests.simulation.weather import DAY, MINUTE, OUTAGES, SECOND

LONGEST_TURN = 40 * SECOND
"""A player has 20 seconds, and can get 20 more while their connection is gone."""
LONGEST_EMPTY_TURN = 5 * SECOND
PATIENCE = 30 * SECOND
AFTERMATH = 2 * MINUTE
"""After a fault, an engine has to start and players have to come back."""


def published_times_hold(world, season, record):
    """Failed probes, late sweeps, throttled mail and absent players are no reason to move anything."""
    finals, calendar = load_finals(world.system, season), world.calendar
    roster, weekend = finals.roster, finals.weekend

    def excused(until):
        return world.weather.struck_between(calendar.season_end(season) - DAY, until, OUTAGES)

    invited_in_time = roster.claims[0].since <= calendar.vote_closes_at(season) - DAY
    if invited_in_time and not excused(roster.locked_at):
        published = calendar.vote_closes_at(season), calendar.lock_at(season)
        if (roster.vote_closes_at, roster.locked_at) != published:
            yield f"the vote closed at {roster.vote_closes_at} and the roster locked at {roster.locked_at}"
        yield from (
            f"{c.player_id}'s offer was extended with no outage" for c in roster.claims if c.extended_to
        )
    for number, delay in weekend.delays.items():
        lost_minutes = any(abs(at - delay.since) < 20 * MINUTE for at in world.faults.mishaps)
        slow = world.weather.struck_between(delay.since - 20 * MINUTE, delay.since + 20 * MINUTE)
        if delay.cause == "outage" and not (excused(weekend.ended_at) or slow or lost_minutes):
            yield f"round {number} was put off to {delay.until} with no outage"


def tables_keep_moving(world, season, record):
    for table_id in (table["id"] for played in record["rounds"] for table in played["tables"]):
        for before, after in pairwise(follow(world.system.store, table_id, None)):
            start, end = before.last.at, after.last.at
            clock = LONGEST_EMPTY_TURN if before.on_turn.empty else LONGEST_TURN
            due_at = max(before.waiting_until or start, start + clock)
            if before.paused or end <= due_at + PATIENCE:
                continue
            was_served = world.runtime.fleet.one_served_throughout(before.clock_from, end)
            if was_served and not world.weather.struck_between(before.clock_from - AFTERMATH, end):
                yield f"{table_id} stood still from {start} to {end}, though players could reach it"
                break


def no_prize_in_the_past(world, season, record):
    for reward in (each for each in world.game.paid.values() if each.get("season") == season):
        first_day = date.fromisoformat(reward["prize"]["vip_dates"][0])
        if first_day < day_of(datetime.fromisoformat(reward["owed_at"])):
            yield f"{reward['player_id']}'s first VIP day, {first_day}, was over when it was granted"
