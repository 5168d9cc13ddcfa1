"""Calls the Masters' HTTP API as the game's server, with tokens that the game signs itself."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jwt
import urllib3

ISSUER = "https://game.example"
AUDIENCE = "masters"
CLIENT_ID = "game-server"
TOKEN_SECONDS = 900


class MastersError(Exception):
    pass


@dataclass(frozen=True)
class MastersApi:
    url: str
    private_key: str

    def sign(self, **claims: str) -> str:
        now = int(time.time())
        usual = {"iss": ISSUER, "aud": AUDIENCE, "iat": now, "exp": now + TOKEN_SECONDS}
        return jwt.encode(usual | claims, self.private_key, "ES256")

    def host_token(self) -> str:
        return self.sign(client_id=CLIENT_ID, scope="masters/host")

    def call(self, method: str, path: str, body: Any = None, **query: str) -> Any:
        headers = {"Authorization": f"Bearer {self.host_token()}"}
        try:
            reply = urllib3.request(
                method,
                self.url + path,
                json=body,
                fields=query or None,
                headers=headers,
                timeout=35,
                retries=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise MastersError(f"{self.url} did not answer: {error}") from error
        if reply.status != 200:
            raise MastersError(f"{method} {path} gave {reply.status}: {reply.data.decode(errors='replace')}")
        return reply.json()

    def waiting(self, name: str) -> Iterator[dict[str, Any]]:
        """Yield all the `rewards` or all the `notices` that we have not acknowledged."""
        page = self.call("GET", f"/v1/{name}")
        yield from page[name]
        while page["next"]:
            page = self.call("GET", f"/v1/{name}", cursor=page["next"])
            yield from page[name]

    def acknowledge(self, name: str, item_id: str) -> None:
        self.call("POST", f"/v1/{name}/{item_id}/ack")
