"""`masters verify`."""

from pathlib import Path
from typing import Annotated

import typer

from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.tournament.record.faults import show
from chalicelib.tournament.record.reading import read_record
from chalicelib.tournament.record.verify import verify as check


def verify(record: Annotated[Path, typer.Argument(help="A weekend's record, as JSON.")]) -> None:
    """Check every hand, move, score, cut and prize in a record. Name the first fault, and exit with 1."""
    read = read_record(record)
    check(read)
    tables = [table for played in read.rounds for table in played.tables]
    moves = sum(len(deal.moves) for table in tables for deal in table.deals)
    prizes = sum(result.prize is not None for result in read.results)
    typer.echo(
        f"The record of season {read.season} ({read.state}) keeps the rules. "
        f"Rounds: {len(read.rounds)}, tables: {len(tables)}, moves: {moves:,}, prizes: {prizes}."
    )
    if format_of(read.season) is REHEARSAL:
        typer.echo(
            "It is a rehearsal: its games are short, its dates are not checked, and it counts for nothing."
        )
    underived = [show(table.id) for table in tables if not table.shuffle]
    if underived:
        which = "this record" if len(underived) == len(tables) else ", ".join(underived)
        typer.echo(
            f"The hands of {which} cannot be derived, because no shuffle is recorded. "
            "They keep the rules, but nothing shows how they were chosen."
        )
    if len(underived) < len(tables):
        uncut = sum(not any(table.shuffle.cuts) for table in tables if table.shuffle)
        hands = "Every other hand" if underived else "Every hand"
        typer.echo(f"{hands} derives from its table's shuffle. Tables where nobody cut: {uncut}.")
    for table in read.given_up:
        derived = "derived" if table.shuffle and table.shuffle.secret else "which cannot be derived"
        played = f"Finished deals, {derived}: {len(table.deals)}." if table.deals else "No deal was finished."
        typer.echo(f"An operator gave up table {show(table.id)}. {played}")
