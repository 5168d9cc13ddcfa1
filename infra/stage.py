"""A stage that can be deployed: a stage's file with a name, and with the checks that only AWS needs."""

import re
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from chalicelib.core.errors import BadInput
from chalicelib.core.stage import StageFile

STAGES = Path(__file__).parent / "stages"
REQUIRED_KEYS = ("region", "domain", "zone_name", "zone_id", "alarm_email")
WITHOUT_SES = {"ap-east-1", "cn-north-1", "cn-northwest-1"}
WITHOUT_TEST_EVENTS = {
    *("ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7"),
    *("ca-west-1", "il-central-1", "mx-central-1"),
}
"""These regions have no schema registry, which is where Lambda's console keeps its shared test events."""


class Stage(StageFile):
    name: str = Field(pattern=r"^[a-z]([a-z0-9-]{0,18}[a-z0-9])?$")

    @model_validator(mode="before")
    @classmethod
    def _add_sender(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return {"mail_from": f"masters@{keys['domain']}"} | keys if "domain" in keys else keys

    @model_validator(mode="after")
    def _require_keys(self) -> Self:
        for key in REQUIRED_KEYS:
            if key not in self.model_fields_set:
                raise ValueError(f"{key}: Field required")
        return self

    @model_validator(mode="after")
    def _check_sender(self) -> Self:
        if self.region in WITHOUT_SES:
            raise ValueError(f"region: {self.region} has no SES to send the invitations")
        if not (self.sends_from_domain or self.mail_from_verified):
            raise ValueError(
                f"mail_from: {self.mail_from} is outside {self.domain}, so verify its domain in SES "
                f"in {self.region} yourself, then set mail_from_verified = true"
            )
        return self

    @model_validator(mode="after")
    def _check_app_link(self) -> Self:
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
    def _check_names(self) -> Self:
        if not f".{self.domain}".endswith(f".{self.zone_name}"):
            raise ValueError(f"domain: {self.domain} is not in the zone {self.zone_name}")
        if taken := [key for key in self.tags if key.lower().startswith(("aws:", "masters:"))]:
            raise ValueError(f"tags: {taken[0]} is reserved, like every key that begins aws: or masters:")
        if (self.forward_notices_to or "").endswith(f"/{self.prefix}"):
            raise ValueError("forward_notices_to: needs the game's own bus, not this stage's")
        return self

    @model_validator(mode="after")
    def _check_issuers_use_https(self) -> Self:
        for table in ("issuer", "host_issuer"):
            for key, value in getattr(self, table) or ():
                if key.endswith("url") and value.startswith("http://"):
                    raise ValueError(f"{table}.{key}: must begin with https:// in a deployed stage")
        return self

    @model_validator(mode="after")
    def _check_images_use_https(self) -> Self:
        if any(url.startswith("http://") for url in (self.brand.logo_url or "", *self.avatar_origins)):
            raise ValueError("brand.logo_url and avatar_origins must begin with https:// in a deployed stage")
        return self

    @model_validator(mode="after")
    def _check_invitees_can_confirm(self) -> Self:
        """An invitation's link must lead to a web client that can sign a player in, or to the game."""
        if not self.issuer or self.issuer.web_client_id or self.issuer.sign_in_url:
            return self
        links_elsewhere = self.app_link and urlsplit(self.app_link).hostname != self.domain
        if not (links_elsewhere or self.apple_app_ids or self.android_apps):
            raise ValueError(
                "issuer: an invited player would have no way to confirm, because the email's link opens the "
                "web client, which could not sign anyone in. Set issuer.web_client_id, issuer.sign_in_url, "
                "or an app_link that opens the game. See docs/sign-in.md"
            )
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
    if not path.exists():
        raise BadInput("bad_stage", f"There is no {path}. To make a stage, copy {STAGES / 'example.toml'}")
    return Stage.read(path, name=path.stem)
