"""Previews or carries out a change. Both run the same code, and a preview only leaves out the commit.

A change sends no mail itself. It puts the mail in the outbox, and the next sweep sends it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from chalicelib.core.aws.store import Check, Write
from chalicelib.core.calendar import format_time
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.ops.audit import AuditEntry, audit_writes, new_audit_key
from chalicelib.ops.base import Change
from chalicelib.ops.names import mention
from chalicelib.tournament.finals.agenda import agenda
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.rehearsals import STAND_IN
from chalicelib.tournament.finals.service import change_finals
from chalicelib.tournament.finals.store import weekend_key
from chalicelib.tournament.outbox.mail import Mail, mail_in
from chalicelib.tournament.outbox.notices import try_to_publish_notices
from chalicelib.tournament.prizes.service import award_prize
from chalicelib.tournament.workflow import service as workflow
from chalicelib.tournament.workflow.engine_scaling import scale_engine

UNCHANGED = {"outcome": "nothing to change", "effect": "Things are already as you ask."}
PREVIEW = "preview: nothing is changed until you confirm"


class Decision(NamedTuple):
    effect: str
    changes_anything: bool
    finals_before: Finals | None
    overdue: list[Write]
    """The writes that the next sweep would have made anyway. The preview leaves them out."""


def preview(system: System, change: Change) -> dict[str, Any]:
    work = UnitOfWork(system)
    decision = _decide(work, change)
    if not decision.changes_anything:
        return UNCHANGED
    change.foresee(work)
    consequences: list[str] = []
    if before := decision.finals_before:
        after = change_finals(work, before.season)  # For example, a flag takes a seat.
        if after.weekend and after.weekend.ending and not after.weekend.settled:
            for player_id in after.weekend.prize_winners:
                award_prize(work, after, player_id)
        consequences += _moved_steps(work, before, after)
    owed = mail_in(write for write in work.writes.values() if write not in decision.overdue)
    mails = [mail for mail in owed if mail.state == "owed" and mail.player_id != STAND_IN]
    consequences += _recipients(mails)
    return {"outcome": PREVIEW, "effect": decision.effect, "mails": len(mails), "consequences": consequences}


def carry_out(system: System, name: str, change: Change) -> dict[str, Any]:
    season, audit_key = change.season_affected(system), new_audit_key(system.now())
    request = {"action": name, **change.model_dump(mode="json")}

    def decide_and_audit(work: UnitOfWork) -> None:
        """The entry shares the change's transaction, so there is never one without the other."""
        decision = _decide(work, change)
        if decision.changes_anything:
            work.add(
                *audit_writes(audit_key, AuditEntry(at=work.now, request=request, effect=decision.effect))
            )

    if season:
        transact(system, change_finals, season)  # Overdue work could fill a transaction by itself.
    weekend_before = season and system.store.get(weekend_key(season))
    transact(system, decide_and_audit)
    # Read the entry back. If the commit timed out but was applied, the second try found nothing to change.
    entry = system.store.load(audit_key, AuditEntry)
    if entry is None:
        return UNCHANGED
    log.info("An operator made a change", action=name, audit=audit_key.sk)
    change.follow_up(system)
    if season and system.store.get(weekend_key(season)) != weekend_before:
        _follow_the_weekend_through(system, season)
    return {"outcome": "done", "effect": entry.effect}


def _decide(work: UnitOfWork, change: Change) -> Decision:
    season = change.season_affected(work.system)
    before = change_finals(work, season) if season else None
    overdue = list(work.writes.values())
    effect = change.describe(work.system)
    change.decide(work)
    wrote = any(write not in overdue and not isinstance(write, Check) for write in work.writes.values())
    return Decision(effect, wrote or change.always_acts, before, overdue)


def _moved_steps(work: UnitOfWork, before: Finals, after: Finals) -> Iterator[str]:
    was_due = {step.what: step.due_at for step in agenda(before, work.now, work.now) if not step.done}
    for what, due_at, done in agenda(after, work.now, work.now):
        if not done and was_due.get(what, due_at) != due_at:
            yield f"The time to {what} moves from {format_time(was_due[what])} to {format_time(due_at)}."


def _recipients(mails: list[Mail]) -> Iterator[str]:
    players = defaultdict(list)
    for mail in mails:
        players[mail.kind].append(mail.player_id)
    for kind, ids in players.items():
        yield f"The {kind} mail goes to {mention(ids)}."


def _follow_the_weekend_through(system: System, season: int) -> None:
    """Replace the execution and open or close tables now, and not up to a minute later."""
    try:
        workflow.advance(system, season)
        scale_engine(system)
    except Exception:
        log.exception("The change is stored, and the next sweep will apply it to the tables")
    try_to_publish_notices(system)
