"""The title and body of each notice.

They are written when the game fetches the notice, from the same headline as the player's card. So a push
notification says what the player will see when they open it.
"""

from datetime import datetime
from zoneinfo import ZoneInfo

from chalicelib.core.i18n.wording import Words
from chalicelib.core.names import safe_name
from chalicelib.tournament.finals.headlines import Headline, be_on_time, headline, round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.outbox.notices import ForEverybody, Notice, RoundSoon, TableOpens


def is_worth_pushing(notice: Notice, situation: Situation) -> bool:
    """A request to answer or to come and play is left out once it no longer applies."""
    match notice:
        case TableOpens():
            current = situation.weekend and situation.weekend.under_way
            return bool(situation.state == "playing" and current and notice.table_id in current.unscored)
        case RoundSoon():
            has_seat = situation.state in ("confirmed", "playing")
            return has_seat and situation.round_start(notice.round) == notice.starts_at
    if notice.type in ("invited", "offered", "reminder"):
        return situation.state in ("invited", "offered")
    if notice.type == "reward_ready":
        return situation.award is not None and situation.award.state == "awarded"
    return True


def notice_text(notice: Notice, situation: Situation, words: Words, zone: ZoneInfo) -> Headline:
    _ = words.gettext

    def fact(label: str, at: datetime) -> str:
        return f"{label}: {words.moment(at, zone)} ({words.city(zone)})"

    title, text = headline(situation, words)
    if isinstance(notice, TableOpens):
        return Headline(_("Your table is open."), f"{round_name(notice.round, words)}. {be_on_time(words)}")
    if isinstance(notice, RoundSoon):
        return Headline(_("Your round starts soon"), fact(round_name(notice.round, words), notice.starts_at))
    if notice.type == "reward_ready":
        return Headline(title, _("The prize comes to your account in the game. You need not claim it."))
    if notice.type == "reminder":
        title = _("Your seat is waiting")
    if situation.state in ("invited", "offered") and situation.seat.deadline:
        return Headline(title, f"{text} {fact(_('Confirm before'), situation.seat.deadline)}")
    if situation.play:
        number, at = min(situation.play.items())
        return Headline(title, f"{text} {fact(round_name(number, words), at)}")
    return Headline(title, text)


def public_text(notice: ForEverybody, champion_name: str | None, words: Words) -> Headline:
    _ = words.gettext
    match notice.type:
        case "last_day":
            text = _(
                "The season ends at midnight, Bucharest time. Its top 18 are invited to the Masters finals."
            )
            return Headline(_("The last day to qualify"), text)
        case "play_begins":
            return Headline(_("The Masters finals have begun"), _("Watch the play live."))
        case "grand_final_begins":
            return Headline(_("The Grand final has begun"), _("Watch the play live."))
    text = _("See the final places.")
    if name := safe_name(champion_name):
        text = _("%(name)s has won season %(season)s.", name=name, season=notice.season)
    return Headline(_("The Masters has a new champion"), text)
