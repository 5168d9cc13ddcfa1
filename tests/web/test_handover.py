"""A game that signs tokens itself, and hands them to the web client from its own page or from its app."""

import json
import time
from contextlib import closing
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlencode, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

from chalicelib.core.stage import StageFile
from chalicelib.local.loopback import HttpReply, Loopback
from tests.support.keys import public_pem
from tests.support.served import serving_a_season
from tests.support.visitors import Line, until
from tests.support.weekends import short_games

KEY = ec.generate_private_key(ec.SECP256R1())
TOKEN_SECONDS = 600
BRIDGES = {
    "Android": "window.MastersApp = CHANNEL",
    "iOS": "window.webkit = {messageHandlers: {MastersApp: CHANNEL}}",
}


class Game:
    """Its sign-in page, and the clock by which it and the Masters date tokens."""

    def __init__(self):
        self.server = Loopback(self.answer)
        self.player, self.audience, self.site_url = "p1", "masters", None
        self.seconds_ahead = 0
        self.tokens = []

    def token(self):
        now = int(time.time()) + self.seconds_ahead
        claims = {"iss": "https://game.example", "aud": self.audience, "sub": self.player}
        self.tokens.append(jwt.encode(claims | {"iat": now, "exp": now + TOKEN_SECONDS}, KEY, "ES256"))
        return self.tokens[-1]

    def let_tokens_expire(self):
        self.seconds_ahead += 2 * TOKEN_SECONDS

    def answer(self, request):
        if state := parse_qs(urlsplit(request.target).query).get("state"):
            back = f"{self.site_url}/#{urlencode({'token': self.token(), 'state': state[0]})}"
            return HttpReply(302, {"Location": back, "Set-Cookie": "session=1; SameSite=Lax"}, b"")
        cors = {"Access-Control-Allow-Origin": self.site_url, "Access-Control-Allow-Credentials": "true"}
        if request.headers.get("cookie") != "session=1":
            return HttpReply(401, cors, b"")
        return HttpReply(200, cors, json.dumps({"token": self.token()}).encode())


@pytest.fixture(scope="module")
def running_game():
    game = Game()
    with closing(game.server):
        yield game


@pytest.fixture(scope="module")
def site(browser, running_game):
    """Round 1, with p1 as the only human."""
    issuer = {
        "url": "https://game.example",
        "public_keys": [public_pem(KEY)],
        "audiences": ["masters"],
        "host_clients": ["game-server"],
        "sign_in_url": f"{running_game.server.url}/masters-sign-in",
    }
    with short_games((3, 3)), serving_a_season(StageFile(issuer=issuer)) as site:
        running_game.site_url = site.url
        site.jump("invitations")
        site.confirm("p1")
        site.jump("round_1")
        yield site


@pytest.fixture
def game(running_game, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(seconds=running_game.seconds_ahead)

    monkeypatch.setattr("jwt.api_jwt.datetime", Later)
    running_game.player, running_game.audience, running_game.tokens = "p1", "masters", []
    return running_game


def in_app(visitor, game, system="Android"):
    visitor.page.expose_function("gameToken", lambda: game.player and game.token())
    channel = "{postMessage: (text) => text === 'token' && gameToken().then(setMastersToken)}"
    visitor.page.add_init_script(BRIDGES[system].replace("CHANNEL", channel))
    return visitor


def addresses_sent_by(page):
    """All that a server could log without reading a body or the Authorization header."""
    sent = []
    page.on(
        "request", lambda each: sent.extend([each.url.partition("#")[0], each.headers.get("referer", "")])
    )
    return sent


def own_name(page):
    return page.locator("main h1")


def test_the_games_page_signs_a_player_in_and_renews_the_token_while_its_session_lasts(site, game, visit):
    visitor = visit()
    sent = addresses_sent_by(visitor.page)
    page = visitor.open("players")
    page.locator("main").get_by_role("button", name="Sign in").click()
    expect(own_name(page)).to_have_text("Ancora1")
    assert page.url == f"{site.url}/#/players"
    history = visitor.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    sent += [entry["url"] for entry in history]

    game.let_tokens_expire()
    page.reload()
    expect(own_name(page)).to_have_text("Ancora1")
    assert len(game.tokens) == 2
    assert [address for address in sent if any(token in address for token in game.tokens)] == []

    game.let_tokens_expire()
    visitor.context.clear_cookies()
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Please sign in again")
    expect(page.locator("main").get_by_role("button", name="Sign in")).to_be_visible()
    visitor.forgive(401)


def test_a_link_with_someone_elses_token_signs_nobody_in(site, game, visit):
    page = visit().page
    page.goto(f"{site.url}/#token={game.token()}&state=chosen-by-the-sender")
    expect(page.locator("#notice")).to_contain_text("Signing in did not work")
    assert page.evaluate("sessionStorage['masters.tokens']") is None
    assert page.url == f"{site.url}/"


def test_a_player_in_a_webview_plays_a_deal_across_the_tokens_expiry(site, game, visit):
    visitor = in_app(visit(), game)
    line, sent = Line(visitor.page), addresses_sent_by(visitor.page)
    page = visitor.open(f"table/3/{site.table_of('p1').id}", shows=".hand")

    def own_moves():
        return [move for move in site.table_of("p1").moves if move.cause == "player"]

    def move():
        before = len(own_moves())
        until(page, lambda: site.table_of("p1").presence[site.seat_of("p1")].connection)
        site.play_until_turn_of("p1")
        page.locator("[aria-disabled=false]").first.press("Enter")
        until(page, lambda: len(own_moves()) > before)

    def tokens_sent():
        return [message["token"] for message in line.sent if message["type"] == "hello"]

    move()
    game.let_tokens_expire()
    move()
    line.cut()
    line.up = True
    until(page, lambda: len(set(tokens_sent())) == 2)
    move()
    move()
    table = site.play_until("p1", lambda table: table.game.finished)
    assert len(own_moves()) == 4, "a bid and three cards"
    assert not table.presence[site.seat_of("p1")].empty
    assert [address for address in sent + line.urls if any(token in address for token in game.tokens)] == []
    visitor.forgive(401)


def test_the_app_decides_who_is_signed_in(game, visit):
    game.player = None
    page = in_app(visit(), game, "iOS").open("players")
    game.player = "p1"
    page.locator("main").get_by_role("button", name="Sign in").click()
    expect(own_name(page)).to_have_text("Ancora1")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)

    game.player = "p4"
    page.evaluate("setMastersToken", game.token())
    expect(own_name(page)).to_have_text("Finesse4")
    page.evaluate("setMastersToken(null)")
    expect(page.locator("main").get_by_role("button", name="Sign in")).to_be_visible()


def test_a_token_that_the_api_never_accepts_is_explained(game, visit):
    game.audience = "another application"
    visitor = in_app(visit(), game)
    expect(own_name(visitor.open("players"))).to_contain_text("cannot accept your sign-in")
    visitor.forgive(401)
