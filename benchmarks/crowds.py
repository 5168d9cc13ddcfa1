"""Clients by the thousand. `python -m benchmarks.crowds PORT PATH SIZE` is a rush of them. Linux only."""

import select
import socket
import sys
import time
from collections.abc import Iterable

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

PATIENCE_SECONDS = 60


class Peer:
    """A client that parses only when asked, so that reading costs next to nothing while we measure."""

    def __init__(self, port: int, path: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.unparsed = b""
        self._protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}{path}"))
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        self.wait_for(b"\r\n\r\n")

    def read(self) -> None:
        if not (data := self.socket.recv(65536)):
            raise ConnectionError("The server dropped a client.")
        self.unparsed += data

    def wait_for(self, text: bytes) -> None:
        while text not in self.unparsed:
            self.read()

    def send(self, text: str) -> None:
        self._protocol.send_text(text.encode())
        self._flush()

    def messages(self) -> list[str]:
        self._protocol.receive_data(self.unparsed)
        self.unparsed = b""
        self._flush()
        frames = [frame for frame in self._protocol.events_received() if isinstance(frame, Frame)]
        return [bytes(frame.data).decode() for frame in frames if frame.opcode is Opcode.TEXT]

    def event(self) -> str:
        return next(message for message in self.messages() if '"event"' in message)

    def _flush(self) -> None:
        self.socket.sendall(b"".join(self._protocol.data_to_send()))


class Crowd:
    def __init__(self, peers: Iterable[Peer]) -> None:
        self._peers = {peer.socket.fileno(): peer for peer in peers}
        self._epoll = select.epoll()
        for peer in self._peers.values():
            peer.socket.setblocking(False)
            self._epoll.register(peer.socket, select.EPOLLIN)

    def hear(self, sent_at: float) -> dict[Peer, float]:
        """How long an event took to reach each."""
        delays: dict[Peer, float] = {}
        while len(delays) < len(self._peers):
            if time.monotonic() > sent_at + PATIENCE_SECONDS:
                raise TimeoutError("An event did not reach everyone.")
            for descriptor, _ in self._epoll.poll(1):
                peer = self._peers[descriptor]
                peer.read()
                if peer not in delays and b'"event"' in peer.unparsed:
                    delays[peer] = time.monotonic() - sent_at
        return delays

    def close(self) -> None:
        self._epoll.close()
        for peer in self._peers.values():
            peer.socket.close()


def rush(port: int, path: str, size: int) -> None:
    """Connect all at once. Print how long it was until all had caught up, and then leave all at once."""
    protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}{path}"))
    request, epoll = protocol.connect().serialize(), select.epoll()
    sockets = {each.fileno(): each for each in (socket.socket() for _ in range(size))}
    behind, began = dict.fromkeys(sockets, b""), time.monotonic()
    for each in sockets.values():
        each.setblocking(False)
        each.connect_ex(("127.0.0.1", port))
        epoll.register(each, select.EPOLLOUT)
    while behind:
        if time.monotonic() > began + PATIENCE_SECONDS:
            raise TimeoutError(f"{len(behind)} spectators were never served.")
        for descriptor, events in epoll.poll(1):
            if events & select.EPOLLOUT:
                sockets[descriptor].send(request)
                epoll.modify(descriptor, select.EPOLLIN)
            elif not (data := sockets[descriptor].recv(65536)):
                raise ConnectionError("The server dropped a spectator.")
            elif descriptor in behind:
                behind[descriptor] += data
                if b"server_time" in behind[descriptor]:
                    del behind[descriptor]
    print(time.monotonic() - began)


if __name__ == "__main__":
    rush(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
