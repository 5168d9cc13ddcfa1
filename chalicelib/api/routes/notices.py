"""How the game's servers fetch notices, to send them on as push notifications."""

from functools import cache, partial

from chalicelib.api.routes.rewards import Acknowledgement
from chalicelib.api.routing import Call, Paging, Routes
from chalicelib.api.screens.calendar import champions
from chalicelib.core.errors import BAD_CURSOR
from chalicelib.core.i18n.languages import Language, choose_language, zone_named
from chalicelib.core.i18n.wording import Words
from chalicelib.core.settings import Settings
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.emails.layout import link_to
from chalicelib.tournament.finals.awards import load_award
from chalicelib.tournament.finals.news.notice_texts import is_worth_pushing, notice_text, public_text
from chalicelib.tournament.finals.outlook import load_outlook
from chalicelib.tournament.finals.service import current_finals
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.outbox import notices
from chalicelib.tournament.outbox.notices import NO_SUCH_NOTICE, ForEverybody, Notice, TableOpens
from chalicelib.tournament.outbox.pickup import first_page
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.prizes.podiums import load_podiums

routes = Routes(__name__, tag="outbox")


class ListedNotice(Value):
    id: str
    """Push each id only once."""
    type: str
    """The same as in `detail`, which describes each type. More types may come."""
    player_id: str | None
    """Whom to tell. Null means everybody."""
    language: Language
    """The language of `title` and `body`: the player's own, or else the stage's default."""
    title: str
    body: str
    link: str
    """What a tap on the notification should open."""
    detail: Notice
    """What EventBridge gets for this notice."""


class NoticePage(Value):
    notices: list[ListedNotice]
    next: str | None
    """The cursor of the next page, or null after the last."""


@routes.add("GET /v1/notices", who="host", refusals=(BAD_CURSOR,))
def list_notices(call: Call, query: Paging) -> NoticePage:
    """The notices not yet acknowledged, in no fixed order. All but `prize_revoked` lapse within 3 days."""
    system = call.system
    waiting = notices.unacknowledged(system, query.cursor)
    situation_in = cache(partial(_situation, system))
    profiles = profiles_of(system, {notice.player_id for notice in waiting if notice.player_id})

    def as_listed(notice: Notice) -> ListedNotice | None:
        if isinstance(notice, ForEverybody):
            return _listed_for_everybody(system, notice)
        situation = situation_in(notice.season, notice.player_id)
        if not is_worth_pushing(notice, situation):
            return None
        return _listed(notice, situation, profiles[notice.player_id], system.settings)

    page, cursor = first_page(filter(None, map(as_listed, waiting)), query.limit)
    return NoticePage(notices=page, next=cursor)


@routes.add("POST /v1/notices/{id}/ack", who="host", refusals=(NO_SUCH_NOTICE,))
def acknowledge_notice(call: Call, id: str) -> Acknowledgement:
    """Say that the game has dealt with a notice, so that it is no longer listed. Safe to repeat."""
    notices.acknowledge(call.system, id)
    return Acknowledgement(id=id, acknowledged=True)


def _situation(system: System, season: int, player_id: str) -> Situation:
    """Return the situation that the player's card shows, unless the card is about another season."""
    on_card = load_outlook(system, player_id, with_flags=True).situation
    if on_card.season == season:
        return on_card
    award = load_award(system, season, player_id)
    return Situation(player_id, system.now(), current_finals(system, season), award=award)


def _listed(notice: Notice, situation: Situation, profile: Profile, settings: Settings) -> ListedNotice:
    words = Words(choose_language(profile.locale, settings.default_language))
    title, body = notice_text(notice, situation, words, zone_named(profile.time_zone))
    screen = f"table/{notice.season}/{notice.table_id}" if isinstance(notice, TableOpens) else "masters"
    return ListedNotice(
        id=notice.id,
        type=notice.type,
        player_id=notice.player_id,
        language=words.language,
        title=title,
        body=body,
        link=link_to(settings, screen),
        detail=notice,
    )


def _listed_for_everybody(system: System, notice: ForEverybody) -> ListedNotice | None:
    """A notice is left out if its finals have been cancelled since, or its champion disqualified."""
    if load_finals(system, notice.season, cached=True).cancelled:
        return None
    champion = None
    if notice.type == "champion":
        podiums = [podium for podium in load_podiums(system) if podium.season == notice.season]
        if not (champion := champions(system, podiums).get(notice.season)):
            return None
    title, body = public_text(notice, champion.name if champion else None, Words(notice.language))
    return ListedNotice(
        id=notice.id,
        type=notice.type,
        player_id=None,
        language=notice.language,
        title=title,
        body=body,
        link=link_to(
            system.settings, "masters" if notice.type == "last_day" else f"weekend?season={notice.season}"
        ),
        detail=notice,
    )
