import pytest

from tests.support.roster_week import invited, played, two_on_offer


@pytest.fixture
def season(account):
    return played(account)


@pytest.fixture
def week(account):
    return invited(account)


@pytest.fixture
def offering(account):
    return two_on_offer(account)
