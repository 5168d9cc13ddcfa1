"""What follows a rehearsal's verdict: its weekend ends, and later all that it stored is deleted."""

from chalicelib.core.aws.store import Delete
from chalicelib.core.system import System
from chalicelib.tables.bulletins import bulletin_keys
from chalicelib.tables.service import table_keys
from chalicelib.tournament.finals import amendments
from chalicelib.tournament.finals.rehearsals import STAND_IN, Rehearsal
from chalicelib.tournament.finals.rounds import STAGES
from chalicelib.tournament.finals.weekend import Weekend, load_weekend, weekend_key
from chalicelib.tournament.outbox.mail import mail_keys
from chalicelib.tournament.roster.store import roster_key
from chalicelib.tournament.workflow import service as workflow
from chalicelib.tournament.workflow.store import Decision, change_weekend

WRITES_AT_ONCE = 100


def stop(system: System, rehearsal: Rehearsal) -> None:
    """As an operator would end real finals, so its players are told, and its tables and execution stop."""

    def end(weekend: Weekend) -> Decision:
        ending, now = amendments.abandoned if weekend.played else amendments.cancelled, system.now()
        return weekend if weekend.ending else ending(weekend, now).with_next_attempt(now), ()

    if (weekend := load_weekend(system, rehearsal.season)) and not weekend.settled:
        change_weekend(system, weekend, end)
        workflow.advance(system, rehearsal.season)


def clear(system: System, rehearsal: Rehearsal) -> None:
    """The bucket's lifecycle rule deletes the record."""
    season = rehearsal.season
    keys = [
        *table_keys(system, season),
        *(key for number in STAGES for key in bulletin_keys(system, season, number)),
        *(
            key
            for player_id in (STAND_IN, *rehearsal.players)
            for key in mail_keys(system, player_id, season)
        ),
        roster_key(season),
        weekend_key(season),
    ]
    for start in range(0, len(keys), WRITES_AT_ONCE):
        system.store.write(*map(Delete, keys[start : start + WRITES_AT_ONCE]))
