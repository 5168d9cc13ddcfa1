import io
import json
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from botocore.exceptions import ClientError
from typer.testing import CliRunner

from chalicelib.cli.ops import commands
from chalicelib.local.loopback import HttpReply


def test_whoever_may_only_look_is_answered_by_the_look_function_in_columns(monkeypatch):
    rows = [{"name": "A\x1b[2J", "coins": 5000, "why": None}, {"name": "B", "coins": 7, "why": None}]

    def invoke(**call):
        if call["FunctionName"] != "masters-prod-look":
            raise ClientError({"Error": {"Code": "AccessDeniedException"}}, "Invoke")
        return {"Payload": io.StringIO(json.dumps({"flags": rows, "next": None}))}

    monkeypatch.setattr("boto3.client", lambda *_, **__: SimpleNamespace(invoke=invoke))
    said = CliRunner().invoke(commands(), ["flags", "--stage", "prod"]).output
    assert said.splitlines() == ["Flags:", "  name   coins", "  A [2J  5,000", "  B      7"]


@pytest.mark.parametrize(
    ("options", "region", "function"),
    [
        ("--stage prod", "eu-west-3", "210987654321:function:masters-prod-ops"),
        ("--stage infra/stages/prod.toml", "eu-west-3", "210987654321:function:masters-prod-ops"),
        ("--stage test --region us-west-2", "us-west-2", "masters-test-ops"),
        ("--stage test", "eu-central-1", "masters-test-ops"),
    ],
)
def test_a_stage_is_reached_where_its_file_says_and_without_one_in_the_profiles_region(
    account, tmp_path, monkeypatch, options, region, function
):
    (tmp_path / "infra/stages").mkdir(parents=True)
    (tmp_path / "infra/stages/prod.toml").write_text('region = "eu-west-3"\naccount_id = "210987654321"')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("boto3.client", account.emulators.session.client)
    asked = []

    def answer(call, perform):
        asked.append(unquote(call.request.url))
        return HttpReply(200, {}, b'{"flags": []}')

    account.emulators.interceptors.append(answer)
    assert CliRunner().invoke(commands(), ["flags", *options.split()]).output == "Flags:\n  (none)\n"
    assert asked == [f"https://lambda.{region}.amazonaws.com/2015-03-31/functions/{function}/invocations"]


def test_a_stage_file_that_is_not_there_is_named():
    refusal = CliRunner().invoke(commands(), ["flags", "--stage", "nowhere.toml"]).exception
    assert refusal.message.startswith("Cannot read nowhere.toml")
