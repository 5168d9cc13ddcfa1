"""Past winners, and who wears an anchor."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.prizes.tiers import METALS, Metal

PODIUMS_KEY = Key("SYSTEM", "PODIUMS")


class SeasonPodium(Document):
    season: int
    final_day: date
    played_to_end: bool
    players: tuple[str, ...]


class Podiums(Document):
    """Thirteen short entries a year, the latest first."""

    seasons: tuple[SeasonPodium, ...] = ()


class PastMasters(NamedTuple):
    season: int
    final_day: date
    medallists: list[Award]
    """Best first, without bots and without prizes that are held or voided."""


def add_podium(system: System, weekend: Weekend) -> None:
    best = [row.contender for row in weekend.placings if row.place in METALS]
    podium = SeasonPodium(
        season=weekend.season,
        final_day=weekend.final_day,
        played_to_end=weekend.ending == "completed",
        players=tuple(contender.player_id for contender in best if not contender.bot),
    )

    def added(stored: Podiums | None) -> Podiums:
        stored = stored or Podiums()
        by_season = {each.season: each for each in (podium, *stored.seasons)}
        return stored.but(seasons=tuple(sorted(by_season.values(), key=lambda each: -each.season)))

    system.store.change(PODIUMS_KEY, Podiums, lambda stored: (added(stored), ()))


def anchor_of(system: System, keepsakes: Sequence[Award]) -> Metal | None:
    """The best anchor won at the last Masters that was played to its end, or at one abandoned since."""
    medals = [award for award in keepsakes if award.metal]
    if not medals:
        return None
    since = next((podium.season for podium in _podiums(system) if podium.played_to_end), 0)
    return METALS.get(min((award.place for award in medals if award.season >= since), default=0))


def past_winners(system: System, *, before: int | None = None, limit: int = 100) -> list[PastMasters]:
    """The latest first, of the seasons below `before`."""
    podiums = [podium for podium in _podiums(system) if before is None or podium.season < before][:limit]
    items = system.store.get_many(award_key(each.season, id_) for each in podiums for id_ in each.players)

    def medallists(podium: SeasonPodium) -> list[Award]:
        awards = (parse(Award, items[award_key(podium.season, player)]) for player in podium.players)
        return [award for award in awards if award.state == "awarded"]

    return [PastMasters(podium.season, podium.final_day, medallists(podium)) for podium in podiums]


def _podiums(system: System) -> tuple[SeasonPodium, ...]:
    return (system.store.load(PODIUMS_KEY, Podiums) or Podiums()).seasons
