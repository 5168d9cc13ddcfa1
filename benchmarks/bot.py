"""The good bot's share of contracts in self-play, its score against other players, and its time a move."""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean, quantiles, stdev

from benchmarks.shuffles import shuffle_game
from chalicelib.whist.bots.good_bot import good_move
from chalicelib.whist.bots.quick_bot import quick_move
from chalicelib.whist.cards import TABLE_SIZES, Dealt
from chalicelib.whist.deal import Move
from chalicelib.whist.game import FinishedDeal, Game, View

Player = Callable[[View, Random], Move]
OTHERS: dict[str, Player] = {
    "random": lambda view, rng: rng.choice(view.legal),
    "simple": lambda view, rng: quick_move(view),
}


def play(deals: Sequence[Dealt], players: Sequence[Player], seed: str) -> tuple[FinishedDeal, ...]:
    game, rngs = Game.start(deals), [Random(f"{seed} {seat}") for seat in range(len(players))]
    while not game.over:
        game = game.play(players[game.turn](game.view(game.turn), rngs[game.turn]))
    return game.finished


def interval(by_deal: Sequence[float], scale: float) -> str:
    """The mean and its 95% interval. Deals are independent of each other; a deal's seats are not."""
    return f"{scale * fmean(by_deal):.1f} ± {scale * 1.96 * stdev(by_deal) / len(by_deal) ** 0.5:.1f}"


def self_play(games: Sequence[Sequence[Dealt]], seats: int, player: Player) -> str:
    deals = [deal for n, game in enumerate(games) for deal in play(game, [player] * seats, f"self {n}")]
    return interval([fmean(score > 0 for score in deal.scores) for deal in deals], 100) + "%"


def against(games: Sequence[Sequence[Dealt]], seats: int, other: Player) -> str:
    """One seat's points a game: played by the good bot, and by one more of the others with the same cards."""
    ours: list[int] = []
    theirs: list[int] = []
    for n, game in enumerate(games):
        seat, table = n % seats, [other] * seats
        theirs += [deal.scores[seat] for deal in play(game, table, f"against {n}")]
        table[seat] = good_move
        ours += [deal.scores[seat] for deal in play(game, table, f"against {n}")]
    gains = [a - b for a, b in zip(ours, theirs, strict=True)]
    return f"{interval(ours, 30)} against {interval(theirs, 30)}, a gain of {interval(gains, 30)}"


def timed(milliseconds: list[float]) -> Player:
    def player(view: View, rng: Random) -> Move:
        started = time.process_time()
        move = good_move(view, rng)
        if len(view.legal) > 1:
            milliseconds.append(1000 * (time.process_time() - started))
        return move

    return player


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5, help="of 30 deals, at each table size")
    parser.add_argument("--seats", type=int, nargs="+", choices=TABLE_SIZES, default=TABLE_SIZES)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for seats in options.seats:
        games = [shuffle_game(seats, Random(f"{options.seed} {seats} {n}")) for n in range(options.games)]
        times: list[float] = []
        print(f"{seats} seats, {30 * options.games} deals")
        print(f"  contracts made in self-play: {self_play(games, seats, timed(times))}")
        print(f"  the same for the simple player: {self_play(games, seats, OTHERS['simple'])}")
        p99 = quantiles(times, n=100)[-1]
        print(f"  CPU ms a move with a choice: mean {fmean(times):.0f}, p99 {p99:.0f}, most {max(times):.0f}")
        for name, other in OTHERS.items():
            print(f"  points a game among {name} players: {against(games, seats, other)}", flush=True)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
