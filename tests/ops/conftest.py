import pytest

from chalicelib.ops.actions import ACTIONS
from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


@pytest.fixture
def ops(masters):
    def ops(action, **fields):
        change = "confirm" in getattr(ACTIONS.get(action), "model_fields", ())
        usual = {"reason": "a test", "confirm": True} if change else {}
        return masters.runtime.invoke("ops", {"action": action, **usual, **fields})

    return ops
