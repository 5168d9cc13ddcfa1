"""Awarding a weekend's prizes, and an operator's word on one that is held."""

from collections.abc import Callable
from functools import partial

from chalicelib.core.aws.store import Write
from chalicelib.core.calendar import day_of
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.seasons import rules_of
from chalicelib.core.system import System
from chalicelib.tournament.finals.weekend import Weekend, load_weekend
from chalicelib.tournament.outbox.notices import RewardReady, owe_notice
from chalicelib.tournament.outbox.rewards import masters_prize, owe_reward, revoke_prize
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.prizes.podiums import add_podium
from chalicelib.tournament.prizes.tiers import prize_for
from chalicelib.tournament.situation.news import owed_for_award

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
            prize=prize_for(place, own_days, weekend.final_day, rules=rules_of(system, weekend.season)),
            vip_weekdays=own_days,
        )
        return award, _owed_for(system, None, award)

    for place, contender, *_ in weekend.placings:
        if contender.competes:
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
        anew = prize_for(award.place, own_days, weekend.final_day, today, rules_of(system, season))
        prize = award.prize.replace(vip_dates=anew.vip_dates)
        released = award.replace(state="awarded", prize=prize, vip_weekdays=own_days, released_on=today)
        return released, _owed_for(system, award, released)

    _rule_on(system, season, player_id, release)


def void_prize(system: System, season: int, player_id: str) -> None:
    """A held prize is never paid. Nobody moves up."""

    def void(award: Award, _: Weekend) -> Decision:
        if award.state == "awarded":
            raise NotNow("prize_awarded", "That prize is not held: it has gone to the game, to be paid.")
        return award.replace(state="voided"), _owed_for(system, award, award.replace(state="voided"))

    _rule_on(system, season, player_id, void)


def take_back_prize(system: System, season: int, player_id: str) -> None:
    """Anchor, keepsake and prize go, whether or not it was paid. Nobody moves up."""

    def take_back(award: Award, _: Weekend) -> Decision:
        taken = award.replace(state="voided", disqualified=True)
        revoking = revoke_prize(system, season, player_id) if award.state == "awarded" else []
        return taken, [*_owed_for(system, award, taken), *revoking]

    _rule_on(system, season, player_id, take_back)


def _rule_on(system: System, season: int, player_id: str, rule: Callable[[Award, Weekend], Decision]) -> None:
    weekend = load_weekend(system, season)
    if (
        weekend is None
        or weekend.ending == "cancelled"
        or player_id not in {*weekend.humans} - {*weekend.disqualified}
    ):
        raise NotFound("no_such_prize", f"That player has no prize in season {season}.")

    def decide(stored: Award | None) -> Decision:
        if stored is None:
            raise NotNow("not_awarded", f"Season {season}'s prizes have not been awarded yet.")
        return rule(stored, weekend)

    system.store.change(award_key(season, player_id), Award, decide)


def _owed_for(system: System, before: Award | None, award: Award) -> list[Write]:
    told = owed_for_award(before, award, system.now())
    if award.state != "awarded":
        return told
    reward = masters_prize(award.season, award.player_id, award.prize, system.now())
    ready = RewardReady(player_id=award.player_id, season=award.season, reward_id=reward.id)
    return [*told, owe_reward(reward), owe_notice(ready)]
