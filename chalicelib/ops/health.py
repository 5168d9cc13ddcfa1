"""The health checks. Each describes what is going wrong, for `status` to list and an alarm to count."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from chalicelib.core.calendar import format_time
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of, first_season, running_season
from chalicelib.core.system import System
from chalicelib.ops.new_faults import NEW_FAULTS, new_faults
from chalicelib.ops.rehearsing import failed_rehearsal
from chalicelib.ops.standings_checks import failing_queue, late_arrivals, waiting_standings
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.feed import feed_of, last_heard
from chalicelib.tournament.finals.awards import awards_of
from chalicelib.tournament.finals.store import load_weekend, recent_weekends
from chalicelib.tournament.outages.store import uptime_of
from chalicelib.tournament.outbox import mail, notices, rewards
from chalicelib.tournament.workflow.engine_scaling import engine_fault, plays_within

NAMESPACE = "WhistMasters"
OVERDUE_AFTER = timedelta(minutes=10)
ENGINE_NEEDED_AHEAD = timedelta(minutes=60)
STALL_GRACE = timedelta(minutes=1)
PAUSE_FORGOTTEN_AFTER = timedelta(minutes=30)
UNPAID_AFTER = timedelta(hours=24)
REJECTION_SHOWN_FOR = timedelta(hours=1)


def overdue_steps(system: System) -> Iterator[str]:
    for season in open_seasons(system):
        for step in agenda(system, season):
            if not step.done and step.due_at + OVERDUE_AFTER <= system.now():
                yield f"Season {season}: {step.what} was due on {format_time(step.due_at)}."


def missing_engine(system: System) -> Iterator[str]:
    for weekend in recent_weekends(system):
        if plays_within(weekend, ENGINE_NEEDED_AHEAD, system.now()) and (fault := engine_fault(system)):
            yield f"Season {weekend.season}: a round is on or near, and {fault}."


def rounds_without_humans(system: System) -> Iterator[str]:
    for weekend in recent_weekends(system):
        if current := weekend.under_way:
            tables = [table for seating in current.tables if (table := load_table(system, seating.id))]
            expecting = [table for table in tables if not all(seat.bot for seat in table.seats)]
            if any(table.moves for table in expecting) and not any(t.ever_joined for t in expecting):
                yield f"Season {weekend.season}: no human has joined round {current.number}."


def stalled_tables(system: System) -> Iterator[str]:
    for table in filter(None, (load_table(system, listed.id) for listed in open_tables(system, cached=True))):
        rules, still_for = table.opening.rules, system.now() - table.moved_at
        if table.paused:
            if still_for >= PAUSE_FORGOTTEN_AFTER:
                yield f"Table {table.id} is still paused."
        elif still_for >= timedelta(seconds=rules.table_wait_seconds + rules.move_seconds) + STALL_GRACE:
            yield f"Table {table.id} has had no move since {format_time(table.moved_at)}."


def failed_mail(system: System) -> Iterator[str]:
    for each in mail.troubled(system):
        fate = "is still unsent" if each.state == "owed" else each.state
        yield f"Mail {each.id} to player {each.player_id} {fate}: {each.problem or 'not tried'}."


def unpaid_rewards(system: System) -> Iterator[str]:
    for reward in rewards.unpaid_for(system, UNPAID_AFTER):
        yield f"The game has not acknowledged reward {reward.id}, owed since {format_time(reward.owed_at)}."
    for notice in notices.ignored_revocations(system, UNPAID_AFTER):
        yield f"The game has not acknowledged {notice.id}, so {notice.player_id} may still have the prize."


def held_prizes(system: System) -> Iterator[str]:
    """A prize can be held only as it is awarded, so a season with no held prize is not read again."""
    for season in range(first_season(system), running_season(system)):
        if system.cache.lasting.get(("no prize is held", season)):
            continue
        if (weekend := load_weekend(system, season, cached=True)) and weekend.settled:
            held = [a for a in awards_of(system, season, weekend.humans).values() if a.state == "held"]
            yield from (f"Season {season}: the prize of player {award.player_id} is held." for award in held)
            system.cache.lasting.put(("no prize is held", season), not held)


def failing_probe(system: System) -> Iterator[str]:
    uptime = uptime_of(system, cached=True)
    if uptime.failure:
        declared = None if uptime.is_failing(system.now()) else uptime.declared_up_until
        state = (
            f"declared up until {format_time(declared)}"
            if declared
            else f"last up on {format_time(uptime.up_at)}"
        )
        yield f"The probe fails at {uptime.failure}. We were {state}."


def failing_feed(system: System) -> Iterator[str]:
    feed, now = feed_of(system), system.now()
    expected_from = max(uptime_of(system, cached=True).watched_since, calendar_of(system).season_start(1))
    heard_at = max(last_heard(system, feed) or expected_from, expected_from)
    if now - heard_at >= timedelta(hours=system.settings.quiet_feed_hours):
        yield f"The game has sent no result since {format_time(heard_at)}."
    if feed.rejected_at and now - feed.rejected_at < REJECTION_SHOWN_FOR:
        yield f"The game's events are being rejected: {feed.rejected_for}"


CHECKS: dict[str, Callable[[System], Iterator[str]]] = {
    "OverdueSteps": overdue_steps,
    "EngineMissing": missing_engine,
    "RoundsWithoutHumans": rounds_without_humans,
    "StalledTables": stalled_tables,
    "FailedMail": failed_mail,
    "UnpaidRewards": unpaid_rewards,
    "HeldPrizes": held_prizes,
    "FailingProbe": failing_probe,
    "FailingFeed": failing_feed,
    "QueueBacklog": failing_queue,
    "WaitingStandings": waiting_standings,
    "LateResults": late_arrivals,
    "FailedRehearsal": failed_rehearsal,
}


def troubles(system: System) -> dict[str, list[str]]:
    """Return the troubles by metric. A check that cannot run is a trouble too, and the rest still run."""
    found = {}
    for metric, check in CHECKS.items():
        try:
            found[metric] = list(check(system))
        except Exception as failure:
            log.exception("A health check failed", check=metric)
            found[metric] = [f"{metric} could not be checked: {type(failure).__name__}."]
    return found


def publish_metrics(system: System) -> None:
    metrics = EphemeralMetrics(namespace=NAMESPACE, service="masters")
    metrics.add_dimension("deployment", system.settings.table)
    all_found = troubles(system)
    for metric, found in all_found.items():
        metrics.add_metric(metric, MetricUnit.Count, len(found))
        if found:
            log.warning("Players may be hurt", metric=metric, troubles=found[:20])
    with new_faults(system, all_found) as new:
        metrics.add_metric(NEW_FAULTS, MetricUnit.Count, len(new))
        # CloudWatch reads metrics from any log line that has their fields at its top level.
        log.info("Health", extra=metrics.serialize_metric_set(), new_faults=new[:20])
