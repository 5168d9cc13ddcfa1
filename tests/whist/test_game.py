from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.shuffles import shuffle_deal, shuffle_game
from chalicelib.whist.cards import DEAL_SIZES, deck
from chalicelib.whist.deal import IllegalMove
from chalicelib.whist.game import Game
from tests.support.games import after, dealt, positions, seats, seeds

HEARTS = dealt("AS 7C", "KS 8C", "7H 9C", "AD KD", turn_up="9H")
# Seat 0 takes both tricks, and seat 1 never has a choice.
ACES = dealt("AS AC", "7S 7C", "8S 8C", "9S 9C", turn_up="7H")


def test_a_game_is_thirty_deals_with_no_one_card_deal():
    assert "".join(map(str, DEAL_SIZES)) == "888888765432888888234567888888"


@pytest.mark.parametrize(("players", "ranks"), [(4, "AKQJT987"), (5, "AKQJT98765"), (6, "AKQJT9876543")])
def test_the_deck_is_the_highest_eight_cards_per_player(players, ranks):
    assert sorted(deck(players)) == sorted(rank + suit for rank in ranks for suit in "CDHS")


@pytest.mark.parametrize("players", [0, 3, 7])
def test_only_four_to_six_can_play(players):
    with pytest.raises(ValueError, match="4, 5 or 6"):
        shuffle_game(players, Random(0))


@settings(max_examples=15)
@given(seats, seeds)
def test_no_card_is_dealt_twice_and_only_short_deals_turn_one_up(players, seed):
    deals = shuffle_game(players, Random(seed))
    assert deals == shuffle_game(players, Random(seed))
    for size, (hands, turn_up) in zip(DEAL_SIZES, deals, strict=True):
        cards = [card for hand in hands for card in hand] + [turn_up] * (size < 8)
        assert [len(hand) for hand in hands] == [size] * players
        assert (turn_up is None) == (size == 8)
        assert len(set(cards) & set(deck(players))) == len(cards)


@settings(max_examples=15)
@given(seats, seeds)
def test_any_legal_game_ends_with_every_card_played_and_every_trick_scored(players, seed):
    rng = Random(seed)
    *_, game = positions(shuffle_game(players, rng), rng)
    assert game.over
    assert sum(len(deal.moves) for deal in game.finished) == 228 * players
    assert game.totals == tuple(map(sum, zip(*(deal.scores for deal in game.finished), strict=True)))
    for number, (size, deal) in enumerate(zip(DEAL_SIZES, game.finished, strict=True)):
        assert deal.moves[0].seat == deal.moves[players].seat == number % players
        assert sum(deal.tricks) == size != sum(deal.bids)
        for seat, hand in enumerate(deal.hands):
            bid, *cards = (played.move for played in deal.moves if played.seat == seat)
            assert sorted(cards) == sorted(hand)
            miss = abs(bid - deal.tricks[seat])
            assert deal.scores[seat] == (-miss if miss else 5 + bid)


@settings(max_examples=20)
@given(seats, st.integers(2, 8), seeds)
def test_exactly_the_legal_moves_are_taken(players, size, seed):
    rng = Random(seed)
    for game in positions([shuffle_deal(players, size, rng)], rng):
        for move in {*deck(players), *range(-1, 10)} - set(game.legal):
            with pytest.raises(IllegalMove):
                game.play(move)
        assert all(game.play(move) != game for move in game.legal)


@pytest.mark.parametrize(
    ("moves", "move", "code"),
    [
        ("", "AS", "must_bid"),
        ("", True, "must_bid"),
        ("", 1.0, "must_bid"),
        ("", None, "must_bid"),
        ("", 3, "bid_out_of_range"),
        ("", -1, "bid_out_of_range"),
        ("1 0 0", 1, "bid_sum"),
        ("1 0 0 0", 1, "must_play_card"),
        ("1 0 0 0", ["AS"], "must_play_card"),
        ("1 0 0 0", "KS", "card_not_held"),
        ("1 0 0 0 AS", "8C", "must_follow_suit"),
        ("1 0 0 0 AS KS", "9C", "must_trump"),
        ("1 0 0 0 AS KS 7H AD 9C KD 7C 8C", "AS", "game_over"),
    ],
)
def test_a_refusal_says_why(moves, move, code):
    with pytest.raises(IllegalMove) as refusal:
        after(Game.start([HEARTS]), moves).play(move)
    assert refusal.value.code == code


