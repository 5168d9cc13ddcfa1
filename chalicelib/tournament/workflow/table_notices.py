"""Calling players to their tables."""

from datetime import datetime, timedelta

from chalicelib.core.aws.store import Write
from chalicelib.core.system import System, log
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.outbox.notices import TableOpens, owe_notice, publish_notices

CALL_STANDS_FOR = timedelta(minutes=15)


def calls_to(before: Weekend, after: Weekend, now: datetime) -> list[Write]:
    """A notice for each human at a table that this change puts into play."""
    current, called = after.under_way, before.under_way.tables if before.under_way else ()
    if current is None:
        return []
    return [
        owe_notice(
            TableOpens(
                player_id=player_id,
                season=after.season,
                round=current.number,
                table_id=table.id,
                opened_at=now,
            ),
            until=now + CALL_STANDS_FOR,
        )
        for table in current.tables
        if table.id not in (each.id for each in called) and not table.outcome
        for player_id in table.seats
        if player_id in after.humans and player_id not in after.disqualified
    ]


def publish_calls(system: System) -> None:
    """A table waits three minutes, too short to spend one on the sweep. But no notice holds up a round."""
    try:
        publish_notices(system)
    except Exception:
        log.exception("Notices were not published, and stay owed")
