"""Awarding a weekend's prizes, and an operator's word on one that is held."""

from collections.abc import Callable
from functools import partial

from chalicelib.core.aws.store import Write
from chalicelib.core.calendar import day_of
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.system import System
from chalicelib.tournament.finals.weekend import Weekend, load_weekend
from chalicelib.tournament.outbox.mail import owe_mail
from chalicelib.tournament.outbox.notices import RewardReady, owe_notice
from chalicelib.tournament.outbox.rewards import masters_prize, owe_reward
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.prizes.podiums import add_podium
from chalicelib.tournament.prizes.tiers import prize_for

Decision = tuple[Award, list[Write]]


def award_prizes(system: System, weekend: Weekend) -> None:
    """Each award is one transaction with all that it owes, so this may stop anywhere and be run again."""
    profiles, flags = profiles_of(system, weekend.humans), flags_of(system, weekend.humans)

    def decide(place: int, player_id: str, stored: Award | None) -> Decision:
        if stored:
            return stored, []
        own_days = profiles[player_id].vip_weekdays
        award = Award(
            season=weekend.season,
            player_id=player_id,
            place=place,
            state="held" if flags[player_id].during(weekend.locked_at, system.now()) else "awarded",
            prize=prize_for(place, own_days, weekend.final_day),
            vip_weekdays=own_days,
        )
        return award, _owed_for(system, award)

    for place, contender, *_ in weekend.placings:
        if not contender.bot:
            key = award_key(weekend.season, contender.player_id)
            system.store.change(key, Award, partial(decide, place, contender.player_id))
    add_podium(system, weekend)


def release_prize(system: System, season: int, player_id: str) -> None:
    """Pay a held prize. Its VIP days are counted from the Monday after today."""

    def release(award: Award, weekend: Weekend) -> Decision:
        if award.state == "voided":
            raise NotNow("prize_voided", "That prize has been voided, for good.")
        if award.state == "awarded":
            return award, []
        today, own_days = day_of(system.now()), profiles_of(system, [player_id])[player_id].vip_weekdays
        prize = award.prize.but(
            vip_dates=prize_for(award.place, own_days, weekend.final_day, today).vip_dates
        )
        released = award.but(state="awarded", prize=prize, vip_weekdays=own_days, released_on=today)
        return released, _owed_for(system, released)

    _rule_on(system, season, player_id, release)


def void_prize(system: System, season: int, player_id: str) -> None:
    """A held prize is never paid. Nobody moves up."""

    def void(award: Award, _: Weekend) -> Decision:
        if award.state == "awarded":
            raise NotNow("prize_awarded", "That prize is not held: it has gone to the game, to be paid.")
        return award.but(state="voided"), []

    _rule_on(system, season, player_id, void)


def _rule_on(system: System, season: int, player_id: str, rule: Callable[[Award, Weekend], Decision]) -> None:
    weekend = load_weekend(system, season)
    if weekend is None or weekend.ending == "cancelled" or player_id not in weekend.humans:
        raise NotFound("no_such_prize", f"That player has no prize in season {season}.")

    def decide(stored: Award | None) -> Decision:
        if stored is None:
            raise NotNow("not_awarded", f"Season {season}'s prizes have not been awarded yet.")
        return rule(stored, weekend)

    system.store.change(award_key(season, player_id), Award, decide)


def _owed_for(system: System, award: Award) -> list[Write]:
    season, player_id, now = award.season, award.player_id, system.now()
    mail = owe_mail("result", season, player_id, now, occasion="released" if award.released_on else "")
    if award.state == "held":
        return [mail]
    reward = masters_prize(season, player_id, award.prize, now)
    ready = RewardReady(player_id=player_id, season=season, reward_id=reward.id)
    return [mail, owe_reward(reward), owe_notice(ready)]
