"""The routes of the screens. Each screen needs only one call."""

from pydantic import Field, field_validator

from chalicelib.api.routing import Call, Paging, Routes
from chalicelib.api.screens.announcement import announcement
from chalicelib.api.screens.calendar import champions, finals_to_follow, upcoming
from chalicelib.api.screens.home import Home, banner, medallion, old_news_at
from chalicelib.api.screens.live_tables import live_table, live_tables
from chalicelib.api.screens.masters import (
    MastersScreen,
    challenge_day_ends,
    challenge_text,
    last_season_card,
    standing_notes,
    standing_sum,
    week_ends,
)
from chalicelib.api.screens.prizes import PrizeTable, prize_table
from chalicelib.api.screens.profile import (
    OwnCard,
    ProfileCard,
    ProfileCards,
    Winners,
    own_card,
    podium,
    profile_card,
)
from chalicelib.api.screens.reader import Reader, Reading, ReadingTimes, words_for
from chalicelib.api.screens.refresh import NEW_STANDINGS, Sleeper, for_seat, for_tables, refresh_after
from chalicelib.api.screens.rulebook import Rulebook, rulebook
from chalicelib.api.screens.seat import seat_panel
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import MAX_ID_LENGTH
from chalicelib.core.seasons import (
    NO_SUCH_SEASON,
    calendar_of,
    first_season,
    named_season,
    rules_of,
    running_season,
)
from chalicelib.tournament.finals.awards import all_awards_of
from chalicelib.tournament.finals.outlook import load_outlook, load_own_table
from chalicelib.tournament.finals.store import finals_in_sight
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.prizes.anchors import anchor_of, with_anchors, worn_anchors
from chalicelib.tournament.prizes.keepsakes import keepsakes_of, keepsakes_of_many
from chalicelib.tournament.prizes.podiums import load_podiums, past_winners
from chalicelib.tournament.qualifying.own_standing import last_season_of, standing_of

routes = Routes(__name__, tag="screens")

MAX_CARDS = 100


class MastersQuery(ReadingTimes):
    season: int | None = Field(None, ge=1, le=999_999)
    """For `standing` in a past season."""


class CardsQuery(Reading):
    ids: str = Field(min_length=1)
    """Up to 100 player ids, joined by commas. Ask for an id that holds a comma at `/v1/players/{id}`."""

    @field_validator("ids")
    @classmethod
    def _are_ids(cls, ids: str) -> str:
        if ids.count(",") >= MAX_CARDS:
            raise ValueError(f"may name up to {MAX_CARDS} players")
        if not all(0 < len(each) <= MAX_ID_LENGTH for each in ids.split(",")):
            raise ValueError(f"each id should have 1 to {MAX_ID_LENGTH} characters")
        return ids


class WinnersPage(Reading, Paging):
    cursor: str | None = Field(None, pattern="^[0-9]{1,6}$")
    """The `next` of the page before."""


@routes.add("GET /v1/home", who="optional", max_age=2)
def get_home(call: Call, query: ReadingTimes) -> Home:
    """The home screen.

    Anyone gets the live tables. A player's token adds their banner, "Invitation!" and their own table.
    """
    system, now = call.system, call.system.now()
    outlook = load_outlook(system, call.player_id) if call.player_id else None
    situation = outlook.situation if outlook else None
    reader = Reader.of(call, query, outlook.profile if outlook else Profile())
    in_sight = finals_in_sight(system)
    weekends = [finals.weekend for finals in in_sight if finals.weekend]
    latest_champion = champions(system, load_podiums(system, cached=True)[:1]).values()
    live = live_tables(system, weekends, reader.words)
    own = load_own_table(system, situation) if situation else None
    posted, news = announcement(system, reader.words.language), situation and banner(situation, reader)
    ends = (posted and posted.until, situation and news and old_news_at(situation))
    crowd = Sleeper.in_the_crowd(call.player_id, now)
    home = Home(
        language=reader.words.language,
        server_time=now.astimezone(BUCHAREST),
        refresh_after=refresh_after(
            for_tables(weekends, crowd),
            for_seat(system, outlook) if outlook else (),
            (crowd.until(end) for end in ends if end),
            (crowd.pace for each in weekends if each.ending and not each.settled),  # A champion is near.
        ),
        announcement=posted,
        banner=news,
        medallion=medallion(situation, reader.words, live=bool(live)),
        live_tables=live,
        your_table=live_table(*own, reader.words, system.settings) if own else None,
        upcoming=upcoming(system, in_sight, reader),
        champion=next(iter(latest_champion), None),
        finals=finals_to_follow(in_sight, now),
    )
    return with_anchors(system, home)


