"""A player's profile. No other item holds a name, an address or an avatar, apart from the name index."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from chalicelib.core.aws.store import Item, Key, Write, parse, save
from chalicelib.core.brand import origin_of
from chalicelib.core.events import MAX_ID_LENGTH, Erase, Player, Weekday, is_placeholder
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document, Value
from chalicelib.tournament.players.name_index import name_writes

PERSONAL_FIELDS = ("name", "email", "avatar_url")
"""Erasure removes these fields, and they are never stored with their event."""
KEPT_PER_FIELD = 10
"""Older values are forgotten, so that a game may send the profile at every sign-in."""


class Profile(Value):
    name: str | None = None
    email: str | None = None
    avatar_url: str | None = None
    locale: str | None = None
    time_zone: str | None = None
    vip_weekdays: tuple[Weekday, ...] = ()

    @property
    def public(self) -> dict[str, Any]:
        """The fields that anyone may see, for a reply that names the player."""
        return {"name": self.name, "avatar_url": self.avatar_url}


class Given(NamedTuple):
    at: datetime
    event_id: str
    value: str | tuple[str, ...]


class ProfileHistory(Document):
    """We keep each field's latest values, oldest first, so that voiding one brings back the one before."""

    given: dict[str, tuple[Given, ...]] = {}  # noqa: RUF012
    erased_at: datetime | None = None

    @property
    def profile(self) -> Profile:
        latest = {}
        for field, values in self.given.items():
            for _, _, value in values:
                # Intake leaves out a value such as "null", but a profile stored long ago may hold one.
                if not (isinstance(value, str) and is_placeholder(value)):
                    latest[field] = value
        return Profile.model_validate({field: value for field, value in latest.items() if value})

    def including(self, event: Player | Erase) -> "ProfileHistory":
        given, erased_at = dict(self.given), self.erased_at
        if isinstance(event, Erase):
            erased_at = max(event.at, erased_at or event.at)
        else:
            for field in Profile.model_fields:
                if (value := getattr(event, field)) is not None:
                    values = sorted((*given.get(field, ()), Given(event.at, event.id, value)))
                    given[field] = tuple(values[-KEPT_PER_FIELD:])
        if erased_at:
            for field in PERSONAL_FIELDS:
                given[field] = tuple(value for value in given.get(field, ()) if value.at > erased_at)
        return self.replace(given=given, erased_at=erased_at)

    def without(self, event_id: str) -> "ProfileHistory":
        return self.replace(
            given={
                field: tuple(value for value in values if value.event_id != event_id)
                for field, values in self.given.items()
            }
        )


def profile_key(player_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", "PROFILE")


def profile_in(item: Item | None, avatar_origins: Collection[str] = ()) -> Profile:
    """Return the stored profile. Its avatar is left out unless it is on one of these origins."""
    profile = _history_in(item).profile
    if profile.avatar_url and origin_of(profile.avatar_url) not in avatar_origins:
        return profile.replace(avatar_url=None)
    return profile


def profiles_of(system: System, ids: Iterable[str], *, cached: bool = False) -> dict[str, Profile]:
    """Return a profile for every id. An unknown player's profile is empty."""
    keys = {player_id: profile_key(player_id) for player_id in ids}
    possible = (key for player_id, key in keys.items() if len(player_id) <= MAX_ID_LENGTH)
    items, origins = system.store.get_many(possible, cached=cached), system.settings.avatar_origins
    return {player_id: profile_in(items.get(key), origins) for player_id, key in keys.items()}


def profile_writes(work: UnitOfWork, event: Player | Erase, *, voiding: bool) -> list[Write]:
    key = profile_key(event.player_id)
    item = work.get(key)
    history = _history_in(item)
    changed = history.without(event.id) if voiding else history.including(event)
    return [
        save(key, changed, item),
        *name_writes(event.player_id, history.profile.name, changed.profile.name),
    ]


def _history_in(item: Item | None) -> ProfileHistory:
    return parse(ProfileHistory, item) if item else ProfileHistory()
