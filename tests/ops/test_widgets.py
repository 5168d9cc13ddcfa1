"""The widgets, held to "Using custom widgets on a CloudWatch dashboard" in AWS's CloudWatch User Guide."""

import json
import re
from html.parser import HTMLParser
from typing import NamedTuple

import pytest

from chalicelib.core.aws.store import save
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.base import ForPlayer
from chalicelib.ops.health import CHECKS
from chalicelib.ops.page.remedies import REMEDIES
from chalicelib.ops.page.widgets import WIDGETS
from chalicelib.tournament.finals.awards import award_key
from tests.support.emails import award

HOSTILE = "</cwdb-action><img src=x onerror='alert(1)'>&quot;\"{{7*7}}"
CONTEXT = {
    "dashboardName": "Name-of-current-dashboard",
    "widgetId": "widget-16",
    "accountId": "012345678901",
    "locale": "en",
    "timezone": {"label": "UTC", "offsetISO": "+00:00", "offsetInMinutes": 0},
    "period": 300,
    "isAutoPeriod": True,
    "timeRange": {"mode": "relative", "start": 1627236199729, "end": 1627322599729},
    "theme": "light",
    "linkCharts": True,
    "title": "A widget",
    "width": 588,
    "height": 369,
}
OUR_TAGS = "style div h2 h3 p b bdi ul li table tr th td form input a cwdb-action"
"""None is one that CloudWatch removes: `script`, `iframe` and `use`."""


class Button(NamedTuple):
    function: str
    parameters: dict
    confirmation: str | None


class Page(HTMLParser):
    """Fails on anything that the contract does not allow."""

    def __init__(self, html):
        super().__init__(convert_charrefs=False)
        self.html, self.buttons, self.inputs = html, {}, {}
        self._text, self._closed = "", None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self._attributes = attributes = dict(attrs)
        assert tag in OUR_TAGS.split()
        assert not [name for name in attributes if name.startswith("on") or name in ("href", "src")]
        if tag == "cwdb-action":
            assert self._closed == "a", "it acts on the element just before it"
            assert attributes.keys() <= {"action", "confirmation", "display", "endpoint", "event"}
            assert attributes["action"] == "call"
            assert re.fullmatch(r"arn:aws:lambda:[\w-]+:\d{12}:function:[\w-]+", attributes["endpoint"])
            self._label = self._text
        if tag == "input":
            self.inputs[attributes["name"]] = attributes["value"]
        self._text, self._closed = "", None

    def handle_data(self, data):
        self._text += data

    def handle_endtag(self, tag):
        if tag == "cwdb-action":
            function = self._attributes["endpoint"].rpartition(":")[2]
            button = Button(function, json.loads(self._text), self._attributes.get("confirmation"))
            self.buttons[self._label] = button
        self._closed = tag


@pytest.fixture
def console(masters):
    def call(widget, button=None, form=None):
        function, parameters, _ = button or (WIDGETS[widget].function, {"widget": widget}, None)
        context = CONTEXT | {"params": {"widget": widget}, "forms": {"all": form or {}}}
        return Page(masters.runtime.invoke(function, parameters | {"widgetContext": context}))

    return call


def test_every_action_has_a_form_with_its_fields_and_a_new_one_needs_no_page_code(console, monkeypatch):
    class Crown(ForPlayer):
        """Crown a player."""

    monkeypatch.setitem(ACTIONS, "crown", Crown)
    changes, look_ups = console("change").buttons, console("look-up").buttons
    assert changes.keys() | look_ups.keys() == ACTIONS.keys()
    for name, button in changes.items():
        fields = ACTIONS[name].model_fields.keys() - {"confirm"}
        assert console("change", button).inputs.keys() == {f"{name}-{field}" for field in fields}


