"""Prizes in words, for the screens and the mail alike."""

from chalicelib.core.i18n.wording import Words
from chalicelib.core.prizes import METALS, Keepsake, Metal, Tier
from chalicelib.core.values import Value


class PrizeLabels(Value):
    """Each part of a prize, in words."""

    bars: str
    coins: str
    vip_days: str
    coffee: str
    keepsake: str


def prize_labels(tier: Tier, words: Words) -> PrizeLabels:
    ngettext = words.ngettext
    coffee = {
        "espresso": ngettext("%(num)s espresso", "%(num)s espressos", tier.coffee_count),
        "americano": ngettext("%(num)s americano", "%(num)s americanos", tier.coffee_count),
        "cappuccino": ngettext("%(num)s cappuccino", "%(num)s cappuccinos", tier.coffee_count),
    }
    return PrizeLabels(
        bars=ngettext("%(num)s gold bar", "%(num)s gold bars", tier.bars),
        coins=ngettext("%(num)s coin", "%(num)s coins", tier.coins, num=words.short_number(tier.coins)),
        vip_days=ngettext("%(num)s VIP day", "%(num)s VIP days", tier.vip_days),
        coffee=coffee[tier.coffee_kind],
        keepsake=keepsake_name(METALS.get(tier.first_place, tier.keepsake), words),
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
