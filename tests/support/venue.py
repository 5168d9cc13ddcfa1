"""An engine behind real sockets, and its clients."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from chalicelib.local.engine import ServerThread, VirtualEngine


class Peer:
    def __init__(self, connection):
        self.socket = connection

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def next(self, *types, **fields):
        while True:
            message = json.loads(self.socket.recv(timeout=20))
            if message["type"] in types and fields.items() <= message.items():
                return message

    def close_code(self):
        with pytest.raises(ConnectionClosed):
            self.next()
        return self.socket.close_code


class Venue:
    """An engine behind its server, on a clock that stands still."""

    def __init__(self, rig, stack):
        self.rig, self.stack = rig, stack
        self.engine = VirtualEngine(rig.system)
        self.server = stack.enter_context(closing(ServerThread(self.engine)))
        self.port = int(self.server.url.rpartition(":")[2])

    def connect(self, path, table_id="t", **options):
        url = f"{self.server.url}/v1/tables/{table_id}/{path}"
        return Peer(self.stack.enter_context(connect(url, proxy=None, max_queue=None, **options)))

    def hello(self, token, path="play", **more):
        peer = self.connect(path)
        peer.send(type="hello", token=token, **more)
        return peer

    def sit(self, player_id):
        peer = self.hello(self.rig.account.issuer.player_token(player_id))
        peer.snapshot = peer.next("snapshot")
        return peer

    def status(self, path):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=20)) as http:
            http.request("GET", path)
            return http.getresponse().status


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
