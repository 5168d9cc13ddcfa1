"""The issuer of local runs. Its tokens go through the same check as a deployment's."""

import json
import secrets
import time
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

from chalicelib.core.aws.tokens import HOST_SCOPE
from chalicelib.local.loopback import HttpReply, Loopback

ISSUER = "urn:masters-local"
AUDIENCE = "masters-local"
HOST_CLIENT = "masters-local-host"
TOKEN_SECONDS = 24 * 3600


class Issuer:
    def __init__(self, secret: str = "") -> None:
        """The same `secret`, in hex, gives the same key, so tokens stay valid after a restart."""
        self._key = ec.derive_private_key(int(secret or secrets.token_hex(24), 16), ec.SECP256R1())
        public = ECAlgorithm.to_jwk(self._key.public_key(), as_dict=True) | {"kid": "local", "use": "sig"}
        keys = json.dumps({"keys": [public]}).encode()
        self.server = Loopback(lambda _: HttpReply(200, {"Content-Type": "application/json"}, keys))

    def player_token(self, player_id: str) -> str:
        return self.sign(sub=player_id)

    def host_token(self) -> str:
        return self.sign(sub="game", scope=HOST_SCOPE, azp=HOST_CLIENT)

    def sign(self, **claims: Any) -> str:
        usual = {"iss": ISSUER, "client_id": AUDIENCE, "exp": int(time.time()) + TOKEN_SECONDS}
        return jwt.encode(usual | claims, self._key, "ES256", headers={"kid": "local"})
