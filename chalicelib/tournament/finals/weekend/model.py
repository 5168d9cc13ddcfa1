"""A season's weekend: its rounds, their tables and results, and when each round starts."""

from datetime import date, datetime, timedelta
from typing import Literal, Self

from chalicelib.core.formats import format_of
from chalicelib.core.values import Document
from chalicelib.tournament.finals.roster.model import Cause, Entrant
from chalicelib.tournament.finals.weekend.order_and_cut import History, Placing, Players, classify
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES, earliest_start

Ending = Literal["completed", "abandoned", "cancelled"]
State = Literal["scheduled", "running", Ending]


class Outcome(Document):
    ended_at: datetime
    scores: tuple[int, ...]
    """Each seat's score. `contracts_made` is in the same order."""
    contracts_made: tuple[int, ...]
    places: Players


class Seating(Document):
    id: str
    """A table that is dealt again gets a new id, so one id always means one secret and one set of cards."""
    seats: Players
    commitment: str | None = None
    outcome: Outcome | None = None


class Round(Document):
    number: int
    tables: tuple[Seating, ...]
    saturday: date | None = None
    """The Saturday of the weekend on which the round started. A later postponement does not move it."""
    started_at: datetime | None = None
    not_before: datetime | None = None
    """A round that is to be replayed starts no sooner than this, so that its players can come back."""
    replays: int = 0
    stopped: bool = False
    """An outage stopped it. It starts again like a new round, each table from the move that it was at."""
    redealt_at: datetime | None = None
    """When an operator last had one of its tables start again."""

    @property
    def begun(self) -> bool:
        return self.stopped or self.started_at is not None

    @property
    def outcomes(self) -> list[Outcome]:
        return [table.outcome for table in self.tables if table.outcome]

    @property
    def unscored(self) -> list[str]:
        return [table.id for table in self.tables if not table.outcome]

    @property
    def ended_at(self) -> datetime | None:
        return None if self.unscored else max(outcome.ended_at for outcome in self.outcomes)

    def table_of(self, player_id: str) -> Seating | None:
        return next((table for table in self.tables if player_id in table.seats), None)

    def with_table(self, table_id: str, changed: Seating) -> Self:
        return self.replace(tables=tuple(changed if table.id == table_id else table for table in self.tables))


class Delay(Document):
    """An outage or an operator keeps a round from starting at its time in the timetable."""

    since: datetime
    """When the wait began. It is moved back by the length of any earlier delay of the same round."""
    until: datetime | None
    """The time that its players are told. None while it waits for an operator."""
    cause: Cause = "outage"


