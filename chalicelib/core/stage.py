"""A stage's file: everything that an operator chooses about one deployment.

infra/stages/example.toml describes each key, and a test fails if a key is missing there.
"""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from chalicelib.core.brand import IMAGE_ORIGIN, Brand
from chalicelib.core.errors import BadInput
from chalicelib.core.i18n.languages import Language
from chalicelib.core.settings import Monday, Rules, Settings, TrustedIssuer
from chalicelib.core.stage_issuers import HostIssuer, Issuer
from chalicelib.core.values import Value, explain

SETTINGS_KEYS = (
    "first_monday",
    "rules",
    "quiet_feed_hours",
    "mail_from_name",
    "mail_reply_to",
    "brand",
    "default_language",
    "avatar_origins",
)
"""The keys that go unchanged into the `Settings` of the same name, both on AWS and in local runs."""

Domain = Annotated[str, Field(pattern=r"^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$", max_length=59)]
Address = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9_+-]+(\.[A-Za-z0-9_+-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)+$", max_length=254)
]
AppleAppId = Annotated[str, Field(pattern=r"^[A-Z0-9]{10}\.[A-Za-z0-9.-]+$")]
AndroidPackage = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z][A-Za-z0-9_]*)+$")]
Fingerprint = Annotated[str, Field(pattern=r"^[0-9A-F]{2}(:[0-9A-F]{2}){31}$")]
Origin = Annotated[
    str, Field(pattern=r"^https://(\*\.)?([a-z0-9-]+\.)+[a-z0-9-]+(:\d{1,5})?$", max_length=80)
]
ImageOrigin = Annotated[str, Field(pattern=f"^{IMAGE_ORIGIN}$", max_length=80)]
BusArn = Annotated[str, Field(pattern=r"^arn:aws:events:[a-z0-9-]+:[0-9]{12}:event-bus/[A-Za-z0-9._-]+$")]
# A tag may hold only the characters that every service in the stack accepts.
TagKey = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/=+@-]+( [A-Za-z0-9_.:/=+@-]+)*$", max_length=128)]
TagValue = Annotated[str, Field(pattern=r"^[A-Za-z0-9 _.:/=+@-]+$", max_length=256)]


class WarmThroughput(Value):
    """The defaults are what DynamoDB gives a new table. It accepts nothing lower."""

    model_config = ConfigDict(extra="forbid")

    reads: int = Field(12_000, ge=12_000)
    writes: int = Field(4_000, ge=4_000)


class StageFile(Value):
    """Every key is optional here, so that local runs need no AWS details. A deploy requires some of them."""

    model_config = ConfigDict(extra="forbid")

    first_monday: Monday = Settings.model_fields["first_monday"].default
    rules: Rules = Rules()
    quiet_feed_hours: PositiveInt = Settings.model_fields["quiet_feed_hours"].default
    issuer: Issuer | None = None
    host_issuer: HostIssuer | None = None
    player_claim: str = Field(Settings.model_fields["player_claim"].default, min_length=1)
    mail_from_name: str = Field("", pattern=r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$", max_length=64)
    mail_reply_to: Address = ""
    brand: Brand = Brand()
    default_language: Language = "en"
    avatar_origins: tuple[ImageOrigin, ...] = Field((), max_length=10)

    # Local runs ignore the keys below.
    region: str = Field("", pattern=r"^[a-z]{2}-[a-z]+-\d$")
    account_id: str | None = Field(None, pattern=r"^[0-9]{12}$")
    tags: dict[TagKey, TagValue] = Field({}, max_length=40)
    domain: Domain = ""
    zone_name: Domain = ""
    zone_id: str = Field("", pattern=r"^Z[A-Z0-9]+$")
    alarm_email: str = Field("", pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")
    runbook_url: str = "docs/runbook.md"
    embed_origins: tuple[Origin, ...] = Field((), max_length=20)
    requests_per_second: PositiveInt = 2000
    api_concurrency: NonNegativeInt = 500
    warm_throughput: WarmThroughput | None = None
    restored_table: str | None = Field(None, pattern=r"^[A-Za-z0-9_.-]{3,255}$")
    mail_from: Address = ""
    mail_from_verified: bool = False
    app_link: str | None = Field(None, pattern=r"^https://[a-z0-9.-]+([/?#][!#-;=?-~]*)?$", max_length=200)
    apple_app_ids: tuple[AppleAppId, ...] = ()
    android_apps: dict[AndroidPackage, Annotated[tuple[Fingerprint, ...], Field(min_length=1)]] = Field({})
    forward_notices_to: BusArn | None = None

    @classmethod
    def read(cls, path: Path, **other_fields: str) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | other_fields)
        except OSError as error:
            fault = str(error.strerror)
        except ValidationError as error:
            fault = explain(error)
        except ValueError as error:
            fault = f"not TOML in UTF-8: {error}"
        raise BadInput("bad_stage", f"{path}: {fault}")

    @model_validator(mode="after")
    def _check_who_may_be_the_host(self) -> Self:
        table = "host_issuer" if self.host_issuer else "issuer"
        issuer_of_the_host = self.host_issuer or self.issuer
        if issuer_of_the_host and not issuer_of_the_host.host_clients:
            raise ValueError(
                f"{table}: host_clients is required. List the client ids that the game's servers sign in "
                'with, as in host_clients = ["game-server"], and no client that a player can use'
            )
        if self.issuer and self.host_issuer and self.issuer.url == self.host_issuer.url:
            raise ValueError("host_issuer.url: must differ from issuer.url, since a token's `iss` picks one")
        return self

    def given_settings(self) -> dict[str, Any]:
        """The values that the file itself sets for `Settings`."""
        return {name: getattr(self, name) for name in SETTINGS_KEYS if name in self.model_fields_set}

    def trusted_issuers(self) -> list[TrustedIssuer]:
        issuers = []
        if self.issuer:
            issuers.append(self.issuer.trusted(self.player_claim))
        if self.host_issuer:
            issuers.append(self.host_issuer.trusted())
        return issuers
