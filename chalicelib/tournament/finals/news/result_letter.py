"""The letter that tells a finalist their place and their prize."""

from chalicelib.core.i18n.wording import Words
from chalicelib.core.prize_labels import prize_labels
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.headlines import headline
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
        opening.append(headline(situation, words).text)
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
    labels = prize_labels(award.tier, words)
    days = [words.day(day, weekday=False).replace(" ", "\xa0") for day in award.prize.vip_dates]
    return (
        Fact(words.gettext("Your prize"), (labels.bars, labels.coins, labels.coffee)),
        Fact(labels.vip_days, (words.listing(days),)),
        Fact(words.gettext("On your profile card, for good"), (labels.keepsake,)),
    )
