"""Check, on a running system, what no emulator can prove. Exit 1 if a check fails.

    python scripts/smoke.py URL [--outputs cdk.out/outputs.json] [--rehearse]

Tokens come from MASTERS_HOST_TOKEN and MASTERS_PLAYER_TOKEN, or from `masters serve` itself. With the
deploy's outputs and AWS credentials, the account is checked too. Nothing here changes a standing.
"""

import argparse
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.message import Message
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import boto3

from chalicelib.ops.actions import EXAMPLES

FRESH = timedelta(seconds=150)
PATIENCE_SECONDS = 300
REHEARSAL_SECONDS = 1800
STANDINGS = "/v1/seasons/current/standings"


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def eventually(holds: Callable[[], object], otherwise: str, seconds: float | None = None) -> None:
    deadline = time.monotonic() + (seconds or PATIENCE_SECONDS)
    while not holds():
        expect(time.monotonic() < deadline, otherwise)
        time.sleep(3)


class Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def fetch(method: str, url: str, body: object = None, **headers: str) -> Reply:
    data = None if body is None else json.dumps(body).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **named}, method=method)
    try:
        reply = urllib.request.urlopen(request, timeout=30)
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return Reply(reply.status, reply.headers, reply.read())


class Site:
    """Checks from outside, as the game and its players would see it."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def check_the_web_client_is_served(self) -> None:
        page = self.call("GET", "/")
        expect(b"<html" in page.body, "/ is not a web page")
        if not self.config["sandbox"]:
            expect(page.headers["Strict-Transport-Security"], "no Strict-Transport-Security")
            expect("frame-ancestors" in page.headers.get("Content-Security-Policy", ""), "no frame-ancestors")

    def check_the_package_answers_in_every_language(self) -> None:
        expect(self.call("GET", "/openapi.json").json["paths"], "OpenAPI lists no paths")
        for language in ("en", "ro", "ru", "bn"):
            given = self.call("GET", "/v1/prizes", Accept_Language=language).json["language"]
            expect(given == language, f"asked for {language} and got {given}")

    def check_the_sweep_keeps_the_standings_fresh(self) -> None:
        age = self.now() - datetime.fromisoformat(self.call("GET", STANDINGS).json["as_of"])
        expect(age <= FRESH, f"the standings are {age} old")

    def check_public_reads_are_cached(self) -> None:
        tag = self.call("GET", "/v1/rules").headers["ETag"]
        again = self.call("GET", "/v1/rules", status=304, If_None_Match=tag)
        expect(self.config["sandbox"] or "Hit" in again.headers.get("X-Cache", ""), "CloudFront kept no copy")

    def check_health_is_never_cached(self) -> None:
        first, second = self.call("GET", "/v1/health"), self.call("GET", "/v1/health")
        expect(first.headers["Cache-Control"] == "no-store", "/v1/health does not say no-store")
        expect("Hit" not in second.headers.get("X-Cache", ""), "CloudFront kept a copy of /v1/health")

    def check_other_origins_may_call(self) -> None:
        asks = {"Origin": "https://game.example", "Access_Control_Request_Method": "PUT"}
        allowed = self.call("OPTIONS", "/v1/seasons/current/seat", None, 200, **asks).headers
        expect("PUT" in allowed.get("Access-Control-Allow-Methods", ""), "PUT is not allowed")
        expect("Authorization" in allowed.get("Access-Control-Allow-Headers", ""), "tokens are not allowed")

    def check_errors_have_one_shape(self) -> None:
        for path, status in (("/v1/no-such-route", 404), ("/v1/me", 401)):
            reply = self.call("GET", path, status=status, Authorization="Bearer no.such.token")
            expect(reply.json["error"]["code"], f"{path} gave no code")
            readable = self.config["sandbox"] or reply.headers["Access-Control-Allow-Origin"]
            expect(readable, f"{path} gave no CORS header")

    def check_a_players_reply_is_theirs_alone(self) -> None:
        reply = self.call("GET", "/v1/me", Authorization=self.bearer("player"))
        expect("private" in reply.headers["Cache-Control"], "/v1/me may be cached for others")
        self.call("GET", "/v1/me", status=401)

    def check_a_player_cannot_act_as_the_host(self) -> None:
        reply = fetch("GET", f"{self.url}/v1/rewards", Authorization=self.bearer("player"))
        expect(reply.status != 200, "a player's token was taken as the host's: check host_clients")
        expect(reply.status == 403, f"a player's token on a host's route gave {reply.status}, not 403")

    def check_an_event_counts_once(self) -> None:
        with self.visitor() as event:
            statuses = [self.send(event), self.send(event)]
            expect(statuses == ["accepted", "duplicate"], f"one event sent twice was {statuses}")
            expect(self.knows(event), "an id with a space, a slash and an accent did not survive the path")

    @cached_property
    def config(self) -> Any:
        return self.call("GET", "/config.json").json

    def call(self, method: str, path: str, body: object = None, status: int = 200, **headers: str) -> Reply:
        reply = fetch(method, self.url + path, body, **headers)
        expect(reply.status == status, f"{method} {path} gave {reply.status}, not {status}")
        return reply

    def operate(self, event: object) -> Any:
        expect(self.config["sandbox"], "a deployment is rehearsed with --outputs")
        return fetch("POST", f"{self.url}/dev/ops", event).json

    def now(self) -> datetime:
        return datetime.fromisoformat(self.call("GET", f"/v1/home?fresh={uuid.uuid4()}").json["server_time"])

    def bearer(self, who: str) -> str:
        variable = f"MASTERS_{who.upper()}_TOKEN"
        if self.config["sandbox"]:
            wanted = {"host": True} if who == "host" else {"player_id": "smoke test"}
            return f"Bearer {self.call('POST', '/dev/token', wanted).json['token']}"
        if not (token := os.environ.get(variable, "").strip()):
            raise Skipped(f"set {variable}")
        return f"Bearer {token}"

    @contextmanager
    def visitor(self) -> Iterator[dict[str, str]]:
        """The event that would name a made-up player, who is erased afterwards."""
        self.bearer("host")
        unique = f"smoke/ș {uuid.uuid4()}"
        common = {"at": self.now().isoformat(), "player_id": unique}
        try:
            yield common | {"id": unique, "type": "player", "name": "Smoke test"}
        finally:
            self.send(common | {"id": f"{unique} erased", "type": "erase"})

    def send(self, event: dict[str, str]) -> str:
        reply = self.call("POST", "/v1/events", {"events": [event]}, Authorization=self.bearer("host"))
        return str(reply.json["results"][0]["status"])

    def knows(self, event: dict[str, str]) -> bool:
        card = self.call("GET", f"/v1/players/{quote(event['player_id'], safe='')}?fresh={uuid.uuid4()}").json
        return bool(card["name"] == event["name"])


class Account:
    """Checks from inside, with the operator's credentials."""

    def __init__(self, site: Site, outputs: Path) -> None:
        self.site = site
        stacks = json.loads(outputs.read_text())
        ours = [name for name, values in stacks.items() if values.get("Url") == site.url]
        expect(ours, f"no stack in it has the Url {site.url}")
        self.name, self.outputs = ours[0], stacks[ours[0]]
        self.aws = boto3.Session(region_name=self.outputs["AlarmTopic"].split(":")[3]).client

    def check_an_operator_gets_the_status(self) -> None:
        self.operate(EXAMPLES["status"])

    def check_the_queue_reaches_intake(self) -> None:
        with self.site.visitor() as event:
            self.aws("sqs").send_message(
                QueueUrl=self.outputs["EventsQueueUrl"], MessageBody=json.dumps(event)
            )
            eventually(lambda: self.site.knows(event), "a queued event was never taken")

    def check_the_state_machine_reaches_its_steps(self) -> None:
        """There is no season 0, so the first step must refuse it and the machine must catch that."""
        states, machine = self.aws("stepfunctions"), self.outputs["StateMachine"]
        stale = json.dumps({"season": 0, "attempt": 0})
        run = states.start_execution(stateMachineArn=machine, name=f"smoke-{uuid.uuid4()}", input=stale)

        def status() -> str:
            return str(states.describe_execution(executionArn=run["executionArn"])["status"])

        eventually(lambda: status() != "RUNNING", "the execution did not end")
        expect(status() == "SUCCEEDED", f"the execution ended {status()}")

    def check_the_engine_has_a_valid_certificate(self) -> None:
        status = fetch("GET", f"{self.outputs['EngineUrl'].replace('ws', 'http', 1)}/health").status
        expect(status in (200, 503), f"/health gave {status}")  # 503 while no task is wanted.

    def check_mail_may_go_to_anyone(self) -> None:
        account = self.aws("sesv2").get_account()
        expect(account["ProductionAccessEnabled"], "SES is still in its sandbox")
        expect(account["SendingEnabled"], "SES has paused this account's sending")

    def check_ses_reports_on_what_it_sends(self) -> None:
        since = datetime.now(UTC).replace(second=0, microsecond=0)
        self.aws("sesv2").send_email(
            FromEmailAddress=self.outputs["MailFrom"],
            Destination={"ToAddresses": ["success@simulator.amazonses.com"]},
            ConfigurationSetName=self.name,
            Content={"Simple": {"Subject": {"Data": "Smoke test"}, "Body": {"Text": {"Data": "Smoke test"}}}},
        )

        def count(metric: str) -> float:
            points = self.aws("cloudwatch").get_metric_statistics(
                Namespace="AWS/Lambda",
                MetricName=metric,
                Dimensions=[{"Name": "FunctionName", "Value": f"{self.name}-mail_events"}],
                StartTime=since,
                EndTime=since + timedelta(hours=1),
                Period=60,
                Statistics=["Sum"],
            )
            return float(sum(point["Sum"] for point in points["Datapoints"]))

        eventually(lambda: count("Invocations"), "SES's event never reached mail_events")
        expect(not count("Errors"), "mail_events failed")

    def check_alarms_are_quiet_and_would_be_heard(self) -> None:
        listed = self.aws("sns").list_subscriptions_by_topic(TopicArn=self.outputs["AlarmTopic"])
        confirmed = [each for each in listed["Subscriptions"] if each["SubscriptionArn"].startswith("arn:")]
        expect(confirmed, "nobody has confirmed the email that subscribes to the alarms")
        alarms = self.aws("cloudwatch").describe_alarms(AlarmNamePrefix=f"{self.name}-")["MetricAlarms"]
        ours = [alarm for alarm in alarms if self.outputs["AlarmTopic"] in alarm["AlarmActions"]]
        expect(ours, "there are no alarms")
        ringing = [alarm["AlarmName"] for alarm in ours if alarm["StateValue"] == "ALARM"]
        expect(not ringing, ", ".join(ringing))

    def operate(self, event: object) -> Any:
        reply = self.aws("lambda").invoke(FunctionName=self.outputs["OpsFunction"], Payload=json.dumps(event))
        answer = reply["Payload"].read().decode()
        expect("FunctionError" not in reply, answer)
        return json.loads(answer)