def test_the_last_bidder_is_free_once_the_bids_are_over_the_tricks():
    assert after(Game.start([HEARTS]), "2 1 0").legal == (0, 1, 2)


def test_the_lowest_trump_beats_an_ace_and_leads_next():
    game = after(Game.start([HEARTS]), "1 0 0 0 AS KS 7H AD")
    assert (game.turn, game.view(None).tricks) == (2, (0, 0, 1, 0))


def test_nobody_has_to_overtake():
    game = Game.start([dealt("AS 7C", "TH 9C", "7H AH", "AD KD", turn_up="9H")])
    assert after(game, "1 0 0 0 AS TH").legal == ("7H", "AH")


def test_with_no_trump_only_the_suit_led_can_win():
    game = Game.start([dealt("7S 7C", "AH KH", "AC KC", "AD KD")])
    assert after(game, "1 0 0 0 7S AH AC AD").turn == 0


@pytest.mark.parametrize(
    ("moves", "marks", "scores", "contracts"),
    [
        ("2 0 1 0 AS 7S 8S 9S AC 7C 8C 9C", "....", (7, 5, -1, 5), (1, 1, 0, 1)),
        ("2 0* 1* 0 AS 7S 8S 9S AC 7C 8C 9C", ".xx.", (7, 0, -1, 5), (1, 0, 0, 1)),
        ("2 0 1 0 AS* 7S 8S 9S AC 7C 8C 9C", "x...", (0, 5, -1, 5), (0, 1, 0, 1)),
        ("2 0 1 0 AS 7S* 8S* 9S* AC* 7C* 8C* 9C*", "....", (7, 5, -1, 5), (1, 1, 0, 1)),
    ],
    ids=["nothing", "bids", "a choice of cards", "forced cards"],
)
def test_a_deal_is_server_played_only_if_the_server_chose(moves, marks, scores, contracts):
    game = after(Game.start([ACES]), moves)
    assert game.finished[0].server_played == tuple(mark == "x" for mark in marks)
    assert (game.totals, game.contracts_made) == (scores, contracts)


def test_no_deal_of_a_bot_is_server_played():
    game = after(Game.start([ACES], bots=[0]), "2* 0* 1 0 AS* 7S 8S 9S AC* 7C 8C 9C")
    assert game.finished[0].server_played == (False, True, False, False)
    assert game.totals == (7, 0, -1, 5)


@settings(max_examples=10)
@given(seats, seeds, st.booleans())
def test_timing_out_never_adds_to_a_score_or_a_tie_break(players, seed, streak_bonuses):
    rng = Random(seed)
    *_, game = positions(shuffle_game(players, rng), rng, by_server=0.1, streak_bonuses=streak_bonuses)
    for seat in range(players):
        assert all(deal.scores[seat] <= 0 for deal in game.finished if deal.server_played[seat])
        assert game.contracts_made[seat] == sum(deal.scores[seat] > 0 for deal in game.finished)


def streak_scores(story, **options):
    """Seat 0 never takes a trick. In each deal it makes (m) or fails (f), in capitals through the server."""
    game = Game.start([dealt("7S 8S", "AS KS", "QS JS", "TS 9S")] * len(story), **options)
    for letter in story:
        played = len(game.finished)
        while len(game.finished) == played:
            if game.view(None).bidding:
                bid = int(letter in "fF") if game.turn == 0 else 2
                game = game.play(bid, by_server=game.turn == 0 and letter.isupper())
            else:
                game = game.play(game.legal[0])
    return [deal.scores[0] for deal in game.finished]


@pytest.mark.parametrize(
    ("story", "scores"),
    [
        ("mmmmmmmmmm", [5, 5, 5, 5, 15, 5, 5, 5, 5, 15]),
        ("ffFfff", [-1, -1, -1, -1, -11, -1]),
        ("mmmmfmmmmm", [5, 5, 5, 5, -1, 5, 5, 5, 5, 15]),
        ("mmmmMm", [5, 5, 5, 5, 0, 5]),
        ("ffffMf", [-1, -1, -1, -1, 0, -1]),
    ],
)
def test_five_running_make_a_streak_unless_the_server_makes_one(story, scores):
    assert streak_scores(story, streak_bonuses=True) == scores


def test_streak_bonuses_are_off_by_default():
    assert streak_scores("mmmmmfffff") == [5] * 5 + [-1] * 5
