"""The letter that tells a finalist their place and their prize."""

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.news.letter import Fact, Letter
from chalicelib.tournament.finals.situation import Situation


def result(situation: Situation, words: Words) -> Letter:
    award, weekend = situation.award, situation.weekend
    assert award
    opening = [words.gettext("You finished the Masters finals in place %(place)s of 18.", place=award.place)]
    if weekend and weekend.ending == "abandoned":
        opening.append(
            words.gettext("The finals were stopped early, so the places follow the order at that point.")
        )
    if award.state != "awarded":
        held = words.gettext("Your prize is held while your account is checked for fair play.")
        voided = words.gettext("Your prize was withdrawn after a fair-play review.")
        opening.append(held if award.state == "held" else voided)
        return Letter(
            words.gettext("Your Masters result"), words.gettext("Thank you for playing"), tuple(opening)
        )
    if award.released_on:
        opening.append(words.gettext("The fair-play check is over, and your prize is released."))
    headings = {
        1: words.gettext("You won the Masters!"),
        2: words.gettext("Silver is yours!"),
        3: words.gettext("Bronze is yours!"),
    }
    return Letter(
        subject=words.gettext("Your Masters result and prize"),
        heading=headings.get(award.place, words.gettext("Well played!")),
        opening=tuple(opening),
        facts=_prize(award, words),
        closing=(words.gettext("The prize comes to your account in the game. You need not claim it."),),
    )


def _prize(award: Award, words: Words) -> tuple[Fact, ...]:
    prize, cups = award.prize, award.prize.coffee.count
    coffee = {
        "espresso": words.ngettext("%(num)s espresso", "%(num)s espressos", cups),
        "americano": words.ngettext("%(num)s americano", "%(num)s americanos", cups),
        "cappuccino": words.ngettext("%(num)s cappuccino", "%(num)s cappuccinos", cups),
    }
    keepsakes = {
        "gold": words.gettext("A gold anchor"),
        "silver": words.gettext("A silver anchor"),
        "bronze": words.gettext("A bronze anchor"),
        "ship": words.gettext("A ship"),
        "compass": words.gettext("A compass"),
    }
    goods = (
        words.ngettext("%(num)s gold bar", "%(num)s gold bars", prize.bars),
        words.gettext("%(amount)s coins", amount=words.short_number(prize.coins)),
        coffee[prize.coffee.kind],
    )
    vip_days = words.listing([words.day(day, weekday=False).replace(" ", "\xa0") for day in prize.vip_dates])
    return (
        Fact(words.gettext("Your prize"), goods),
        Fact(words.ngettext("%(num)s VIP day", "%(num)s VIP days", len(prize.vip_dates)), (vip_days,)),
        Fact(words.gettext("On your profile card, for good"), (keepsakes[award.metal or prize.keepsake],)),
    )
