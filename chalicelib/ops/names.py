"""Adds players' names to a reply. Actions and the audit trail hold only ids, so an erasure misses no name."""

import re
from collections.abc import Iterable
from typing import Any

from chalicelib.core.names import safe_name
from chalicelib.core.system import System
from chalicelib.tournament.players.profiles import profiles_of

MENTION = r"\b[Pp]layer ({}\S+?)(?=(?:'s|[.,:])?(?:\s|$))"
"""Every sentence for an operator names a player as "player ID". Known ids go in the braces."""
ID_COLUMNS = ("player_id", "who")


def mention(ids: Iterable[str]) -> str:
    return ", ".join(f"player {player_id}" for player_id in ids)


def with_names(system: System, reply: dict[str, Any], typed_ids: Iterable[str] = ()) -> dict[str, Any]:
    """Put the name after each id that a sentence mentions, and in a column beside each column of ids.

    The ids that the operator typed are recognised even if they hold a space.
    """
    mentions = re.compile(MENTION.format("".join(f"{re.escape(each)}|" for each in typed_ids)))
    parts = [each for part in reply.values() for each in (part if isinstance(part, list) else [part])]
    ids = [player_id for part in parts if isinstance(part, str) for player_id in mentions.findall(part)]
    ids += [row[key] for row in parts if isinstance(row, dict) for key in ID_COLUMNS if row.get(key)]
    names = {player_id: profile.name for player_id, profile in profiles_of(system, ids).items()}

    def with_name(mention: re.Match[str]) -> str:
        name = safe_name(names[mention[1]])
        return f"{mention[0]} ({name})" if name else mention[0]

    def named(part: Any) -> Any:
        if isinstance(part, str):
            return mentions.sub(with_name, part)
        if isinstance(part, list):
            return [named(each) for each in part]
        if not isinstance(part, dict):
            return part
        row = {}
        for column, value in part.items():
            row[column] = value
            if column in ID_COLUMNS:
                row["name"] = names.get(value)
        return row

    return {heading: part if heading == "next" else named(part) for heading, part in reply.items()}
