from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.shuffles import shuffle_deal, shuffle_game
from chalicelib.whist.cards import Dealt, deck
from chalicelib.whist.deal import IllegalMove
from chalicelib.whist.game import Game
from tests.support.games import positions, seats, seeds


def with_two_swapped(dealt, one, other):
    swap = {one: other, other: one}
    return Dealt(tuple(tuple(swap.get(card, card) for card in hand) for hand in dealt.hands), dealt.turn_up)


@settings(max_examples=60)
@given(seats, st.integers(2, 8), seeds, st.none() | st.integers(0, 3))
def test_a_view_never_depends_on_cards_that_its_viewer_may_not_know(players, size, seed, viewer):
    rng = Random(seed)
    dealt = shuffle_deal(players, size, rng)
    known = (dealt.turn_up, *(() if viewer is None else dealt.hands[viewer]))
    hidden = rng.sample([card for card in deck(players) if card not in known], 2)
    other = Game.start([with_two_swapped(dealt, *hidden), shuffle_deal(players, 8, rng)])
    for game in positions([dealt, shuffle_deal(players, 8, rng)], rng, by_server=0.3):
        if game.finished:
            break
        if game.moves:
            try:
                other = other.play(game.moves[-1].move, game.moves[-1].by_server)
            except IllegalMove:
                break  # The moves themselves have told the two deals apart.
        assert game.view(viewer) == other.view(viewer)


def test_only_its_own_player_sees_a_mark_before_the_deal_is_over():
    game = Game.start(shuffle_game(4, Random(1))).play(0, by_server=True)
    assert [game.view(seat).server_played for seat in (0, 1, None)] == [True, False, False]


def test_a_spectator_has_no_hand_and_no_move_even_at_the_end():
    rng = Random(2)
    for game in positions(shuffle_game(4, rng)[:2], rng):
        assert game.view(None).hand == game.view(None).legal == ()
    assert (game.view(None).turn, game.view(None).deal) == (None, 2)


@pytest.mark.parametrize("seat", [-1, 4])
def test_a_seat_that_is_not_at_the_table_sees_nothing(seat):
    with pytest.raises(ValueError, match="no seat"):
        Game.start(shuffle_game(4, Random(3))).view(seat)


def test_a_logged_game_shows_no_card():
    assert repr(Game.start(shuffle_game(4, Random(4)))) == "<Game after 0 deals, totals (0, 0, 0, 0)>"
