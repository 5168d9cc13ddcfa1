"""Signing in with OIDC, against a real provider: npm's oidc-provider, on loopback."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import parse_qs

import jwt
import pytest
import urllib3
from playwright.sync_api import expect

from chalicelib.core.stage import StageFile
from tests.support.served import serving_a_season
from tests.support.visitors import until

PROVIDER = Path(__file__).with_name("oidc_provider")
RESOURCE = "https://masters.example"
TOKEN_SECONDS = 3600


@pytest.fixture(scope="module")
def provider():
    if not (npm := shutil.which("npm")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The OIDC provider needs Node.js and npm.")
    if not (PROVIDER / "node_modules/.package-lock.json").exists():
        subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=PROVIDER, check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", "server.js"], cwd=PROVIDER, **pipes) as provider:
        provider.url = provider.stdout.readline().strip()
        yield provider


@pytest.fixture(scope="module")
def site(browser, provider):
    issuer = {
        "url": provider.url,
        "jwks_url": f"{provider.url}/jwks",
        "audiences": ["masters"],
        "host_clients": ["game-server"],
        "web_client_id": "masters-web",
        "web_scope": "openid offline_access",
        "web_parameters": {"resource": RESOURCE},
    }
    with serving_a_season(StageFile(issuer=issuer)) as site:
        print(site.url, file=provider.stdin, flush=True)
        assert provider.stdout.readline() == "ready\n"
        yield site


@pytest.fixture
def player(site, provider, visit):
    """Makes a visitor whose config.json is the stage's, as a deployment would serve it, with `changes`."""

    def player(**changes):
        config = urllib3.request("GET", f"{site.url}/config.json").json() | {"sandbox": False}
        config["oidc"] |= changes
        visitor = visit()
        visitor.context.route("**/config.json", lambda route: route.fulfill(json=config))
        visitor.grants = []

        def note_grant(reply):
            if reply.url == f"{provider.url}/token" and reply.ok:
                visitor.grants += parse_qs(reply.request.post_data)["grant_type"]

        visitor.page.on("response", note_grant)
        return visitor

    return player


def sign_in(visitor):
    page = visitor.open("masters")
    page.locator("main").get_by_role("button", name="Sign in").click()
    page.locator("[name=login]").fill("p3")
    page.locator("[name=password]").fill("The provider's test page takes any password.")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    visitor.forgive(404)  # The provider has no icon.
    return page


def tokens_in(page):
    return page.evaluate("JSON.parse(sessionStorage['masters.tokens'])")


def expect_signed_in(page):
    expect(page.get_by_role("heading", name="You in season 3")).to_be_visible()


def expect_signed_out(page):
    expect(page.locator("main").get_by_role("button", name="Sign in")).to_be_visible()


def post(url, headers=None, **fields):
    return urllib3.PoolManager().request("POST", url, fields=fields, headers=headers, encode_multipart=False)


def rewards_status(site, token):
    return site.runtime.request("GET", "/v1/rewards", headers={"Authorization": f"Bearer {token}"}).status


def test_a_player_signs_in_has_the_token_renewed_once_for_all_callers_and_signs_out(site, provider, player):
    visitor = player()
    page = sign_in(visitor)
    expect_signed_in(page)
    assert page.url == f"{site.url}/#/masters"

    first = tokens_in(page)
    page.clock.set_fixed_time(page.evaluate("Date.now()") / 1000 + TOKEN_SECONDS * 0.9)
    page.evaluate(
        "import('./js/core/session.js').then(({token}) => Promise.all([token(), token(), token()]))"
    )
    until(page, lambda: tokens_in(page) != first)
    assert visitor.grants == ["authorization_code", "refresh_token"]
    page.reload()
    expect_signed_in(page)

    refresh = tokens_in(page)["refresh"]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Yes, sign me out")).to_be_visible()
    again = post(
        f"{provider.url}/token", client_id="masters-web", grant_type="refresh_token", refresh_token=refresh
    )
    assert again.json()["error"] == "invalid_grant"
    page.get_by_role("button", name="Yes, sign me out").click()
    page.wait_for_url(f"{site.url}/")
    page.locator("main").get_by_role("button", name="Sign in").click()
    expect(page.locator("[name=password]")).to_be_visible()
    visitor.forgive(404)


def test_a_greedy_player_gets_the_host_scope_but_only_the_games_server_is_the_host(site, provider, player):
    page = sign_in(player(scope="openid masters/host"))
    expect_signed_in(page)
    greedy = tokens_in(page)["access"]
    assert jwt.decode(greedy, options={"verify_signature": False})["scope"] == "masters/host"
    assert rewards_status(site, greedy) == 403

    secret = urllib3.make_headers(basic_auth="game-server:only-for-tests")
    fields = {"grant_type": "client_credentials", "scope": "masters/host", "resource": RESOURCE}
    assert rewards_status(site, post(f"{provider.url}/token", secret, **fields).json()["access_token"]) == 200


def test_an_opaque_token_is_refused_with_a_message(player):
    page = sign_in(player(parameters={}))
    expect(page.locator("#notice")).to_contain_text("cannot accept your sign-in")
    expect_signed_out(page)


def test_a_code_that_this_tab_did_not_ask_for_is_not_used(site, player):
    visitor = player()
    asked = []
    visitor.page.on("request", lambda request: asked.append(request.url))
    visitor.page.goto(f"{site.url}/?code=anything&state=from-elsewhere")
    expect(visitor.page.locator("#notice")).to_contain_text("Signing in did not work")
    assert all(url.startswith(site.url) for url in asked)
    assert "code" not in visitor.page.url


def test_a_refused_token_is_renewed_and_only_the_issuers_refusal_signs_the_player_out(provider, player):
    visitor = player()
    page = sign_in(visitor)
    expect_signed_in(page)
    refused = {tokens_in(page)["access"]}

    def refuse(route):
        if route.request.headers.get("authorization", "").removeprefix("Bearer ") not in refused:
            return route.continue_()
        return route.fulfill(status=401, json={"error": {"code": "token_expired", "message": "Expired."}})

    page.route("**/v1/me?*", refuse)
    page.reload()
    expect_signed_in(page)
    assert visitor.grants == ["authorization_code", "refresh_token"]

    refused.add(tokens_in(page)["access"])
    page.route(f"{provider.url}/**", lambda route: route.abort())
    page.reload()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    post(f"{provider.url}/token/revocation", client_id="masters-web", token=tokens_in(page)["refresh"])
    page.unroute(f"{provider.url}/**")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#notice")).to_contain_text("Please sign in again")
    expect_signed_out(page)
    visitor.forgive(400, 401, 404, "ERR_FAILED")
