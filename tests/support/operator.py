"""An operator's actions, carried out as the `ops` function does it. A refusal is raised."""

from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.changing import carry_out


def operate(system, name, **fields):
    return carry_out(system, name, ACTIONS[name](reason="A test", confirm=True, **fields))


def _action(name, *field_names):
    def act(system, *values, **fields):
        return operate(system, name, **dict(zip(field_names, values, strict=False)), **fields)

    return act


abandon = _action("abandon", "season")
cancel = _action("cancel", "season")
disqualify = _action("disqualify", "season", "player_id")
extend_deadline = _action("extend-deadline", "season", "to", "player_id")
hold = _action("hold", "season")
postpone = _action("postpone", "season", "saturday")
reinstate = _action("reinstate", "season", "player_id")
release_prize = _action("release-prize", "season", "player_id")
replay_round = _action("replay-round", "season", "round", "replay")
reschedule = _action("reschedule", "season", "to")
restart_table = _action("restart-table", "season", "table_id")
void_prize = _action("void-prize", "season", "player_id")
withdraw = _action("withdraw", "season", "player_id")
