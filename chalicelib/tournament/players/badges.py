"""What shows beside a player's name."""

from typing import Literal

from chalicelib.core.values import Value


class Badged(Value):
    """The base of every row that names a player by `player_id`. `anchors.with_anchors` adds the anchor."""

    avatar_url: str | None = None
    """The player's picture, if the game has given one. Erasure removes it with the name."""
    anchor: Literal["gold", "silver", "bronze"] | None = None
    """Worn on the badge now, until the next Masters is played to its end."""
