"""A `serve --data` folder that a release left in mid-season goes on as that release would have gone on."""

import json
import lzma
from collections import Counter

import pytest

from chalicelib.cli.verify import verify
from tests.compatibility.freeze_folders import FOLDERS, april
from tests.compatibility.served_folder import FILE, SEASON, owed_mail, sent_mail, served
from tests.compatibility.test_released_formats import as_much_as

WORDING = {
    *("title", "text", "label", "notes", "summary", "warning", "refusals", "local_text", "table_label"),
    *("challenge_text", "standing_sum"),
}
ADDRESSES = {"watch_url", "play_url"}
POLLING_ADVICE = {"refresh_after", "seat_refresh_after"}
WITHOUT_A_PART = {"none", "declined", "expired", "removed", "out"}
FREE_TO_CHANGE = WORDING | ADDRESSES | POLLING_ADVICE

pytestmark = pytest.mark.parametrize("release", sorted(path.name for path in FOLDERS.iterdir()))


def unpack(release, name, folder):
    """Fills the folder, and returns what the release did with it."""
    (folder / FILE).write_bytes(lzma.decompress((FOLDERS / release / f"{name}.sqlite.xz").read_bytes()))
    return json.loads(lzma.decompress((FOLDERS / release / f"{name}.json.xz").read_bytes()))


def without(fields, reply):
    if isinstance(reply, dict):
        return {key: without(fields, value) for key, value in reply.items() if key not in fields}
    if isinstance(reply, list):
        return [without(fields, value) for value in reply]
    return reply


def follow_the_release(server, replies_by_moment, ignored=FREE_TO_CHANGE):
    """At each moment that the release noted, every state, place and deadline must be as it was."""
    for moment, replies_then in replies_by_moment.items():
        server.move_clock(moment)
        replies_now = server.look()
        for page, reply in replies_then.items():
            then = without(ignored, reply)
            seat = then.get("seat", {})
            if seat.get("state") in WITHOUT_A_PART and seat["phase"] in ("offers", "locked", "running"):
                seat["next"] = None  # The release counted down for these players too.
            assert as_much_as(then, replies_now[page]) == then, f"{page} at {moment}"


def check_record(server, folder):
    record = server.call(f"GET {SEASON}/record")
    assert (record["state"], len(record["rounds"])) == ("completed", 5)
    (folder / "record.json").write_text(json.dumps(record))
    verify(folder / "record.json")  # The command, which raises at the first fault.


def check_mail(folder, expected):
    mails = [(mail["id"], mail["to"]) for mail in sent_mail(folder)]
    before = [(mail["id"], mail["to"]) for mail in expected["sent"]]
    later = [(mail["id"], mail["to"]) for mail in expected["sent_later"]]
    assert [mail for mail, times in Counter(mails).items() if times > 1] == []
    assert mails[: len(before)] == before
    # The mail that was owed goes first. Mails that are owed at the same moment may go in any order.
    assert {mail_id for mail_id, _ in later} & set(expected["owed"])
    assert sorted(mails[len(before) : len(before) + len(later)]) == sorted(later)
    out_of_date = set(expected["owed"]) - {mail_id for mail_id, _ in later}
    assert not out_of_date & {mail_id for mail_id, _ in mails}
    assert owed_mail(folder) == []


def check_status(server, audit_entries, outages):
    status = server.call("POST /dev/ops", {"action": "status"})
    assert (len(status["audit"]), len(status["outages"])) == (audit_entries, outages)
    assert "passed" in status["rehearsal"][0]
    assert "2026-05-09" in status["planned"][0]


def test_a_folder_in_mid_offers_keeps_its_deadlines_and_plays_its_weekend(release, tmp_path):
    expected = unpack(release, "mid-offers", tmp_path)
    first, *rest = expected["replies"].items()
    with served(tmp_path) as server:
        follow_the_release(server, dict([first]))
        for minute in range(35, 45):  # The rehearsal takes its steps at the sweeps.
            server.move_clock(april(9, f"09:{minute}"))
        check_status(server, audit_entries=6, outages=2)
        # The tables of round 1 are drawn at the lock, so they differ in every run.
        follow_the_release(server, dict(rest), ignored=FREE_TO_CHANGE | {"tables", "table_id", "your_table"})
        server.move_clock(april(13, "00:00"))
        check_record(server, tmp_path)
        server.move_clock(april(27, "12:00"))
        assert server.call("GET /v1/seasons/4/roster")["saturday"] == "2026-05-09"
    check_mail(tmp_path, expected)


def test_a_folder_in_mid_round_plays_on_from_the_same_move(release, tmp_path):
    expected = unpack(release, "mid-round", tmp_path)
    with served(tmp_path) as server:
        follow_the_release(server, expected["replies"])
        assert server.call(f"GET {SEASON}/finals")["rounds"][2]["state"] == "live"
        check_status(server, audit_entries=5, outages=1)
        server.move_clock(april(13, "00:00"))
        check_record(server, tmp_path)
    check_mail(tmp_path, expected)
