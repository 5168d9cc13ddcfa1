"""The tournament's adjustable rules, and the settings that a deployment reads from its environment."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from chalicelib.core.brand import Brand
from chalicelib.core.i18n.languages import Language
from chalicelib.core.values import Document, Value

Places = Literal["1", "2", "3", "4-6", "7-8", "9-10", "11-18"]


def _must_be_monday(day: date) -> date:
    if day.weekday() != 0:
        raise ValueError(f"{day} is a {day:%A}, not a Monday")
    return day


Monday = Annotated[date, AfterValidator(_must_be_monday)]


class PrizeAmounts(Document):
    """An amount that is left out keeps its value from the published prize table."""

    bars: PositiveInt | None = None
    coins: PositiveInt | None = None
    vip_days: int | None = Field(None, ge=1, le=365)
    coffee_count: PositiveInt | None = None
    coffee_kind: Literal["espresso", "americano", "cappuccino"] | None = None


class Rules(Document):
    """A season keeps the rules that it began with. Read them with `seasons.rules_of`."""

    week_points: tuple[PositiveInt, ...] = Field(
        (100, 85, 72, 62, 54, 48, 43, 38, 34, 30, 26, 23, 20, 17, 14, 11, 8, 6, 4, 2),
        min_length=20,
        max_length=20,
    )
    challenge_place_points: tuple[PositiveInt, ...] = (3, 2, 1)
    challenge_winning_sum: PositiveInt = 7
    invitation_hour: int = Field(10, ge=1, le=23)
    late_invitation_hours: PositiveInt = 12
    table_wait_seconds: PositiveFloat = 180
    move_seconds: PositiveFloat = 20
    timeouts_until_empty: PositiveInt = 2
    absence_seconds: PositiveFloat = 20
    last_card_seconds: PositiveFloat = 2
    streak_bonuses: bool = False
    prizes: dict[Places, PrizeAmounts] = Field({})


class TrustedIssuer(Value):
    """An issuer whose tokens we accept, and whom those tokens may stand for."""

    url: str
    """The `iss` claim of its tokens."""
    audiences: tuple[str, ...]
    jwks_url: str = ""
    public_keys: tuple[str, ...] = ()
    """Keys in PEM format, for an issuer that has no `jwks_url`."""
    host_clients: tuple[str, ...] = ()
    """The OAuth clients of the game's servers. Only their tokens can act as the host."""
    player_claim: str | None = None
    """The claim that holds the player's id, or None if this issuer signs no player in."""


class Settings(BaseSettings):
    """Each field is read from a `MASTERS_*` environment variable. The stack sets them all."""

    model_config = SettingsConfigDict(env_prefix="MASTERS_", frozen=True)

    table: str
    bucket: str
    state_machine_arn: str
    schedule_group: str
    schedule_role_arn: str
    advance_function_arn: str
    event_bus: str
    engine_cluster: str
    engine_service: str
    engine_url: str
    web_url: str
    mail_from: str
    mail_configuration_set: str
    issuer: str
    """The players' issuer. This field and the next five are described in `TrustedIssuer`."""
    audiences: tuple[str, ...]
    jwks_url: str = ""
    public_keys: tuple[str, ...] = ()
    host_clients: tuple[str, ...] = ()
    player_claim: str = "sub"
    other_issuers: tuple[TrustedIssuer, ...] = ()
    app_link: str = ""
    brand: Brand = Brand()
    default_language: Language = "en"
    avatar_origins: tuple[str, ...] = ()
    mail_from_name: str = ""
    mail_reply_to: str = ""
    shuffle_key: str = ""
    release: str = ""
    """A hash of the deployed code and stage. When it changes, a rehearsal starts by itself."""
    events_queue_url: str = ""
    dead_events_url: str = ""
    quiet_feed_hours: PositiveInt = 6
    first_monday: Monday = date(2026, 1, 5)
    rules: Rules = Rules()

    @property
    def trusted_issuers(self) -> tuple[TrustedIssuer, ...]:
        """The players' issuer comes first."""
        players = TrustedIssuer(
            url=self.issuer,
            audiences=self.audiences,
            jwks_url=self.jwks_url,
            public_keys=self.public_keys,
            host_clients=self.host_clients,
            player_claim=self.player_claim,
        )
        return (players, *self.other_issuers)
