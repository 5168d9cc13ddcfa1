"""Preview and audit, for every action at once: both happen at the action's first write to the table."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from chalicelib.core.aws.store import (
    ABSENT,
    Check,
    ConditionFailed,
    Item,
    Key,
    Put,
    Store,
    Write,
    document,
    parse,
)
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


class Previewed(Exception):
    """The action passed its checks and was about to make these writes."""

    def __init__(self, writes: Sequence[Write]) -> None:
        self.writes = writes


class AuditedStore(Store):
    """The entry joins the deciding transaction, so no change lacks its entry and no entry its change."""

    def __init__(self, system: System, entry: AuditEntry, *, preview: bool) -> None:
        super().__init__(system.store.client, system.store.table, system.sleep, system.store.kept)
        self.key = Key(AUDIT, f"{entry.at:%Y-%m-%dT%H:%M:%S.%f}#{secrets.token_hex(4)}")
        self._pending: list[Write] = [Put(self.key, document(entry))]
        if player_id := entry.request.get("player_id"):
            self._pending.append(Put(change_key(player_id, self.key), document(entry)))
        self._preview, self._under = preview, system.store

    def get(self, key: Key) -> Item | None:
        return self._under.get(key)

    def write(self, *writes: Write) -> None:
        if self._preview:
            # What the action has not read, it learns only by a failed condition.
            unread = (w.key for w in writes if isinstance(w, Check) and w.condition == ABSENT)
            if found := self.get_many(unread):
                raise ConditionFailed(found)
            raise Previewed(writes)
        super().write(*writes, *self._pending)
        self._pending = []


def audit_since(system: System, since: datetime) -> list[AuditEntry]:
    return [parse(AuditEntry, item) for item in system.store.query(AUDIT, after=f"{since:%Y-%m-%dT%H:%M:%S}")]
