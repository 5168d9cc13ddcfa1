"""What every route gets from its declaration, shown on a small app of the tests' own."""

import json

import pytest
from chalice import Chalice
from chalice.config import Config
from chalice.local import LocalGateway
from chalice.test import Client

from chalicelib.api.routing import MAX_BODY_BYTES, MAX_PATH_PARAMETER, Call, Paging, Routes
from chalicelib.core.errors import Error, NotNow
from chalicelib.core.values import Value

routes = Routes(__name__)
CLOSED = Error(NotNow, "closed", "The shop is closed.")


class Echo(Value):
    said: str | int | None


@routes.add("GET /public/{word}", max_age=30)
def public(call: Call, word: str, query: Paging) -> Echo:
    return Echo(said=word)


@routes.add("GET /optional", who="optional", max_age=30)
def optional(call: Call) -> Echo:
    return Echo(said=call.player_id)


@routes.add("PUT /player", who="player")
def player(call: Call, body: Echo) -> Echo:
    return body


@routes.add("POST /host", who="host", refusals=(CLOSED,))
def host(call: Call) -> Echo:
    raise CLOSED("Not today.")


@routes.add("GET /broken")
def broken(call: Call) -> Echo:
    raise RuntimeError("table masters-secret is gone")


@pytest.fixture
def app():
    app = Chalice("routes", configure_logs=False)
    app.register_blueprint(routes)
    return app


@pytest.fixture
def http(account, app):
    with Client(app) as client:
        yield client.http


@pytest.fixture
def ana(account):
    return {"Authorization": f"Bearer {account.issuer.player_token('ana')}"}


@pytest.fixture
def game(account):
    return {"Authorization": f"Bearer {account.issuer.host_token()}"}


def refusal(reply):
    return reply.status_code, reply.json_body["error"]["code"]


def test_a_path_parameter_is_decoded_exactly_once(http):
    assert http.get("/public/a%2Fb%20%C8%99%2541").json_body == {"said": "a/b ș%41"}


def test_a_path_parameter_too_long_for_a_key_is_refused(http):
    assert http.get(f"/public/{'x' * MAX_PATH_PARAMETER}").status_code == 200
    assert refusal(http.get(f"/public/{'x' * (MAX_PATH_PARAMETER + 1)}")) == (400, "bad_input")


@pytest.mark.parametrize("limit", ["0", "101", "many"])
def test_a_bad_query_names_its_field(http, limit):
    reply = http.get(f"/public/x?limit={limit}")
    assert refusal(reply) == (400, "bad_input")
    assert reply.json_body["error"]["message"].startswith("limit: ")


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"said": ["ana@example.com"]}', b"[" * 5000])
def test_a_bad_body_is_refused_without_being_repeated(http, ana, body):
    reply = http.put("/player", headers=ana, body=body)
    assert refusal(reply) == (400, "bad_input")
    assert b"example.com" not in reply.body


def test_a_body_past_the_limit_is_refused(http, ana):
    body = json.dumps({"said": "x" * MAX_BODY_BYTES}).encode()
    assert refusal(http.put("/player", headers=ana, body=body)) == (413, "too_large")


def test_a_body_is_json_whatever_its_label(http, ana):
    reply = http.put("/player", headers=ana | {"Content-Type": "text/plain"}, body=b'{"said": 1}')
    assert reply.json_body == {"said": 1}
    assert reply.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer  ", "Basic YTpi"])
def test_a_private_route_asks_for_a_bearer_token(http, header):
    reply = http.put("/player", headers={"Authorization": header})
    assert refusal(reply) == (401, "token_missing")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_players_and_hosts_keep_to_their_own_routes(http, ana, game):
    assert refusal(http.post("/host", headers=ana)) == (403, "wrong_token")
    assert refusal(http.put("/player", headers=game)) == (403, "wrong_token")


def test_an_optional_token_may_be_absent_but_not_bad(http, ana, game):
    assert http.get("/optional").json_body == {"said": None}
    assert http.get("/optional", headers=game).json_body == {"said": None}
    assert http.get("/optional", headers=ana).json_body == {"said": "ana"}
    assert refusal(http.get("/optional", headers={"Authorization": "Bearer x"})) == (401, "token_invalid")


def test_a_view_s_refusal_keeps_its_status_code_and_words(http, game):
    reply = http.post("/host", headers=game)
    assert (reply.status_code, reply.json_body) == (
        409,
        {"error": {"code": "closed", "message": "Not today."}},
    )


def test_our_own_failure_is_logged_and_tells_the_caller_only_to_try_again(http, caplog):
    reply = http.get("/broken")
    assert refusal(reply) == (503, "unavailable")
    assert (reply.headers["Retry-After"], reply.headers["Cache-Control"]) == ("1", "no-store")
    assert b"masters-secret" not in reply.body
    assert "masters-secret" in caplog.text


def test_an_unchanged_reply_is_not_sent_twice(http):
    tag = http.get("/public/x").headers["ETag"]
    for held in (tag, f"W/{tag}", f'"other", {tag}'):
        again = http.get("/public/x", headers={"If-None-Match": held})
        assert (again.status_code, again.body, again.headers["ETag"]) == (304, b"", tag)
    assert http.get("/public/y", headers={"If-None-Match": tag}).status_code == 200


def test_a_shared_cache_never_keeps_what_a_token_got(http, ana):
    anonymous, personal = http.get("/optional").headers, http.get("/optional", headers=ana).headers
    assert anonymous["Cache-Control"] == "public, max-age=30"
    assert "Authorization" in anonymous["Vary"]
    assert personal["Cache-Control"] == "private, no-cache"


def test_a_public_read_is_shared_even_with_a_token(http, ana):
    headers = http.get("/public/x", headers=ana).headers
    assert (headers["Cache-Control"], headers["Vary"]) == ("public, max-age=30", "Accept-Language")


@pytest.mark.parametrize("path", ["/public/x", "/public/x?limit=0", "/broken"])
def test_any_origin_may_read_replies_and_errors(http, path):
    headers = http.get(path).headers
    assert headers["Access-Control-Allow-Origin"] == "*"
    assert "ETag" in headers["Access-Control-Expose-Headers"]


def test_a_preflight_allows_the_headers_that_clients_send(app):
    headers = LocalGateway(app, Config()).handle_request("OPTIONS", "/player", {}, b"")["headers"]
    assert {"Authorization", "If-None-Match", "Content-Type"} <= {
        *headers["Access-Control-Allow-Headers"].split(",")
    }
    assert "PUT" in headers["Access-Control-Allow-Methods"]
