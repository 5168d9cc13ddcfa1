from collections import Counter
from random import Random

import pytest

from chalicelib.whist.cards import deck, in_order
from chalicelib.whist.shuffle import commitment_to, derive_deal
from tests.support.shuffle_vectors import VECTORS

SECRET = bytes.fromhex(VECTORS["secret"])


@pytest.mark.parametrize("vector", VECTORS["deals"], ids=lambda vector: vector["text"])
def test_the_documented_vectors_are_met(vector):
    table_id, number, cuts, moves = vector["text"].split("|")
    hands = tuple(in_order(hand.split()) for hand in vector["hands"])
    dealt = derive_deal(SECRET, table_id, int(number), cuts.split(","), moves.split(","), len(hands[0]))
    assert dealt == (hands, vector["turn_up"])
    assert commitment_to(SECRET) == VECTORS["commitment"]


@pytest.mark.parametrize("varied", ["secret", "cut"])
@pytest.mark.parametrize("players", [4, 5, 6])
def test_each_card_is_equally_likely_at_each_seat_and_turned_up(players, varied):
    rng, size, deals, seen = Random(1), 5, 2000, Counter()
    for _ in range(deals):
        secret, cut = (rng.randbytes(32), "") if varied == "secret" else (SECRET, rng.randbytes(4).hex())
        hands, turn_up = derive_deal(secret, "t", 1, [cut] + [""] * (players - 1), [], size)
        seen.update((place, card) for place, cards in enumerate([*hands, [turn_up]]) for card in cards)
    cards, errors = deck(players), []
    for place, share in enumerate([size / len(cards)] * players + [1 / len(cards)]):
        spread = (deals * share * (1 - share)) ** 0.5
        errors += [(seen[place, card] - deals * share) / spread for card in cards]
    # In standard deviations: no one count is far out, and together they are as far out as chance gives.
    assert max(map(abs, errors)) < 4.5
    assert 0.7 < sum(error**2 for error in errors) / len(errors) < 1.3
