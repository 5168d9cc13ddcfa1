"""A player's profile: the only stored name or address, apart from the entry in the name index."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.aws.store import Item, Key, Write, parse, save
from chalicelib.core.events import MAX_ID_LENGTH, Erase, Player, Weekday, is_placeholder
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document, Value
from chalicelib.tournament.players.name_index import name_writes

PERSONAL_FIELDS = ("name", "email")
KEPT_PER_FIELD = 10
"""Older values are forgotten, so that a game may send the profile at every sign-in."""


class Profile(Value):
    name: str | None = None
    email: str | None = None
    locale: str | None = None
    time_zone: str | None = None
    vip_weekdays: tuple[Weekday, ...] = ()


class Given(NamedTuple):
    at: datetime
    event_id: str
    value: str | tuple[str, ...]


class ProfileHistory(Document):
    """Each field's latest values, oldest first, so that voiding one brings back the one before."""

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


def profile_in(item: Item | None) -> Profile:
    return _history_in(item).profile


def profiles_of(system: System, ids: Iterable[str], *, cached: bool = False) -> dict[str, Profile]:
    """Every id is in the answer. An unknown player's profile is empty."""
    keys = {player_id: profile_key(player_id) for player_id in ids}
    possible = (key for player_id, key in keys.items() if len(player_id) <= MAX_ID_LENGTH)
    items = system.store.get_many(possible, cached=cached)
    return {player_id: profile_in(items.get(key)) for player_id, key in keys.items()}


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
