"""Bearer tokens, verified against an OIDC issuer's JWKS. They expire on real time."""

import re
from dataclasses import dataclass
from typing import Any

import jwt

from chalicelib.core.aws.signing_keys import SigningKeys
from chalicelib.core.aws.store import Store
from chalicelib.core.errors import TOKEN_EXPIRED, TOKEN_INVALID
from chalicelib.core.settings import Settings

HOST_SCOPE = "masters/host"
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"]
CLOCK_SKEW_SECONDS = 30
PLAYER_ID = re.compile(r"[^\x00-\x1f\x7f\ud800-\udfff]{1,128}")  # What an event may name.


@dataclass(frozen=True)
class Identity:
    player_id: str | None
    """None for the game's own servers."""
    host: bool


class Verifier:
    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self._settings = settings
        url = settings.jwks_url or f"{settings.issuer.rstrip('/')}/.well-known/jwks.json"
        self.keys = SigningKeys(url, store)

    def verify(self, token: str) -> Identity:
        try:
            claims = jwt.decode(
                token,
                self.keys.key(jwt.get_unverified_header(token).get("kid")),
                algorithms=ALGORITHMS,
                issuer=self._settings.issuer,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iss"], "verify_aud": False, "verify_sub": False},
            )
        except jwt.ExpiredSignatureError:
            raise TOKEN_EXPIRED() from None
        except (jwt.PyJWTError, UnicodeError):
            raise TOKEN_INVALID("The token is not one that our issuer signed.") from None
        # A Cognito access token has `client_id` where other tokens have `aud`.
        named = claims.get("aud") or claims.get("client_id")
        audiences = named if isinstance(named, list) else [named]
        if not any(audience in self._settings.audiences for audience in audiences):
            raise TOKEN_INVALID("The token is meant for another application.")
        if self._is_host(claims):
            return Identity(player_id=None, host=True)
        player_id = claims.get(self._settings.player_claim)
        if type(player_id) not in (str, int) or not PLAYER_ID.fullmatch(str(player_id)):
            raise TOKEN_INVALID(f"`{self._settings.player_claim}` holds no player id.")
        return Identity(player_id=str(player_id), host=False)

    def _is_host(self, claims: dict[str, Any]) -> bool:
        """Many issuers give a scope to any client that asks for it, so the scope alone proves nothing."""
        has_scope = HOST_SCOPE in _words(claims.get("scope") or claims.get("scp"))
        clients = (claims.get("client_id"), claims.get("azp"))
        return has_scope and any(client in self._settings.host_clients for client in clients)


def _words(claim: object) -> list[object]:
    return list(claim.split()) if isinstance(claim, str) else claim if isinstance(claim, list) else []
