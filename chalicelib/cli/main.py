"""Builds the `masters` command from its subcommands, and prints their refusals."""

import io
import os
import sys

from chalicelib.core.errors import Refusal


def main() -> None:
    # Local runs log only failures. Set this to INFO to see all that CloudWatch would get.
    os.environ.setdefault("POWERTOOLS_LOG_LEVEL", "ERROR")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal may lack a name's alphabet.
    try:
        _run()
    except Refusal as refusal:
        sys.exit(f"masters: {refusal.message}")
    except ModuleNotFoundError as missing:  # `serve` and `demo` import the emulators only when they run.
        sys.exit(f"masters needs {missing.name}: install whist-masters with its `local` extra.")


def _run() -> None:
    import typer

    from chalicelib.cli import demo, importing, ops, serve, standings, verify
    from chalicelib.cli.reconcile.command import reconcile

    cli = typer.Typer(
        help="Whist Masters.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for command in (serve.serve, demo.demo, standings.standings, reconcile, verify.verify):
        cli.command()(command)
    cli.command("import")(importing.import_events)
    # Its subcommands import every feature, which no other command should wait for.
    cli.add_typer(ops.commands() if sys.argv[1:2] == ["ops"] else typer.Typer(), name="ops", help=ops.HELP)
    cli()
