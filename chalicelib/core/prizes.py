"""The prize table, and the dates on which a prize's VIP days fall."""

from collections.abc import Collection
from datetime import date, timedelta
from itertools import count, islice
from typing import Literal, NamedTuple, get_args

from chalicelib.core.events import Weekday
from chalicelib.core.settings import Rules
from chalicelib.core.values import Document

Metal = Literal["gold", "silver", "bronze"]
METALS: dict[int, Metal] = {1: "gold", 2: "silver", 3: "bronze"}

CoffeeKind = Literal["espresso", "americano", "cappuccino"]
Keepsake = Literal["anchor", "ship", "compass"]


class Coffee(Document):
    kind: CoffeeKind
    count: int


class Prize(Document):
    bars: int
    """Gold bars."""
    coins: int
    vip_dates: tuple[date, ...]
    """The days on which the player is a VIP."""
    coffee: Coffee
    keepsake: Keepsake


class Tier(NamedTuple):
    first_place: int
    last_place: int
    bars: int
    coins: int
    vip_days: int
    coffee_count: int
    coffee_kind: CoffeeKind
    keepsake: Keepsake

    @property
    def places(self) -> str:
        return "-".join(map(str, sorted({self.first_place, self.last_place})))


PRIZE_TABLE = (
    Tier(1, 1, 2000, 25_000_000, 7, 10, "espresso", "anchor"),
    Tier(2, 2, 1200, 15_000_000, 5, 6, "espresso", "anchor"),
    Tier(3, 3, 800, 10_000_000, 3, 4, "espresso", "anchor"),
    Tier(4, 6, 400, 5_000_000, 2, 3, "americano", "ship"),
    Tier(7, 8, 200, 2_000_000, 1, 2, "cappuccino", "compass"),
    Tier(9, 10, 150, 2_000_000, 1, 2, "cappuccino", "compass"),
    Tier(11, 18, 100, 2_000_000, 1, 2, "cappuccino", "compass"),
)


def tiers_under(rules: Rules) -> list[Tier]:
    """The published table, with the amounts that a season's rules change."""
    changed = {str(places): dict(amounts) for places, amounts in rules.prizes.items()}
    return [
        tier._replace(**{k: v for k, v in changed.get(tier.places, {}).items() if v and k in Tier._fields})
        for tier in PRIZE_TABLE
    ]


def tier_of(place: int, rules: Rules) -> Tier:
    return next(tier for tier in tiers_under(rules) if place <= tier.last_place)


def prize_for(
    place: int,
    vip_weekdays: Collection[Weekday],
    final_day: date,
    rules: Rules,
    granted_on: date,
) -> Prize:
    """VIP days run from the Monday after the final's day. If that Monday is over, they run from the next."""
    tier, monday = tier_of(place, rules), _monday_after(final_day)
    if granted_on > monday:
        monday = _monday_after(granted_on)
    days = (monday + timedelta(days=ahead) for ahead in count())
    free = (day for day in days if get_args(Weekday)[day.weekday()] not in vip_weekdays)
    return Prize(
        bars=tier.bars,
        coins=tier.coins,
        vip_dates=tuple(islice(free, tier.vip_days)),
        coffee=Coffee(kind=tier.coffee_kind, count=tier.coffee_count),
        keepsake=tier.keepsake,
    )


def _monday_after(day: date) -> date:
    return day + timedelta(days=7 - day.weekday())
