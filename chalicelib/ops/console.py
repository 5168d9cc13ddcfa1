"""The `ops` and `look` functions: one event in, plain words out."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from chalicelib.core.aws.store import Put
from chalicelib.core.errors import BadInput, NotYours, Refusal
from chalicelib.core.seasons import rules_of, running_season
from chalicelib.core.system import System, log
from chalicelib.core.values import explain
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.audit import AuditedStore, AuditEntry, Previewed
from chalicelib.ops.base import Change
from chalicelib.ops.draft import draft_of
from chalicelib.tournament.outbox.mail import QUEUE
from chalicelib.tournament.roster.store import change_roster, load_roster

UNCHANGED = {"outcome": "nothing to change", "effect": "Things are already as you ask."}
PREVIEW = "preview: nothing is changed until you confirm"


def perform(system: System, event: object, *, only_looks: bool = False) -> dict[str, Any]:
    try:
        fields = dict(event) if isinstance(event, dict) else {}
        name = str(fields.pop("action", None))
        if name not in ACTIONS:
            raise BadInput("no_such_action", f"action: should be one of {', '.join(ACTIONS)}")
        if only_looks and ACTIONS[name].writes:
            raise NotYours("read_only", f"This function only looks. `{name}` needs the `ops` function.")
        try:
            action = ACTIONS[name].model_validate(fields)
        except ValidationError as error:
            raise BadInput("bad_input", explain(error)) from None
        return _change(system, name, action) if isinstance(action, Change) else action.read(draft_of(system))
    except Refusal as refusal:
        return {"error": {"code": refusal.code, "message": refusal.message}}


def _change(system: System, name: str, change: Change) -> dict[str, Any]:
    acted_on = system if change.confirm else draft_of(system)
    _catch_up(acted_on, change.bears_on(system))
    effect = change.effect(draft_of(acted_on))
    request = {"action": name, **change.model_dump(mode="json")}
    audited = replace(acted_on)
    audited.store = store = AuditedStore(
        acted_on, AuditEntry(at=system.now(), request=request, effect=effect), preview=not change.confirm
    )
    try:
        change.run(audited)
    except Previewed as previewed:
        mails = sum(isinstance(write, Put) and write.key.pk == QUEUE for write in previewed.writes)
        return {"outcome": PREVIEW, "effect": effect, "mails": mails}
    # Read back, since a write that timed out may have been applied.
    if system.store.get(store.key) is None:
        return UNCHANGED
    log.info("An operator made a change", action=name, audit=store.key.sk)
    return {"outcome": "done", "effect": effect}


def _catch_up(system: System, season: int | None) -> None:
    """What the next sweep would store is not this action's doing, and must not be audited as it."""
    rules_of(system, running_season(system))
    if season and (roster := load_roster(system, season)) and not roster.locked:
        change_roster(system, season)
