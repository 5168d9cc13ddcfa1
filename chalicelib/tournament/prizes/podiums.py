"""Past winners, and who wears an anchor."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.system import Cache, System
from chalicelib.core.values import Document, Value
from chalicelib.tournament.finals.weekend import Weekend, weekend_key
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.prizes.tiers import METALS, Metal

PODIUMS_KEY = Key("SYSTEM", "PODIUMS")

Reply = TypeVar("Reply", bound=Value)

_FINALISTS = Cache[int, frozenset[str]]()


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
        players=tuple(contender.player_id for contender in best if contender.competes),
    )

    def added(stored: Podiums | None) -> Podiums:
        stored = stored or Podiums()
        by_season = {each.season: each for each in (podium, *stored.seasons)}
        return stored.replace(seasons=tuple(sorted(by_season.values(), key=lambda each: -each.season)))

    system.store.change(PODIUMS_KEY, Podiums, lambda stored: (added(stored), ()))


def anchor_of(system: System, keepsakes: Sequence[Award]) -> Metal | None:
    """The best anchor won at the last Masters that was played to its end, or at one abandoned since."""
    medals = [award for award in keepsakes if award.metal]
    if not medals:
        return None
    since = _worn_since(_podiums(system))
    return METALS.get(min((award.place for award in medals if award.season >= since), default=0))


def worn_anchors(system: System) -> dict[str, Metal]:
    """`anchor_of` for everyone who has one. Its two requests are shared by all readers for a few seconds."""
    shared = system.shared()
    podiums = _podiums(shared)
    worn = [podium for podium in podiums if podium.season >= _worn_since(podiums)]
    medals = [award for past in _with_medallists(shared, worn) for award in past.medallists]
    return {award.player_id: METALS[award.place] for award in sorted(medals, key=lambda award: -award.place)}


def with_anchors(system: System, reply: Reply) -> Reply:
    """The reply with the anchor of each `Badged` row in it, however deep. With no row, nothing is read."""
    worn = cache(lambda: worn_anchors(system))

    def dressed(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return type(part)(map(dressed, part))
        if not isinstance(part, Value):
            return part
        fields = {name: dressed(value) for name, value in vars(part).items()}
        if isinstance(part, Badged) and fields["player_id"] and not fields.get("bot"):
            fields["anchor"] = worn().get(fields["player_id"])
        return part.replace(**fields)

    return cast(Reply, dressed(reply))


def keepsakes_of_many(system: System, player_ids: Collection[str]) -> dict[str, list[Award]]:
    """`keepsakes_of` with no query: each season's finalists, who never change, say which awards exist."""
    seasons, finalists = [podium.season for podium in _podiums(system)], _FINALISTS.of(system)
    for item in system.store.get_many(weekend_key(n) for n in seasons if n not in finalists).values():
        weekend = parse(Weekend, item)
        finalists[weekend.season] = frozenset(each.player_id for each in weekend.entrants if not each.bot)
    keys = [award_key(n, id_) for n in seasons for id_ in finalists[n].intersection(player_ids)]
    awards = (parse(Award, item) for item in system.store.get_many(keys).values())
    kept: dict[str, list[Award]] = {player_id: [] for player_id in player_ids}
    for award in sorted(awards, key=lambda award: -award.season):
        if award.state == "awarded":
            kept[award.player_id].append(award)
    return kept


def past_winners(system: System, *, before: int | None = None, limit: int = 100) -> list[PastMasters]:
    """The latest first, of the seasons below `before`."""
    podiums = [podium for podium in _podiums(system) if before is None or podium.season < before][:limit]
    return _with_medallists(system, podiums)


def _worn_since(podiums: Sequence[SeasonPodium]) -> int:
    return next((podium.season for podium in podiums if podium.played_to_end), 0)


def _with_medallists(system: System, podiums: Sequence[SeasonPodium]) -> list[PastMasters]:
    items = system.store.get_many(award_key(each.season, id_) for each in podiums for id_ in each.players)

    def medallists(podium: SeasonPodium) -> list[Award]:
        awards = (parse(Award, items[award_key(podium.season, player)]) for player in podium.players)
        return [award for award in awards if award.state == "awarded"]

    return [PastMasters(podium.season, podium.final_day, medallists(podium)) for podium in podiums]


def _podiums(system: System) -> tuple[SeasonPodium, ...]:
    return (system.store.load(PODIUMS_KEY, Podiums) or Podiums()).seasons
