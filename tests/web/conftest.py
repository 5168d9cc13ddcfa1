import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.web.served import serving_a_season
from tests.web.visitors import Visitor


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright keeps an event loop running, under which `asyncio.run` fails.
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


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
