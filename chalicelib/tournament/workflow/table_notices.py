"""Telling players when and where they play."""

from datetime import datetime, timedelta

from chalicelib.core.aws.store import Write
from chalicelib.core.system import System, log
from chalicelib.tournament.finals.mail_due import news_of_weekend
from chalicelib.tournament.finals.rounds import GRAND_FINAL
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.outbox.mail import owe_mail
from chalicelib.tournament.outbox.notices import RoundDelayed, TableOpens, owe_notice, publish_notices

CALL_STANDS_FOR = timedelta(minutes=15)


def owed_by(before: Weekend, after: Weekend, now: datetime) -> list[Write]:
    fresh = sorted(news_of_weekend(after) - news_of_weekend(before))
    writes = [owe_mail(kind, after.season, player, now, occasion) for kind, player, occasion in fresh]
    if after.delay and after.delay != before.delay:
        number, until = after.next_number or GRAND_FINAL, after.delay.until
        writes += [
            owe_notice(
                RoundDelayed(player_id=player, season=after.season, round=number, starts_at=until), until
            )
            for player in after.still_in
        ]
    return writes + calls_to(before, after, now)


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
        if table not in called and not table.outcome
        for player_id in table.seats
        if player_id in after.humans
    ]


def publish_calls(system: System) -> None:
    """A table waits three minutes, too short to spend one on the sweep. But no notice holds up a round."""
    try:
        publish_notices(system)
    except Exception:
        log.exception("Notices were not published, and stay owed")
