import pytest

from tests.support.served import serving_a_season
from tests.support.visitors import Visitor


@pytest.fixture
def site(browser):
    with serving_a_season() as site:
        yield site


@pytest.fixture
def visit(browser, site):
    """Makes visitors. The test fails if any of them sees a console error."""
    visitors = []

    def visit(player=None, **options):
        visitors.append(Visitor(browser, site, player, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
