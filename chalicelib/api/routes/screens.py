"""One route a screen."""

from dataclasses import replace

from pydantic import Field

from chalicelib.api.routing import Call, Paging, Routes
from chalicelib.api.screens.home import Home, banner, medallion
from chalicelib.api.screens.live_tables import live_table
from chalicelib.api.screens.masters import MastersScreen, standing_notes
from chalicelib.api.screens.prizes import PrizeTable, keepsake_name, prize_table
from chalicelib.api.screens.profile import ProfileCard, Winners, kept_place, podium
from chalicelib.api.screens.reader import Reader, Reading, ReadingTimes, words_for
from chalicelib.api.screens.rulebook import Rulebook, rulebook
from chalicelib.api.screens.seat import seat_panel
from chalicelib.api.screens.store import load_own_table, load_situation
from chalicelib.core.calendar import BUCHAREST, day_of
from chalicelib.core.seasons import (
    NO_SUCH_SEASON,
    calendar_of,
    first_season,
    named_season,
    rules_of,
    running_season,
)
from chalicelib.tables.service import open_tables
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.prizes.awards import keepsakes_of
from chalicelib.tournament.prizes.podiums import anchor_of, past_winners
from chalicelib.tournament.qualifying.own_standing import standing_of
from chalicelib.tournament.qualifying.service import final_place

routes = Routes(__name__, tag="screens")


class MastersQuery(ReadingTimes):
    season: int | None = Field(None, ge=1, le=999_999)
    """For `standing` in a past season."""


class WinnersPage(Reading, Paging):
    cursor: str | None = Field(None, pattern="^[0-9]{1,6}$")
    """The `next` of the page before."""


@routes.add("GET /v1/home", who="optional", max_age=2)
def get_home(call: Call, query: ReadingTimes) -> Home:
    """The home screen.

    Anyone gets the live tables. A player's token adds their banner, "Invitation!" and their own table.
    """
    system = call.system
    situation, profile = load_situation(system, call.player_id) if call.player_id else (None, Profile())
    reader = Reader.of(call, query, profile)
    tables = open_tables(system)
    profiles = profiles_of(system, (seat.player_id for table in tables for seat in table.seats))
    live = [live_table(table, profiles, reader.words, system.settings) for table in tables]
    yours = (table for table in live for s in table.seats if s.player_id == call.player_id and not s.bot)
    return Home(
        language=reader.words.language,
        server_time=system.now().astimezone(BUCHAREST),
        banner=banner(situation, reader) if situation else None,
        medallion=medallion(situation, reader.words, live=bool(live)),
        live_tables=live,
        your_table=next(yours, None),
    )


@routes.add("GET /v1/me", who="player", refusals=(NO_SUCH_SEASON,))
def get_me(call: Call, query: MastersQuery) -> MastersScreen:
    """The Masters screen, for any player, ranked or not.

    `standing` is about the running season, and `seat` about the finals of the season before it.
    """
    system = call.system
    season = query.season and named_season(system, str(query.season), ended=False)
    standing = standing_of(system, call.player, season)
    situation, profile = load_situation(system, call.player)
    if situation.may_be_reserve:
        situation = replace(situation, season_place=final_place(system, situation.season, call.player))
    reader = Reader.of(call, query, profile)
    own = load_own_table(system, situation)
    calendar = calendar_of(system)
    week_ends_at = calendar.week_end(*calendar.week_of(day_of(situation.now)))
    return MastersScreen(
        language=reader.words.language,
        server_time=situation.now.astimezone(BUCHAREST),
        time_zone=reader.zone.key,
        player_id=call.player,
        name=profile.name,
        standing=standing,
        standing_notes=standing_notes(standing, reader.words),
        week_ends=reader.milestone("week_ends", week_ends_at, reader.words.gettext("This week ends")),
        seat=seat_panel(situation, live_table(*own, reader.words, system.settings) if own else None, reader),
    )


@routes.add("GET /v1/players/{id}", max_age=60)
def get_player(call: Call, id: str, query: Reading) -> ProfileCard:
    """A player's profile card.

    The game knows who exists, so an id that we have never heard of has an empty card.
    """
    words, awards = words_for(call, query), keepsakes_of(call.system, id)
    anchor = anchor_of(call.system, awards)
    return ProfileCard(
        language=words.language,
        player_id=id,
        name=profiles_of(call.system, [id])[id].name,
        anchor=anchor,
        anchor_label=anchor and keepsake_name(anchor, words),
        keepsakes=[kept_place(award, words) for award in awards],
    )


@routes.add("GET /v1/winners", max_age=60)
def list_winners(call: Call, query: WinnersPage) -> Winners:
    """The podiums of past Masters."""
    words = words_for(call, query)
    found = past_winners(
        call.system, before=int(query.cursor) if query.cursor else None, limit=query.limit + 1
    )
    page = found[: query.limit]
    profiles = profiles_of(call.system, (award.player_id for past in page for award in past.medallists))
    return Winners(
        language=words.language,
        winners=[podium(past, profiles, words) for past in page],
        next=str(page[-1].season) if len(found) > len(page) else None,
    )


@routes.add("GET /v1/prizes", max_age=3600)
def get_prizes(call: Call, query: Reading) -> PrizeTable:
    """The prize table."""
    return prize_table(words_for(call, query))


@routes.add("GET /v1/rules", max_age=300)
def get_rules(call: Call, query: Reading) -> Rulebook:
    """The running season's rules, for players to read."""
    first = first_season(call.system)
    season = max(first, running_season(call.system))
    return rulebook(season, first, rules_of(call.system, season), words_for(call, query))
