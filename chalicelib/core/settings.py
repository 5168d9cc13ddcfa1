"""The tournament's adjustable numbers, and the deployment's environment."""

from datetime import date
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from chalicelib.core.values import Document

Places = Literal["1", "2", "3", "4-6", "7-8", "9-10", "11-18"]


class PrizeAmounts(Document):
    """What is left out stays as the published table has it."""

    bars: PositiveInt | None = None
    coins: PositiveInt | None = None
    vip_days: int | None = Field(None, ge=1, le=365)
    coffee_count: PositiveInt | None = None
    coffee_kind: Literal["espresso", "americano", "cappuccino"] | None = None


class Rules(Document):
    """A season keeps the rules it began with: read them through `seasons.rules_of`."""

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
    # Left out while it is empty, since the first release refuses stored rules that it does not know.
    prizes: dict[Places, PrizeAmounts] = Field({}, exclude_if=lambda prizes: not prizes)


class Settings(BaseSettings):
    """Read from `MASTERS_*` environment variables; the stack sets them all."""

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
    audiences: tuple[str, ...]
    host_clients: tuple[str, ...] = ()
    """The OAuth clients of the game's servers. Only their tokens can act as the host."""
    app_link: str = ""
    mail_from_name: str = ""
    mail_reply_to: str = ""
    shuffle_key: str = ""
    release: str = ""
    """Changes with whatever is deployed. Without it, no rehearsal starts by itself."""
    jwks_url: str = ""
    events_queue_url: str = ""
    dead_events_url: str = ""
    quiet_feed_hours: PositiveInt = 6
    player_claim: str = "sub"
    first_monday: date = date(2026, 1, 5)
    rules: Rules = Rules()

    @field_validator("first_monday")
    @classmethod
    def _is_monday(cls, day: date) -> date:
        if day.weekday() != 0:
            raise ValueError(f"{day} is a {day:%A}, not a Monday")
        return day
