"""Prizes in words: the prize table, and what one finalist won."""

from datetime import date

from chalicelib.api.screens.reader import Screen
from chalicelib.core.i18n.wording import Words
from chalicelib.core.prizes import (
    METALS,
    PRIZE_TABLE,
    Coffee,
    Keepsake,
    Metal,
    Tier,
    tiers_under,
)
from chalicelib.core.settings import Rules
from chalicelib.core.values import Value
from chalicelib.tournament.finals.awards import Award, PrizeState


class PrizeLabels(Value):
    """Each part of a prize, in words."""

    bars: str
    coins: str
    vip_days: str
    coffee: str
    keepsake: str


class PrizeRow(Value):
    first_place: int
    last_place: int
    places: str
    """`1`, or a range such as `4–6`."""
    bars: int
    coins: int
    coins_short: str
    """25,000,000 is `25M`, `25 mil.`, `25 млн` and `2.5 কো`."""
    vip_days: int
    coffee: Coffee
    keepsake: Keepsake
    labels: PrizeLabels


class PrizeTable(Screen):
    prizes: list[PrizeRow]
    notes: list[str]


class PrizeWon(Value):
    place: int
    prize: PrizeRow
    prize_state: PrizeState
    vip_dates: list[date]
    """It is empty while the prize is held, because releasing it sets new dates."""


def prize_table(words: Words, rules: Rules) -> PrizeTable:
    _ = words.gettext
    return PrizeTable(
        language=words.language,
        prizes=[_row(tier, words) for tier in tiers_under(rules)],
        notes=[
            _("Prizes are in-game only, and entry is free. Every player among the 18 wins something."),
            _("VIP days start on the Monday after the final, and skip your own two weekly VIP days."),
            _(
                "The podium wear their anchors until the next Masters. "
                "Keepsakes stay on the profile for good."
            ),
        ],
    )


def prize_won(award: Award, words: Words) -> PrizeWon:
    prize = award.prize
    as_won = next(tier for tier in PRIZE_TABLE if award.place <= tier.last_place)._replace(
        bars=prize.bars,
        coins=prize.coins,
        vip_days=len(prize.vip_dates),
        coffee_count=prize.coffee.count,
        coffee_kind=prize.coffee.kind,
    )
    return PrizeWon(
        place=award.place,
        prize=_row(as_won, words),
        prize_state=award.state,
        vip_dates=list(award.prize.vip_dates) if award.state == "awarded" else [],
    )


def keepsake_name(kind: Keepsake | Metal, words: Words) -> str:
    """An anchor is named by its metal."""
    _ = words.gettext
    return {
        "gold": _("Gold anchor"),
        "silver": _("Silver anchor"),
        "bronze": _("Bronze anchor"),
        "ship": _("Ship"),
        "compass": _("Compass"),
    }[kind]


def _row(tier: Tier, words: Words) -> PrizeRow:
    ngettext, coins = words.ngettext, words.short_number(tier.coins)
    coffee = {
        "espresso": ngettext("%(num)s espresso", "%(num)s espressos", tier.coffee_count),
        "americano": ngettext("%(num)s americano", "%(num)s americanos", tier.coffee_count),
        "cappuccino": ngettext("%(num)s cappuccino", "%(num)s cappuccinos", tier.coffee_count),
    }
    return PrizeRow(
        first_place=tier.first_place,
        last_place=tier.last_place,
        places=tier.places.replace("-", "–"),
        bars=tier.bars,
        coins=tier.coins,
        coins_short=coins,
        vip_days=tier.vip_days,
        coffee=Coffee(kind=tier.coffee_kind, count=tier.coffee_count),
        keepsake=tier.keepsake,
        labels=PrizeLabels(
            bars=ngettext("%(num)s gold bar", "%(num)s gold bars", tier.bars),
            coins=ngettext("%(num)s coin", "%(num)s coins", tier.coins, num=coins),
            vip_days=ngettext("%(num)s VIP day", "%(num)s VIP days", tier.vip_days),
            coffee=coffee[tier.coffee_kind],
            keepsake=keepsake_name(METALS.get(tier.first_place, tier.keepsake), words),
        ),
    )
