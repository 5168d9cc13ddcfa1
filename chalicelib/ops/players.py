"""How an operator names a player: `find` gives the id for a nickname, and an unknown id is refused."""

from typing import Any, ClassVar

from pydantic import Field

from chalicelib.core.errors import BAD_CURSOR, BadInput, NotFound
from chalicelib.core.seasons import first_season, running_season
from chalicelib.core.system import System
from chalicelib.ops.base import Paged, Row
from chalicelib.tournament.players.name_backfill import all_names_are_indexed
from chalicelib.tournament.players.name_index import INDEXED_LENGTH, indexed_under, search_form
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.qualifying.published import published_place

STILL_INDEXING = "Names from before the last upgrade are still being indexed, so some players may be missing."


class Find(Paged):
    """Find players by the start of their name, whatever its letter case and accents."""

    example: ClassVar = {"name": "ancora"}

    name: str = Field(min_length=1, max_length=200)
    """The start of the name."""

    def read(self, system: System) -> dict[str, Any]:
        start = search_form(self.name)
        if not start:
            raise BadInput("bad_input", "name: should have a visible character")
        if self.cursor and not self.cursor.startswith(start[:INDEXED_LENGTH]):
            raise BAD_CURSOR()
        found = list(indexed_under(system, start, after=self.cursor or "", limit=self.limit + 1))
        profiles = profiles_of(system, (player_id for _, player_id in found[: self.limit]))
        return {
            "players": [
                {"player_id": player_id, **profile_row(profile), "places": _places(system, player_id)}
                for player_id, profile in profiles.items()
                if search_form(profile.name or "").startswith(start)
            ],
            "note": None if all_names_are_indexed(system) else STILL_INDEXING,
            "next": found[self.limit - 1][0] if len(found) > self.limit else None,
        }


def require_known_player(system: System, player_id: str) -> None:
    """A player is known if anything is stored under their id, or if recent standings list them."""
    if any(system.store.query(f"PLAYER#{player_id}", limit=1)) or _places(system, player_id):
        return
    raise NotFound(
        "no_such_player",
        f"No player has the id {player_id}. If that is a name, `find` gives the player's id.",
    )


def profile_row(profile: Profile) -> Row:
    """It has enough of the address to check with the player. The host's export has all of it."""
    local, at, domain = (profile.email or "").partition("@")
    email = f"{local[:2]}…{at}{domain}" if profile.email else "none"
    return {"name": profile.name, "email": email, "locale": profile.locale, "zone": profile.time_zone}


def _places(system: System, player_id: str) -> str:
    """Give the player's places in the last two seasons, which tell apart players who share a name."""
    running, places = running_season(system), []
    for season in range(max(first_season(system), running - 1), running + 1):
        if place := published_place(system, season, player_id):
            places.append(f"{place} in season {season}")
    return ", ".join(places)
