import asyncio
import json
import socket
import time
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from chalicelib.core.unit_of_work import transact
from chalicelib.engine import server as shell
from chalicelib.engine.client import MAX_UNREAD_BYTES
from chalicelib.engine.messages import MessageBuilder
from chalicelib.tables.service import close_table, pause_table, resume_table, stop_table
from chalicelib.tables.views import table_view
from examples.play_seat import Player
from tests.support.engine_rig import aws_error
from tests.support.venue import eventually


def test_players_and_spectators_on_different_servers_see_one_game(venues):
    one, other = venues(), venues()
    first, second = one.sit("p0"), other.sit("p1")
    spectator = other.connect("watch")
    assert spectator.next("snapshot")["you"] is None
    assert first.next("event", seat=1)["you"]["legal"] == [0, 1, 2, 3, 4]
    for _ in range(2):
        first.send(type="move", turn=1, move=3)
    assert [first.next("event", "ack")["type"] for _ in range(3)] == ["event", "ack", "ack"]
    assert second.next("event", kind="moved") | {"you": None} == spectator.next("event", kind="moved")


def test_a_client_resumes_from_its_last_number(venue):
    venue.sit("p0")
    venue.sit("p1")
    spectator = venue.connect("watch?after=1")
    assert spectator.next("snapshot", "event")["number"] == 2
    player = venue.hello(venue.rig.account.issuer.player_token("p0"), "play?after=0")
    assert [player.next("snapshot", "event")["number"] for _ in range(3)] == [1, 2, 3]


def test_a_newer_connection_on_any_server_ends_the_older_and_keeps_the_seat(venues, rig):
    one, other = venues(), venues()
    peers = [one.sit("p0"), one.sit("p0"), other.sit("p0")]
    assert [peer.close_code() for peer in peers[:2]] == [4409, 4409]
    other.sit("p1")
    peers[2].send(type="move", turn=1, move=0)
    assert peers[2].next("ack", "refused") == {"type": "ack", "turn": 1}


def test_a_token_that_expires_in_mid_game_does_not_cost_the_seat(venue, rig, monkeypatch):
    token = rig.account.issuer.sign(sub="p0", exp=int(time.time()) - 1)
    player = venue.hello(token)
    player.next("snapshot")
    venue.sit("p1")
    monkeypatch.setattr("chalicelib.core.aws.tokens.CLOCK_SKEW_SECONDS", 0)
    assert venue.hello(token).next("refused")["code"] == "token_expired"
    player.send(type="move", turn=1, move=0)
    assert player.next("ack", "refused")["type"] == "ack"


def test_only_a_seated_players_token_gets_a_hand(venue, rig, monkeypatch):
    monkeypatch.setattr(shell, "HELLO_SECONDS", 0.5)
    silent, rude = venue.connect("play"), venue.connect("play")
    rude.send(type="sit")
    silent.next("refused", code="no_hello")
    monkeypatch.setattr(shell, "HELLO_SECONDS", 20)
    for peer, code, close_code in [
        (rude, "no_hello", 4400),
        (venue.hello("nonsense"), "token_invalid", 4401),
        (venue.hello(rig.account.issuer.host_token()), "not_seated", 4403),
        (venue.hello(rig.account.issuer.player_token("p2")), "not_seated", 4403),
        (venue.connect("watch", "nowhere"), "no_such_table", 4404),
    ]:
        assert (peer.next("snapshot", "refused")["code"], peer.close_code()) == (code, close_code)
    assert venue.status("/v1/tables/t/play?token=secret") == 404


def test_a_bad_message_or_a_fault_of_ours_is_answered_and_the_player_plays_on(venue, rig):
    player = venue.sit("p0")
    venue.sit("p1")
    for bad in [
        "{",
        "[]",
        '{"type": "move", "turn": 1, "move": true}',
        '{"type": "hello", "token": ""}',
        b"\xff",
    ]:
        player.socket.send(bad)
        assert player.next("refused")["code"] == "bad_message"
    rig.fail("PutItem")
    for move, answer in [(0, "unavailable"), ("AS", "must_bid"), (0, None)]:
        player.send(type="move", turn=1, move=move)
        assert player.next("ack", "refused", turn=1).get("code") == answer


def test_an_idle_player_sits_down_again_without_reconnecting(venue, rig):
    player = venue.sit("p0")
    while not rig.table.presence[0].empty:
        rig.account.clock.move_to(venue.engine.step())
        venue.engine.step()
    player.send(type="sit")
    assert player.next("event", kind="joined")["changes"]["presence"][0] == "present"


def test_a_closed_socket_leaves_the_seat_away(venue):
    player = venue.sit("p0")
    venue.sit("p1").socket.close()
    assert player.next("event", kind="left")["changes"]["presence"][:2] == ["present", "away"]


def test_a_jump_of_the_clock_plays_the_table_out_and_tells_the_time(venue, rig):
    spectator = venue.connect("watch")
    spectator.next("snapshot")
    rig.jump(3600)
    venue.engine.step()
    spectator.next("time", server_time=rig.system.now().isoformat().replace("+00:00", "Z"))
    assert spectator.close_code() == 1000
    assert venue.connect("watch").next("snapshot")["table"]["phase"] == "over"
    assert ("interrupted" not in {table.last.kind for table in rig.log}, rig.reports) == (True, ["token"])