class Rehearsal(NamedTuple):
    operate: Callable[[object], Any]

    def check_a_rehearsal_passes(self) -> None:
        reply = self.operate({"action": "rehearse", "reason": "The smoke test", "confirm": True})
        expect("error" not in reply, reply.get("error", {}).get("message"))

        def lines() -> list[str]:
            return list(self.operate(EXAMPLES["status"])["rehearsal"])

        eventually(lambda: "under way" not in lines()[0], "it has no verdict", REHEARSAL_SECONDS)
        verdict, *steps = lines()
        expect(verdict.endswith("passed."), next((step for step in steps if ": passed" not in step), verdict))


def run(*subjects: object) -> bool:
    passed = True
    for subject in subjects:
        for name in (name for name in vars(type(subject)) if name.startswith("check_")):
            title = name.removeprefix("check_").replace("_", " ")
            try:
                getattr(subject, name)()
            except Skipped as reason:
                print(f"skipped {title}: {reason}")
            except Exception as failure:
                passed = False
                print(f"FAILED  {title}: {failure if isinstance(failure, Failed) else repr(failure)}")
            else:
                print(f"ok      {title}")
    return passed


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--outputs", type=Path, help="the outputs.json that the deploy wrote")
    parser.add_argument("--rehearse", action="store_true", help="also play a short weekend: ten minutes more")
    options = parser.parse_args(arguments)
    if urlsplit(options.url).scheme not in ("http", "https"):
        parser.error("the URL must start with https:// or http://")
    site = Site(options.url)
    try:
        accounts = [Account(site, options.outputs)] if options.outputs else []
    except (OSError, ValueError, AttributeError, KeyError, Failed) as fault:
        parser.error(f"cannot use {options.outputs}: {fault}")
    operate = accounts[0].operate if accounts else site.operate
    rehearsals = [Rehearsal(operate)] if options.rehearse else []
    sys.exit(0 if run(site, *rehearsals, *accounts) else 1)


if __name__ == "__main__":
    main()
