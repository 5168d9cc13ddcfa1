"""An id is made from what it stands for. So if the same thing is owed twice, it has the same id."""

import hashlib
import json
import re


def id_of(kind: str, when: object, *whose: object) -> str:
    """The id is short, and safe in a URL, a header or an SES tag, whatever a player's id holds."""
    digest = hashlib.sha256(json.dumps(whose, default=str).encode()).hexdigest()
    return f"{kind}-{when}-{digest[:24]}"


def is_id(text: str) -> bool:
    return re.fullmatch(r"[a-z_]{1,20}-[0-9-]{1,10}-[0-9a-f]{24}", text) is not None
