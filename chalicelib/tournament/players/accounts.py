"""What keeps an account from a seat: a fair-play flag, or having been erased."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.aws.store import Item, Key, parse_if_found
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.players.flags import Flags, flags_in, flags_key
from chalicelib.tournament.players.profiles import ProfileHistory, profile_key


class Eligibility(NamedTuple):
    flags: Flags
    erased_at: datetime | None
    """Only while it stands erased: a later `player` event brings the account back."""
    known: bool
    """The game has sent a profile or a flag for it."""

    def may_sit(self, now: datetime) -> bool:
        return not (self.erased_at or self.flags.at(now))


def accounts_of(work: UnitOfWork, ids: Collection[str]) -> dict[str, Eligibility]:
    return accounts_in(work.get_many(account_keys(ids)), ids)


def account_keys(ids: Collection[str]) -> list[Key]:
    return [key(player_id) for player_id in ids for key in (flags_key, profile_key)]


def accounts_in(items: Mapping[Key, Item], ids: Collection[str]) -> dict[str, Eligibility]:
    return {id_: _account(items.get(flags_key(id_)), items.get(profile_key(id_))) for id_ in ids}


def _account(flags: Item | None, profile: Item | None) -> Eligibility:
    history = parse_if_found(ProfileHistory, profile) or ProfileHistory()
    erased_at = history.erased_at
    back = erased_at and any(each.at > erased_at for values in history.given.values() for each in values)
    return Eligibility(flags_in(flags), None if back else erased_at, known=bool(flags or profile))
