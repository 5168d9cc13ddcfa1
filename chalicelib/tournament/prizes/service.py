"""Awards a weekend's prizes, and lets an operator release, void or take back one of them."""

from chalicelib.core.calendar import day_of
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.prizes import prize_for
from chalicelib.core.seasons import rules_of
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.finals.awards import Award, award_key
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.news.owing import news_owed_for_award
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.outbox.notices import RewardReady, owe_notice
from chalicelib.tournament.outbox.rewards import masters_prize, owe_reward, revoke_prize
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import profile_in, profile_key


def award_prize(work: UnitOfWork, finals: Finals, player_id: str) -> None:
    """A player who was flagged at any time since the lock has their prize held. A repeat changes nothing."""
    weekend, key = finals.weekend, award_key(finals.season, player_id)
    items = work.get_many([key, profile_key(player_id), flags_key(player_id)])
    if key in items:
        return
    assert weekend
    place = next(row.place for row in weekend.placings if row.contender.player_id == player_id)
    own_days = profile_in(items.get(profile_key(player_id))).vip_weekdays
    was_flagged = flags_in(items.get(flags_key(player_id))).during(weekend.locked_at, work.now)
    award = Award(
        season=finals.season,
        player_id=player_id,
        place=place,
        state="held" if was_flagged else "awarded",
        prize=prize_for(
            place, own_days, weekend.final_day, rules_of(work.system, finals.season), day_of(work.now)
        ),
        granted_on=day_of(work.now),
        vip_weekdays=own_days,
    )
    _save(work, finals, award)


def release_prize(work: UnitOfWork, season: int, player_id: str) -> None:
    """Pay a held prize. Its VIP dates are set again, so that none has passed."""
    finals, award = _load(work, season, player_id)
    if award.state == "voided":
        raise NotNow("prize_voided", "That prize has been voided, for good.")
    if award.state == "held":
        assert finals.weekend
        today, own_days = day_of(work.now), profile_in(work.get(profile_key(player_id))).vip_weekdays
        anew = prize_for(
            award.place, own_days, finals.weekend.final_day, rules_of(work.system, season), today
        )
        prize = award.prize.replace(vip_dates=anew.vip_dates)
        _save(work, finals, award.replace(state="awarded", prize=prize, released_on=today))


def void_prize(work: UnitOfWork, season: int, player_id: str) -> None:
    """Decide that a held prize is never paid. Nobody moves up."""
    finals, award = _load(work, season, player_id)
    if award.state == "awarded":
        raise NotNow("prize_awarded", "That prize is not held: it has gone to the game, to be paid.")
    _save(work, finals, award.replace(state="voided"))


def take_back_prize(work: UnitOfWork, season: int, player_id: str) -> None:
    """The player loses their anchor, keepsake and prize, whether or not it was paid. Nobody moves up."""
    finals, award = _load(work, season, player_id)
    if award.state == "awarded":
        work.add(*revoke_prize(work.system, season, player_id))
    _save(work, finals, award.replace(state="voided", disqualified=True))


def _load(work: UnitOfWork, season: int, player_id: str) -> tuple[Finals, Award]:
    finals = load_finals(work.system, season)
    weekend = finals.weekend
    if weekend is None or finals.cancelled or player_id not in {*weekend.humans} - {*weekend.disqualified}:
        raise NotFound("no_such_prize", f"That player has no prize in season {season}.")
    award = work.load(award_key(season, player_id), Award)
    if award is None:
        raise NotNow("not_awarded", f"Season {season}'s prizes have not been awarded yet.")
    return finals, award


def _save(work: UnitOfWork, finals: Finals, award: Award) -> None:
    """The award shares one transaction with its mail, its notice and the reward that the game collects."""
    key = award_key(award.season, award.player_id)
    work.add(*news_owed_for_award(finals, work.load(key, Award), award, work.now))
    work.save(key, award)
    if award.state == "awarded":
        reward = masters_prize(award.season, award.player_id, award.prize, work.now)
        ready = RewardReady(player_id=award.player_id, season=award.season, reward_id=reward.id)
        work.add(owe_reward(reward), owe_notice(ready))
