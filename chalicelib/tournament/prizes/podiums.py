"""The best three of each past Masters."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.prizes import METALS
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document
from chalicelib.tournament.finals.awards import Award, award_key
from chalicelib.tournament.finals.weekend.model import Weekend

PODIUMS_KEY = Key("SYSTEM", "PODIUMS")


class SeasonPodium(Document):
    season: int
    final_day: date
    played_to_end: bool
    players: tuple[str, ...]


class Podiums(Document):
    """The latest is first. One item is enough, since a year adds only thirteen short entries."""

    seasons: tuple[SeasonPodium, ...] = ()


class PastMasters(NamedTuple):
    season: int
    final_day: date
    medallists: list[Award]
    """Best first, without bots and voided prizes. A held prize is listed, because a review is private."""


def add_podium(system: System, weekend: Weekend) -> None:
    best = [row.contender for row in weekend.placings if row.place in METALS]
    podium = SeasonPodium(
        season=weekend.season,
        final_day=weekend.final_day,
        played_to_end=weekend.ending == "completed",
        players=tuple(contender.player_id for contender in best if contender.competes),
    )

    def added(stored: Podiums | None) -> Podiums:
        stored = stored or Podiums()
        by_season = {each.season: each for each in (podium, *stored.seasons)}
        return stored.replace(seasons=tuple(sorted(by_season.values(), key=lambda each: -each.season)))

    update_document(system, PODIUMS_KEY, Podiums, added)


def past_winners(system: System, *, before: int | None = None, limit: int = 100) -> list[PastMasters]:
    """Return the podiums of the seasons before `before`, the latest first."""
    podiums = [podium for podium in load_podiums(system) if before is None or podium.season < before][:limit]
    return with_medallists(system, podiums)


def with_medallists(
    system: System, podiums: Sequence[SeasonPodium], *, cached: bool = False
) -> list[PastMasters]:
    keys = (award_key(podium.season, player_id) for podium in podiums for player_id in podium.players)
    items = system.store.get_many(keys, cached=cached)

    def medallists(podium: SeasonPodium) -> list[Award]:
        awards = (parse(Award, items[award_key(podium.season, player)]) for player in podium.players)
        return [award for award in awards if award.state != "voided"]

    return [PastMasters(podium.season, podium.final_day, medallists(podium)) for podium in podiums]


def load_podiums(system: System, *, cached: bool = False) -> tuple[SeasonPodium, ...]:
    return (system.store.load(PODIUMS_KEY, Podiums, cached=cached) or Podiums()).seasons
