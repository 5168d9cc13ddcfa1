from contextlib import closing
from datetime import date

import pytest
from hypothesis import HealthCheck, settings

from chalicelib.calendar import bucharest
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.seasons import origin_of

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SEASON_3_START = bucharest(date(2026, 3, 2))


@pytest.fixture
def dynamodb():
    """Which emulator holds the table. A store's tests override this with both."""
    return "ministack"


@pytest.fixture
def account(dynamodb):
    """A deployment that began with season 3. Its clock moves, but nothing fires by itself."""
    with closing(Account(Clock(SEASON_3_START), dynamodb=dynamodb)) as account:
        origin_of(account.system)
        yield account


@pytest.fixture
def system(account):
    return account.system


@pytest.fixture
def clock(account):
    return account.clock


@pytest.fixture
def api(account):
    """Calls the API as API Gateway would: `api("PUT", path, body, player="p1")`."""
    from chalicelib.local.gateway import Gateway

    return Gateway(account.issuer).request


@pytest.fixture
def runtime(account):
    from chalicelib.local.runtime import Runtime

    with closing(Runtime(account)) as runtime:
        yield runtime
