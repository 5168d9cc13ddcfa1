import pytest

from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


@pytest.fixture
def ops(masters):
    def ops(action, **fields):
        change = not action.startswith(("status", "export"))
        usual = {"reason": "a test", "confirm": True} if change else {}
        return masters.runtime.invoke("ops", {"action": action, **usual, **fields})

    return ops
