"""A finalist's award: one item for each season and player, so no place can be paid twice."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.events import Weekday
from chalicelib.core.prizes import METALS, PRIZE_TABLE, Metal, Prize, Tier
from chalicelib.core.system import System
from chalicelib.core.values import Document

PrizeState = Literal["awarded", "held", "voided"]


class Award(Document):
    season: int
    player_id: str
    place: int
    state: PrizeState
    prize: Prize
    """The VIP dates of a held prize are set again when it is released."""
    vip_weekdays: tuple[Weekday, ...]
    """The player's own weekly VIP days at the first grant. They are public, so a release leaves them."""
    granted_on: date | None = None
    """The day on which it was first granted or held. Older awards do not have it."""
    released_on: date | None = None
    """When an operator released the prize, if it was held."""
    disqualified: bool = False
    """It was voided after the weekend, perhaps after it had been paid."""

    @property
    def metal(self) -> Metal | None:
        return METALS.get(self.place)

    @property
    def tier(self) -> Tier:
        """The place's row of the prize table, with the amounts that were really won."""
        prize = self.prize
        return next(tier for tier in PRIZE_TABLE if self.place <= tier.last_place)._replace(
            bars=prize.bars,
            coins=prize.coins,
            vip_days=len(prize.vip_dates),
            coffee_count=prize.coffee.count,
            coffee_kind=prize.coffee.kind,
        )


def award_key(season: int, player_id: str) -> Key:
    return Key(f"AWARDS#{player_id}", f"SEASON#{season:06}")


def load_award(system: System, season: int, player_id: str) -> Award | None:
    return system.store.load(award_key(season, player_id), Award)


def awards_of(
    system: System, season: int, player_ids: Iterable[str], *, cached: bool = False
) -> dict[str, Award]:
    items = system.store.get_many((award_key(season, id_) for id_ in player_ids), cached=cached)
    awards = (parse(Award, item) for item in items.values())
    return {award.player_id: award for award in awards}


def all_awards_of(system: System, player_id: str) -> list[Award]:
    """Return the latest first."""
    return [parse(Award, item) for item in system.store.query(award_key(0, player_id).pk)][::-1]
