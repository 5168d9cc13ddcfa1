"""An issuer's public keys: either listed in the stage's file, or fetched from its JWKS address."""

import json
import time
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from chalicelib.core.aws.store import Key, Put, Store
from chalicelib.core.log import log

FRESH_SECONDS = 300
RETRY_SECONDS = 30
"""How soon we ask again after a token with an unknown key id."""
MIN_RSA_BITS = 2048
CURVE_ALGORITHMS = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}


class SigningKey(NamedTuple):
    id: str | None
    public_key: Any
    algorithms: list[str]


def algorithms_for(public_key: object) -> list[str]:
    """The algorithms that we accept with this kind of key. A shared secret gets none."""
    if isinstance(public_key, rsa.RSAPublicKey):
        return ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]
    if isinstance(public_key, ec.EllipticCurvePublicKey) and public_key.curve.name in CURVE_ALGORITHMS:
        return [CURVE_ALGORITHMS[public_key.curve.name]]
    if isinstance(public_key, ed25519.Ed25519PublicKey):
        return ["EdDSA"]
    return []


def read_pem(pem: str) -> SigningKey:
    """Raises ValueError with a message for whoever wrote the stage's file."""
    if "PRIVATE KEY" in pem:
        raise ValueError("this is a private key. Keep it on the game's servers, and list its public key here")
    try:
        key = load_pem_public_key(pem.encode())
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("this is not a PEM key that begins with -----BEGIN PUBLIC KEY-----") from None
    too_short = isinstance(key, rsa.RSAPublicKey) and key.key_size < MIN_RSA_BITS
    if too_short or not algorithms_for(key):
        raise ValueError(f"use a P-256, P-384, P-521 or Ed25519 key, or RSA with {MIN_RSA_BITS} bits or more")
    return SigningKey(None, key, algorithms_for(key))


def fetch_jwks(url: str) -> str:
    # Some issuers' firewalls refuse Python's default User-Agent.
    with urlopen(Request(url, headers={"User-Agent": "whist-masters"}), timeout=3) as reply:
        return str(reply.read().decode())


def read_jwks(jwks: str) -> list[SigningKey]:
    """A key that names its algorithm may be used with that algorithm only."""
    keys = []
    for jwk in json.loads(jwks)["keys"]:
        with suppress(jwt.PyJWTError):  # An issuer may also publish kinds of key that we cannot read.
            key = jwt.PyJWK(jwk).key
            algorithms = [name for name in algorithms_for(key) if jwk.get("alg") in (None, name)]
            if algorithms and jwk.get("use") != "enc":
                keys.append(SigningKey(jwk.get("kid"), key, algorithms))
    if not keys:
        raise ValueError("The key set holds no public key for signatures.")
    return keys


class ListedKeys:
    """A PEM key has no id, so a token is tried against every key in the list."""

    def __init__(self, pems: tuple[str, ...]) -> None:
        self._keys = [read_pem(pem) for pem in pems]

    def find(self, key_id: str | None) -> list[SigningKey]:
        return self._keys


class FetchedKeys:
    """The last good keys are stored in the table, so a new process has them while the issuer is down."""

    def __init__(self, url: str, store: Store | None) -> None:
        self._url = url
        self._store = store
        self._item_key = Key("SYSTEM", f"JWKS#{url}")
        self._keys: list[SigningKey] = []
        self._stored_jwks = ""
        self._fetched_at = 0.0
        self._issuer_answered = False

    def find(self, key_id: str | None) -> list[SigningKey]:
        """The keys that may have signed a token. Raises ConnectionError if we cannot know."""
        max_age = FRESH_SECONDS if self._with_id(key_id) else RETRY_SECONDS
        if not self._keys or time.monotonic() - self._fetched_at >= max_age:
            self._fetch()
        found = self._with_id(key_id)
        if not found and not self._issuer_answered:
            # The key may be a new one. Calling the token invalid would sign the player out.
            raise ConnectionError("The issuer's keys could not be read.")
        return found

    def _with_id(self, key_id: str | None) -> list[SigningKey]:
        return [key for key in self._keys if key_id is None or key.id in (key_id, None)]

    def _fetch(self) -> None:
        self._fetched_at = time.monotonic()
        try:
            jwks = fetch_jwks(self._url)
            self._keys = read_jwks(jwks)
        except Exception as failure:
            self._issuer_answered = False
            log.warning("The issuer's keys could not be read", failure=type(failure).__name__)
            if self._store and not self._keys and (stored := self._store.get(self._item_key)):
                self._keys = read_jwks(stored["jwks"])
        else:
            self._issuer_answered = True
            self._save(jwks)

    def _save(self, jwks: str) -> None:
        if not self._store or jwks == self._stored_jwks:
            return
        try:
            if (self._store.get(self._item_key) or {}).get("jwks") != jwks:
                self._store.write(Put(self._item_key, {"jwks": jwks}))
            self._stored_jwks = jwks
        except Exception:
            log.exception("The issuer's keys could not be stored")
