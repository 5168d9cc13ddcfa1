import re

from tests.simulation.run import simulate


def test_two_seasons_back_to_back_keep_the_promise_under_faults():
    outcome = simulate(seed=1)
    assert outcome.faults.total() > 200
    assert not outcome.violations, f"{outcome}\nRepeat with: python -m tests.simulation.run --seeds 1"


def test_a_seed_repeats_its_run_and_a_missing_guard_is_caught():
    first, second = (simulate(seed=6, seasons=1, without="seal-waits") for _ in range(2))
    assert first == second
    assert any(
        re.search("standings differ|not counted|was silent", violation) for violation in first.violations
    )
