from datetime import timedelta

import pytest

from chalicelib.core.aws.store import Key, Put
from chalicelib.engine.server import MAX_SPECTATORS
from chalicelib.tables.bulletins import Bulletin, post
from chalicelib.tables.service import load_table
from chalicelib.tournament.workflow.engine_scaling import SPECTATORS_PER_TASK, scale_engine, tasks_for


def report(masters, engines, each, *, round=1, table=1, ago=timedelta()):
    table = load_table(masters.system, f"s3-r{round}-t{table}")
    for engine in engines:
        post(masters.system, 3, round, f"e{engine}", Bulletin.of(table, each, masters.clock.now() - ago))


def scaled(masters):
    scale_engine(masters.system)
    return masters.engine_tasks()


@pytest.mark.parametrize(
    ("spectators", "tasks"), [(0, 2), (10_000, 2), (10_001, 3), (100_000, 20), (10**7, 40)]
)
def test_the_tasks_for_an_audience(spectators, tasks):
    assert tasks_for(spectators) == tasks


def test_full_tasks_double_until_100_000_fit_and_none_stops_before_the_days_play_is_over(masters):
    masters.lock(2).run_to(0, 18, 1)
    counts = [masters.engine_tasks()]
    for _ in range(5):
        report(masters, range(counts[-1]), min(MAX_SPECTATORS, 100_000 // counts[-1]))
        counts.append(scaled(masters))
    assert counts == [2, 4, 8, 16, 20, 20]
    report(masters, range(20), 0)
    assert scaled(masters) == 20
    masters.run_to(0, 19, 21)
    assert scaled(masters) == 20
    masters.run_to(0, 19, 40)
    assert scaled(masters) == 0


def test_a_day_starts_with_tasks_for_the_last_rounds_crowd_without_that_of_a_dead_task(masters):
    masters.lock(2).run_to(0, 19, 30)
    report(masters, range(6), SPECTATORS_PER_TASK, round=2)
    report(masters, ["dead"], SPECTATORS_PER_TASK, round=2, ago=timedelta(minutes=2))
    report(masters, range(2), SPECTATORS_PER_TASK, round=2, table=2, ago=timedelta(minutes=3))
    masters.run_to(1, 16, 31)
    assert masters.engine_tasks() == 8


def test_a_bulletin_that_cannot_be_read_does_not_keep_the_engine_from_starting(masters):
    masters.lock(2).run_to(0, 19, 30)
    masters.system.store.write(Put(Key("BULLETINS#3#2", "spoilt"), {"body": "{"}))
    masters.clock.move_to(masters.at(1, 16, 31))
    assert scaled(masters) == 2
