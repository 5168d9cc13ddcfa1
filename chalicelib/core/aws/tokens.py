"""Checks a bearer token, and says whom it stands for. Tokens expire by real time, even on a moved clock."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import jwt

from chalicelib.core.aws.signing_keys import FetchedKeys, ListedKeys
from chalicelib.core.aws.store import Store
from chalicelib.core.errors import TOKEN_EXPIRED, TOKEN_INVALID
from chalicelib.core.settings import Settings, TrustedIssuer

HOST_SCOPE = "masters/host"
CLOCK_SKEW_SECONDS = 30
PLAYER_ID = re.compile(r"[^\x00-\x1f\x7f\ud800-\udfff]{1,128}")  # The same ids that an event may hold.

Claims = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    player_id: str | None
    """None for the game's own servers."""
    host: bool


class Verifier:
    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self._issuers = settings.trusted_issuers
        self._keys = {issuer.url: _keys_of(issuer, store) for issuer in self._issuers}

    def load_keys(self) -> None:
        """Raises ConnectionError if no player's token could be checked now."""
        self._keys[self._issuers[0].url].find(None)

    def verify(self, token: str) -> Identity:
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            named_issuer = jwt.decode(token, options={"verify_signature": False}).get("iss")
        except (jwt.PyJWTError, UnicodeError):
            raise TOKEN_INVALID("The token is not a signed JWT. An opaque token cannot be used.") from None
        for issuer in self._issuers:
            if issuer.url == named_issuer:
                return _identity(issuer, self._signed_claims(token, issuer, key_id))
        raise TOKEN_INVALID("The token's `iss` is not the `url` of an issuer that this deployment trusts.")

    def _signed_claims(self, token: str, issuer: TrustedIssuer, key_id: str | None) -> Claims:
        try:
            for key in self._keys[issuer.url].find(key_id):
                with suppress(jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):  # Try the next key.
                    return jwt.decode(
                        token,
                        key.public_key,
                        algorithms=key.algorithms,
                        leeway=CLOCK_SKEW_SECONDS,
                        options={"require": ["exp"], "verify_aud": False, "verify_sub": False},
                    )
        except jwt.ExpiredSignatureError:
            raise TOKEN_EXPIRED() from None
        except jwt.PyJWTError as error:
            raise TOKEN_INVALID(f"{error}.") from None
        raise TOKEN_INVALID("The token is not signed with one of its issuer's keys.")


def _keys_of(issuer: TrustedIssuer, store: Store | None) -> ListedKeys | FetchedKeys:
    return ListedKeys(issuer.public_keys) if issuer.public_keys else FetchedKeys(issuer.jwks_url, store)


def _identity(issuer: TrustedIssuer, claims: Claims) -> Identity:
    if not any(audience in issuer.audiences for audience in _audiences(claims)):
        raise TOKEN_INVALID("The token is meant for another application: check the stage's `audiences`.")
    if _is_host(issuer, claims):
        return Identity(player_id=None, host=True)
    if issuer.player_claim is None:
        raise TOKEN_INVALID(
            f"This issuer's tokens need the scope {HOST_SCOPE} and one of its `host_clients`."
        )
    player_id = claims.get(issuer.player_claim)
    if type(player_id) not in (str, int) or not PLAYER_ID.fullmatch(str(player_id)):
        raise TOKEN_INVALID(f"The token's `{issuer.player_claim}` holds no player id.")
    return Identity(player_id=str(player_id), host=False)


def _audiences(claims: Claims) -> list[object]:
    """Cognito's access tokens have `client_id` and no `aud`. Keycloak's name the client only in `azp`."""
    named = claims.get("aud") or claims.get("client_id")
    audiences = named if isinstance(named, list) else [named]
    return [*audiences, claims.get("azp")]


def _is_host(issuer: TrustedIssuer, claims: Claims) -> bool:
    """Many issuers give a scope to any client that asks for it, so the scope alone proves nothing."""
    scopes = claims.get("scope") or claims.get("scp")
    if isinstance(scopes, str):
        scopes = scopes.split()
    has_scope = isinstance(scopes, list) and HOST_SCOPE in scopes
    clients = (claims.get("client_id"), claims.get("azp"))
    return has_scope and any(client in issuer.host_clients for client in clients)
