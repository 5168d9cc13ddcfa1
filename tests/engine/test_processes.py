from benchmarks.engines import running_engines
from benchmarks.failover import run_trial
from tests.support.engine_rig import shorten_games


def test_killing_one_of_two_fighting_engines_loses_no_move_and_forks_nothing(monkeypatch):
    shorten_games(monkeypatch, 4, 3)
    trial = run_trial(kills=2, engines=2, seed=0)
    assert trial.faults == []
    assert len(trial.recoveries) == 2
    assert trial.counts["acknowledged moves"] > 0


def test_sigterm_stops_the_engine_cleanly():
    with running_engines(1) as (_, [engine]):
        engine.child.terminate()
        assert engine.child.wait(timeout=25) == 0
