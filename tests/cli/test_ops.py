import io
import json
from types import SimpleNamespace

from botocore.exceptions import ClientError
from typer.testing import CliRunner

from chalicelib.cli.ops import commands


def test_whoever_may_only_look_is_answered_by_the_look_function_in_columns(monkeypatch):
    rows = [{"name": "A\x1b[2J", "coins": 5000, "why": None}, {"name": "B", "coins": 7, "why": None}]

    def invoke(**call):
        if call["FunctionName"] != "masters-prod-look":
            raise ClientError({"Error": {"Code": "AccessDeniedException"}}, "Invoke")
        return {"Payload": io.StringIO(json.dumps({"flags": rows, "next": None}))}

    monkeypatch.setattr("boto3.client", lambda *_, **__: SimpleNamespace(invoke=invoke))
    said = CliRunner().invoke(commands(), ["flags", "--stage", "prod"]).output
    assert said.splitlines() == ["Flags:", "  name   coins", "  A [2J  5,000", "  B      7"]
