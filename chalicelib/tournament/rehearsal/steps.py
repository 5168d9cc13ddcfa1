"""The steps that a rehearsal must pass, in order. If one raises, the next sweep tries it again."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from chalicelib.core.calendar import day_of
from chalicelib.core.errors import Refusal
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.tables.service import load_table
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.finals.news.kinds import START
from chalicelib.tournament.finals.rehearsals import STAND_IN, Rehearsal
from chalicelib.tournament.finals.roster.model import USUAL_HOUR, Claim, Roster
from chalicelib.tournament.finals.service import change_finals
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES
from chalicelib.tournament.finals.weekend.transitions import begin_weekend
from chalicelib.tournament.outages.health_check import ask_engine
from chalicelib.tournament.outbox.mail import mail_id, owe_mail, records_of
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from chalicelib.tournament.rehearsal.spectator import watch
from chalicelib.tournament.workflow import executions
from chalicelib.tournament.workflow.engine_scaling import scale_engine


class NotYet(Exception):
    """The step has to wait. The message says for what."""


class Failed(Exception):
    """The step has failed, and waiting would not help."""


def _engine(system: System, rehearsal: Rehearsal) -> None:
    scale_engine(system)
    try:
        ask_engine(system)
    except OSError as error:
        raise NotYet(f"no healthy task answers at {system.settings.engine_url} ({error})") from None


def _mail(system: System, rehearsal: Rehearsal) -> None:
    weekend = load_weekend(system, rehearsal.season) or transact(system, lock_roster, rehearsal)
    deliver(system)
    ids = [
        mail_id(START.name, weekend.season, who, str(weekend.saturday)) for who in (STAND_IN, *weekend.humans)
    ]
    mails = records_of(system, ids)
    for mail in (mail for mail in mails.values() if mail.state != "sent"):
        if mail.state == "untrue":
            raise Failed(rehearsal.problem or "round 1 was due before it was sent")
        reader = "SES's mailbox simulator" if mail.player_id == STAND_IN else f"player {mail.player_id}"
        fault = Failed if mail.undelivered else NotYet
        raise fault(f"the mail to {reader} was not sent ({mail.problem or 'no answer'})")
    if len(mails) < len(ids):
        raise NotYet("some mail has yet to be tried")


def _state_machine(system: System, rehearsal: Rehearsal) -> None:
    weekend = _weekend(system, rehearsal)
    if not weekend.rounds:
        executions.start(system, weekend)
        raise NotYet("its execution has not seated round 1")


def _sockets(system: System, rehearsal: Rehearsal) -> None:
    started = [each for each in _weekend(system, rehearsal).rounds if each.started_at]
    tables = [
        table for each in started for seating in each.tables if (table := load_table(system, seating.id))
    ]
    if not tables:
        raise NotYet("no table has opened")
    watch(system, tables[-1].id)


def _round(number: int, system: System, rehearsal: Rehearsal) -> None:
    weekend = _weekend(system, rehearsal)
    if len(weekend.played) < number:
        table_ids = weekend.under_way.unscored if weekend.under_way else ()
        raise NotYet("; ".join(_table_state(system, each) for each in table_ids) or "it has not started")


def _record(system: System, rehearsal: Rehearsal) -> None:
    if executions.status_of(system, _weekend(system, rehearsal)) != "SUCCEEDED":
        raise NotYet("the execution has not published it")
    served = system.reach(f"{system.settings.web_url.rstrip('/')}/v1/seasons/{rehearsal.season}/record")
    try:
        verify(parse_record(served))
    except Refusal as fault:
        raise Failed(fault.message) from None


STEPS: dict[str, Callable[[System, Rehearsal], None]] = {
    "the engine": _engine,
    "the mail": _mail,
    "the state machine": _state_machine,
    "the sockets": _sockets,
    **{stage.name: partial(_round, number) for number, stage in STAGES.items()},
    "the record": _record,
}


def lock_roster(work: UnitOfWork, rehearsal: Rehearsal) -> Weekend:
    """Give the rehearsal a locked roster and a weekend, which owes its players their start time."""
    season, now = rehearsal.season, work.now
    claims = (
        Claim(player_id=player_id, place=place, state="confirmed", since=now, told_at=now)
        for place, player_id in enumerate(rehearsal.players, 1)
    )
    roster = Roster(
        season=season,
        saturday=day_of(now),
        claims=tuple(claims),
        vote_closes_at=now,
        least_notice=timedelta(),
        reserves_left=False,
        hour=USUAL_HOUR,
        locked_at=now,
    )
    weekend = begin_weekend(roster, now)
    while executions.status_of(work.system, weekend):  # A restored table can reuse a rehearsal's number.
        weekend = weekend.with_next_attempt(now)
    change_finals(work, season, lambda f: f if f.weekend else f.with_roster(roster).with_weekend(weekend))
    work.add(owe_mail(START.name, season, STAND_IN, now, str(roster.saturday)))
    return weekend


def _weekend(system: System, rehearsal: Rehearsal) -> Weekend:
    """Real finals replace an execution that fails. A rehearsal reports it, so that the cause is seen."""
    weekend = load_weekend(system, rehearsal.season)
    assert weekend, "the mail's step has stored it"
    if failure := executions.failure_of(system, weekend):
        raise Failed(f"the execution ended with {failure}")
    return weekend


def _table_state(system: System, table_id: str) -> str:
    table = load_table(system, table_id)
    if table is None:
        return f"{table_id} has not opened"
    return f"{table_id} has ended unreported" if table.done else f"{table_id} is at move {table.turn_number}"
