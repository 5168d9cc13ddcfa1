"""`masters reconcile` against the API, over HTTP."""

import json
from contextlib import closing

import pytest
import typer

from chalicelib.api.routes import reconcile as routes
from chalicelib.cli.reconcile.command import reconcile as command
from chalicelib.core.errors import Refusal
from chalicelib.core.settings import Rules
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.gateway import Gateway
from chalicelib.local.loopback import Loopback
from chalicelib.tournament.finals import service as finals
from tests.support.events import INVITATIONS, challenge, day, event, prize, void, win
from tests.support.operator import operate
from tests.support.stored_standings import everything_in_table, send, table

AGREE = {"missing": [], "extra": [], "changed": [], "enters": [], "leaves": []}


@pytest.fixture
def account():
    """Six points win this deployment's Challenge, where the default is seven."""
    with closing(Account(Clock(day(27, 20)), rules=Rules(challenge_winning_sum=6))) as account:
        yield account


@pytest.fixture
def books():
    """Players p01 to p20 are ranked in that order."""
    return [prize(f"p{n:02}", 1000 - 10 * n, day(1), id=f"w{n:02}") for n in range(1, 21)]


@pytest.fixture
def reconcile(account, tmp_path, capsys):
    gateway = Gateway(account.issuer)

    def answer(request):
        reply = gateway.answer(request)
        if request.method == "POST":
            run.fetched += [player["player_id"] for player in json.loads(reply.body)["players"]]
        return reply

    def run(events, *, words=False, **options):
        file, run.fetched = tmp_path / "export.jsonl", []
        file.write_text("\n".join(map(json.dumps, events)))
        table(account.system)
        capsys.readouterr()
        try:
            command(file, server.url, account.issuer.host_token(), as_json=not words, **options)
            run.status = 0
        except typer.Exit as stop:
            run.status = stop.exit_code
        printed = capsys.readouterr().out
        return printed if words else {key: json.loads(printed)[key] for key in AGREE}

    with closing(Loopback(answer)) as server:
        yield run


def test_books_that_agree_fetch_no_events_and_change_nothing(system, books, reconcile):
    books += [*challenge("p03", day(2), [1, 1, 1]), event("flag", "p04", day(3), reason="A bot")]
    books += [event("league_entry", "p01", day(1), coins=-5), win("p05", day(-3))]
    send(system, *books)
    reconcile(books)  # The first request stores the issuer's keys.
    stored = everything_in_table(system)
    assert reconcile(books) == AGREE
    assert (reconcile.status, reconcile.fetched) == (0, [])
    assert everything_in_table(system) == stored


def test_it_finds_missing_deleted_and_changed_rows_and_who_enters_and_leaves(
    system, books, reconcile, monkeypatch
):
    monkeypatch.setattr(routes, "EVENTS_AT_ONCE", 6)
    deleted = win("outsider", day(5), id="deleted")
    send(system, *books, deleted)
    books[2] |= {"coins": 971}
    books += challenge("p20", day(6), [2, 2, 2])
    assert reconcile(books) == {
        "missing": sorted(each["id"] for each in books[-4:]),
        "extra": ["deleted"],
        "changed": ["w03"],
        "enters": ["p20"],
        "leaves": ["outsider"],
    }
    assert (reconcile.status, reconcile.fetched) == (1, ["outsider", "p03", "p20"])
    words = reconcile(books, words=True)
    for advice in ("masters import", "Send a `void`", "Enters: p20. Leaves: outsider", "hold-standings"):
        assert advice in words


def test_differences_that_cancel_out_in_the_sums_are_found(system, books, reconcile):
    send(system, *books)
    books[0] |= {"id": "W01"}
    books[1]["player_id"], books[2]["player_id"] = "p03", "p02"
    assert reconcile(books) == AGREE | {"missing": ["W01"], "extra": ["w01"], "changed": ["w02", "w03"]}
    words = reconcile([*books, prize("P07", 1, day(2))], words=True)
    assert "differ only in letter case: 2." in words
    assert "P07 and p07\n  W01 and w01" in words


def test_a_voided_event_is_no_difference_but_a_void_that_never_came_is(system, books, reconcile):
    unsent, only_ours, early = (prize("p19", 500, day(2)) for _ in range(3))
    send(system, *books, only_ours, void(only_ours), void(books[0]), void(early))
    assert reconcile([*books, unsent, void(unsent), early]) == AGREE
    lost = void(books[1])
    assert reconcile([*books, lost]) == AGREE | {
        "missing": [lost["id"]],
        "enters": ["p20"],
        "leaves": ["p02"],
    }


def test_what_an_export_cannot_have_is_no_difference(system, books, reconcile):
    newer = prize("p01", 5, day(27, 19))
    send(system, *books, event("flag", "p02", day(-9)), newer)
    operate(system, "flag", player_id="p03")
    assert reconcile(books) == AGREE | {"extra": [newer["id"]]}
    assert reconcile(books, exported_at=day(27, 18)) == AGREE


def test_the_game_s_own_ranking_holds_on_both_sides(system, api, books, reconcile):
    send(system, *books[1:])
    ranking = [{"player_id": row["player_id"], "coins": 5} for row in reversed(books)]
    body = {"as_of": day(7).isoformat(), "final": True, "ranking": ranking}
    assert api("PUT", "/v1/weeks/2026-03-02", body, host=True).status == 200
    assert reconcile([books[0] | {"coins": 9000}, *books[1:]]) == AGREE | {"missing": ["w01"]}


def test_after_the_standings_are_final_it_points_to_the_correction(system, clock, books, reconcile):
    send(system, *books[1:])
    clock.move_to(INVITATIONS)
    table(system)
    assert send(system, books[0]) == ["late"]
    words = reconcile(books, words=True)
    assert "Late: 1." in words
    assert "Enters: p01. Leaves: p19" in words
    assert "correct-standings --season 3" in words

    finals.advance(system, 3)
    operate(system, "cancel", season=3)
    words = reconcile(books, words=True)
    assert "too late to correct" in words
    assert "correct-standings" not in words


def test_a_season_that_the_system_does_not_have_is_refused(reconcile):
    with pytest.raises(Refusal, match="There is no season 1 here"):
        reconcile([win("p01", day(-50))])
