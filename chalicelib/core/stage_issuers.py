"""The `[issuer]` and `[host_issuer]` tables of a stage's file. docs/sign-in.md shows how to use them."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from chalicelib.core.settings import TrustedIssuer
from chalicelib.core.values import Value

SET_BY_THE_WEB_CLIENT = {
    *("client_id", "redirect_uri", "response_type", "scope", "state"),
    *("code_challenge", "code_challenge_method"),
}


def _must_be_secure(url: str) -> str:
    if not re.fullmatch(r"https://\S+|http://(127\.0\.0\.1|localhost)(:\d+)?(/\S*)?", url):
        raise ValueError("must begin with https://, or with http://127.0.0.1 or http://localhost for `serve`")
    return url


def _must_be_public_key(pem: str) -> str:
    from chalicelib.core.aws.signing_keys import read_pem  # This import is slow, and most stages list no key.

    read_pem(pem)
    return pem


Url = Annotated[str, AfterValidator(_must_be_secure)]
Name = Annotated[str, Field(min_length=1)]


class HostIssuer(Value):
    """An issuer that signs tokens for the game's servers only."""

    model_config = ConfigDict(extra="forbid")

    url: Url
    jwks_url: Url = ""
    public_keys: tuple[Annotated[str, AfterValidator(_must_be_public_key)], ...] = ()
    audiences: tuple[Name, ...] = Field(min_length=1)
    host_clients: tuple[Name, ...] = ()

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if bool(self.jwks_url) == bool(self.public_keys):
            raise ValueError("set either jwks_url or public_keys, and not both")
        return self

    def trusted(self, player_claim: str | None = None) -> TrustedIssuer:
        fields = self.model_dump(include=set(HostIssuer.model_fields))
        return TrustedIssuer(**fields, player_claim=player_claim)


class Issuer(HostIssuer):
    """The players' issuer, with the way in which the web client gets a token from it."""

    sign_in_url: Url = ""
    web_client_id: str = ""
    web_scope: str = "openid"
    web_parameters: dict[str, str] = Field({})

    @model_validator(mode="after")
    def _check_web_client(self) -> Self:
        if self.web_client_id and self.sign_in_url:
            raise ValueError("set either web_client_id or sign_in_url, and not both")
        if self.web_client_id in self.host_clients:
            raise ValueError(
                f"host_clients must not list the web client, {self.web_client_id}: "
                "any player could then act as the game's servers"
            )
        if taken := sorted(SET_BY_THE_WEB_CLIENT & self.web_parameters.keys()):
            raise ValueError(f"web_parameters must not hold {taken[0]}, which the web client sets itself")
        return self

    def web_config(self) -> dict[str, Any]:
        """The part of the web client's config.json that says how to sign in."""
        oidc = {
            "issuer": self.url,
            "client_id": self.web_client_id,
            "scope": self.web_scope,
            "parameters": self.web_parameters,
        }
        return {"oidc": oidc if self.web_client_id else None, "sign_in_url": self.sign_in_url or None}