def test_an_operators_actions_reach_the_clients(venue, rig):
    player = venue.sit("p0")
    for action, phase in [(pause_table, "paused"), (resume_table, "waiting"), (close_table, "closed")]:
        transact(rig.system, action, "t")
        assert player.next("event")["changes"]["phase"] == phase
    assert player.close_code() == 1000


def test_clients_see_their_table_stop_and_go_on_a_week_later(venue, rig):
    clients = [venue.sit("p0"), venue.connect("watch")]
    clients[1].next("snapshot")
    transact(rig.system, stop_table, "t")
    assert [client.next("event")["changes"]["phase"] for client in clients] == ["paused"] * 2
    rig.jump(7 * 24 * 3600)
    rig.open()
    for client in clients:
        assert client.next("event")["changes"]["phase"] == "waiting"
        assert client.next("event")["changes"]["presence"][:2] == ["present", "away"]


def test_a_client_that_floods_is_dropped_and_the_table_goes_on(venue):
    chatty, large, pinging, talking = venue.sit("p0"), venue.sit("p1"), *map(venue.connect, ["watch"] * 2)
    with suppress(ConnectionClosed):
        for _ in range(200):
            chatty.send(type="sit")
    assert chatty.next("refused")["code"] == "too_fast"
    large.socket.send("x" * (shell.MAX_MESSAGE_BYTES + 1))
    talking.send(type="sit")
    masked_ping = b"\x89\x80\0\0\0\0"
    pinging.socket.socket.sendall(masked_ping * 12_000)
    assert [peer.close_code() for peer in (large, talking, pinging)] == [1009, 1006, 1006]
    venue.sit("p0")
    assert venue.sit("p1").snapshot["table"]["phase"] == "bidding"


def test_a_spectator_who_stops_reading_is_dropped_and_the_others_are_served(venue, rig, monkeypatch):
    padding = json.dumps({"type": "padding", "text": "x" * (MAX_UNREAD_BYTES // 8)})
    messages = MessageBuilder.messages
    monkeypatch.setattr(MessageBuilder, "messages", lambda *arguments: [*messages(*arguments), padding])
    with socket.create_connection(("127.0.0.1", venue.port), timeout=20) as stalled:
        stalled.sendall(
            b"GET /v1/tables/t/watch HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
        )
        assert stalled.recv(12) == b"HTTP/1.1 101"
        reading = venue.connect("watch")
        reading.next("snapshot")
        for _ in range(60):
            venue.engine.join("t", "p0")
            reading.next("event")
        assert sum(map(len, iter(lambda: stalled.recv(65536), b""))) < 4 * MAX_UNREAD_BYTES


def test_neither_a_full_house_nor_silent_strangers_keep_a_player_out(venue, monkeypatch):
    monkeypatch.setattr(shell, "MAX_SPECTATORS", 1)
    monkeypatch.setattr(shell, "MAX_AWAITING_HELLO", 2)
    venue.connect("watch").next("snapshot")
    with pytest.raises(InvalidStatus, match="503"):
        venue.connect("watch")
    strangers = [venue.connect("play") for _ in range(2)]
    assert venue.sit("p0").snapshot["you"]["seat"] == 0
    assert strangers[0].close_code() == 1006


def test_a_players_first_cut_counts_until_the_first_deal_and_a_bad_one_is_named(venue, rig):
    def cutting(player, cut):
        return venue.hello(rig.account.issuer.player_token(player), cut=cut)

    assert venue.connect("watch").next("snapshot")["table"]["commitment"] == rig.table.opening.commitment
    for bad in ("9F", "9f,", "9f\n", "0" * 65, 9):
        assert cutting("p0", bad).next("refused")["message"].startswith("hello.cut: ")
    for cut, counted in ((None, ""), ("9f", "9f"), ("aa", "9f")):
        you = cutting("p0", cut).next("snapshot")["you"]
        assert (you["cut"], you["hand"]) == (counted, [])
    assert len(venue.sit("p1").snapshot["you"]["hand"]) == 4
    assert cutting("p1", "bb").next("snapshot")["you"]["cut"] == ""
    assert rig.table.cuts == ("9f", "", "", "")


def test_a_clean_stop_sends_clients_elsewhere_and_the_table_waits_for_them(venue, rig):
    players = [venue.sit("p0"), venue.sit("p1")]
    venue.server.close()
    assert [player.close_code() for player in players] == [1012, 1012]
    assert (rig.table.last.kind, table_view(rig.table).phase) == ("interrupted", "waiting")


def test_a_clean_stop_waits_for_a_player_whose_socket_was_cut_before_it(venue, rig):
    player = venue.sit("p0")
    venue.sit("p1").socket.close()
    player.socket.socket.shutdown(socket.SHUT_RDWR)
    eventually(lambda: not any(presence.connection for presence in rig.table.presence))
    venue.server.close()
    assert rig.table.last.kind == "interrupted"


def test_an_engine_that_cannot_read_its_tables_for_a_minute_is_unhealthy(venue, rig):
    eventually(lambda: venue.status("/health") == 200)
    rig.fault = lambda call, perform: aws_error("AccessDeniedException")
    rig.jump(60)
    eventually(lambda: venue.status("/health") == 503)


def test_the_example_client_plays_a_table_to_its_end(venue, rig):
    rig.open("hhhh", "full")
    url = f"{venue.server.url}/v1/tables/full/play"
    players = [Player(url, rig.account.issuer.player_token(f"p{seat}")) for seat in range(4)]

    async def play():
        await asyncio.gather(*(player.play() for player in players))

    asyncio.run(play())
    assert {len(player.table["scoreboard"]) for player in players} == {2}
