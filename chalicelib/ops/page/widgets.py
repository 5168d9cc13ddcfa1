"""Answers a custom widget's call with HTML.

A button's parameters arrive at the top of the event, and form fields in `widgetContext.forms.all`. A
button calls `look` or `ops` as its action needs, so IAM decides who may press it.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chalicelib.core.system import System
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.base import Change
from chalicelib.ops.cells import cell_text, columns_of
from chalicelib.ops.changing import PREVIEW
from chalicelib.ops.console import perform
from chalicelib.ops.health import troubles
from chalicelib.ops.names import with_names
from chalicelib.ops.page.remedies import REMEDIES
from chalicelib.ops.rehearsing import rehearsal_steps
from chalicelib.ops.status import announced, live_tables, planned, schedule
from chalicelib.tournament.finals.awards import all_awards_of
from chalicelib.tournament.finals.outlook import load_outlook

DESCRIPTION = """## Whist Masters
The operator's page. `widget` is `season`, `look-up` or `change`.

``` yaml
widget: season
```"""
LINKS = {"player_id": "player", "event_id": "event", "table_id": "table", "mail_id": "resend-mail"}
"""A cell in one of these columns leads to that action."""
PAGING = ("limit", "cursor")


class Widget(NamedTuple):
    title: str
    function: str
    height: int
    refreshes: bool
    """A refresh would wipe a form that is half filled."""


WIDGETS = {
    "season": Widget("The season", "look", 14, refreshes=True),
    "look-up": Widget("Look up", "look", 10, refreshes=False),
    "change": Widget("Change", "ops", 14, refreshes=False),
}


def answer(system: System, event: object, *, only_looks: bool = False) -> Any:
    """Reply with HTML to a widget, and with JSON to any other caller."""
    if isinstance(event, dict) and event.get("describe"):
        return DESCRIPTION
    if not (isinstance(event, dict) and "widgetContext" in event):
        return perform(system, event, only_looks=only_looks)
    context = _part(event, "widgetContext")
    home = str(_part(context, "params").get("widget") or event.get("widget"))
    home = home if home in WIDGETS else "season"
    name, fields = str(event.get("action")), dict(_part(event, "fields"))
    if name not in ACTIONS:
        view, shown = home, _season(system) if home == "season" else {}
    elif event.get("step") in ("submit", "run"):
        if event["step"] == "submit":
            fields = _submitted(name, _part(_part(context, "forms"), "all"))
        reply = perform(system, {**fields, "action": name}, only_looks=only_looks)
        view, shown = "form" if "error" in reply else "reply", {"reply": reply}
        if reply.get("outcome") == "done":
            shown["new_state"] = _new_state(system, fields)
    else:
        fields = _with_season(system, name, fields)
        view, shown = "form", {"reply": {}}
    arns = system.settings.advance_function_arn.removesuffix("advance")
    page = _templates().get_template("widget.html")
    return page.render(view=view, home=home, name=name, fields=fields, arns=arns, **shown)


def _season(system: System) -> dict[str, Any]:
    roster = perform(system, {"action": "roster"})
    stuck = {metric: found for metric, found in troubles(system).items() if found}
    return {
        "schedule": schedule(system),
        "announcement": announced(system),
        "planned": list(planned(system)),
        "rehearsal": list(rehearsal_steps(system)),
        "stuck": with_names(system, stuck),
        "tables": [{"table_id": table_id, "state": state} for table_id, state in live_tables(system)],
        "roster": {"roster": roster["error"]["message"]} if "error" in roster else roster,
    }


def _with_season(system: System, name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Fill in the season of a form that was opened from a player or from a table."""
    if "season" in fields or "season" not in ACTIONS[name].model_fields:
        return fields
    if table := re.match(r"s(\d+)-", str(fields.get("table_id"))):
        return fields | {"season": table[1]}
    if not (player_id := str(fields.get("player_id") or "")):
        return fields
    held = [award.season for award in all_awards_of(system, player_id) if award.state == "held"]
    if held and name in ("release-prize", "void-prize"):  # A review can outlast the next season.
        return fields | {"season": held[-1]}
    return fields | {"season": load_outlook(system, player_id).situation.season}


def _new_state(system: System, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Look up whatever a change was about, to show under "Done"."""
    for field in ("player_id", "event_id"):
        if field in fields:
            return perform(system, {"action": LINKS[field], field: fields[field]})
    status = perform(system, {"action": "status"})
    return {heading: part for heading, part in status.items() if heading not in ("done", "audit")}


def _submitted(name: str, form: Mapping[str, Any]) -> dict[str, Any]:
    """A form never confirms: only the button under a preview does, with the fields that were previewed."""
    typed = {field: str(form.get(f"{name}-{field}") or "").strip() for field in _inputs(name)}
    return {field: text for field, text in typed.items() if text}


def _inputs(name: str) -> dict[str, Any]:
    fields = {
        key: field for key, field in ACTIONS[name].model_fields.items() if key not in ("confirm", *PAGING)
    }
    return dict(sorted(fields.items(), key=lambda each: each[0] in Change.model_fields))


def _follow_ups(name: str, fields: Mapping[str, Any]) -> list[str]:
    """List the changes that can act on the player, event or table that was looked up."""
    subject = next((field for field, look_up in LINKS.items() if look_up == name and field in fields), None)
    return [other for other, action in ACTIONS.items() if action.writes and subject in action.model_fields]


def _part(value: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    part = value.get(name)
    return part if isinstance(part, dict) else {}


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"ACTIONS": ACTIONS, "WIDGETS": WIDGETS, "LINKS": LINKS, "REMEDIES": REMEDIES}
    environment.globals |= {"PREVIEW": PREVIEW, "inputs": _inputs, "follow_ups": _follow_ups}
    environment.filters |= {"columns": columns_of, "cell": cell_text}
    return environment
