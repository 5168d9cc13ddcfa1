"""`masters verify`."""

from pathlib import Path
from typing import Annotated

import typer

from chalicelib.tournament.record.reading import read_record
from chalicelib.tournament.record.verify import verify as check


def verify(record: Annotated[Path, typer.Argument(help="A weekend's record, as JSON.")]) -> None:
    """Replay a record and check every deal, move, score, cut and prize. Exit 1 names the first fault."""
    read = read_record(record)
    check(read)
    tables = [table for played in read.rounds for table in played.tables]
    moves = sum(len(deal.moves) for table in tables for deal in table.deals)
    prizes = sum(result.prize is not None for result in read.results)
    typer.echo(
        f"The record of season {read.season} ({read.state}) keeps the rules. "
        f"Rounds: {len(read.rounds)}, tables: {len(tables)}, moves: {moves:,}, prizes: {prizes}."
    )
