"""Gathers all that is stored about one player. It never reads another player's items."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Any

from chalicelib.core.aws.store import Key, parse, parse_if_found
from chalicelib.core.seasons import calendar_of, first_season, running_season
from chalicelib.core.system import System
from chalicelib.tournament.finals.awards import Award, award_key
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.roster.model import Claim, Roster
from chalicelib.tournament.finals.service import current_finals
from chalicelib.tournament.finals.store import load_many_finals
from chalicelib.tournament.finals.weekend.model import Round, Seating
from chalicelib.tournament.outbox import mail, rewards
from chalicelib.tournament.outbox.ids import id_of
from chalicelib.tournament.player_data.events import Ledger, ledger_of
from chalicelib.tournament.players.profiles import ProfileHistory
from chalicelib.tournament.qualifying.game_rankings import stored_rankings
from chalicelib.tournament.qualifying.own_standing import Standing, standing_of
from chalicelib.tournament.qualifying.tallies import tally_key

CHANGED = "AUDIT#"
NOT_LISTED = (
    "Entry fees and `player` events are stored under their own ids alone. So may be old voids, erasures, "
    "Masters prize coins, and late or voided events. Old changes by operators, and old mail about a "
    "deadline that later moved, may be missing here too."
)


def change_key(player_id: str, audit_key: Key) -> Key:
    """Return the key of the player's own copy of an audit entry."""
    return Key(f"PLAYER#{player_id}", CHANGED + audit_key.sk)


@dataclass
class PlayerData:
    system: System
    player_id: str

    @cached_property
    def ledger(self) -> Ledger:
        return ledger_of(self.system, self.player_id)

    @property
    def history(self) -> ProfileHistory:
        return parse_if_found(ProfileHistory, next(self.ledger.under("PROFILE"), None)) or ProfileHistory()

    @property
    def changes(self) -> list[dict[str, Any]]:
        return [json.loads(item["body"]) for item in self.ledger.under(CHANGED)]

    @cached_property
    def seasons_played(self) -> list[int]:
        keys = {season: tally_key(season, self.player_id) for season in self._seasons}
        found = self.system.store.get_many(keys.values())
        played = {season for season, key in keys.items() if key in found}
        for (season, _), ranking in stored_rankings(self.system, keys.keys() - played).items():
            if ranking.row_of(self.player_id):
                played.add(season)
        return sorted(played)

    def standing(self, season: int) -> Standing:
        return standing_of(self.system, self.player_id, season)

    @cached_property
    def claims(self) -> list[tuple[Roster, Claim]]:
        """Return each of the player's invitations and offers, as it stands now."""
        rosters = filter(None, (finals.roster for finals in self._finals))
        return [(roster, claim) for roster in rosters if (claim := roster.claim_of(self.player_id))]

    @property
    def tables(self) -> Iterator[tuple[int, Round, Seating]]:
        for finals in self._finals:
            for each in finals.weekend.rounds if finals.weekend else ():
                if seating := each.table_of(self.player_id):
                    yield finals.season, each, seating

    @cached_property
    def _finals(self) -> list[Finals]:
        stored = load_many_finals(self.system, self._seasons).values()
        return [each if each.weekend else current_finals(self.system, each.season) for each in stored]

    @cached_property
    def awards(self) -> list[Award]:
        return [parse(Award, item) for item in self.system.store.query(award_key(0, self.player_id).pk)]

    @property
    def payments(self) -> dict[str, datetime | None]:
        """Map the id of each prize and draw to when the game acknowledged it, or to None."""
        prizes = [id_of("prize", award.season, self.player_id) for award in self.awards]
        draws = [id_of("draw", day, self.player_id) for day in self.ledger.days]
        return rewards.payments_of(self.system, prizes + draws)

    @property
    def mails(self) -> list[mail.Mail]:
        """Return the player's mail, the latest first."""
        tried = {item["sk"].removeprefix(mail.TRIED) for item in self.ledger.under(mail.TRIED)}
        known = {each.id: each for each in mail.queued(self.system) if each.player_id == self.player_id}
        known |= mail.records_of(self.system, tried | set(self._unlisted_mail_ids()))
        return sorted(known.values(), key=lambda each: (each.owed_at, each.id), reverse=True)

    @property
    def failure_at_current_address(self) -> mail.Mail | None:
        """Return the last mail that was tried, if it failed and the address has not changed since."""
        addresses = self.history.given.get("email", ())
        same = list(takewhile(lambda given: given.value == addresses[-1].value, reversed(addresses)))
        if not same:
            return None
        tried = (each for each in self.mails if each.state == "sent" or each.undelivered)
        last = max(tried, key=lambda each: each.tried_at or each.owed_at, default=None)
        if last and last.undelivered and (last.tried_at or last.owed_at) > same[-1].at:
            return last
        return None

    def _unlisted_mail_ids(self) -> Iterator[str]:
        """The oldest stored mail is not listed under its player, but its ids follow from the roster."""
        calendar = calendar_of(self.system)
        for roster, claim in self.claims:
            first = calendar.saturday(roster.season)
            saturdays = [
                first + timedelta(days=days) for days in range(0, (roster.saturday - first).days + 1, 7)
            ]
            moments = (("reminder", claim.reminded_of), ("offer", claim.extended_to))
            for kind, occasion in (
                *(
                    (k, str(day))
                    for k in ("invitation", "offer", "postponement", "start")
                    for day in saturdays
                ),
                *((k, at.isoformat()) for k, at in moments if at),
                *(("cancellation", ""), ("result", ""), ("result", "released")),
            ):
                yield mail.mail_id(kind, roster.season, self.player_id, occasion)

    @property
    def _seasons(self) -> range:
        return range(first_season(self.system), running_season(self.system) + 1)
