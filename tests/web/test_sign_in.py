"""Signing in as a deployment does it: OIDC with PKCE, against a mock issuer on loopback."""

import secrets
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.mock_issuer import MockIssuer
from tests.support.served import serving_a_season


@pytest.fixture(scope="module")
def site(browser):
    with serving_a_season() as site:
        yield site


@pytest.fixture
def issuer(site):
    issuer = MockIssuer(lambda: site.issuer.sign(sub="p3", jti=secrets.token_hex()))
    with closing(issuer.server):
        yield issuer


@pytest.fixture
def visitor(visit, issuer):
    visitor = visit()
    config = {"api_url": "", "sandbox": False, "oidc": issuer.config}
    visitor.context.route("**/config.json", lambda route: route.fulfill(json=config))
    return visitor


def sign_in(visitor):
    visitor.open("masters").locator("main").get_by_role("button", name="Sign in").click()
    return visitor.page


def expect_signed_in(page):
    expect(page.get_by_role("heading", name="You in season 3")).to_be_visible()


def expect_signed_out(page):
    expect(page.locator("main").get_by_role("button", name="Sign in")).to_be_visible()


def test_a_player_comes_back_to_the_same_screen_and_can_sign_out(site, issuer, visitor):
    page = sign_in(visitor)
    expect_signed_in(page)
    assert issuer.grants == [("authorization_code", True)]
    assert page.url == f"{site.url}/#/masters"
    expect(page.locator("#sandbox")).to_be_hidden()

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{site.url}/")
    expect_signed_out(page)
    assert issuer.signed_out


def test_a_code_that_this_tab_did_not_ask_for_is_not_used(site, issuer, visitor):
    visitor.page.goto(f"{site.url}/?code=anything&state=from-elsewhere")
    expect(visitor.page.locator("#notice")).to_contain_text("Signing in did not work")
    assert issuer.grants == []
    assert "code" not in visitor.page.url


def test_a_token_near_its_end_is_renewed_once_for_all_who_ask(issuer, visitor):
    page = sign_in(visitor)
    expect_signed_in(page)
    page.clock.set_fixed_time(page.evaluate("Date.now()") / 1000 + issuer.expires_in * 0.9)
    ask_thrice = "import('./js/core/session.js').then(({token}) => Promise.all([token(), token(), token()]))"
    assert len(set(page.evaluate(ask_thrice))) == 1
    assert issuer.grants == [("authorization_code", True), ("refresh_token", True)]


def test_a_refused_token_is_renewed_and_the_call_made_again(site, issuer, visitor):
    tokens = iter([site.issuer.sign(sub="p3", exp=1), site.issuer.sign(sub="p3")])
    issuer.sign = lambda: next(tokens)
    expect_signed_in(sign_in(visitor))
    assert issuer.grants == [("authorization_code", True), ("refresh_token", True)]
    visitor.forgive(401)


def test_an_issuers_outage_signs_nobody_out_but_its_refusal_does(site, issuer, visitor):
    page = sign_in(visitor)
    expect_signed_in(page)
    refusal = {"error": {"code": "token_expired", "message": "The token has expired."}}
    page.route("**/v1/me?*", lambda route: route.fulfill(status=401, json=refusal))

    issuer.down = True
    page.get_by_role("link", name="Rules").click()
    expect(page.get_by_role("heading", name="Something went wrong")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    issuer.refresh_tokens.clear()
    issuer.down = False
    expect_signed_out(page)  # By itself, at its next try.
    visitor.forgive(400, 401, 503)
