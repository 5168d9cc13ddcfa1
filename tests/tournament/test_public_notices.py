"""Notices for everybody: each comes once, in every language, over HTTP and on the bus."""

import json

import pytest

from chalicelib.core.i18n.languages import LANGUAGES
from tests.support.operator import cancel, disqualify, replay_round
from tests.support.weekends import deployment, short_games


def listed(masters):
    """The notices for everybody, by type and language."""
    notices = masters.runtime.request("GET", "/v1/notices", host=True).json["notices"]
    return {(each["type"], each["language"]): each for each in notices if each["player_id"] is None}


def in_every_language(occasion):
    return {(occasion, language) for language in LANGUAGES}


def test_each_occasion_is_announced_once_while_it_is_news():
    with short_games((2,)), deployment() as masters:
        entries = []
        masters.watch("PutEvents", lambda call: entries.extend(call.json["Entries"]))
        masters.run_to(-6, 9, 59)
        assert listed(masters) == {}
        masters.runtime.run_until(masters.at(-6, 10), sweep=False)
        assert listed(masters).keys() == in_every_language("last_day")
        for notice in listed(masters).values():
            masters.runtime.request("POST", f"/v1/notices/{notice['id']}/ack", host=True)
        masters.run_to(-6, 11)
        assert listed(masters) == {}

        masters.invite(2).run_to(0, 18, 1)
        assert listed(masters).keys() == in_every_language("play_begins")
        replay_round(masters.system, 3, 1, 1)
        masters.run_to(1, 20, 41)
        assert listed(masters)["grand_final_begins", "ru"]["title"] == "Гранд-финал начался"
        winner = masters.run_to(1, 22).prize_winners[0]
        masters.send({"id": "renamed", "type": "player", "player_id": winner, "name": "\u2069\u202eנועה"})
        masters.run_to(1, 22, 1)
        assert listed(masters).keys() == in_every_language("champion")
        assert listed(masters)["champion", "en"]["body"] == "\u2068נועה\u2069 has won season 3."

        public = [entry["DetailType"] for entry in entries if entry["Source"] == "whist.everybody"]
        occasions = ("last_day", "play_begins", "grand_final_begins", "champion")
        assert public == [occasion for occasion in occasions for _ in LANGUAGES]
        assert all(
            json.loads(each["Detail"])["player_id"] for each in entries if each["Source"] == "whist.masters"
        )
        disqualify(masters.system, 3, winner)
        assert listed(masters) == {}


@pytest.mark.parametrize("cancelled_at", [(-6, 9), (-6, 11)], ids=["before the notice", "after it"])
def test_nobody_is_urged_to_qualify_for_cancelled_finals(cancelled_at):
    with deployment() as masters:
        masters.run_to(*cancelled_at)
        cancel(masters.system, 3)
        masters.run_to(-6, 12)
        assert listed(masters) == {}