class Weekend(Document):
    season: int
    hour: int
    saturday: date
    """The Saturday of the weekend on which the remaining rounds will be played."""
    locked_at: datetime
    entrants: tuple[Entrant, ...]
    rounds: tuple[Round, ...] = ()
    """The rounds that have been seated so far. All but the last are scored."""
    given_up: tuple[str, ...] = ()
    """The ids of tables that an operator had dealt again or stopped. None of them counts."""
    delays: dict[int, Delay] = {}  # noqa: RUF012
    """By round number."""
    reminded_of: datetime | None = None
    """The start of the latest day whose players have had their mail on the day."""
    called_for: datetime | None = None
    """The start of the latest round whose players have been told that it is near."""
    attempt: int = 1
    """The number of the one Step Functions execution that may drive the weekend."""
    attempt_since: datetime
    ending: Ending | None = None
    ended_at: datetime | None = None
    settled: bool = False
    """The prizes are awarded and the record is published: nothing is left to do."""

    @property
    def state(self) -> State:
        return self.ending or ("running" if any(each.begun for each in self.rounds) else "scheduled")

    @property
    def humans(self) -> list[str]:
        return [entrant.player_id for entrant in self.entrants if not entrant.bot]

    @property
    def played(self) -> list[Round]:
        return [each for each in self.rounds if not each.unscored]

    @property
    def has_prizes(self) -> bool:
        """Ask only once the weekend is over."""
        return bool(self.played) and format_of(self.season).has_prizes

    @property
    def still_in(self) -> set[str]:
        return {row.contender.player_id for row in self.placings if not row.out_after}

    @property
    def prize_winners(self) -> list[str]:
        """The players who get a prize, best first. Ask only once the weekend is over."""
        return [
            row.contender.player_id for row in self.placings if self.has_prizes and row.contender.competes
        ]

    @property
    def history(self) -> History:
        return [[outcome.places for outcome in each.outcomes] for each in self.played]

    @property
    def under_way(self) -> Round | None:
        """The round that has started and is not yet scored."""
        return next((each for each in self.rounds if each.started_at and each.unscored), None)

    @property
    def unfinished(self) -> Round | None:
        """The round that is under way, or was when an outage stopped it."""
        return next((each for each in self.rounds if each.begun and each.unscored), None)

    @property
    def delay(self) -> Delay | None:
        """The delay of the next round, if it has one."""
        return self.delays.get(self.next_number or 0)

    @property
    def held(self) -> bool:
        """No round starts until an operator acts."""
        return self.delay is not None and self.delay.until is None

    @property
    def disqualified(self) -> list[str]:
        return [entrant.player_id for entrant in self.entrants if entrant.disqualified_in is not None]

    @property
    def next_number(self) -> int | None:
        """The first round that has yet to start, if one will."""
        number = 1 + sum(each.started_at is not None for each in self.rounds)
        return None if self.ending or number > GRAND_FINAL else number

    @property
    def cut_round(self) -> int | None:
        """The round after which the next cut is made. Nobody is cut after round 1."""
        number = max(2, len(self.played) + 1)
        return None if self.ending or number >= GRAND_FINAL else number

    @property
    def cut(self) -> int | None:
        """How many players will survive the next cut."""
        return STAGES[self.cut_round].go_on if self.cut_round else None

    @property
    def final_day(self) -> date:
        return self.saturday + timedelta(days=1)

    @property
    def placings(self) -> list[Placing]:
        return classify(self.entrants, self.history)

    def placing_of(self, player_id: str) -> Placing | None:
        return next((row for row in self.placings if row.contender.player_id == player_id), None)

    def round(self, number: int) -> Round | None:
        return self.rounds[number - 1] if 1 <= number <= len(self.rounds) else None

    def table(self, table_id: str) -> tuple[Round, Seating] | None:
        tables = ((each, table) for each in self.rounds for table in each.tables if table.id == table_id)
        return next(tables, None)

    def scheduled_at(self, number: int) -> datetime:
        if notice := format_of(self.season).notice:
            return self.locked_at + notice
        seated = self.round(number)
        return earliest_start(number, (seated and seated.saturday) or self.saturday, self.hour)

    def starts_at(self, number: int) -> datetime:
        """Return when the round started, or the earliest time at which it can start."""
        seated, before = self.round(number), self.round(number - 1)
        if seated and seated.started_at:
            return seated.started_at
        bounds = (self.expected_at(number), before and before.ended_at)
        return max(bound for bound in bounds if bound)

    def expected_at(self, number: int) -> datetime:
        """Return the time from which the round's players wait for it, however long the round before takes."""
        seated = self.round(number)
        told = {n: delay.until for n, delay in self.delays.items() if n <= number and delay.until}
        timetable = told.get(number) or self.scheduled_at(number)
        bounds = (timetable, *told.values(), seated and seated.not_before)
        return max(bound for bound in bounds if bound)

    def with_round(self, changed: Round) -> Self:
        """Make this the latest round. Any round after it is unseated."""
        return self.replace(rounds=(*self.rounds[: changed.number - 1], changed))

    def with_delay(self, delay: Delay) -> Self:
        assert self.next_number
        return self.replace(delays=self.delays | {self.next_number: delay})

    def on_saturday(self, saturday: date) -> Self:
        """Move the remaining rounds to that weekend's timetable. A hold on a later round stays."""
        first = self.next_number or GRAND_FINAL
        kept = {n: delay for n, delay in self.delays.items() if n < first or (n > first and not delay.until)}
        return self.replace(saturday=saturday, delays=kept)

    def with_next_attempt(self, now: datetime) -> Self:
        return self.replace(attempt=self.attempt + 1, attempt_since=now)
