"""What shows beside a player's name."""

from typing import Literal

from chalicelib.core.values import Value


class Badged(Value):
    """The base of every row that names a player by `player_id`. `anchors.with_anchors` fills it in."""

    anchor: Literal["gold", "silver", "bronze"] | None = None
    """Worn on the badge now, until the next Masters is played to its end."""
