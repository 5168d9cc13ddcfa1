import json
import os
import shutil
from contextlib import closing
from datetime import date
from functools import wraps

import pytest
from hypothesis import HealthCheck, settings

from chalicelib.api.routing import Operation, errors_of
from chalicelib.core.calendar import bucharest
from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.tournament.qualifying import refresh, row_file, snapshot
from tests.support.weekends import few_shards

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
    with few_shards(), closing(Account(Clock(SEASON_3_START), dynamodb=dynamodb)) as account:
        fix_settings(account.system, first_season(account.system))
        yield account


@pytest.fixture
def system(account):
    return account.system


@pytest.fixture
def clock(account):
    return account.clock


@pytest.fixture
def large_game(monkeypatch):
    """A few players are enough for the standings to be kept as a million's are."""
    monkeypatch.setattr(snapshot, "MOST_RECENT_ROWS", 2)
    monkeypatch.setattr(row_file, "BLOCK_ROWS", 3)
    monkeypatch.setattr(row_file, "PAGE_BYTES", 512)
    monkeypatch.setattr(refresh, "BUSY_FROM", 1)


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    # Not for the session: Playwright keeps an event loop running, under which `asyncio.run` fails.
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(autouse=True)
def only_declared_errors(monkeypatch):
    """Whichever test meets an error that its route does not declare, and so OpenAPI leaves out, fails."""
    answer, undeclared = Operation.answer, set()

    @wraps(answer)
    def checked(operation, request):
        reply = answer(operation, request)
        if reply.status_code >= 400:
            code = json.loads(reply.body)["error"]["code"]
            if code not in [error.code for error in errors_of(operation).get(reply.status_code, ())]:
                undeclared.add((operation.route, code))
        return reply

    monkeypatch.setattr(Operation, "answer", checked)
    yield
    assert not undeclared, "Add these to their routes' `refusals`."
