"""Spectators get the finals and the announcement over their socket."""

import json
from datetime import timedelta

import jsonpatch
import pytest

from chalicelib.core.unit_of_work import transact
from chalicelib.engine import overview
from chalicelib.engine.overview import OverviewReader, next_edition
from chalicelib.engine.spectator import Spectator
from chalicelib.tournament.announcement import announce
from tests.support.venue import eventually

NOTHING = {"finals": None, "announcement": None}


class Api:
    """Stands in for the public finals route."""

    def __init__(self, system):
        self.finals = {"state": "live", "order": [{"name": "Ană", "points": 1}, {"name": "B", "points": 0}]}
        self.asked = 0
        self._reach, system.reach = system.reach, self._answer

    def _answer(self, url):
        if not url.endswith("/v1/seasons/3/finals"):
            return self._reach(url)
        self.asked += 1
        if self.finals is None:
            raise ConnectionError("HTTP 503")
        return json.dumps(self.finals).encode()


@pytest.fixture
def public(rig):
    return Api(rig.system)


def patched(copy, spectator):
    return jsonpatch.apply_patch(copy, spectator.next("overview")["patch"])


def test_spectators_get_the_whole_once_and_then_only_what_changes(rig, public, venue, monkeypatch):
    monkeypatch.setattr(overview, "READ_EVERY_SECONDS", 0)
    early = venue.connect("watch")
    assert patched(NOTHING, early) == {"finals": public.finals, "announcement": None}

    public.finals["order"][1]["points"] = 5
    assert early.next("overview")["patch"] == [
        {"op": "replace", "path": "/finals/order/1/points", "value": 5}
    ]

    late, texts = venue.connect("watch"), {"en": "Soon", "ro": "Curând"}
    copy = patched(NOTHING, late)
    transact(rig.system, announce, texts, rig.system.now() + timedelta(minutes=1))
    assert patched(copy, late) == patched(copy, early) == {"finals": public.finals, "announcement": texts}


def test_a_change_takes_no_broadcast_of_its_own_and_follows_the_move(public, venue, monkeypatch):
    sent, push = [], Spectator.push
    monkeypatch.setattr(Spectator, "push", lambda self, frames: sent.append(frames) or push(self, frames))
    monkeypatch.setattr(overview, "READ_EVERY_SECONDS", 0)
    venue.connect("watch").next("snapshot")
    eventually(lambda: public.asked > 1)
    player = venue.sit("p0")
    eventually(lambda: b'"overview"' in b"".join(sent))
    [frames] = [each for each in sent if b'"overview"' in each]
    assert b'{"type":"' in frames.partition(b'{"type":"overview"')[0]
    types = [json.loads(player.socket.recv(timeout=20))["type"] for _ in range(2)]
    assert "overview" not in types


def test_an_engine_reads_once_for_everyone_and_only_while_someone_watches(rig, public):
    reader = OverviewReader(rig.system)
    reader.run()
    assert public.asked == 0
    reader.watched = {3}
    for _ in range(5):
        reader.run()
    assert public.asked == 1


def test_an_engine_that_cannot_read_the_finals_says_so_and_recovers(rig, public, monkeypatch):
    monkeypatch.setattr(overview, "READ_EVERY_SECONDS", 0)
    reader, copy, finals = OverviewReader(rig.system), NOTHING, public.finals
    reader.watched = {3}
    for public.finals in (finals, None, finals):
        reader.run()
        copy = jsonpatch.apply_patch(copy, json.loads(reader.latest[3].changes)["patch"])
        assert copy["finals"] == public.finals


@pytest.mark.parametrize("new", [None, [1], [1, {"a": 2}, 3], [2, {"a": None}], [1, {"b": 2}], {"0": 1}])
def test_a_patch_leads_from_any_shape_to_any_other(new):
    before, after = {"finals": [1, {"a": 2}]}, {"finals": new}
    for old, wanted in (before, after), (after, before):
        edition = next_edition(next_edition(None, old), wanted)
        assert jsonpatch.apply_patch(old, json.loads(edition.changes)["patch"]) == wanted
