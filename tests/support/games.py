from hypothesis import strategies as st

from chalicelib.whist.cards import Dealt
from chalicelib.whist.game import Game

seats = st.integers(4, 6)
seeds = st.integers(0, 2**32)


def dealt(*hands, turn_up=None):
    return Dealt(tuple(tuple(hand.split()) for hand in hands), turn_up)


def after(game, moves):
    """Moves as words; a star marks one that the server made."""
    for word in moves.split():
        move = word.rstrip("*")
        game = game.play(int(move) if move.isdigit() else move, by_server=word.endswith("*"))
    return game


def positions(deals, rng, by_server=0.0, **options):
    """Every position of a game of random legal moves, the end included."""
    game = Game.start(deals, **options)
    while not game.over:
        yield game
        game = game.play(rng.choice(game.legal), by_server=rng.random() < by_server)
    yield game
