"""Schemathesis against `masters serve`, at each stage of a season. Set FUZZ_EXAMPLES=200 for a longer run."""

import os
import re
import subprocess
import sys
from collections import Counter
from datetime import date
from itertools import cycle
from pathlib import Path
from threading import Thread

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from chalicelib.api.openapi.document import describe
from chalicelib.api.routes.index import all_operations
from chalicelib.core.calendar import Calendar
from chalicelib.core.events import as_json
from chalicelib.local.game_servers import made_up_season

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "3"))
CHECKS = [
    not_a_server_error,  # Any 5xx, so our 503 too.
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


class Server:
    def __init__(self, url):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False

    def call(self, method, path, body=None, headers=None):
        reply = self.session.request(method, self.url + path, json=body, headers=headers, timeout=200)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def bearer(self, **who):
        return {"Authorization": f"Bearer {self.call('POST', '/dev/token', who)['token']}"}

    def move_to(self, moment):
        self.call("POST", "/dev/clock", {"to": f"2026-{moment}:00+03:00"})


@pytest.fixture
def server():
    masters = Path(sys.executable).with_name("masters")
    command = [masters, "serve", "--port", "0", "--empty", "--clock", "2026-03-29T22:00:00+03:00"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            urls = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            url = next(filter(None, urls))[0]
            Thread(target=sys.stderr.writelines, args=[process.stdout], daemon=True).start()
            yield Server(url)
        finally:
            process.terminate()


def cases_of(operation):
    """Valid and invalid requests, made once and sent at every stage."""
    cases = []
    takes_input = operation.path_parameters or operation.query or operation.body
    for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        collect()
    return cases


class Fuzzer:
    """A made-up id finds nothing, so each request is sent as made, and again with ids that exist."""

    def __init__(self, server):
        # The exact schemas make more valid requests than the published ones, and judge replies more strictly.
        schema = schemathesis.openapi.from_dict(describe(all_operations(), examples={}))
        self.server = server
        self.operations = [result.ok() for result in schema.get_all_operations()]
        self.cases = [case for operation in self.operations for case in cases_of(operation)]
        # A made-up ranking hardly ever has a time that fits its week.
        ranking = {"as_of": "2026-03-09T00:00:00+02:00", "final": True, "ranking": []}
        put = schema["/v1/weeks/{monday}"]["PUT"]
        self.cases.insert(0, put.Case(path_parameters={"monday": "2026-03-02"}, body=ranking))
        self.ids = {}
        self.seen = Counter()

    def run(self, *players):
        host = self.server.bearer(host=True)
        turns = cycle([self.server.bearer(player_id=player) for player in players])
        anyone = cycle([{}, next(turns), host])
        for case in self.cases:
            self.send(case, next(anyone))
            rightful = host if case.operation.definition.raw["security"] == [{"host": []}] else next(turns)
            real = {
                "n": "3",
                "week": "4",
                "monday": "2026-03-02",
                "id": self.ids.get(case.path.split("/{id}")[0].split("/")[-1], "x"),
            }
            path = {name: real[name] for name in case.path_parameters or ()}
            self.send(case.operation.Case(path_parameters=path, query=case.query, body=case.body), rightful)

    def send(self, case, token):
        headers = {"Authorization": "", **token}
        reply = case.call(self.server.url, self.server.session, headers=headers)
        case.validate_response(reply, checks=CHECKS)
        self.seen[case.operation.label, reply.status_code] += 1
        if reply.status_code >= 400:
            documented = case.operation.definition.raw["responses"][str(reply.status_code)]
            assert reply.json()["error"]["code"] in documented["content"]["application/json"]["examples"]


@pytest.mark.timeout(900 + 15 * EXAMPLES)
def test_no_request_gets_a_server_error_or_a_reply_outside_the_document(server):
    fuzzer, host = Fuzzer(server), server.bearer(host=True)
    events = [as_json(event) for event in made_up_season(Calendar(date(2026, 1, 5)), 3, seed=0, players=22)]
    for start in range(0, len(events), 100):
        server.call("POST", "/v1/events", {"events": events[start : start + 100]}, host)
    server.move_to("03-29T22:05")
    order = [row["player_id"] for row in server.call("GET", "/v1/seasons/3/standings")["standings"]]
    fuzzer.run(order[0], "stranger")

    server.move_to("03-30T10:00")
    order = [row["player_id"] for row in server.call("GET", "/v1/seasons/3/standings")["standings"]]
    for player in order[:16]:
        server.call("PUT", "/v1/seasons/3/seat", {"hour": 18}, server.bearer(player_id=player))
    practice = next(case for case in fuzzer.cases if case.path == "/v1/practice")
    fuzzer.send(practice, server.bearer(player_id=order[1]))  # The players below may decline before they ask.
    fuzzer.run(order[16], order[18], order[17])

    server.move_to("04-01T22:00")
    fuzzer.run(order[18], order[21], order[15])

    server.move_to("04-04T18:10")
    fuzzer.ids["tables"] = server.call("GET", "/v1/home")["live_tables"][0]["id"]
    fuzzer.run(order[0], order[17])

    server.move_to("04-06T00:00")
    fuzzer.ids["players"] = server.call("GET", "/v1/winners")["winners"][0]["podium"][0]["player_id"]
    fuzzer.ids["rewards"] = server.call("GET", "/v1/rewards", headers=host)["rewards"][0]["id"]
    fuzzer.ids["notices"] = server.call("GET", "/v1/notices", headers=host)["notices"][0]["id"]
    fuzzer.run(fuzzer.ids["players"], "stranger")

    print(f"{fuzzer.seen.total()} requests")
    assert [each.label for each in fuzzer.operations if not fuzzer.seen[each.label, 200]] == []
    assert {status for _, status in fuzzer.seen} >= {400, 401, 403, 404, 409}
