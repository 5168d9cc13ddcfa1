"""A whole game, deal after deal, and what each viewer may know of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chalicelib.whist.cards import Card, Dealt, Hand, face_down, in_order
from chalicelib.whist.deal import Deal, Move, Played, replaced
from chalicelib.whist.scoring import deal_score, streak_after


class FinishedDeal(NamedTuple):
    """All of it is public, since every card has been played. All but `turn_up` and `moves` is by seat."""

    hands: tuple[Hand, ...]
    turn_up: Card | None
    moves: tuple[Played, ...]
    server_played: tuple[bool, ...]
    scores: tuple[int, ...]
    """Streak bonuses included."""
    bids: tuple[int, ...]
    tricks: tuple[int, ...]


class View(NamedTuple):
    """What one seat knows, or with no seat a spectator. Once the game is over it shows the last deal."""

    seat: int | None
    hand: Hand
    legal: tuple[Move, ...]
    """Empty unless it is the viewer's turn."""
    server_played: bool
    """Whether the server played for the viewer in this deal. Another seat's mark would reveal its hand."""
    deal: int
    """From 1."""
    size: int
    turn_up: Card | None
    trump: str | None
    first_bidder: int
    turn: int | None
    bids: tuple[int | None, ...]
    tricks: tuple[int, ...]
    trick: tuple[Card, ...]
    """The cards on the table, the lead first."""
    moves: tuple[Played, ...]
    """This deal's, in order."""
    totals: tuple[int, ...]
    finished: tuple[FinishedDeal, ...]

    @property
    def players(self) -> int:
        return len(self.bids)

    @property
    def bidding(self) -> bool:
        return None in self.bids


class Setup(NamedTuple):
    deals: tuple[Dealt, ...]
    streak_bonuses: bool
    bots: frozenset[int]


class Scoreboard(NamedTuple):
    finished: tuple[FinishedDeal, ...]
    totals: tuple[int, ...]
    streaks: tuple[int, ...]


class Game(NamedTuple):
    setup: Setup
    board: Scoreboard
    deal: Deal
    moves: tuple[Played, ...]
    """This deal's, in order."""
    server_played: tuple[bool, ...]
    """This deal's marks, by seat."""

    @classmethod
    def start(
        cls, deals: Sequence[Dealt], *, streak_bonuses: bool = False, bots: Iterable[int] = ()
    ) -> "Game":
        """`bots` are the seats that bots fill: they are players, so no deal of theirs is server-played."""
        zeros = (0,) * len(deals[0].hands)
        return _next_deal(Setup(tuple(deals), streak_bonuses, frozenset(bots)), Scoreboard((), zeros, zeros))

    def __repr__(self) -> str:
        """It shows no cards, so that no log or traceback can show a hand."""
        return f"<Game after {len(self.finished)} deals, totals {self.totals}>"

    @property
    def turn(self) -> int:
        """The seat to move. It means nothing once the game is over."""
        return self.deal.turn

    @property
    def legal(self) -> tuple[Move, ...]:
        return self.deal.legal

    @property
    def over(self) -> bool:
        return not self.deal.legal

    @property
    def finished(self) -> tuple[FinishedDeal, ...]:
        return self.board.finished

    @property
    def totals(self) -> tuple[int, ...]:
        return self.board.totals

    @property
    def contracts_made(self) -> tuple[int, ...]:
        """By seat, in deals not played by the server: the tie-break between equal totals."""
        return tuple(
            sum(
                deal.bids[seat] == deal.tricks[seat] and not deal.server_played[seat]
                for deal in self.finished
            )
            for seat in range(len(self.totals))
        )

    def play(self, move: Move, by_server: bool = False) -> "Game":
        """The game after the seat whose turn it is makes this move, or IllegalMove."""
        setup, board, before, moves, marks = self
        seat = before.turn
        deal = before.play(move)
        if by_server and seat not in setup.bots and (isinstance(move, int) or len(before.legal) > 1):
            marks = replaced(marks, seat, True)
        game = Game(setup, board, deal, (*moves, Played(seat, move, by_server)), marks)
        return game if deal.legal else game._scored()

    @property
    def dealt(self) -> Dealt:
        """This deal's cards as they were dealt. Once the game is over, the last deal's."""
        return self.setup.deals[min(len(self.finished), len(self.setup.deals) - 1)]

    def with_cards(self, dealt: Dealt) -> "Game":
        """This deal, as far as it has gone, with these cards in place of those that were face down."""
        setup = self.setup._replace(deals=replaced(self.setup.deals, len(self.finished), dealt))
        game = _next_deal(setup, self.board)
        for _, move, by_server in self.moves:
            game = game.play(move, by_server)
        return game

    def play_face_down(self, move: Move, by_server: bool, turn_up: Card | None) -> "Game":
        """Like `play`, for a reader who sees no hand. A deal's first move brings its `turn_up`.

        The last card shows what the hands were, so a finished deal is the same for every reader.
        """
        game, deal, players = self, self.deal, len(self.totals)
        if turn_up:
            game = self.with_cards(face_down(players, len(deal.hands[0]), turn_up))
        elif sum(map(len, deal.hands)) == 1:
            cards = (*self.moves[players:], Played(deal.turn, move, by_server))
            hands = (in_order(str(c.move) for c in cards if c.seat == seat) for seat in range(players))
            game = self.with_cards(Dealt(tuple(hands), self.dealt.turn_up))
        elif isinstance(move, str):
            shown = replaced(deal.hands, deal.turn, (move, *deal.hands[deal.turn][1:]))
            game = self._replace(deal=deal._replace(hands=shown, legal=(move,)))
        return game.play(move, by_server)

    def view(self, seat: int | None) -> View:
        setup, board, deal, moves, marks = self
        if seat is not None and not 0 <= seat < len(marks):
            raise ValueError(f"This table has no seat {seat}.")
        number = min(len(board.finished), len(setup.deals) - 1)
        dealt = setup.deals[number]
        return View(
            seat,
            () if seat is None else deal.hands[seat],
            deal.legal if seat == deal.turn else (),
            seat is not None and marks[seat],
            number + 1,
            len(dealt.hands[0]),
            dealt.turn_up,
            deal.trump,
            number % len(marks),
            deal.turn if deal.legal else None,
            deal.bids,
            deal.tricks,
            deal.trick,
            moves,
            board.totals,
            board.finished,
        )

    def _scored(self) -> "Game":
        setup, (finished, totals, streaks), deal, moves, marks = self
        bids = tuple(bid for bid in deal.bids if bid is not None)
        scores = tuple(map(deal_score, bids, deal.tricks, marks))
        if setup.streak_bonuses:
            streaks, bonuses = zip(*map(streak_after, streaks, scores), strict=True)
            scores = _added(scores, bonuses)
        hands, turn_up = setup.deals[len(finished)]
        finished += (FinishedDeal(hands, turn_up, moves, marks, scores, bids, deal.tricks),)
        board = Scoreboard(finished, _added(totals, scores), streaks)
        return _next_deal(setup, board) if len(finished) < len(setup.deals) else self._replace(board=board)


def _next_deal(setup: Setup, board: Scoreboard) -> Game:
    number, players = len(board.finished), len(board.totals)
    return Game(setup, board, Deal.start(setup.deals[number], number % players), (), (False,) * players)


def _added(points: Sequence[int], more: Sequence[int]) -> tuple[int, ...]:
    return tuple(a + b for a, b in zip(points, more, strict=True))
