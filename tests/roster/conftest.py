import pytest

from tests.roster.week import Week, at, players


@pytest.fixture
def season(account):
    """Season 3 is played, and nobody has been invited yet."""
    return Week(account)


@pytest.fixture
def week(season):
    """Monday 10:00: the invitations have just gone out."""
    return season.wake(at("mon", 10))


@pytest.fixture
def offering(week):
    """Wednesday 22:00: p17 and p18 never answered, and their seats are on offer to p19 and p20."""
    week.confirm(*players(1, 16))
    return week.wake(at("wed", 22))
