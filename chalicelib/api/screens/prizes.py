"""Prizes in words: the prize table, and what one finalist won."""

from datetime import date

from chalicelib.api.screens.reader import Screen
from chalicelib.core.i18n.wording import Words
from chalicelib.core.prize_labels import PrizeLabels, prize_labels
from chalicelib.core.prizes import Coffee, Keepsake, Tier, tiers_under
from chalicelib.core.settings import Rules
from chalicelib.core.values import Value
from chalicelib.tournament.finals.awards import Award, PrizeState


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
    return PrizeWon(
        place=award.place,
        prize=_row(award.tier, words),
        prize_state=award.state,
        vip_dates=list(award.prize.vip_dates) if award.state == "awarded" else [],
    )


def _row(tier: Tier, words: Words) -> PrizeRow:
    return PrizeRow(
        first_place=tier.first_place,
        last_place=tier.last_place,
        places=tier.places.replace("-", "–"),
        bars=tier.bars,
        coins=tier.coins,
        coins_short=words.short_number(tier.coins),
        vip_days=tier.vip_days,
        coffee=Coffee(kind=tier.coffee_kind, count=tier.coffee_count),
        keepsake=tier.keepsake,
        labels=prize_labels(tier, words),
    )
