"""A quiet sweep reads each thing once, and one that does anything reads afresh."""

import json
from collections import Counter
from datetime import timedelta

import pytest

from chalicelib.core.aws.store import ConditionFailed, Key, Put, save
from chalicelib.core.uptime import UPTIME, uptime_of
from chalicelib.tournament.read_once import reading_once
from tests.support.stored_standings import calls_of
from tests.support.weekends import deployment, short_games

KEY = Key("A", "B")


def things_read(call):
    request = call.json
    if call.operation == "BatchGetItem":
        return [key for table in request["RequestItems"].values() for key in table["Keys"]]
    return {"GetItem": [request.get("Key")], "Query": [request]}.get(call.operation, [])


def test_a_quiet_sweep_reads_each_thing_once_at_every_stage():
    with short_games(), deployment() as masters:
        for reach_stage in (lambda: None, lambda: masters.invite(12), lambda: masters.run_to(0, 13)):
            reach_stage()
            for _ in range(2):
                masters.clock.move_to(masters.clock.now() + timedelta(minutes=1))
                with calls_of(masters.runtime.account) as calls:
                    masters.runtime.invoke("advance", {})
            own = [call for call in calls if (call.role, call.service) == ("advance", "dynamodb")]
            reads = Counter(json.dumps(thing) for call in own for thing in things_read(call))
            assert set(reads.values()) == {1}, reads.most_common(1)


def lose_a_race(sweep):
    with pytest.raises(ConditionFailed):
        sweep.store.write(save(UPTIME, uptime_of(sweep), {"version": 99}))


@pytest.mark.parametrize("end", ["a write", "a lost race", "five seconds"])
def test_what_a_sweep_remembers_ends_with(system, clock, end):
    def reads():
        return sweep.store.get(KEY), sweep.store.get_many([KEY]), list(sweep.store.query(KEY.pk))

    sweep = reading_once(system)
    reads()
    system.store.write(Put(KEY, {}))
    sweep.store.write(save(UPTIME, uptime_of(sweep), None))
    assert not any(reads())
    {
        "a write": lambda: sweep.store.write(Put(Key("C", "D"), {})),
        "a lost race": lambda: lose_a_race(sweep),
        "five seconds": lambda: clock.move_to(clock.now() + timedelta(seconds=5)),
    }[end]()
    assert all(reads())