@routes.add("GET /v1/me", who="player", refusals=(NO_SUCH_SEASON,))
def get_me(call: Call, query: MastersQuery) -> MastersScreen:
    """The Masters screen, for any player, ranked or not.

    `standing` is about the running season, and `seat` about the finals of the season before it.
    """
    system = call.system
    season = query.season and named_season(system, str(query.season), current_is_previous=False)
    standing = standing_of(system, call.player, season)
    outlook = load_outlook(system, call.player, with_flags=True)  # The standing has just cached them.
    situation, profile = outlook.situation, outlook.profile
    reader = Reader.of(call, query, profile)
    own = load_own_table(system, situation)
    for_the_seat = list(for_seat(system, outlook))
    last_season = last_season_of(system, call.player) if standing.state == "running" else None
    screen = MastersScreen(
        language=reader.words.language,
        server_time=situation.now.astimezone(BUCHAREST),
        refresh_after=refresh_after(for_the_seat, [NEW_STANDINGS]),
        seat_refresh_after=refresh_after(for_the_seat),
        time_zone=reader.zone.key,
        player_id=call.player,
        **profile.public,
        standing=standing,
        standing_notes=standing_notes(standing, reader.words),
        standing_sum=standing_sum(standing, reader.words),
        challenge_text=challenge_text(standing, situation.now, reader.words),
        challenge_day_ends=challenge_day_ends(standing, situation.now, reader),
        last_season=last_season_card(last_season, reader.words),
        week_ends=week_ends(calendar_of(system), standing, situation.now, reader),
        seat=seat_panel(situation, live_table(*own, reader.words, system.settings) if own else None, reader),
    )
    return with_anchors(system, screen)


@routes.add("GET /v1/me/card", who="player")
def get_own_card(call: Call, query: Reading) -> OwnCard:
    """Your profile card, with any prize of yours that is held."""
    system, player_id = call.system, call.player
    profile, awards = profiles_of(system, [player_id])[player_id], all_awards_of(system, player_id)
    words = words_for(call, query, profile.locale)
    kept, held = ([award for award in awards if award.state == state] for state in ("awarded", "held"))
    return own_card(
        profile_card(player_id, profile, kept, anchor_of(system, kept + held), words), held, words
    )


@routes.add("GET /v1/players", max_age=60)
def list_players(call: Call, query: CardsQuery) -> ProfileCards:
    """Many profile cards at once, such as a lobby's. An id that we have never heard of has an empty card."""
    system, words, ids = call.system, words_for(call, query), query.ids.split(",")
    profiles, keepsakes, worn = profiles_of(system, ids), keepsakes_of_many(system, ids), worn_anchors(system)
    cards = [profile_card(id_, profiles[id_], keepsakes[id_], worn.get(id_), words) for id_ in ids]
    return ProfileCards(language=words.language, players=cards)


@routes.add("GET /v1/players/{id}", max_age=60)
def get_player(call: Call, id: str, query: Reading) -> ProfileCard:
    """A player's profile card.

    The game knows who exists, so an id that we have never heard of has an empty card.
    """
    profile, awards = profiles_of(call.system, [id])[id], keepsakes_of(call.system, id)
    return profile_card(id, profile, awards, anchor_of(call.system, awards), words_for(call, query))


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
    """The running season's prize table."""
    return prize_table(words_for(call, query), rules_of(call.system, running_season(call.system)))


@routes.add("GET /v1/rules", max_age=300)
def get_rules(call: Call, query: Reading) -> Rulebook:
    """The running season's rules, for players to read."""
    first = first_season(call.system)
    season = max(first, running_season(call.system))
    return rulebook(season, first, rules_of(call.system, season), words_for(call, query))
