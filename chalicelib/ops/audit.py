"""The audit trail: one entry for each change that an operator has made."""

import secrets
from datetime import datetime
from typing import Any

from chalicelib.core.aws.store import Key, Put, Write, document, parse
from chalicelib.core.calendar import format_time
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.player_data.service import change_key

AUDIT = "AUDIT"


class AuditEntry(Document):
    at: datetime
    request: dict[str, Any]
    """The action, with its reason and its operator."""
    effect: str

    def __str__(self) -> str:
        by = f" By: {operator}" if (operator := self.request.get("operator")) else ""
        return f"{format_time(self.at)}  {self.effect} Reason: {self.request['reason']}{by}"


def new_audit_key(at: datetime) -> Key:
    return Key(AUDIT, f"{at:%Y-%m-%dT%H:%M:%S.%f}#{secrets.token_hex(4)}")


def audit_writes(key: Key, entry: AuditEntry) -> list[Write]:
    """An entry that names a player is also stored under that player, for their look-up and their export."""
    player_id = entry.request.get("player_id")
    keys = [key, change_key(player_id, key)] if player_id else [key]
    return [Put(each, document(entry)) for each in keys]


def audit_since(system: System, since: datetime) -> list[AuditEntry]:
    return [parse(AuditEntry, item) for item in system.store.query(AUDIT, after=f"{since:%Y-%m-%dT%H:%M:%S}")]
