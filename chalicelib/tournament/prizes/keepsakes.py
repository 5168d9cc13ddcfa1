"""The places that stay on a player's profile card for good. Only a voided prize leaves none."""

from collections.abc import Collection

from chalicelib.core.aws.store import parse
from chalicelib.core.system import System
from chalicelib.tournament.finals.awards import Award, all_awards_of, award_key
from chalicelib.tournament.finals.store import load_many_finals
from chalicelib.tournament.prizes.podiums import load_podiums


def keepsakes_of(system: System, player_id: str) -> list[Award]:
    """Return the latest first."""
    return [award for award in all_awards_of(system, player_id) if award.state != "voided"]


def keepsakes_of_many(system: System, player_ids: Collection[str]) -> dict[str, list[Award]]:
    """This needs no query for each player, because past finals say which awards exist."""
    past = load_many_finals(system, [podium.season for podium in load_podiums(system)]).values()
    finalists = ((f.season, player_id) for f in past if f.weekend for player_id in f.weekend.humans)
    keys = [award_key(season, player_id) for season, player_id in finalists if player_id in player_ids]
    awards = (parse(Award, item) for item in system.store.get_many(keys).values())
    kept: dict[str, list[Award]] = {player_id: [] for player_id in player_ids}
    for award in sorted(awards, key=lambda award: -award.season):
        if award.state != "voided":
            kept[award.player_id].append(award)
    return kept
