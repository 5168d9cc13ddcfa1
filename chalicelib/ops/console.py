"""The `ops` and `look` functions: each takes one action and replies in plain words."""

from typing import Any

from pydantic import ValidationError

from chalicelib.core.errors import BadInput, NotYours, Refusal
from chalicelib.core.system import System
from chalicelib.core.values import explain
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.base import Report
from chalicelib.ops.changing import carry_out, preview
from chalicelib.ops.names import with_names
from chalicelib.ops.players import require_known_player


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
        for player_id in action.named_players:
            require_known_player(system, player_id)
        if isinstance(action, Report):
            reply = action.read(system)
        elif action.confirm:
            reply = carry_out(system, name, action)
        else:
            reply = preview(system, action)
        return with_names(system, reply, action.named_players)
    except Refusal as refusal:
        return {"error": {"code": refusal.code, "message": refusal.message}}
