"""A small HTTP server for the issuer's keys, the emulators and `masters serve`. It defaults to 127.0.0.1."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, NamedTuple

from chalicelib.api.routing import TOO_LARGE, error_response
from chalicelib.core.errors import Refusal

LOOPBACK = "127.0.0.1"
MAX_BODY_BYTES = 10 * 1024 * 1024
"""API Gateway's limit. A body above it is refused without being read."""


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str
    headers: Mapping[str, str]
    """The names are in lower case."""
    body: bytes


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def error_reply(refusal: Refusal, **more_headers: str) -> HttpReply:
    """Answer as the API does when it refuses a request."""
    reply = error_response(refusal.status, refusal.code, refusal.message).to_dict()
    return HttpReply(refusal.status, reply["headers"] | more_headers, reply["body"].encode())


Answer = Callable[[HttpRequest], HttpReply]


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer: Answer | None = None, port: int = 0, host: str = LOOPBACK) -> None:
        """Without `answer`, the server only takes the port, and clients wait until `start` is called."""
        super().__init__((host, port), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self._serving = threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True)
        if answer:
            self.start(answer)

    def server_bind(self) -> None:
        """Skip HTTPServer's look-up of this machine's name, which can take seconds."""
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def start(self, answer: Answer) -> None:
        self.answer = answer
        self._serving.start()

    def close(self) -> None:
        if self._serving.is_alive():
            self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Loopback

    def __getattr__(self, name: str) -> Callable[[], None]:
        if name.startswith("do_"):
            return self._answer
        raise AttributeError(name)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A client may leave at any moment.
            super().handle()

    def _answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        if not length.isdecimal() or "transfer-encoding" in headers:
            return self.send_error(411, "Send the body with a Content-Length.")
        if float(length) > MAX_BODY_BYTES:  # `int` refuses a number with thousands of digits.
            return self._send(error_reply(TOO_LARGE(), Connection="close"))
        body = self.rfile.read(int(float(length)))
        if len(body) < float(length):
            raise ConnectionResetError("The client left before it had sent its whole request.")
        return self._send(self.server.answer(HttpRequest(self.command, self.path, headers, body)))

    def _send(self, reply: HttpReply) -> None:
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            if name.lower() not in ("content-length", "date", "server"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else reply.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because the handlers write their own log."""
