from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.shuffles import shuffle_deal, shuffle_game
from chalicelib.whist.bots import good_bot
from chalicelib.whist.bots.bidding import bids_worth_making, possible_tricks
from chalicelib.whist.bots.good_bot import good_move
from chalicelib.whist.bots.guessing import card_worths, guessed_hands
from chalicelib.whist.bots.masks import masks_for
from chalicelib.whist.bots.playout import Playout
from chalicelib.whist.bots.quick_bot import quick_move
from chalicelib.whist.cards import Dealt, deck
from chalicelib.whist.game import Game
from tests.support.games import after, dealt, positions, seats, seeds

sizes = st.integers(2, 8)


def views(players, size, rng):
    """The mover's view in each position of a deal played at random, whose first bidder is seat 1."""
    deals = [shuffle_deal(players, 2, rng), shuffle_deal(players, size, rng)]
    return [(game, game.view(game.turn)) for game in positions(deals, rng) if len(game.finished) == 1]


@settings(max_examples=25)
@given(seats, sizes, seeds)
def test_both_bots_move_legally_however_wildly_the_deal_has_gone(players, size, seed):
    rng = Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(good_bot, "PLAYOUTS", 10)
        for _, view in views(players, size, rng):
            assert quick_move(view) in view.legal
            assert good_move(view, rng) in view.legal


def test_the_same_seed_gives_the_same_move():
    for _, view in views(4, 5, Random(1))[:8]:
        assert good_move(view, Random(2)) == good_move(view, Random(2))


def test_the_budget_is_counted_in_playouts(monkeypatch):
    real, playouts = Playout.needs_at_end, []
    monkeypatch.setattr(Playout, "needs_at_end", lambda *given: playouts.append(1) or real(*given))
    good_move(Game.start([shuffle_deal(4, 8, Random(3))]).view(0), Random(3))
    assert 0.9 * good_bot.PLAYOUTS < len(playouts) <= good_bot.PLAYOUTS


@settings(max_examples=10)
@given(seats, sizes, seeds)
def test_a_guess_fits_all_that_the_seat_has_seen(players, size, seed):
    rng = Random(seed)
    _, view = views(players, size, rng)[-2 * players]
    masks = masks_for(players, view.trump)
    played = [[move for seat, move, _ in view.moves[players:] if seat == own] for own in range(players)]
    # Seat 1 bids first in the real deal, and seat 0 in the replay.
    order = [*range(1, players), 0]
    for guess in islice(guessed_hands(view, masks, card_worths(view, masks), rng), 20, 25):
        hands = [[card for card, bit in masks.bit.items() if bit & hand] for hand in guess]
        assert set(hands[view.seat]) == set(view.hand)
        whole = [hands[seat] + played[seat] for seat in order]
        assert len({view.turn_up, *(card for hand in whole for card in hand)}) == players * size + 1
        replay = Game.start([dealt(*map(" ".join, whole), turn_up=view.turn_up)])
        for _, move, _ in view.moves:
            replay = replay.play(move)


@settings(max_examples=30)
@given(seats, sizes, seeds)
def test_a_playout_gives_each_trick_to_whom_the_rules_do(players, size, seed):
    rng = Random(seed)
    *_, game = positions([shuffle_deal(players, size, rng)], rng)
    (deal,) = game.finished
    masks = masks_for(players, game.view(None).trump)
    cards = [masks.bit[move] for _, move, _ in deal.moves[players:]]
    needs = Playout(masks, masks.deck, players).needs_at_end(
        list(map(masks.of, deal.hands)), [0] * players, 0, cards
    )
    assert needs == [-tricks for tricks in deal.tricks]


@pytest.mark.parametrize("bot", [quick_move, lambda view: good_move(view, Random(4))], ids=["quick", "good"])
def test_a_bot_bids_its_sure_tricks_and_plays_for_its_contract(bot):
    assert bot(Game.start([dealt("AH KH", "7S 8S", "7C 8C", "7D 8D", turn_up="7H")]).view(0)) == 2
    game = Game.start([dealt("QS 9C", "8S 8C", "9S 7C", "AS 7S", turn_up="7H")])
    assert bot(after(game, "1 0 0 0 QS 8S 9S").view(3)) == "7S"
    assert bot(after(game, "0 0 0 1 QS 8S 9S").view(3)) == "AS"


@pytest.mark.parametrize("bot", [quick_move, lambda view: good_move(view, Random(5))], ids=["quick", "good"])
def test_a_bot_beats_random_players(bot):
    rng = Random(5)
    game = Game.start(shuffle_game(4, rng)[:12])
    while not game.over:
        game = game.play(bot(game.view(0)) if game.turn == 0 else rng.choice(game.legal))
    assert game.totals[0] > max(game.totals[1:])


def to_bid(hand, turn_up, earlier):
    """The view of a hand at a table of four, after these bids."""
    hand, seat = tuple(hand.split()), len(earlier.split())
    rest = iter(card for card in deck(4) if card not in (*hand, turn_up))
    hands = tuple(hand if each == seat else tuple(islice(rest, len(hand))) for each in range(4))
    return after(Game.start([Dealt(hands, turn_up)]), earlier).view(seat)


@pytest.mark.parametrize(
    ("hand", "turn_up", "earlier", "bids"),
    [
        ("7S AH 8C TD 8D", "KH", "1 2 1", (2, 3, 4, 5)),
        ("KH 7S 7C", "AH", "1 1 0", (2, 3)),  # The ace is out of play.
        ("KH QH 7C", "7H", "1 1 0", (2, 3)),  # The ace can take only one of them.
        ("AH KH", "7H", "0 0 0", (0, 1)),  # Every legal bid is hopeless.
        ("AS KS QS JS AH KH QH JH", None, "", (8,)),
        ("AS KS QS JS TS 9S 8S 7S", None, "1", (0,)),  # Nobody can lead a spade.
        ("AS 7S AH 7H AC 7C AD 7D", None, "3 2 2", (2, 3, 4, 5, 6, 7, 8)),
    ],
)
def test_neither_bot_makes_a_hopeless_bid_while_it_has_another(hand, turn_up, earlier, bids):
    view = to_bid(hand, turn_up, earlier)
    assert bids_worth_making(view) == bids
    assert {quick_move(view), *(good_move(view, Random(seed)) for seed in range(3))} <= set(bids)


def test_barred_from_one_with_the_ace_of_trumps_a_bot_bids_two():
    view = to_bid("7S AH 8C TD 8D", "KH", "1 2 1")
    assert {quick_move(view), *(good_move(view, Random(seed)) for seed in range(30))} == {2}


@settings(max_examples=200)
@given(seats, sizes, seeds)
def test_no_number_of_tricks_that_a_hand_takes_was_ruled_out(players, size, seed):
    rng = Random(seed)
    first, *_, last = positions([shuffle_deal(players, size, rng)], rng)
    for seat, tricks in enumerate(last.finished[0].tricks):
        assert tricks in possible_tricks(first.view(seat))
