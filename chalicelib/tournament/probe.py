"""The first job of every sweep: reach us as a player would, and record whether that worked."""

from collections.abc import Callable, Iterator
from functools import partial

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.finals.news.kinds import START
from chalicelib.tournament.finals.store import recent_weekends
from chalicelib.tournament.finals.weekend.delays import LEAD_TIME
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outages.health_check import ask_api, ask_engine, error_of
from chalicelib.tournament.outages.store import record_probe
from chalicelib.tournament.outbox.mail import queued
from chalicelib.tournament.outbox.sending import is_held_up_by_us
from chalicelib.tournament.workflow import executions
from chalicelib.tournament.workflow.engine_scaling import plays_within

Check = Callable[[], object]


def probe(system: System) -> None:
    now = system.now()
    failure = next(filter(None, (_failure(name, check) for name, check in _checks(system))), None)
    transact(system, record_probe, failure, now)


def _checks(system: System) -> Iterator[tuple[str, Check]]:
    """Yield a check for everything that a player depends on at this moment."""
    now = system.now()
    yield "the API", partial(ask_api, system)
    for weekend in recent_weekends(system):
        if plays_within(weekend, LEAD_TIME, now):
            yield "the engine", partial(ask_engine, system)
            if not weekend.under_way:
                yield "Step Functions", partial(executions.status_of, system, weekend)
                yield "the mail", partial(_time_was_mailed, system, weekend)


def _failure(name: str, check: Check) -> str | None:
    if (error := error_of(check)) is None:
        return None
    failure = f"{name} ({type(error).__name__}: {error})"[:300]
    log.warning("The probe failed", failure=failure)
    return failure


def _time_was_mailed(system: System, weekend: Weekend) -> None:
    """A mail that an operator is sending again has reached its player once, so it holds up nothing."""
    start_mails = (
        mail for mail in queued(system) if (mail.kind, mail.season) == (START.name, weekend.season)
    )
    if is_held_up_by_us(system, [mail for mail in start_mails if not (mail.done_at or mail.earlier)]):
        raise ConnectionError("the players cannot be told their time")
