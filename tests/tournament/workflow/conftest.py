import pytest

from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters(dynamodb):
    """Its games have one deal, so a table is over within five minutes of opening."""
    with short_games(), deployment(dynamodb=dynamodb) as masters:
        yield masters
