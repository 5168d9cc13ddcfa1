"""Replays one recorded table through the card game itself, and derives its hands from its shuffle."""

from collections import Counter
from collections.abc import Sequence

from chalicelib.core.errors import BadInput
from chalicelib.tournament.finals.roster.model import Entrant
from chalicelib.tournament.finals.weekend.order_and_cut import table_places
from chalicelib.tournament.record.faults import require, same, show, within
from chalicelib.tournament.record.models import GivenUpTable, RecordedDeal, RecordedTable, trick_winners
from chalicelib.whist.cards import DEAL_SIZES, TABLE_SIZES, Dealt, deck, in_order
from chalicelib.whist.deal import IllegalMove, Move
from chalicelib.whist.game import Game
from chalicelib.whist.shuffle import commitment_to, derive_deal

Sizes = Sequence[int] | None
"""How many cards a player gets in each deal. None means the full game."""


def replay(
    table: RecordedTable, entrants: Sequence[Entrant], streak_bonuses: bool, sizes: Sizes = None
) -> None:
    same("the number of deals", len(table.deals), len(sizes or DEAL_SIZES))
    require(not table.shuffle or table.shuffle.secret, "its shuffle's secret is missing.")
    game = _replayed(table, entrants, streak_bonuses, sizes)
    same("places", table.places, table_places(entrants, table.seats, game.totals, game.contracts_made))
    _check_shuffle(table, entrants)


def replay_given_up(
    table: GivenUpTable, entrants: Sequence[Entrant], streak_bonuses: bool, sizes: Sizes = None
) -> None:
    require(len(table.deals) <= len(sizes or DEAL_SIZES), "it has more deals than a game.")
    if table.deals:
        require(len(table.seats) in TABLE_SIZES, f"no table has {len(table.seats)} seats.")
        _replayed(table, entrants, streak_bonuses, sizes)
    _check_shuffle(table, entrants)


def _replayed(
    table: RecordedTable | GivenUpTable, entrants: Sequence[Entrant], streak_bonuses: bool, sizes: Sizes
) -> Game:
    """Check the hands of every deal before any play, because a `Game` is made from all its deals."""
    for number, deal in enumerate(table.deals, 1):
        with within(f"deal {number}"):
            _check_dealing(deal, (sizes or DEAL_SIZES)[number - 1], len(table.seats))
    game = Game.start(
        [Dealt(deal.hands, deal.turn_up) for deal in table.deals],
        streak_bonuses=streak_bonuses,
        bots=_bots(table, entrants),
    )
    for number, deal in enumerate(table.deals, 1):
        with within(f"deal {number}"):
            game = _play(game, deal)
    return game


def _check_shuffle(table: RecordedTable | GivenUpTable, entrants: Sequence[Entrant]) -> None:
    if not (table.shuffle and table.shuffle.secret):
        return
    secret, cuts = bytes.fromhex(table.shuffle.secret), table.shuffle.cuts
    require(commitment_to(secret) == table.shuffle.commitment, "the secret does not match the commitment.")
    same("the number of cuts", len(cuts), len(table.seats))
    require(not any(cuts[seat] for seat in _bots(table, entrants)), "a bot does not cut.")
    moves: list[Move] = []
    for number, deal in enumerate(table.deals, 1):
        hands, turn_up = derive_deal(secret, table.id, number, cuts, moves, len(deal.hands[0]))
        with within(f"deal {number}: by the shuffle"):
            for seat, hand in enumerate(hands):
                same(f"seat {seat}'s hand", in_order(deal.hands[seat]), hand)
            same("turn_up", deal.turn_up, turn_up)
        moves += (made.move for made in deal.moves)


def _bots(table: RecordedTable | GivenUpTable, entrants: Sequence[Entrant]) -> list[int]:
    bots = {entrant.player_id for entrant in entrants if entrant.bot}
    return [seat for seat, player in enumerate(table.seats) if player in bots]


def _check_dealing(deal: RecordedDeal, size: int, players: int) -> None:
    same("the hands' sizes", [len(hand) for hand in deal.hands], [size] * players)
    cards, whole = [card for hand in deal.hands for card in hand], deck(players)
    if len(cards) == len(whole):
        require(deal.turn_up is None, "an eight-card deal leaves no card to turn up.")
    else:
        require(deal.turn_up is not None, "a card must be turned up for trump.")
        cards.append(str(deal.turn_up))
    for card in Counter(cards) - Counter(whole):
        fault = "is dealt twice" if card in whole else f"is not in the deck for {players} players"
        raise BadInput("wrong_record", f"{show(card)} {fault}.")


def _play(game: Game, deal: RecordedDeal) -> Game:
    same("the number of moves", len(deal.moves), len(deal.hands) * (len(deal.hands[0]) + 1))
    for number, made in enumerate(deal.moves, 1):
        same(f"move {number}: the seat to move", made.seat, game.turn)
        try:
            game = game.play(made.move, made.by_server)
        except IllegalMove as why:
            fault = f"move {number}: seat {made.seat} may not play {show(made.move)}. {why.message}"
            raise BadInput("wrong_record", fault) from None
    finished = game.finished[-1]
    same("trick_winners", deal.trick_winners, trick_winners(finished))
    same("server_played", deal.server_played, finished.server_played)
    same("scores", deal.scores, finished.scores)
    return game
