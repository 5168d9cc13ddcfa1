"""Finds the events in which a file and a running system differ, and what they do to the top 18."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from chalicelib.api.routes.reconcile import Basis, PlayerEvents
from chalicelib.cli.host_client import HostClient
from chalicelib.cli.reconcile.deployment import differing_players, ranked_players
from chalicelib.core.calendar import Calendar
from chalicelib.core.events import (
    OPERATOR_PREFIX,
    ChallengeEntry,
    ChallengeGame,
    ChallengeWin,
    Event,
    Flagging,
    LeaguePrize,
    Void,
    day_it_counts,
    parse_event,
)
from chalicelib.core.settings import Rules
from chalicelib.tournament.player_data.comparison import checksum, compared_form
from chalicelib.tournament.qualifying.offline import EventLog, ranking_of
from chalicelib.tournament.qualifying.ranking import INVITED, GameRow, Ranking, differing_only_in_case

COMPARED: tuple[type[Event], ...] = (LeaguePrize, ChallengeEntry, ChallengeGame, ChallengeWin, Flagging)

EventsByPlayer = Mapping[str, list[Event]]


@dataclass
class Report:
    season: int
    final: bool
    correctable: bool
    compared_players: int = 0
    missing: dict[str, Event] = field(default_factory=dict)
    """The file's events that the system has not counted, by id."""
    extra: dict[str, Event] = field(default_factory=dict)
    """The system's events that the file does not have."""
    changed: dict[str, tuple[Event, Event]] = field(default_factory=dict)
    """The file's event and the system's, where they have one id and different content."""
    late: set[str] = field(default_factory=set)
    """The ids of events that reached the system after its standings were final."""
    enters: list[str] = field(default_factory=list)
    leaves: list[str] = field(default_factory=list)
    similar_ids: list[list[str]] = field(default_factory=list)
    """Groups of ids that differ only in letter case."""

    @property
    def differs(self) -> bool:
        return bool(self.missing or self.extra or self.changed)


class Comparison:
    def __init__(self, log: EventLog, season: int, basis: Basis, exported_at: datetime | None) -> None:
        self._season, self._basis, self._exported_at = season, basis, exported_at
        self._calendar = Calendar(basis.first_monday)
        self._voids = {(void.target_id, void.player_id): void for void in log.of(Void)}
        self._in_file: dict[str, list[Event]] = defaultdict(list)
        for kind in COMPARED:
            for event in log.of(kind):
                if kind is Flagging or self._calendar.week_of(day_it_counts(event))[0] == season:
                    self._in_file[event.player_id].append(event)

    def with_system(self, client: HostClient) -> Report:
        report = Report(self._season, self._basis.final, self._basis.correctable)
        # A player who has not been compared counts as being the same on both sides.
        in_file, in_system = dict(self._in_file), dict(self._in_file)
        by_file = by_system = self._rank(in_file)
        compared: set[str] = set()
        waiting = {*ranked_players(client, self._season), *_ranked_in(by_file)}
        while waiting:
            checksums = {player: checksum(in_file.get(player, ())) for player in sorted(waiting)}
            differing = list(differing_players(client, self._season, checksums))
            for theirs in differing:
                in_system[theirs.player_id] = [parse_event(raw) for raw in theirs.counted]
                in_file[theirs.player_id] = self._compare(theirs, in_system[theirs.player_id], report)
            if differing:
                by_file, by_system = self._rank(in_file), self._rank(in_system)
            # What we have learnt, such as an operator's flag, can bring more players into the rankings.
            compared |= waiting
            waiting = {*_ranked_in(by_file), *_ranked_in(by_system)} - compared
        self._find_changed(report)
        file_top, system_top = (
            [row.player_id for row in each.rows[:INVITED]] for each in (by_file, by_system)
        )
        report.enters = [player for player in file_top if player not in system_top]
        report.leaves = [player for player in system_top if player not in file_top]
        report.compared_players = len(compared)
        report.similar_ids = differing_only_in_case({*compared, *self._in_file})
        event_ids = (event.id for event in chain.from_iterable(self._in_file.values()))
        report.similar_ids += differing_only_in_case({*event_ids, *report.extra})
        return report

    def _compare(self, theirs: PlayerEvents, counted: list[Event], report: Report) -> list[Event]:
        """Add one player's differences to the report, and return the events that should count for them."""
        voided = set(theirs.voided)
        wanted = {e.id: e for e in self._in_file.get(theirs.player_id, ()) if e.id not in voided}
        for event in counted:
            if void := self._voids.get((event.id, event.player_id)):
                report.missing[void.id] = void
            elif event.id not in wanted and self._is_beyond_the_file(event):
                wanted[event.id] = event
            elif event.id not in wanted or compared_form(wanted[event.id]) != compared_form(event):
                report.extra[event.id] = event
        counted_ids = {event.id for event in counted}
        report.missing |= {event.id: event for event in wanted.values() if event.id not in counted_ids}
        report.late.update(theirs.late)
        return list(wanted.values())

    def _is_beyond_the_file(self, event: Event) -> bool:
        """A season's export need not have an operator's flags, older flags, or what happened after it."""
        if self._exported_at and event.at > self._exported_at:
            return True
        if not isinstance(event, Flagging):
            return False
        return event.id.startswith(OPERATOR_PREFIX) or event.at < self._calendar.season_start(self._season)

    def _find_changed(self, report: Report) -> None:
        """An extra event whose id is in the file has changed, even if the file gives it to another player."""
        for event in chain.from_iterable(self._in_file.values()):
            if event.id in report.extra:
                report.changed[event.id] = (event, report.extra.pop(event.id))
                report.missing.pop(event.id, None)

    def _rank(self, events: EventsByPlayer) -> Ranking:
        basis = self._basis
        rules = Rules.model_validate(basis.model_dump(include=set(Rules.model_fields)))
        rankings: dict[int, list[GameRow]] = {week: [] for week in basis.game_weeks}
        for row in basis.game_rankings:
            rankings[row.week].append(GameRow(row.player_id, row.coins, row.reached_at))
        log = EventLog(chain.from_iterable(events.values()))
        return ranking_of(
            log, rankings, self._calendar, self._season, rules, basis.flags_as_of, events_until=None
        )


def _ranked_in(ranking: Ranking) -> Iterable[str]:
    yield from (row.player_id for row in ranking.rows)
    yield from (row.player_id for rows in ranking.weeks.values() for row in rows)
