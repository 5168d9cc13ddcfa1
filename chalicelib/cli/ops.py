"""`masters ops` has a subcommand for each operator action, built from the action's model."""

import inspect
import json
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
import urllib3

from chalicelib.cli.text import printable
from chalicelib.core.errors import BadInput, NotNow, Refusal

HELP = "Operator actions. A change is only previewed until --confirm."
Url = Annotated[str | None, typer.Option(help="The address of `masters serve`.")]
Stage = Annotated[
    str | None, typer.Option(help="A deployed stage's name or file, reached with your AWS credentials.")
]
Region = Annotated[str | None, typer.Option(help="The stage's region, if you do not have its file.")]


class Deployment(NamedTuple):
    stage: str
    region: str | None
    """None leaves it to the AWS profile."""
    account_id: str | None

    def function(self, name: str) -> str:
        """The name includes the account, so wrong credentials cannot reach another account's stage."""
        owner = f"{self.account_id}:function:" if self.account_id else ""
        return f"{owner}masters-{self.stage}-{name}"


def commands() -> typer.Typer:
    from chalicelib.ops.actions import ACTIONS

    group = typer.Typer(no_args_is_help=True)
    for name, action in ACTIONS.items():
        group.command(name, help=action.__doc__)(_command(name, action.model_fields))
    return group


def _command(name: str, fields: dict[str, Any]) -> Callable[..., None]:
    def command(url: str | None, stage: str | None, region: str | None, **given: object) -> None:
        event = {"action": name} | {key: value for key, value in given.items() if value is not None}
        if url and not stage:
            _show(_ask_sandbox(url, event))
        elif stage and not url:
            _show(_ask_deployment(_deployment(stage, region), event))
        else:
            raise BadInput("no_target", "Say where, with either --stage or --url.")

    options: list[tuple[str, Any, Any]] = [
        (key, Annotated[bool, typer.Option(f"--{key}", help=field.description)], False)
        if field.annotation is bool
        else (
            key,
            Annotated[str | None, typer.Option(help=field.description)],
            ... if field.is_required() else None,
        )
        for key, field in fields.items()
    ]
    options += [("url", Url, None), ("stage", Stage, None), ("region", Region, None)]
    command.__annotations__ = {key: kind for key, kind, _ in options}
    command.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for key, kind, default in options
        ]
    )
    return command


def _ask_sandbox(url: str, event: dict[str, object]) -> Any:
    try:
        return urllib3.request(
            "POST", f"{url.rstrip('/')}/dev/ops", json=event, retries=False, timeout=900
        ).json()
    except (urllib3.exceptions.HTTPError, ValueError):
        raise NotNow("unreachable", f"No `masters serve` answers at {url}.") from None


def _deployment(stage: str, region: str | None) -> Deployment:
    """Find a stage's file as `python -m infra` does. An operator need not have it."""
    named = stage.endswith(".toml")
    path = Path(stage if named else f"infra/stages/{stage}.toml")
    try:
        keys = tomllib.loads(path.read_text("utf-8-sig")) if named or path.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInput("bad_stage", f"Cannot read {path}: {error}") from None
    return Deployment(path.stem, region or keys.get("region"), keys.get("account_id"))


def _ask_deployment(deployment: Deployment, event: dict[str, object]) -> Any:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    client = partial(boto3.client, region_name=deployment.region)
    once = Config(read_timeout=900, retries={"total_max_attempts": 1})
    try:
        call = partial(client("lambda", config=once).invoke, Payload=json.dumps(event))
        try:
            invoked = call(FunctionName=deployment.function("ops"))
        except ClientError as error:
            if error.response["Error"]["Code"] != "AccessDeniedException":
                raise
            invoked = call(FunctionName=deployment.function("look"))  # This operator may only look.
        reply = json.load(invoked["Payload"])
        if "FunctionError" in invoked:
            raise NotNow(
                "failed", f"The function failed, and is safe to run again: {reply.get('errorMessage')}"
            )
        if "key" in reply:
            export = client("s3").get_object(Bucket=reply["bucket"], Key=reply["key"])
            reply["csv"] = export["Body"].read().decode()
    except (BotoCoreError, ClientError) as error:
        where = deployment.region or "your AWS profile's region (--region names another)"
        raise NotNow("unreachable", f"Cannot reach stage {deployment.stage} in {where}: {error}") from None
    return reply


def _show(reply: dict[str, Any]) -> None:
    if "error" in reply:
        raise Refusal(**reply["error"])
    if "csv" in reply:
        return typer.echo(reply["csv"].encode(), nl=False)
    for heading, value in reply.items():
        if value is not None:
            lines = _lines(value) if isinstance(value, list) else [str(value)]
            typer.echo("\n  ".join([f"{heading.capitalize()}:", *map(printable, lines)]))
    return None


def _lines(rows: list[Any]) -> list[str]:
    from chalicelib.ops.cells import cell_text, columns_of

    if not rows or isinstance(rows[0], str):
        return rows or ["(none)"]
    columns = columns_of(rows)
    cells = [columns, *([cell_text(row[name]) for name in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
