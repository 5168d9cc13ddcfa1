"""Challenge draws: each is noted with its win, and is owed to the game once the day is over."""

from datetime import date, datetime, timedelta

from chalicelib.core.aws.store import ConditionFailed, Delete, Item, Key, Put, Write
from chalicelib.core.calendar import bucharest, day_of
from chalicelib.core.system import System
from chalicelib.tournament.outages.questions import outages_explain
from chalicelib.tournament.outages.store import uptime_of
from chalicelib.tournament.outbox.rewards import challenge_draw, owe_reward
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.qualifying.challenge import DayScore

WAITING = "DRAWS"
HISTORY_AFTER = timedelta(days=2)
"""A win that arrives this long after its day began is history, and has no draw. Time in our own outages or in
our queue does not count."""
BATCH = 50  # Each draw takes two writes, and a transaction holds 100.
BATCHES_A_RUN = 60  # This spreads midnight's draws over several runs, so that no other job waits for them.


def draw_writes(
    system: System,
    player_id: str,
    day: date,
    before: DayScore,
    after: DayScore,
    arrived_at: datetime,
) -> list[Write]:
    key = Key(WAITING, f"{day}#{player_id}")
    if not (after.earns_draw and after.won_at):
        return [Delete(key)] if before.earns_draw else []
    if after == before or _is_history(system, day, arrived_at):
        return []
    return [Put(key, {"day": str(day), "player_id": player_id, "won_at": after.won_at.isoformat()})]


def issue_draws(system: System) -> None:
    today = str(day_of(system.now()))
    for _ in range(BATCHES_A_RUN):
        due = [item for item in system.store.query(WAITING, limit=BATCH) if item["day"] < today]
        if not due:
            return
        try:
            system.store.write(*_issuing(system, due))
        except ConditionFailed:
            continue  # A void or another run took one of them away.


def _is_history(system: System, day: date, arrived_at: datetime) -> bool:
    late_by = arrived_at - bucharest(day + HISTORY_AFTER)
    if late_by < timedelta():
        return False
    return not outages_explain(uptime_of(system), late_by, bucharest(day), system.now())


def _issuing(system: System, due: list[Item]) -> list[Write]:
    flags = flags_of(system, (item["player_id"] for item in due))
    writes: list[Write] = []
    for item in due:
        player_id, won_at = item["player_id"], item["won_at"]
        writes.append(Delete(Key(WAITING, item["sk"]), condition="#won_at = :at", values={"at": won_at}))
        if not flags[player_id].at(datetime.fromisoformat(won_at)):
            writes.append(
                owe_reward(challenge_draw(date.fromisoformat(item["day"]), player_id, system.now()))
            )
    return writes
