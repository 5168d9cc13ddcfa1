"""The `ops` function: one event in, plain words out."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from chalicelib.core.errors import BadInput, Refusal
from chalicelib.core.seasons import rules_of, running_season
from chalicelib.core.system import System, log
from chalicelib.core.values import explain
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.audit import AuditedStore, AuditEntry, Previewed
from chalicelib.ops.base import Change
from chalicelib.tournament.outbox.mail import QUEUE

UNCHANGED = {"outcome": "nothing to change", "effect": "Things are already as you ask."}


def perform(system: System, event: object) -> dict[str, Any]:
    try:
        fields = dict(event) if isinstance(event, dict) else {}
        name = str(fields.pop("action", None))
        if name not in ACTIONS:
            raise BadInput("no_such_action", f"action: should be one of {', '.join(ACTIONS)}")
        try:
            action = ACTIONS[name].model_validate(fields)
        except ValidationError as error:
            raise BadInput("bad_input", explain(error)) from None
        return _change(system, name, action) if isinstance(action, Change) else action.read(system)
    except Refusal as refusal:
        return {"error": {"code": refusal.code, "message": refusal.message}}


def _change(system: System, name: str, change: Change) -> dict[str, Any]:
    rules_of(system, running_season(system))  # Their first reader stores them: that is not this action.
    effect = change.effect(system)
    entry = AuditEntry(
        at=system.now(), request={"action": name, **change.model_dump(mode="json")}, effect=effect
    )
    audited = replace(system)
    audited.store = store = AuditedStore(system, entry, preview=not change.confirm)
    try:
        change.run(audited)
    except Previewed as previewed:
        mails = sum(write.key.pk == QUEUE for write in previewed.writes)
        return {"outcome": "preview: nothing is changed until you confirm", "effect": effect, "mails": mails}
    # Read back, since a write that timed out may have been applied.
    if system.store.get(store.key) is None:
        return UNCHANGED
    log.info("An operator made a change", action=name, audit=store.key.sk)
    return {"outcome": "done", "effect": effect}
