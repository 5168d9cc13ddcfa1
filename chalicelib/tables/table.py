"""A table's state. It is a pure function of the log, and the hands also depend on the table's secret."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import SecretBytes

from chalicelib.tables.entries import (
    Called,
    Cause,
    Connection,
    Emptied,
    Entry,
    Joined,
    Left,
    Moved,
    Opened,
    Seat,
)
from chalicelib.whist.cards import face_down
from chalicelib.whist.deal import Move, replaced
from chalicelib.whist.game import Game
from chalicelib.whist.shuffle import derive_deal

REACHABLE_AFTER_A_MOVE = timedelta(minutes=1)
"""A move with every human connected shows that they can reach the table for this long.

It is longer than a turn, so no outage stops a table whose humans are all there and playing.
"""


class Presence(NamedTuple):
    """A seat that is neither connected nor empty is kept for its player."""

    connection: Connection | None = None
    left_at: datetime | None = None
    empty: bool = False
    timeouts: int = 0
    maybe_cut_off: bool = False
    """The player is away, and we may be the cause."""


class Table(NamedTuple):
    opening: Opened
    game: Game
    presence: tuple[Presence, ...]
    last: Entry
    clock_from: datetime
    """When the turn's clock, or the wait, started."""
    moved_at: datetime
    """When it last had a move, opened or resumed. No roll call changes it."""
    reachable_until: datetime
    """When it last opened or resumed, or a minute after its last move with every human connected.

    An outage that lasts past this may have kept a player away, so it stops the table.
    """
    number: int = 0
    """The number of the last entry."""
    moves: tuple[Moved, ...] = ()
    waiting_until: datetime | None = None
    paused: bool = False
    closed: bool = False
    ever_joined: bool = False
    """Whether any human has joined."""
    clock_given_back: bool = False
    stopped: bool = False
    """Whether it is paused because its whole round was stopped."""
    roll_calls: int = 0
    """How many there have been since `moved_at`."""
    extra_time: timedelta = timedelta()
    """The time that was added to this turn because its player's connection was lost."""
    allowances: tuple[timedelta, ...] = ()
    """By seat, the extra time that is left for this game. It is limited, as players can drop on purpose."""
    secret: SecretBytes | None = None
    """Without it, a table that has a commitment keeps each deal face down until its last card."""
    cuts: tuple[str, ...] = ()
    """Each seat's cut of the deck."""
    cards_dealt: bool = True
    """False until the first deal, which is when play starts."""

    @classmethod
    def open(cls, opening: Opened, secret: SecretBytes | None = None) -> "Table":
        bots = [index for index, seat in enumerate(opening.seats) if seat.bot]
        if opening.commitment:  # A stored log may hold the cards too, but they must come from the secret.
            opening = opening.replace(deals=())
        deals = opening.deals or [face_down(len(opening.seats), size) for size in opening.sizes]
        game = Game.start(deals, streak_bonuses=opening.rules.streak_bonuses, bots=bots)
        presence = tuple(Presence(empty=seat.bot) for seat in opening.seats)
        at = opening.at
        table = cls(opening, game, presence, opening, clock_from=at, moved_at=at, reachable_until=at)
        return table._replace(
            allowances=(table.absence,) * len(presence),
            secret=secret,
            cuts=("",) * len(presence),
            cards_dealt=not opening.commitment,
        )._wait()

    @property
    def id(self) -> str:
        return self.opening.id

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self.opening.seats

    @property
    def opened_at(self) -> datetime:
        return self.opening.at

    @property
    def ended_at(self) -> datetime | None:
        return self.moves[-1].at if self.game.over else None

    @property
    def done(self) -> bool:
        """Played to its end or given up: its log takes no more entries."""
        return self.closed or self.game.over

    @property
    def playing(self) -> bool:
        return not (self.done or self.paused or self.waiting_until)

    @property
    def absence(self) -> timedelta:
        """How long a seat is kept for a lost connection."""
        return timedelta(seconds=self.opening.rules.absence_seconds)

    @property
    def on_turn(self) -> Presence:
        return self.presence[self.game.turn]

    @property
    def someone_is_away(self) -> bool:
        """Whether a seat is being kept for a player who is not connected."""
        return not all(p.connection or p.empty for p in self.presence)

    @property
    def all_connected(self) -> bool:
        return all(seat.bot or p.connection for seat, p in zip(self.seats, self.presence, strict=True))

    @property
    def turn_number(self) -> int:
        """Counts the game's moves from 1. A move names it, so that it cannot land on a later turn."""
        return len(self.moves) + 1

    def may_cut(self, seat: int) -> bool:
        return not (self.cards_dealt or self.cuts[seat])

    def entry_for(self, move: Move, at: datetime, cause: Cause) -> Moved:
        """The entry that makes this move for the seat whose turn it is."""
        turn_up = None if self.game.moves else self.game.dealt.turn_up
        return Moved(at=at, seat=self.game.turn, move=move, cause=cause, turn_up=turn_up)

    def after(self, entry: Entry) -> "Table":
        table = self._replace(last=entry, number=self.number + 1)
        match entry:
            case Moved():
                return table._moved(entry)
            case Joined():
                return table._joined(entry)
            case Left():
                away = self.presence[entry.seat]._replace(
                    connection=None, left_at=entry.at, maybe_cut_off=entry.maybe_ours
                )
                return table._with_presence(entry.seat, away)
            case Emptied(for_good=True):
                seats = replaced(self.seats, entry.seat, Seat(self.seats[entry.seat].player_id, bot=True))
                table = table._replace(opening=self.opening.replace(seats=seats))
                return table._with_presence(entry.seat, Presence(empty=True))._start_if_all_here()
            case Emptied():
                return table._with_presence(entry.seat, Presence(empty=True))
        match entry.kind:
            case "started":
                # A player who has just left still gets the usual time to come back.
                kept = [p if p.connection or p.left_at else Presence(empty=True) for p in self.presence]
                return table._replace(presence=tuple(kept))._start()
            case "interrupted":
                return table._roll_called(entry)
            case "paused":
                return table._replace(paused=True, stopped=entry.with_round)
            case "resumed":
                if self.stopped:  # It may be a week later: everyone is waited for, as at the start.
                    table = table._replace(presence=tuple(Presence(empty=seat.bot) for seat in self.seats))
                table = table._replace(reachable_until=entry.at, moved_at=entry.at, roll_calls=0)
                return table._replace(paused=False, stopped=False)._wait()
            case "closed":
                return table._replace(closed=True)
        raise ValueError(f"Table {self.id} is opened twice.")

    def _moved(self, moved: Moved) -> "Table":
        presence = self.presence[moved.seat]
        if moved.cause == "player":
            presence = Presence(presence.connection)
        elif moved.cause == "timeout":
            # A forced card counts like any other, or the seat's state would reveal its hand.
            timeouts = presence.timeouts + 1
            presence = presence._replace(
                timeouts=timeouts, empty=timeouts >= self.opening.rules.timeouts_until_empty
            )
        if self.opening.commitment and not self.secret:
            game = self.game.play_face_down(moved.move, moved.by_server, moved.turn_up)
        else:
            game = self.game.play(moved.move, moved.by_server)
        table = self._replace(
            reachable_until=moved.at + REACHABLE_AFTER_A_MOVE if self.all_connected else self.reachable_until,
            game=game,
            presence=replaced(self.presence, moved.seat, presence),
            moves=(*self.moves, moved),
            moved_at=moved.at,
            clock_given_back=False,
            roll_calls=0,
        )._start()
        return table if game.moves else table._deal()

    def _joined(self, joined: Joined) -> "Table":
        if joined.clock_from:
            return self._replace(clock_from=joined.clock_from, clock_given_back=True)
        before = self.presence[joined.seat]
        presence = Presence(joined.connection, timeouts=0 if before.empty else before.timeouts)
        table = self._with_presence(joined.seat, presence)._replace(ever_joined=True)
        if joined.cut and self.may_cut(joined.seat):
            table = table._replace(cuts=replaced(self.cuts, joined.seat, joined.cut))
        if not self.playing or joined.seat != self.game.turn:
            return table._start_if_all_here()
        if before.left_at and before.maybe_cut_off:
            return table._give_time_back(joined.at - max(before.left_at, self.clock_from))
        # An engine that never saw its player leave may have died, and then the time since is ours.
        # If that engine is alive it puts the clock back, so changing engines wins no time.
        orphaned = before.connection and before.connection.engine != joined.connection.engine
        if orphaned and not self.clock_given_back:
            return table._replace(clock_from=joined.at, clock_given_back=True)
        return table

    def _give_time_back(self, away: timedelta) -> "Table":
        left = self.allowances[self.game.turn]
        away = min(away, left)
        allowances = replaced(self.allowances, self.game.turn, left - away)
        return self._replace(extra_time=self.extra_time + away, allowances=allowances)

    def _roll_called(self, call: Called) -> "Table":
        """Any engine may be dead, so each live one names its connections again."""
        unknown = tuple(
            p if seat.bot or (p.empty and (p.connection or not call.for_all)) else Presence()
            for seat, p in zip(self.seats, self.presence, strict=True)
        )
        return self._replace(presence=unknown, roll_calls=self.roll_calls + 1)._wait()

    def _with_presence(self, seat: int, presence: Presence) -> "Table":
        return self._replace(presence=replaced(self.presence, seat, presence))

    def _wait(self) -> "Table":
        wait = timedelta(seconds=self.opening.rules.table_wait_seconds)
        return self._replace(clock_from=self.last.at, waiting_until=self.last.at + wait)._start_if_all_here()

    def _start_if_all_here(self) -> "Table":
        return self._start() if self.waiting_until and not self.someone_is_away else self

    def _start(self) -> "Table":
        table = self._replace(waiting_until=None, clock_from=self.last.at, extra_time=timedelta())
        return table if self.cards_dealt else table._replace(cards_dealt=True)._deal()

    def _deal(self) -> "Table":
        if not self.secret:
            return self
        secret, before = self.secret.get_secret_value(), len(self.game.finished)
        moves = (moved.move for moved in self.moves)
        dealt = derive_deal(secret, self.id, before + 1, self.cuts, moves, self.opening.sizes[before])
        return self._replace(game=self.game.with_cards(dealt))
