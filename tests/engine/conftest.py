from contextlib import ExitStack

import pytest

from tests.support.engine_rig import Rig, shorten_games
from tests.support.venue import Venue


@pytest.fixture
def rig(account, monkeypatch):
    shorten_games(monkeypatch, 4, 3)
    return Rig(account)


@pytest.fixture
def venues(rig):
    rig.open()
    with ExitStack() as stack:
        yield lambda: Venue(rig, stack)


@pytest.fixture
def venue(venues):
    return venues()
