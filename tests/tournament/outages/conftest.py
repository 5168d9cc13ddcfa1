import pytest

from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment(queues=True) as masters:
        yield masters


@pytest.fixture
def ops(masters):
    def ops(action, **fields):
        change = {} if action == "status" else {"reason": "a test", "confirm": True}
        return masters.runtime.invoke("ops", {"action": action, **fields, **change})

    return ops
