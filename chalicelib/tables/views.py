"""A table as its viewers see it. Each view is built from what its viewer may know, and from nothing else."""

from datetime import datetime
from typing import Literal

from chalicelib.core.values import Value
from chalicelib.tables.clocks import server_move
from chalicelib.tables.entries import Seat
from chalicelib.tables.table import Presence, Table
from chalicelib.whist.cards import Card, winning
from chalicelib.whist.deal import Move, Played
from chalicelib.whist.game import View

Phase = Literal["waiting", "bidding", "playing", "paused", "over", "closed"]
Whereabouts = Literal["present", "away", "empty", "bot"]


class Turn(Value):
    number: int
    """Counts the game's moves from 1. A move names it."""
    seat: int
    deadline: datetime | None
    """When the server moves for the player. Null for a bot or an empty seat."""


class PlayedCard(Value):
    seat: int
    card: Card


class Trick(Value):
    cards: tuple[PlayedCard, ...]
    winner: int


class DealScore(Value):
    """One finished deal. The lists are by seat."""

    size: int
    bids: tuple[int, ...]
    tricks: tuple[int, ...]
    scores: tuple[int, ...]
    server_played: tuple[bool, ...]
    """Whether the server played this deal for the seat. Show a small bot if so."""


class TableView(Value):
    """What anyone may know. Seats count from 0, in order of play."""

    id: str
    season: int
    round: int
    seats: tuple[Seat, ...]
    presence: tuple[Whereabouts, ...]
    """By seat. `away`: not connected, and the seat is kept. `empty`: the server plays it."""
    phase: Phase
    """`closed`: given up by an operator."""
    waiting_until: datetime | None
    """While `waiting`, when play goes on without those who are away."""
    deal: int
    """From 1."""
    deals: int
    size: int
    """How many cards each player gets in this deal."""
    turn_up: Card | None
    trump: str | None
    first_bidder: int
    turn: Turn | None
    """Null unless `bidding` or `playing`."""
    bids: tuple[int | None, ...]
    tricks: tuple[int, ...]
    """Taken so far in this deal, by seat."""
    trick: tuple[PlayedCard, ...]
    """The cards on the table, the lead first."""
    last_trick: Trick | None
    """The latest complete trick, which may be from the deal before."""
    scoreboard: tuple[DealScore, ...]
    totals: tuple[int, ...]
    commitment: str | None = None
    """The SHA-256 of the secret that the cards come from. Null if the table's shuffle cannot be checked."""


class SeatView(Value):
    """What only one player may know."""

    seat: int
    hand: tuple[Card, ...]
    """Empty until the first deal."""
    legal: tuple[Move, ...]
    """Bids or cards. Empty unless you can move now."""
    server_played: bool
    """Whether the server has played for you in this deal. Others see that when the deal is over."""
    cut: str = ""
    """Your cut that counts, if any does."""


def table_view(table: Table) -> TableView:
    view = table.game.view(None)
    return TableView(
        id=table.id,
        season=table.opening.season,
        round=table.opening.round,
        seats=table.seats,
        presence=tuple(map(_whereabouts, table.seats, table.presence)),
        phase=(phase := _phase(table, view)),
        waiting_until=table.waiting_until if phase == "waiting" else None,
        deal=view.deal,
        deals=len(table.game.setup.deals),
        size=view.size,
        turn_up=view.turn_up,
        trump=view.trump,
        first_bidder=view.first_bidder,
        turn=_turn(table) if table.playing else None,
        bids=view.bids,
        tricks=view.tricks,
        trick=_cards(view.moves[len(view.moves) - len(view.trick) :]),
        last_trick=_last_trick(view),
        scoreboard=tuple(
            DealScore(
                size=len(deal.hands[0]),
                bids=deal.bids,
                tricks=deal.tricks,
                scores=deal.scores,
                server_played=deal.server_played,
            )
            for deal in view.finished
        ),
        totals=view.totals,
        commitment=table.opening.commitment,
    )


def seat_view(table: Table, seat: int) -> SeatView:
    view = table.game.view(seat)
    legal = view.legal if table.playing else ()
    hand = view.hand if table.cards_dealt else ()
    return SeatView(seat=seat, hand=hand, legal=legal, server_played=view.server_played, cut=table.cuts[seat])


def _phase(table: Table, view: View) -> Phase:
    if table.done:
        return "closed" if table.closed else "over"
    if not table.playing:
        return "paused" if table.paused else "waiting"
    return "bidding" if view.bidding else "playing"


def _whereabouts(seat: Seat, presence: Presence) -> Whereabouts:
    if presence.empty:
        return "bot" if seat.bot else "empty"
    return "present" if presence.connection else "away"


def _turn(table: Table) -> Turn:
    at, cause = server_move(table)
    return Turn(number=table.turn_number, seat=table.game.turn, deadline=None if cause == "no_player" else at)


def _last_trick(view: View) -> Trick | None:
    if any(view.tricks):
        moves, turn_up = view.moves[: len(view.moves) - len(view.trick)], view.turn_up
    elif view.finished:
        moves, turn_up = view.finished[-1].moves, view.finished[-1].turn_up
    else:
        return None
    cards = _cards(moves[-view.players :])
    best = winning([played.card for played in cards], turn_up[1] if turn_up else None)
    return Trick(cards=cards, winner=cards[best].seat)


def _cards(moves: tuple[Played, ...]) -> tuple[PlayedCard, ...]:
    return tuple(PlayedCard(seat=played.seat, card=str(played.move)) for played in moves)
