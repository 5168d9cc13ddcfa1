"""What we have counted for a player in a season, in the form in which `masters reconcile` compares it."""

import hashlib
import json
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

from chalicelib.core.calendar import SEASON_DAYS
from chalicelib.core.events import Event, Flagging, as_json
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.tournament.intake import NOTED, receipts_of
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.tallies import day_in, day_key, prizes_of


class Uncounted(NamedTuple):
    """The ids of a player's events that we know and do not count."""

    voided: list[str]
    late: list[str]


def compared_form(event: Event) -> dict[str, Any]:
    """A flag's reason is left out, because it does not affect the standings."""
    return {field: value for field, value in as_json(event).items() if field != "reason"}


def checksum(events: Iterable[Event]) -> str:
    forms = sorted(map(compared_form, events), key=lambda form: form["id"])
    return hashlib.sha256(json.dumps(forms, sort_keys=True).encode()).hexdigest()[:32]


def counted_events(system: System, season: int, player_id: str, flags: Flags) -> list[Event]:
    """Return the player's prizes and Challenge events of the season, and their flags of any date."""
    events: list[Event] = list(prizes_of(system, season, player_id))
    monday = calendar_of(system).monday(season)
    before = day_key(player_id, monday - timedelta(days=1))
    after = day_key(player_id, monday + timedelta(days=SEASON_DAYS))
    for item in system.store.query(before.pk, "DAY#", after=before.sk, limit=SEASON_DAYS):
        if item["sk"] < after.sk:
            events += day_in(item)
    for at, event_id, flagged in flags.changes:
        events.append(Flagging(id=event_id, type="flag" if flagged else "unflag", at=at, player_id=player_id))
    return events


def uncounted_events(system: System, player_id: str) -> Uncounted:
    noted = (key.sk.removeprefix(NOTED) for key in system.store.keys(f"PLAYER#{player_id}", NOTED))
    found = Uncounted(voided=[], late=[])
    for receipt in receipts_of(system, noted):
        if receipt.event and receipt.late:
            found.late.append(receipt.event["id"])
        elif receipt.event and receipt.event["type"] == "void":
            found.voided.append(receipt.event["target_id"])
    return found