def test_only_the_button_under_a_preview_confirms_and_it_confirms_what_was_previewed(masters, console, ops):
    masters.sign_up(["p01"])
    submit = console("change", console("change").buttons["flag"]).buttons["Preview"]
    refused = console("change", submit, {"flag-player_id": "p01"})
    assert "reason: Field required" in refused.html
    assert refused.inputs["flag-player_id"] == "p01"
    preview = console("change", submit, {"flag-player_id": "p01", "flag-reason": "x", "flag-confirm": "true"})
    assert ops("flags")["flags"] == []
    assert preview.buttons["Confirm"].confirmation
    assert "Done." in console("change", preview.buttons["Confirm"], {"flag-player_id": "p02"}).html
    assert [row["player_id"] for row in ops("flags")["flags"]] == ["p01"]


def test_from_a_nickname_to_a_change_and_its_result_no_id_or_season_is_typed(masters, console):
    masters.invite(2)
    found = console("look-up", console("look-up").buttons["find"], {"find-name": "name P02"})
    player = console("look-up", found.buttons["p02"])
    form = console("look-up", player.buttons["withdraw"])
    assert form.inputs["withdraw-season"] == "3"
    preview = console("look-up", form.buttons["Preview"], form.inputs | {"withdraw-reason": "They asked"})
    assert "Player p02 (Name p02) is out" in preview.html
    assert "Your seat was withdrawn" in console("look-up", preview.buttons["Confirm"]).html


def test_the_form_for_a_held_prize_names_its_season_after_the_next_invitations(masters, console):
    masters.sign_up(["p01"])
    masters.system.store.write(save(award_key(3, "p01"), award(1, player_id="p01", state="held"), None))
    masters.run_to(23, 12)
    player = console("look-up", console("look-up").buttons["player"], {"player-player_id": "p01"})
    forms = {name: console("look-up", player.buttons[name]) for name in ("release-prize", "withdraw")}
    assert [form.inputs[f"{name}-season"] for name, form in forms.items()] == ["3", "4"]


def test_players_text_stays_text_also_in_a_buttons_parameters(masters, console):
    own = {"player_id": HOSTILE}
    masters.send(
        {"id": "n", "type": "player", "name": HOSTILE, **own},
        {"id": HOSTILE, "type": "flag", "reason": HOSTILE, **own},
    )
    found = console("look-up", console("look-up").buttons["player"], {"player-player_id": HOSTILE})
    assert found.buttons["unflag"].parameters["fields"] == own
    form = console("look-up", found.buttons["unflag"])
    assert form.inputs["unflag-player_id"] == HOSTILE
    preview = console("look-up", form.buttons["Preview"], form.inputs | {"unflag-reason": HOSTILE})
    assert preview.buttons["Confirm"].parameters["fields"] == own | {"reason": HOSTILE, "confirm": True}
    console("look-up", preview.buttons["Confirm"])
    assert "&lt;img" in console("look-up", console("look-up").buttons["status"]).html


def test_the_look_function_changes_nothing_whatever_it_is_asked(masters, console):
    masters.invite(2).clock.move_to(masters.at(-3, 22, 30))
    operations = set()

    def note(call, perform):
        operations.add(call.operation)
        return perform()

    masters.runtime.account.emulators.interceptors.append(note)
    season = console("season")
    assert "close the vote was due" in season.html
    assert season.buttons["run-due"].function == "ops"
    assert "Your seat is confirmed" in console("season", season.buttons["p01"]).html
    for name, action in ACTIONS.items():
        request = {"action": name, **action.example} | (
            {"reason": "x", "confirm": True} if action.writes else {}
        )
        reply = masters.runtime.invoke("look", request)
        assert (reply.get("error", {}).get("code") == "read_only") == action.writes
    assert operations <= {"GetItem", "BatchGetItem", "Query", "GetObject"}


def test_each_check_has_a_remedy_that_names_real_actions():
    assert REMEDIES.keys() == CHECKS.keys()
    assert {name for _, names in REMEDIES.values() for name in names.split()} <= ACTIONS.keys()


def test_describe_gives_markdown_with_the_parameters_in_yaml(masters):
    assert "``` yaml\nwidget: season\n```" in masters.runtime.invoke("ops", {"describe": True})
