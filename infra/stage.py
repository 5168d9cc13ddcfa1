"""A stage: all that an operator chooses about one deployment, read from a TOML file."""

import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from chalicelib.core.errors import BadInput
from chalicelib.core.settings import Rules, Settings
from chalicelib.core.values import Value, explain

STAGES = Path(__file__).parent / "stages"
WITHOUT_SES = {"ap-east-1", "cn-north-1", "cn-northwest-1"}
WITHOUT_TEST_EVENTS = {
    *("ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7"),
    *("ca-west-1", "il-central-1", "mx-central-1"),
}
"""Regions with no schema registry, where Lambda's console keeps its shared test events."""

Domain = Annotated[str, Field(pattern=r"^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$", max_length=59)]
Https = Annotated[str, Field(pattern=r"^https://\S+$")]
Address = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9_+-]+(\.[A-Za-z0-9_+-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)+$", max_length=254)
]
AppleAppId = Annotated[str, Field(pattern=r"^[A-Z0-9]{10}\.[A-Za-z0-9.-]+$")]
AndroidPackage = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z][A-Za-z0-9_]*)+$")]
Fingerprint = Annotated[str, Field(pattern=r"^[0-9A-F]{2}(:[0-9A-F]{2}){31}$")]
Origin = Annotated[
    str, Field(pattern=r"^https://(\*\.)?([a-z0-9-]+\.)+[a-z0-9-]+(:\d{1,5})?$", max_length=80)
]
BusArn = Annotated[str, Field(pattern=r"^arn:aws:events:[a-z0-9-]+:[0-9]{12}:event-bus/[A-Za-z0-9._-]+$")]
# What every service in the stack accepts.
TagKey = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/=+@-]+( [A-Za-z0-9_.:/=+@-]+)*$", max_length=128)]
TagValue = Annotated[str, Field(pattern=r"^[A-Za-z0-9 _.:/=+@-]+$", max_length=256)]


class Issuer(Value):
    """The game's own OIDC issuer."""

    model_config = ConfigDict(extra="forbid")

    url: Https
    jwks_url: Https
    audiences: tuple[str, ...] = Field(min_length=1)
    host_clients: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    web_client_id: str | None = None
    web_scope: str = "openid"

    @model_validator(mode="after")
    def _keeps_players_from_being_the_host(self) -> Self:
        if not self.host_clients:
            raise ValueError(
                "host_clients is required. List the client ids that the game's servers sign in with, "
                'as in host_clients = ["game-server"], and no client that a player can use'
            )
        if self.web_client_id in self.host_clients:
            raise ValueError(
                f"host_clients must not list the web client, {self.web_client_id}: "
                "any player could then act as the game's servers"
            )
        return self


class Stage(Value):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^[a-z]([a-z0-9-]{0,18}[a-z0-9])?$")
    region: str = Field(pattern=r"^[a-z]{2}-[a-z]+-\d$")
    account_id: str | None = Field(None, pattern=r"^[0-9]{12}$")
    tags: dict[TagKey, TagValue] = Field({}, max_length=40)
    domain: Domain
    zone_name: Domain
    zone_id: str = Field(pattern=r"^Z[A-Z0-9]+$")
    alarm_email: str = Field(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")
    runbook_url: str = "docs/runbook.md"
    issuer: Issuer | None = None
    player_claim: str = Settings.model_fields["player_claim"].default
    first_monday: date = Settings.model_fields["first_monday"].default
    rules: Rules = Rules()
    quiet_feed_hours: PositiveInt = Settings.model_fields["quiet_feed_hours"].default
    embed_origins: tuple[Origin, ...] = Field((), max_length=20)
    requests_per_second: PositiveInt = 2000
    api_concurrency: NonNegativeInt = 500
    restored_table: str | None = Field(None, pattern=r"^[A-Za-z0-9_.-]{3,255}$")
    mail_from: Address = ""
    """`masters@DOMAIN`, unless the file names another."""
    mail_from_verified: bool = False
    mail_from_name: str = Field("", pattern=r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$", max_length=64)
    mail_reply_to: Address | None = None
    app_link: str | None = Field(None, pattern=r"^https://[a-z0-9.-]+([/?#][!#-;=?-~]*)?$", max_length=200)
    apple_app_ids: tuple[AppleAppId, ...] = ()
    android_apps: dict[AndroidPackage, Annotated[tuple[Fingerprint, ...], Field(min_length=1)]] = {}  # noqa: RUF012
    """Each package's signing certificates."""
    forward_notices_to: BusArn | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_usual_sender(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return {"mail_from": f"masters@{keys.get('domain')}"} | keys

    @model_validator(mode="after")
    def _can_send(self) -> Self:
        if self.region in WITHOUT_SES:
            raise ValueError(f"region: {self.region} has no SES to send the invitations")
        if not (self.sends_from_domain or self.mail_from_verified):
            raise ValueError(
                f"mail_from: {self.mail_from} is outside {self.domain}, so verify its domain in SES "
                f"in {self.region} yourself, then set mail_from_verified = true"
            )
        return self

    @model_validator(mode="after")
    def _can_serve_app_link(self) -> Self:
        link = urlsplit(self.app_link or "")
        if link.hostname != self.domain:
            if self.apple_app_ids or self.android_apps:
                raise ValueError(
                    f"app_link: must be like {self.web_url}/app for apple_app_ids and android_apps, "
                    "since phones ask the link's own domain for the association files"
                )
        # An app that claimed / would also catch the web client's return from signing in.
        elif not re.fullmatch(r"(?!/v1/)(/[A-Za-z0-9_-]+)+", link.path):
            raise ValueError(f"app_link: needs a plain path of its own, like {self.web_url}/app")
        return self

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not f".{self.domain}".endswith(f".{self.zone_name}"):
            raise ValueError(f"domain: {self.domain} is not in the zone {self.zone_name}")
        if self.first_monday.weekday() != 0:
            raise ValueError(f"first_monday: {self.first_monday} is a {self.first_monday:%A}")
        if taken := [key for key in self.tags if key.lower().startswith(("aws:", "masters:"))]:
            raise ValueError(f"tags: {taken[0]} is not yours to set, nor any key in aws: or masters:")
        if (self.forward_notices_to or "").endswith(f"/{self.prefix}"):
            raise ValueError("forward_notices_to: needs the game's own bus, not this stage's")
        return self

    @property
    def sends_from_domain(self) -> bool:
        """The stack's own SES identity covers the domain and its subdomains."""
        return self.mail_from.endswith((f"@{self.domain}", f".{self.domain}"))

    @property
    def all_tags(self) -> dict[str, str]:
        return self.tags | {"masters:stage": self.name}

    @property
    def prefix(self) -> str:
        """The stack's name, and the start of every name that the stack chooses."""
        return f"masters-{self.name}"

    @property
    def web_url(self) -> str:
        return f"https://{self.domain}"

    @property
    def engine_domain(self) -> str:
        return f"play.{self.domain}"


def load_stage(name_or_path: str) -> Stage:
    path = Path(name_or_path) if name_or_path.endswith(".toml") else STAGES / f"{name_or_path}.toml"
    try:
        return Stage.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | {"name": path.stem})
    except OSError as error:
        fault = f"{error.strerror}. To make a stage, copy {STAGES / 'example.toml'}"
    except ValidationError as error:
        fault = explain(error)
    except ValueError as error:
        fault = f"not TOML in UTF-8: {error}"
    raise BadInput("bad_stage", f"{path}: {fault}")
