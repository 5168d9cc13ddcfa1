"""`masters serve` as its users meet it: a real process, and the other commands against it."""

import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import jwt
import pytest
import urllib3
from cryptography.hazmat.primitives.asymmetric import ec

from chalicelib.cli.serve import serve
from chalicelib.core.errors import BadInput
from tests.support.keys import public_pem

SAMPLES = Path(__file__).parent.parent / "samples"
MASTERS = Path(sys.executable).with_name("masters")


def masters(*arguments):
    return subprocess.run([MASTERS, *map(str, arguments)], capture_output=True, text=True, check=False)


GAME_KEY = ec.generate_private_key(ec.SECP256R1())
STAGE = f"""
player_claim = "uid"

[issuer]
url = "https://game.example"
public_keys = {json.dumps([public_pem(GAME_KEY)])}
audiences = ["masters"]
host_clients = ["game-server"]
sign_in_url = "http://localhost:3000/masters"

[rules]
move_seconds = 47
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Season 3 is imported on its last evening, and its invitations have gone out."""
    stage = tmp_path_factory.mktemp("serve") / "stage.toml"
    stage.write_text(STAGE)
    command = [MASTERS, "serve", "--port", "0", "--empty", "--clock", "2026-03-29T23:59:59", "--stage", stage]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            assert move_clock(url, "2026-03-30T09:59:00+03:00").status == 200
            assert masters("import", SAMPLES / "season-3.csv", "--url", url).returncode == 0
            assert move_clock(url, "2026-03-30T10:00:00+03:00").status == 200
            yield url
        finally:
            server.terminate()
        assert server.wait(30) == 0


def move_clock(url, to):
    return urllib3.request("POST", f"{url}/dev/clock", json={"to": to}, timeout=60)


def test_the_sample_season_gives_its_known_standings_and_18_invitations(url):
    expected = json.loads((SAMPLES / "season-3.standings.json").read_text())
    reply = urllib3.request("GET", f"{url}/v1/seasons/3/standings").json()
    assert reply["final"]
    assert [{field: row[field] for field in expected[0]} for row in reply["standings"]] == expected
    inbox = urllib3.request("GET", f"{url}/dev/inbox").json()["messages"]
    assert {mail["to"] for mail in inbox} == {f"{row['player_id']}@example.com" for row in expected[:18]}
    assert all(
        mail["subject"] and f"{url}/#/masters" in mail["text"] and "<html" in mail["html"] for mail in inbox
    )


def test_a_sandbox_token_takes_a_seat(url):
    token = urllib3.request("POST", f"{url}/dev/token", json={"player_id": "p035"}).json()["token"]
    headers = {"Authorization": f"Bearer {token}"}
    seat = urllib3.request("PUT", f"{url}/v1/seasons/current/seat", json={"hour": 19}, headers=headers).json()
    assert (seat["state"], seat["vote"]) == ("confirmed", 19)


def test_the_stages_issuer_and_rules_work_beside_the_sandboxs_tokens(url):
    def get(path, **claims):
        claims |= {"iss": "https://game.example", "aud": "masters", "exp": time.time() + 60}
        token = jwt.encode(claims, GAME_KEY, "ES256")
        return urllib3.request("GET", url + path, headers={"Authorization": f"Bearer {token}"})

    assert get("/v1/me", uid="p035").json()["seat"]
    assert get("/v1/rewards", scope="masters/host", client_id="game-server").status == 200
    assert get("/v1/rewards", scope="masters/host", client_id="masters-local-host", uid="p1").status == 403
    assert b"47" in get("/v1/rules").data
    assert get("/config.json").json()["sign_in_url"] == "http://localhost:3000/masters"


def test_an_issuer_in_the_environment_is_not_ignored_in_silence(monkeypatch):
    monkeypatch.setenv("MASTERS_ISSUER", "https://game.example")
    with pytest.raises(BadInput, match=r"MASTERS_ISSUER.*--stage"):
        serve()


@pytest.mark.parametrize("digits", [8, 20, 5000])
def test_a_huge_body_is_refused_without_waiting_for_it(url, digits):
    reply = urllib3.request("POST", f"{url}/v1/events", headers={"Content-Length": "9" * digits}, timeout=20)
    assert (reply.status, reply.json()["error"]["code"]) == (413, "too_large")


def test_no_cache_may_keep_the_health_reply(url):
    assert urllib3.request("GET", f"{url}/v1/health").headers["Cache-Control"] == "no-store"


def test_the_sandbox_lists_the_milestones_ahead(url):
    state = urllib3.request("GET", f"{url}/dev/state").json()
    assert [each["code"] for each in state["milestones"]][:3] == ["vote_closes", "lock", "round_1"]
    assert state["players"][0]["player_id"] == "p035"


@pytest.mark.parametrize(
    ("route", "body", "headers", "status"),
    [
        ("POST /dev/clock", {"to": "2026-03-01T00:00:00Z"}, {}, 409),
        ("POST /dev/clock", {"to": "9999-01-01T00:00:00Z"}, {}, 400),
        ("POST /dev/clock", {"to": "soon"}, {}, 400),
        ("POST /dev/token", {}, {}, 400),
        ("POST /dev/token", {"host": True}, {"Origin": "https://example.com"}, 403),
        ("GET /dev/inbox", None, {"Host": "example.com"}, 403),
        ("GET /%2e%2e/settings.py", None, {}, 404),
        ("GET /v1/nothing", None, {}, 404),
    ],
)
def test_a_bad_request_gets_the_usual_error(url, route, body, headers, status):
    method, path = route.split()
    reply = urllib3.request(method, url + path, json=body, headers=headers)
    assert (reply.status, set(reply.json()["error"])) == (status, {"code", "message"})


def test_the_deployed_api_has_no_sandbox_route():
    from app import app

    assert all(path.startswith(("/v1/", "/openapi.json")) for path in app.routes)


def test_the_ops_command_previews_confirms_and_exports(url):
    withdraw = ("ops", "withdraw", "--season", 3, "--player-id", "p005", "--reason", "asked to", "--url", url)
    assert "preview" in masters(*withdraw).stdout
    assert "done" in masters(*withdraw, "--confirm").stdout
    assert (
        masters("ops", "export-standings", "--season", 3, "--url", url)
        .stdout.splitlines()[1]
        .startswith("1,p035,")
    )
    refused = masters("ops", "abandon", "--season", 3, "--reason", "no", "--url", url)
    assert (refused.returncode, refused.stderr) == (
        1,
        "masters: Season 3 has no weekend until its roster locks.\n",
    )


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = masters("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "Try --port" in result.stderr
