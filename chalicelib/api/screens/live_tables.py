"""The tables being played, as the home screen lists them."""

import re
from collections.abc import Iterable, Mapping

from chalicelib.core.i18n.wording import Words
from chalicelib.core.settings import Settings
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tables.service import play_url, watch_url
from chalicelib.tables.store import OpenTable
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.outlook import tables_in_play
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.players.profiles import Profile, profiles_of


class Sitter(Badged):
    player_id: str
    name: str | None
    bot: bool


class LiveTable(Value):
    id: str
    season: int
    round: int
    """The Grand final is 5."""
    label: str
    watch_url: str
    """The table's WebSocket, for spectators, who need no account."""
    play_url: str
    """The WebSocket for its players, who send `hello`."""
    seats: list[Sitter]
    """In order of play."""


def live_tables(system: System, weekends: Iterable[Weekend], words: Words) -> list[LiveTable]:
    tables = [table for weekend in weekends for table in tables_in_play(weekend)]
    profiles = profiles_of(system, [seat.player_id for table in tables for seat in table.seats], cached=True)
    return [live_table(table, profiles, words, system.settings) for table in tables]


def live_table(
    table: OpenTable, profiles: Mapping[str, Profile], words: Words, settings: Settings
) -> LiveTable:
    label = round_name(table.round, words)
    position = re.search(r"-t(\d+)", table.id)
    if position and table.round != GRAND_FINAL:
        label = words.gettext("%(round)s, table %(number)s", round=label, number=position[1])
    return LiveTable(
        id=table.id,
        season=table.season,
        round=table.round,
        label=label,
        watch_url=watch_url(settings, table.id),
        play_url=play_url(settings, table.id),
        seats=[Sitter(player_id=s.player_id, **profiles[s.player_id].public, bot=s.bot) for s in table.seats],
    )
