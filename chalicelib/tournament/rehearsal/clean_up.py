"""Ends a rehearsal's weekend after its verdict, and later deletes all that it stored."""

from chalicelib.core.system import System
from chalicelib.core.unit_of_work import delete_in_order, transact
from chalicelib.tables.bulletins import bulletin_keys
from chalicelib.tables.service import seated_tables, table_keys
from chalicelib.tournament.finals.rehearsals import STAND_IN, Rehearsal
from chalicelib.tournament.finals.service import change_weekend
from chalicelib.tournament.finals.store import load_weekend, roster_key, weekend_key
from chalicelib.tournament.finals.weekend.amendments import end
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES
from chalicelib.tournament.outbox.mail import mail_keys
from chalicelib.tournament.outbox.notices import notice_keys
from chalicelib.tournament.workflow import service as workflow


def stop(system: System, rehearsal: Rehearsal) -> None:
    """End it as an operator would end real finals, so that its players are told and its tables close."""

    def stop_play(weekend: Weekend) -> Weekend:
        return end(weekend, weekend.ending or ("abandoned" if weekend.played else "cancelled"), system.now())

    if (weekend := load_weekend(system, rehearsal.season)) and not weekend.settled:
        transact(system, change_weekend, rehearsal.season, stop_play, actor="operator")
        workflow.advance(system, rehearsal.season)


def clear(system: System, rehearsal: Rehearsal) -> None:
    """Delete the rehearsal's items. The bucket's lifecycle rule deletes its record."""
    season = rehearsal.season
    keys = [
        *(key for table_id in seated_tables(system, season) for key in table_keys(system, table_id)),
        *(key for number in STAGES for key in bulletin_keys(system, season, number)),
        *(
            key
            for player_id in (STAND_IN, *rehearsal.players)
            for key in mail_keys(system, player_id, season)
        ),
        *notice_keys(system, season),
        roster_key(season),
        weekend_key(season),
    ]
    delete_in_order(system, keys)
