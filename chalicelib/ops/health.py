"""What is going wrong for players, in plain words. Status lists it, and the alarms count it."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.system import System, log
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.finals.weekend import recent_weekends
from chalicelib.tournament.outbox import mail, rewards
from chalicelib.tournament.prizes.awards import awards_of

NAMESPACE = "WhistMasters"
OVERDUE_AFTER = timedelta(minutes=10)
ENGINE_NEEDED_AHEAD = timedelta(minutes=60)
TABLE_GRACE = timedelta(minutes=2)
PAUSE_FORGOTTEN_AFTER = timedelta(minutes=30)
UNPAID_AFTER = timedelta(hours=24)


def said(instant: datetime) -> str:
    return f"{instant.astimezone(BUCHAREST):%a %Y-%m-%d %H:%M}"


def overdue_steps(system: System) -> Iterator[str]:
    for season in open_seasons(system):
        for step in agenda(system, season):
            if not step.done and step.due_at + OVERDUE_AFTER <= system.now():
                yield f"Season {season}: {step.what} was due on {said(step.due_at)}."


def missing_engine(system: System) -> Iterator[str]:
    for weekend in recent_weekends(system):
        number = weekend.next_number
        if weekend.under_way or (number and weekend.starts_at(number) <= system.now() + ENGINE_NEEDED_AHEAD):
            described = system.client("ecs").describe_services(
                cluster=system.settings.engine_cluster, services=[system.settings.engine_service]
            )
            if not described["services"][0]["runningCount"]:
                yield f"Season {weekend.season}: a round is on or near, and no engine task is running."


def rounds_without_humans(system: System) -> Iterator[str]:
    for weekend in recent_weekends(system):
        if current := weekend.under_way:
            tables = [table for seating in current.tables if (table := load_table(system, seating.id))]
            expecting = [table for table in tables if not all(seat.bot for seat in table.seats)]
            if any(table.moves for table in expecting) and not any(t.ever_joined for t in expecting):
                yield f"Season {weekend.season}: no human has joined round {current.number}."


def stalled_tables(system: System) -> Iterator[str]:
    for table in filter(None, (load_table(system, listed.id) for listed in open_tables(system))):
        if table.paused:
            if table.clock_from + PAUSE_FORGOTTEN_AFTER <= system.now():
                yield f"Table {table.id} is still paused."
            continue
        move_due = (table.waiting_until or table.clock_from) + timedelta(
            seconds=table.opening.rules.move_seconds
        )
        if move_due + TABLE_GRACE <= system.now():
            yield f"Table {table.id} has had no move since {said(table.clock_from)}."


def failed_mail(system: System) -> Iterator[str]:
    for each in mail.troubled(system):
        fate = "is still unsent" if each.state == "owed" else each.state
        yield f"Mail {each.id} to player {each.player_id} {fate}: {each.problem or 'not tried'}."


def unpaid_rewards(system: System) -> Iterator[str]:
    for reward in rewards.unpaid_for(system, UNPAID_AFTER):
        yield f"The game has not acknowledged reward {reward.id}, owed since {said(reward.owed_at)}."
    for weekend in recent_weekends(system):
        for award in awards_of(system, weekend.season, weekend.humans if weekend.ending else ()).values():
            if award.state == "held":
                yield f"Season {award.season}: the prize of player {award.player_id} is held."


CHECKS: dict[str, Callable[[System], Iterator[str]]] = {
    "OverdueSteps": overdue_steps,
    "EngineMissing": missing_engine,
    "RoundsWithoutHumans": rounds_without_humans,
    "StalledTables": stalled_tables,
    "FailedMail": failed_mail,
    "UnpaidRewards": unpaid_rewards,
}


def troubles(system: System) -> dict[str, list[str]]:
    """By metric. A check that cannot run counts as trouble, and hides no other."""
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
    for metric, found in troubles(system).items():
        metrics.add_metric(metric, MetricUnit.Count, len(found))
        if found:
            log.warning("Players may be hurt", metric=metric, troubles=found[:20])
    # CloudWatch reads metrics from any log line that has their fields at its top level.
    log.info("Health", extra=metrics.serialize_metric_set())
