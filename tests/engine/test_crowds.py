"""The acceptor, and the spectators behind it."""

import socket
import threading
import time
from contextlib import suppress

import pytest

from chalicelib.engine import acceptor
from chalicelib.engine.server import Server
from chalicelib.engine.spectator import Spectator
from tests.support.venue import eventually


def upgrade(path):
    return (
        f"GET /v1/tables/t/{path} HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    ).encode()


def knock(venue, request):
    sock = venue.stack.enter_context(socket.create_connection(("127.0.0.1", venue.port), timeout=20))
    sock.sendall(request)
    return sock


def status(sock):
    with suppress(ConnectionResetError):
        return sock.recv(12)[9:].decode()
    return ""


@pytest.fixture
def jam(monkeypatch):
    """`jam(venue)` stops the spectators' thread in the middle of a send, until the event it gives is set."""
    stuck, cleared, push = threading.Event(), threading.Event(), Spectator.push

    def stuck_push(spectator, frames):
        stuck.set()
        cleared.wait(30)
        push(spectator, frames)

    def jam(venue):
        monkeypatch.setattr(Spectator, "push", stuck_push)
        venue.stack.callback(cleared.set)
        spectator = venue.connect("watch")
        assert stuck.wait(20)
        return spectator, cleared

    return jam


def test_players_play_on_while_the_spectators_thread_is_stuck_and_the_crowd_misses_nothing(venue, jam):
    players = [venue.sit("p0"), venue.sit("p1")]
    spectator, cleared = jam(venue)
    for turn, player in enumerate(players, 1):
        player.send(type="move", turn=turn, move=0)
        assert player.next("ack", "refused") == {"type": "ack", "turn": turn}
    cleared.set()
    assert [spectator.next("snapshot", "event")["number"] for _ in range(3)] == [2, 3, 4]


def test_a_player_passes_the_spectators_who_came_first(venues, jam, monkeypatch):
    answered, reply_to = [], Server._reply_to
    monkeypatch.setattr(Server, "_reply_to", lambda *call: answered.append(call[1]) or reply_to(*call))
    venue = venues()
    _, cleared = jam(venue)
    everyone = [knock(venue, upgrade(path)) for path in ["watch"] * 100 + ["play"]]
    cleared.set()
    assert set(map(status, everyone)) == {"101"}
    assert answered.index("/v1/tables/t/play") == 1


def test_spectators_beyond_the_queue_are_dropped_and_a_player_is_not(venues, jam, monkeypatch):
    monkeypatch.setattr(acceptor, "MAX_QUEUED", 2)
    venue = venues()
    _, cleared = jam(venue)
    everyone = [knock(venue, upgrade(path)) for path in ["watch"] * 3 + ["play"]]
    cleared.set()
    assert list(map(status, everyone)) == ["101", "101", "", "101"]


def test_a_crowd_that_is_early_for_its_table_shares_one_look_for_it(venue, rig, monkeypatch):
    looks, runner, all_in = [], venue.engine.runner, threading.Event()

    def slow_runner(table_id):
        if table_id == "later":
            looks.append(all_in.wait(20))
        return runner(table_id)

    monkeypatch.setattr(venue.engine, "runner", slow_runner)
    early = [venue.connect("watch", "later") for _ in range(5)]
    assert venue.status("/nowhere") == 404  # The acceptor has finished with the last of them.
    all_in.set()
    assert ({peer.close_code() for peer in early}, looks) == ({4404}, [True])
    rig.open("hhhh", "later")
    assert venue.connect("watch", "later").next("snapshot")["table"]["id"] == "later"


def test_a_request_may_come_in_pieces_and_a_bad_one_ends_only_its_own_connection(venue, monkeypatch):
    slow = knock(venue, upgrade("watch")[:10])
    time.sleep(0.05)
    slow.sendall(upgrade("watch")[10:])
    assert status(slow) == "101"
    monkeypatch.setattr(acceptor, "REQUEST_SECONDS", 0.5)
    for request, expected in [
        (b"", ""),
        (b"nonsense\r\n\r\n", ""),
        (b"GET /v1/tables/t/watch HTTP/1.1\r\nHost: x\r\n\r\n", "426"),
        (b"GET /" + b"x" * 9000 + b" HTTP/1.1\r\n\r\n", "414"),
    ]:
        assert status(knock(venue, request)) == expected
    venue.connect("watch").next("snapshot")


def test_a_spectator_may_ping_and_is_counted_until_they_go(venue):
    polite, abrupt = venue.connect("watch"), knock(venue, upgrade("watch"))
    assert polite.socket.ping().wait(20)
    eventually(lambda: venue.engine.bulletins.watching == {"t": 2})
    polite.socket.close()
    abrupt.close()
    assert polite.socket.close_code == 1000
    eventually(lambda: venue.engine.bulletins.watching == {"t": 0})


def test_a_clean_stop_sends_spectators_elsewhere(venue):
    spectator = venue.connect("watch")
    spectator.next("snapshot")
    venue.server.close()
    assert spectator.close_code() == 1012
