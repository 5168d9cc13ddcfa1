"""The issuer's public keys. The last good ones are stored, so they outlive both the issuer and a process."""

import json
import time
from urllib.request import Request, urlopen

import jwt

from chalicelib.core.aws.store import Key, Put, Store
from chalicelib.core.system import log

FRESH_SECONDS = 300
RETRY_SECONDS = 30
"""How often an unknown key id, or an issuer that is down, is worth another request."""


class SigningKeys:
    def __init__(self, url: str, store: Store | None) -> None:
        self._url, self._store, self._stored_at = url, store, Key("SYSTEM", f"JWKS#{url}")
        self._jwks = ""
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._asked_at = -float(FRESH_SECONDS)
        self._answered = False

    def key(self, key_id: str | None) -> jwt.PyJWK:
        self.load(FRESH_SECONDS if key_id in self._keys else RETRY_SECONDS)
        if key_id in self._keys:
            return self._keys[key_id]
        # It may be a new key, and a 401 would sign the player out.
        raise jwt.InvalidKeyError() if self._answered else ConnectionError("The issuer is not answering.")

    def load(self, max_age: float = FRESH_SECONDS) -> None:
        """Raises ConnectionError if there are no keys to be had, new or old."""
        if self._keys and time.monotonic() - self._asked_at < max_age:
            return
        known, self._asked_at = self._jwks, time.monotonic()
        try:
            with urlopen(Request(self._url, headers={"User-Agent": "whist-masters"}), timeout=3) as reply:
                self._use(reply.read().decode())
            self._answered = True
        except Exception as failure:
            self._answered = False
            log.warning("The issuer's keys could not be read", failure=type(failure).__name__)
            if self._store and not self._keys and (stored := self._store.get(self._stored_at)):
                self._use(stored["jwks"])
            if not self._keys:
                raise ConnectionError("The issuer's keys could not be read.") from failure
        if self._answered and self._jwks != known:
            self._keep()

    def _use(self, jwks: str) -> None:
        keys = jwt.PyJWKSet.from_dict(json.loads(jwks)).keys
        self._keys, self._jwks = {key.key_id: key for key in keys if key.public_key_use != "enc"}, jwks

    def _keep(self) -> None:
        try:
            if self._store and (self._store.get(self._stored_at) or {}).get("jwks") != self._jwks:
                self._store.write(Put(self._stored_at, {"jwks": self._jwks}))
        except Exception:
            self._jwks = ""  # So that the next reading tries again.
            log.exception("The issuer's keys could not be stored")
