"""Who wears a gold, silver or bronze anchor on their badge."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar, cast

from chalicelib.core.prizes import METALS, Metal
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.prizes.podiums import SeasonPodium, load_podiums, with_medallists

Reply = TypeVar("Reply", bound=Value)


def anchor_of(system: System, keepsakes: Sequence[Award]) -> Metal | None:
    """Return the best anchor won at the last completed Masters, or at one that was abandoned since."""
    medals = [award for award in keepsakes if award.metal]
    if not medals:
        return None
    since = _worn_since(load_podiums(system))
    return METALS.get(min((award.place for award in medals if award.season >= since), default=0))


def worn_anchors(system: System) -> dict[str, Metal]:
    """Return every anchor that is being worn. All readers share its two requests for a few seconds."""
    podiums = load_podiums(system, cached=True)
    worn = [podium for podium in podiums if podium.season >= _worn_since(podiums)]
    medals = [award for past in with_medallists(system, worn, cached=True) for award in past.medallists]
    return {award.player_id: METALS[award.place] for award in sorted(medals, key=lambda award: -award.place)}


def with_anchors(system: System, reply: Reply) -> Reply:
    """Fill in the anchor of every `Badged` row in the reply. Nothing is read if it has no such row."""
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


def _worn_since(podiums: Sequence[SeasonPodium]) -> int:
    return next((podium.season for podium in podiums if podium.played_to_end), 0)
