"""Who is ahead: at a table, over the weekend, at a cut and in the end."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from chalicelib.tournament.finals.roster.model import Entrant
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES

Players = tuple[str, ...]
History = Sequence[Sequence[Players]]
"""For each round that was played, each table's players from first place to last."""

TableTieBreak = Literal["contracts_made", "season_place"]
TieBreak = Literal["human_before_bot", "first_places", "latest_round", "season_place"]


class Contender(NamedTuple):
    """A finalist after the rounds they have played. The Grand final adds nothing: it starts from zero."""

    player_id: str
    bot: bool
    seed: int
    """Their position among the entrants, who are in season order with the bots last."""
    places: tuple[int, ...]
    """Their place at their own table in each round."""
    disqualified_in: int | None = None

    @property
    def competes(self) -> bool:
        """A human who is not disqualified can win a prize, and is placed ahead of every bot."""
        return self.competes_in(GRAND_FINAL)

    def competes_in(self, number: int) -> bool:
        return not self.bot and (self.disqualified_in is None or number < self.disqualified_in)

    @property
    def round_points(self) -> tuple[int, ...]:
        return tuple(STAGES[number].points_for(place) for number, place in enumerate(self.places, 1))

    @property
    def points(self) -> int:
        return sum(self.round_points)

    @property
    def first_places(self) -> int:
        return self.places.count(1)

    @property
    def sort_key(self) -> tuple[int, int, tuple[int, ...], int]:
        """The key by which the weekend order is sorted, best first."""
        return -self.points, -self.first_places, self.places[-1:], self.seed


class Placing(NamedTuple):
    place: int
    contender: Contender
    out_after: int | None
    """The round whose cut they missed."""
    tie_break: TieBreak | None
    """The tie-break that separates them from the row above, or else from the row below."""


def table_places(
    entrants: Sequence[Entrant], seats: Players, scores: Sequence[int], contracts_made: Sequence[int]
) -> Players:
    seeds = {entrant.player_id: seed for seed, entrant in enumerate(entrants)}
    sort_keys = {
        player: (-score, -made, seeds[player])
        for player, score, made in zip(seats, scores, contracts_made, strict=True)
    }
    return tuple(sorted(seats, key=sort_keys.__getitem__))


def table_tie_break(seat: int, scores: Sequence[int], contracts_made: Sequence[int]) -> TableTieBreak | None:
    """Return the last tie-break that was needed to separate a seat from others with the same score."""
    level = [made for score, made in zip(scores, contracts_made, strict=True) if score == scores[seat]]
    if len(level) == 1:
        return None
    return "season_place" if level.count(contracts_made[seat]) > 1 else "contracts_made"


def still_in(entrants: Sequence[Entrant], history: History) -> list[Contender]:
    """Return the players who have missed no cut, in weekend order."""
    return _groups(entrants, history)[None]


def classify(entrants: Sequence[Entrant], history: History) -> list[Placing]:
    """Place all 18 as if the weekend ended now."""
    rows: list[Placing] = []
    for out_after, group in _groups(entrants, history).items():
        finalists = out_after is None and len(history) == GRAND_FINAL
        if finalists:
            group.sort(key=lambda contender: history[-1][0].index(contender.player_id))
        rows += [
            Placing(place, contender, out_after, None)
            for place, contender in enumerate(_humans_first(group), len(rows) + 1)
        ]
    return [row._replace(tie_break=_explain(rows, row, history)) for row in rows] if history else rows


def _groups(entrants: Sequence[Entrant], history: History) -> Mapping[int | None, list[Contender]]:
    """Group the players: first those who are still in, then those who missed each cut, the latest first."""
    field = [
        Contender(each.player_id, each.bot, seed, (), each.disqualified_in)
        for seed, each in enumerate(entrants)
    ]
    out: dict[int | None, list[Contender]] = {}
    for number, tables in enumerate(history[: GRAND_FINAL - 1], 1):
        places = {player: place for table in tables for place, player in enumerate(table, 1)}
        field = [each._replace(places=(*each.places, places[each.player_id])) for each in field]
        field.sort(key=lambda contender: contender.sort_key)
        missed = _humans_first(field, number)[STAGES[number].go_on :]
        field = [contender for contender in field if contender not in missed]
        out = {number: missed, **out}
    return {None: field, **out}


def _humans_first(contenders: Sequence[Contender], number: int = GRAND_FINAL) -> list[Contender]:
    return sorted(contenders, key=lambda contender: not contender.competes_in(number))


def _explain(rows: Sequence[Placing], row: Placing, history: History) -> TieBreak | None:
    def separating(upper: int) -> TieBreak | None:
        if not 1 <= upper < len(rows):
            return None
        ahead, behind = rows[upper - 1], rows[upper]
        if behind.out_after is None and len(history) == GRAND_FINAL:
            return None  # Both played the Grand final, whose table explains its own order.
        # They were last compared after the last round that both played.
        then = ahead.contender._replace(places=ahead.contender.places[: len(behind.contender.places)])
        return _tie_break(then, behind.contender)

    return separating(row.place - 1) or separating(row.place)


def _tie_break(ahead: Contender, behind: Contender) -> TieBreak | None:
    if ahead.points > behind.points:
        return None
    if ahead.competes != behind.competes:
        return "human_before_bot"
    if ahead.first_places != behind.first_places:
        return "first_places"
    return "latest_round" if ahead.places[-1] != behind.places[-1] else "season_place"
