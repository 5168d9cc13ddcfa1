"""The card rules against an independent implementation, where the two games coincide."""

import sys
from random import Random

import pytest

from chalicelib.whist.cards import RANKS, Dealt
from chalicelib.whist.game import Game

if sys.platform == "win32":
    pytest.skip("OpenSpiel has no Windows build", allow_module_level=True)

import pyspiel

DEALS = 25


def our_card(action, players):
    """OpenSpiel's short decks are the lowest cards and ours the highest, so ranks match by order."""
    rank, suit = divmod(action, 4)
    return RANKS[2 * players - 1 - rank] + "CDSH"[suit]


def our_move(action, players):
    return our_card(action, players) if action < 8 * players else action - 8 * players


def dealt_by_openspiel(players, size, rng):
    state = pyspiel.load_game(
        "oh_hell",
        {
            "players": players,
            "num_cards_per_suit": 2 * players,
            "num_tricks_fixed": size,
            "off_bid_penalty": True,
        },
    ).new_initial_state()
    state.apply_action(size)
    state.apply_action(players - 1)  # The dealer, so that seat 0 bids first.
    cards = []
    while state.is_chance_node():
        action = rng.choice(state.legal_actions())
        state.apply_action(action)
        cards.append(our_card(action, players))
    *hands, turn_up = cards
    return state, Dealt(tuple(tuple(hands[seat::players]) for seat in range(players)), turn_up)


@pytest.mark.parametrize("size", range(2, 8))
@pytest.mark.parametrize("players", [4, 5, 6])
def test_turns_moves_and_scores_agree_with_oh_hell(players, size):
    rng = Random(f"{players} {size}")
    for _ in range(DEALS):
        state, dealt = dealt_by_openspiel(players, size, rng)
        game = Game.start([dealt])
        while not state.is_terminal():
            actions = {our_move(action, players): action for action in state.legal_actions()}
            expected, trick = set(actions), game.view(None).trick
            if trick and all(card[1] != trick[0][1] for card in actions):
                # Oh Hell has no duty to trump.
                expected = {card for card in actions if card[1] == dealt.turn_up[1]} or expected
            assert (game.turn, set(game.legal)) == (state.current_player(), expected)
            move = rng.choice(game.legal)
            state.apply_action(actions[move])
            game = game.play(move)
        assert game.over
        # It pays 10 for a made bid, where we pay 5.
        assert list(game.totals) == [score - 5 if score > 0 else score for score in state.returns()]
