"""Ids that say what they stand for, so that owing one thing twice names it once."""

import hashlib
import json


def id_of(kind: str, when: object, *whose: object) -> str:
    """Short and safe in a URL, a header or an SES tag, whatever a player's id holds."""
    digest = hashlib.sha256(json.dumps(whose, default=str).encode()).hexdigest()
    return f"{kind}-{when}-{digest[:24]}"
