from hypothesis import strategies as st

from chalicelib.whist.game import Game

seats = st.integers(4, 6)
seeds = st.integers(0, 2**32)


def positions(deals, rng, by_server=0.0, **options):
    """Every position of a game of random legal moves, the end included."""
    game = Game.start(deals, **options)
    while not game.over:
        yield game
        game = game.play(rng.choice(game.legal), by_server=rng.random() < by_server)
    yield game
