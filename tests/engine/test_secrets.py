"""A table's secret: who can read it, when it comes out, and what happens while KMS is away."""

import json
import re
from base64 import b64encode
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError

from chalicelib.core.aws.store import Key, Put
from chalicelib.core.unit_of_work import transact
from chalicelib.local.account import NAME
from chalicelib.local.engine import VirtualEngine
from chalicelib.tables import store
from chalicelib.tables.secrets import SECRETS, published
from chalicelib.tables.service import close_table, load_table, open_tables, stop_table
from chalicelib.whist.shuffle import commitment_to
from tests.support.engine_rig import SteppedEngine, live
from tests.support.rehearsals import configure


def in_the_console(rig):
    items = rig.system.store.client.scan(TableName=NAME)["Items"]
    return " ".join(item["body"]["S"] for item in items if "body" in item)


def test_the_store_holds_no_secret_and_no_unplayed_card_until_the_table_is_over(rig):
    rig.open()
    engine = VirtualEngine(rig.system)
    while not (rig.table.game.finished and rig.table.game.deal.trick):
        rig.account.clock.move_to(engine.step())
    table, stored = rig.table, in_the_console(rig)
    secret = table.secret.get_secret_value()
    assert secret.hex() not in stored
    assert b64encode(secret).decode() not in stored
    shown = [moved.move for moved in table.moves] + [dealt.turn_up for dealt in table.game.setup.deals]
    cards = re.findall(r'"([AKQJT3-9][SHCD])"', stored)
    assert sorted(cards) == sorted(each for each in shown if isinstance(each, str))

    engine.step(rig.system.now() + timedelta(hours=1))
    assert published(rig.system, ["t"]) == {}
    rig.jump(3600)
    engine.step()
    assert published(rig.system, ["t"]) == {"t": secret.hex()}
    assert commitment_to(secret) == table.opening.commitment


def test_a_log_whose_first_entry_holds_the_cards_opens_as_any_other(rig):
    rig.open()
    rig.jump(3600)
    VirtualEngine(rig.system).step()
    before, key = rig.table, store.entry_key("t", 0)
    body = json.loads(rig.system.store.get(key)["body"])
    assert body["entries"][0]["deals"] == []
    body["entries"][0]["deals"] = before.game.setup.deals
    rig.system.store.write(Put(key, {"body": json.dumps(body)}))
    assert rig.table == before
    assert load_table(rig.system, "t").game.board == before.game.board


def test_no_end_is_reported_before_its_secret_is_public(rig):
    rig.open()
    engine = VirtualEngine(rig.system)
    engine.step()
    rig.jump(3600)
    rig.refuse("SECRETS")
    with pytest.raises(ClientError):
        engine.step()
    assert (load_table(rig.system, "t").game.over, rig.reports) == (True, [])
    rig.recover()
    engine.step()
    assert (list(published(rig.system, ["t"])), rig.reports) == (["t"], ["token"])


def test_a_stopped_table_keeps_its_secret_and_cuts_and_a_given_up_one_shows_them(rig):
    rig.open()
    engine = live(rig)
    engine.join("t", "p0", "9f")
    before = rig.table
    transact(rig.system, stop_table, "t")
    engine.step(look=True)
    rig.open(token="again")
    engine.step(look=True)
    engine.join("t", "p0", "aa")
    engine.join("t", "p1", "bb")
    assert (rig.table.secret, rig.table.cuts) == (before.secret, ("9f", "bb", "", ""))
    assert published(rig.system, ["t"]) == {}
    transact(rig.system, close_table, "t")
    engine.step(look=True)
    assert (list(published(rig.system, ["t"])), engine.followed) == (["t"], [])


def test_while_kms_is_away_a_table_waits_and_then_its_players_have_their_whole_wait(rig):
    rig.open()
    rig.refuse("Decrypt")
    engine = SteppedEngine(rig.system)
    for _ in range(5):
        rig.jump(120)
        with pytest.raises(ClientError):
            engine.step()
    rig.recover()
    rig.run(170, engine)
    engine.join("t", "p0", "9f")
    assert (rig.table.moves, rig.table.cuts[0]) == ((), "9f")


def test_a_table_in_play_needs_no_kms(rig):
    rig.open("hbbb")
    engine = live(rig)
    rig.refuse("crypt")
    rig.run(300, engine)
    assert (open_tables(rig.system), list(published(rig.system, ["t"]))) == ([], ["t"])


def test_without_a_key_no_table_opens_and_no_secret_is_stored(rig):
    configure(rig.system, shuffle_key="")
    with pytest.raises(RuntimeError, match="MASTERS_SHUFFLE_KEY"):
        rig.open()
    assert (rig.system.store.keys(SECRETS), open_tables(rig.system)) == ([], [])


def test_a_secret_that_is_stored_in_the_clear_needs_no_key(rig):
    secret = bytes(range(32))
    body = json.dumps({"commitment": commitment_to(secret), "sealed": "", "clear": secret.hex()})
    rig.system.store.write(Put(Key(SECRETS, "t"), {"body": body}))
    configure(rig.system, shuffle_key="")
    rig.open()
    rig.jump(3600)
    VirtualEngine(rig.system).step()
    assert (rig.reports, rig.table.secret.get_secret_value()) == (["token"], secret)
