import io
import json
import re
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import boto3
import pytest

from chalicelib.local.emulators import DUMMY_ENVIRONMENT
from chalicelib.local.loopback import HttpReply, Loopback
from scripts import smoke

TOPIC = "arn:aws:sns:eu-central-1:123456789012:alarms"
OUTPUTS = {
    "AlarmTopic": TOPIC,
    "EventsQueueUrl": "https://queue.invalid/events",
    "MailFrom": "masters@example.com",
    "OpsFunction": "masters-test-ops",
    "StateMachine": "arn:aws:states:eu-central-1:123456789012:stateMachine:masters-test",
}


@pytest.fixture(scope="module")
def served():
    start = "from chalicelib.cli.main import main; main()"
    arguments = ["serve", "--port", "0", "--empty", "--clock", "2026-03-10T12:00"]
    with subprocess.Popen(
        [sys.executable, "-c", start, *arguments], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line)))
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield url
        finally:
            server.terminate()


def verdicts(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        smoke.main(list(map(str, arguments)))
    lines = capsys.readouterr().out.splitlines()
    not_ok = [line for line in lines if not line.startswith("ok")]
    assert lines
    assert ending.value.code == any(line.startswith("FAILED") for line in lines)
    return not_ok


def test_it_passes_against_masters_serve_and_can_be_repeated(served, capsys):
    assert verdicts(capsys, served) == []
    assert verdicts(capsys, served) == []


def test_it_fails_if_a_players_token_can_act_as_the_host(served, capsys, monkeypatch):
    bearer = smoke.Site.bearer
    monkeypatch.setattr(smoke.Site, "bearer", lambda site, who: bearer(site, "host"))
    assert any("a player's token was taken as the host's" in line for line in verdicts(capsys, served))


@pytest.mark.parametrize(
    ("path", "right", "wrong", "complaint"),
    [
        ("/v1/prizes", b'"language":"bn"', b'"language":"en"', "asked for bn and got en"),
        ("/v1/seasons", b'"as_of":"2026-03-10', b'"as_of":"2026-03-09', "the standings are 1 day"),
        ("/v1/events", b"duplicate", b"accepted", "one event sent twice"),
        ("/v1/players", b'"Smoke test"', b"null", "did not survive the path"),
        ("/v1/no-such", b'"error"', b'"Message"', "errors have one shape"),
    ],
)
def test_it_names_a_reply_that_is_wrong(served, capsys, monkeypatch, path, right, wrong, complaint):
    fetch = smoke.fetch

    def spoilt(method, url, body=None, **headers):
        reply = fetch(method, url, body, **headers)
        return reply._replace(body=reply.body.replace(right, wrong)) if path in url else reply

    monkeypatch.setattr(smoke, "fetch", spoilt)
    (failure,) = verdicts(capsys, served)
    assert complaint in failure


def test_a_deployment_is_also_held_to_what_cloudfront_adds_and_needs_tokens(served, capsys, monkeypatch):
    monkeypatch.setattr(smoke.Site, "config", {"sandbox": False})
    monkeypatch.delenv("MASTERS_PLAYER_TOKEN", raising=False)
    monkeypatch.setenv(
        "MASTERS_HOST_TOKEN", smoke.fetch("POST", f"{served}/dev/token", {"host": True}).json["token"]
    )
    said = "\n".join(verdicts(capsys, served))
    assert "no Strict-Transport-Security" in said
    assert "CloudFront kept no copy" in said
    assert "skipped a players reply is theirs alone: set MASTERS_PLAYER_TOKEN" in said
    assert "an event counts once" not in said


@pytest.fixture
def canned(served, tmp_path, monkeypatch):
    """A healthy account's replies, by operation. boto3 checks each call's parameters, and sends nothing."""
    site = smoke.Site(served)
    replies = {
        "Invoke": lambda sent: {
            "Payload": io.BytesIO(smoke.fetch("POST", f"{served}/dev/ops", json.loads(sent)).body)
        },
        "SendMessage": lambda sent: {"MessageId": site.send(json.loads(json.loads(sent)["MessageBody"]))},
        "StartExecution": lambda _: {"executionArn": "arn:execution"},
        "DescribeExecution": lambda _: {"status": "SUCCEEDED"},
        "GetAccount": lambda _: {"ProductionAccessEnabled": True, "SendingEnabled": True},
        "SendEmail": lambda _: {},
        "GetMetricStatistics": lambda sent: {"Datapoints": [{"Sum": int("Invocations" in str(sent))}]},
        "ListSubscriptionsByTopic": lambda _: {"Subscriptions": [{"SubscriptionArn": f"{TOPIC}:1"}]},
        "DescribeAlarms": lambda _: alarms_in("OK"),
    }

    def answer(model, params, **_):
        return SimpleNamespace(status_code=200), replies[model.name](params["body"])

    for name, value in DUMMY_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", served)
    session = boto3.Session()
    session.events.register("before-call", answer)
    monkeypatch.setattr(boto3, "Session", lambda region_name: session)
    monkeypatch.setattr(smoke, "PATIENCE_SECONDS", 0)
    with closing(Loopback(lambda _: HttpReply(503, {}, b""))) as balancer:
        outputs = OUTPUTS | {"Url": served, "EngineUrl": balancer.url.replace("http", "ws")}
        (tmp_path / "outputs.json").write_text(json.dumps({"masters-test": outputs}))
        yield replies


def alarms_in(state):
    return {"MetricAlarms": [{"AlarmName": "SweepSilent", "StateValue": state, "AlarmActions": [TOPIC]}]}


def test_a_healthy_account_passes(served, canned, tmp_path, capsys):
    assert verdicts(capsys, served, "--outputs", tmp_path / "outputs.json") == []


def test_each_fault_of_an_account_is_named(served, canned, tmp_path, capsys):
    canned |= {
        "Invoke": lambda _: {"FunctionError": "Unhandled", "Payload": io.BytesIO(b"AccessDenied")},
        "SendMessage": lambda _: {},
        "DescribeExecution": lambda _: {"status": "FAILED"},
        "GetAccount": lambda _: {"ProductionAccessEnabled": False},
        "GetMetricStatistics": lambda _: {"Datapoints": []},
        "DescribeAlarms": lambda _: alarms_in("ALARM"),
    }
    said = verdicts(capsys, served, "--outputs", tmp_path / "outputs.json")
    assert [line.partition(": ")[2] for line in said] == [
        "AccessDenied",
        "a queued event was never taken",
        "the execution ended FAILED",
        "SES is still in its sandbox",
        "SES's event never reached mail_events",
        "SweepSilent",
    ]


def test_it_waits_for_a_rehearsals_verdict(served, capsys, monkeypatch):
    def a_minute_passes(_):
        now = smoke.Site(served).now() + timedelta(minutes=1)
        assert smoke.fetch("POST", f"{served}/dev/clock", {"to": now.isoformat()}).status == 200

    monkeypatch.setattr(smoke, "time", SimpleNamespace(monotonic=time.monotonic, sleep=a_minute_passes))
    assert verdicts(capsys, served, "--rehearse") == []
    failed = ["Rehearsal 900002 of today: failed.", "the engine: passed after 1 s", "the mail: failed: no"]
    assert not smoke.run(smoke.Rehearsal(lambda event: {"rehearsal": failed}))
    assert capsys.readouterr().out == "FAILED  a rehearsal passes: the mail: failed: no\n"


def test_the_outputs_of_another_stage_are_refused(served, tmp_path, capsys):
    (tmp_path / "outputs.json").write_text(
        json.dumps({"masters-prod": {"Url": "https://masters.example.com"}})
    )
    with pytest.raises(SystemExit):
        smoke.main([served, "--outputs", str(tmp_path / "outputs.json")])
    assert "no stack in it has the Url" in capsys.readouterr().err
