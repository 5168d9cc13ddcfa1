import pytest

from tests.support.engine_rig import Rig, shorten_games


@pytest.fixture
def rig(account, monkeypatch):
    shorten_games(monkeypatch, 4, 3)
    return Rig(account)
