"""Publishing and reading a record.

The bucket holds the rounds, which never change. The results are read from the awards each time, so that a
voided prize shows at once. The tables' secrets are read each time too, because the engine may publish the
secret of a given-up table after the record.
"""

from collections.abc import Mapping
from typing import TypeVar

from chalicelib.core.errors import Error, NotFound, NotNow
from chalicelib.core.formats import format_of
from chalicelib.core.prizes import prize_for
from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.settings import Rules
from chalicelib.core.system import System
from chalicelib.core.values import FORMAT, Value
from chalicelib.tables.secrets import published
from chalicelib.tables.service import load_table
from chalicelib.tables.table import Table
from chalicelib.tournament.finals.awards import Award, awards_of
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.finals.weekend.model import Round, Seating, Weekend
from chalicelib.tournament.record.models import (
    FinalResult,
    GivenUpTable,
    Record,
    RecordedRound,
    RecordedShuffle,
    RecordedTable,
    recorded,
    without_prize,
)

AnyTable = TypeVar("AnyTable", RecordedTable, GivenUpTable)

NO_SUCH_TABLE = Error(NotFound, "no_such_table", "That season's finals have no such table.")
TABLE_NOT_OVER = Error(NotNow, "table_not_over", "A table's cards are shown once it has ended.")
WEEKEND_NOT_OVER = Error(
    NotNow, "weekend_not_over", "A season's record is published once its weekend is over."
)


class Archive(Value):
    rounds: tuple[RecordedRound, ...]
    given_up: tuple[GivenUpTable, ...] = ()
    """The given-up tables that had opened."""


def publish_record(system: System, weekend: Weekend) -> None:
    rounds = (
        RecordedRound(
            number=played.number,
            scheduled_at=weekend.scheduled_at(played.number),
            moved=_was_moved(weekend, played) or None,
            tables=tuple(_recorded_table(system, table) for table in played.tables),
        )
        for played in weekend.played
    )
    opened = filter(None, (load_table(system, table_id) for table_id in weekend.given_up))
    archive = Archive(rounds=tuple(rounds), given_up=tuple(map(_given_up_table, opened)))
    system.bucket.put(_archive_key(weekend.season), archive.model_dump_json().encode())


def record_of(system: System, season: int) -> Record:
    weekend = load_weekend(system, season)
    if not (weekend and weekend.ending and weekend.settled):
        raise WEEKEND_NOT_OVER(f"Season {season}'s record is published once its weekend is over.")
    stored = system.bucket.get(_archive_key(season))
    assert stored is not None, "a weekend is settled only after its record is published"
    archive = Archive.model_validate_json(stored)
    opened = {table.id: table for table in archive.given_up}
    given_up = (opened.get(table_id) or GivenUpTable(id=table_id) for table_id in weekend.given_up)
    secrets = published(system, [*opened, *(table.id for each in archive.rounds for table in each.tables)])
    return Record(
        format=FORMAT,
        season=season,
        state=weekend.ending,
        hour=weekend.hour,
        saturday=weekend.saturday,
        first_monday=calendar_of(system).first_monday,
        settings=rules_of(system, season),
        entrants=weekend.entrants,
        rounds=tuple(
            each.replace(tables=tuple(_with_secret(table, secrets) for table in each.tables))
            for each in archive.rounds
        ),
        given_up=tuple(_with_secret(table, secrets) for table in given_up),
        results=results_of(system, weekend),
    )


def finished_table(system: System, season: int, table_id: str) -> RecordedTable:
    weekend = load_weekend(system, season)
    if not (found := weekend and weekend.table(table_id)):
        raise NO_SUCH_TABLE(f"Season {season} has no such table.")
    return _with_secret(_recorded_table(system, found[1]), published(system, [table_id]))


def results_of(system: System, weekend: Weekend, *, cached: bool = False) -> tuple[FinalResult, ...]:
    """Return no results until every prize is awarded, and none for a cancelled weekend or a rehearsal."""
    if not (weekend.settled and weekend.has_prizes):
        return ()
    awards = awards_of(system, weekend.season, weekend.humans, cached=cached)
    rules = rules_of(system, weekend.season)
    return tuple(
        _result(awards[contender.player_id], weekend, rules)
        if contender.competes
        else without_prize(place, contender)
        for place, contender, *_ in weekend.placings
    )


def _was_moved(weekend: Weekend, played: Round) -> bool:
    return played.stopped or weekend.starts_at(played.number) < weekend.scheduled_at(played.number)


def _result(award: Award, weekend: Weekend, rules: Rules) -> FinalResult:
    """A review is private, so a prize that is held, or once was, shows as if it had been paid at once."""
    prize = award.prize
    if award.released_on:
        granted_on = award.granted_on or weekend.final_day
        as_first_granted = prize_for(award.place, award.vip_weekdays, weekend.final_day, rules, granted_on)
        prize = prize.replace(vip_dates=as_first_granted.vip_dates)
    return FinalResult(
        place=award.place,
        player_id=award.player_id,
        bot=False,
        prize=prize,
        prize_state="voided" if award.state == "voided" else "awarded",
        vip_weekdays=award.vip_weekdays,
        granted_on=award.granted_on,
        disqualified=award.disqualified or None,
    )


def _recorded_table(system: System, seating: Seating) -> RecordedTable:
    if not (seating.outcome and (table := load_table(system, seating.id))):
        raise TABLE_NOT_OVER()
    return RecordedTable(
        id=seating.id,
        seats=seating.seats,
        started_at=table.opened_at,
        ended_at=seating.outcome.ended_at,
        deals=tuple(map(recorded, table.game.finished)),
        shuffle=_shuffle(table),
        places=seating.outcome.places,
    )


def _given_up_table(table: Table) -> GivenUpTable:
    return GivenUpTable(
        id=table.id,
        seats=tuple(seat.player_id for seat in table.seats),
        started_at=table.opened_at,
        deals=tuple(map(recorded, table.game.finished)),
        shuffle=_shuffle(table),
    )


def _shuffle(table: Table) -> RecordedShuffle | None:
    commitment = table.opening.commitment
    return RecordedShuffle(commitment=commitment, cuts=table.cuts) if commitment else None


def _with_secret(table: AnyTable, secrets: Mapping[str, str]) -> AnyTable:
    return table.replace(shuffle=table.shuffle and table.shuffle.replace(secret=secrets.get(table.id)))


def _archive_key(season: int) -> str:
    """A rehearsal's record goes under `live/`, where the bucket deletes it after two days."""
    folder = "records" if format_of(season).has_prizes else "live/records"
    return f"{folder}/season-{season}.json"
