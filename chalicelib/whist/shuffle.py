"""The shuffle that anyone can check. docs/shuffle.md defines it, and has test vectors."""

import hashlib
import hmac
from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from chalicelib.whist.cards import Card, Dealt, deal_out, deck
from chalicelib.whist.deal import Move

SECRET_BYTES = 32
Cut = Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")]
Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def commitment_to(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def derive_deal(
    secret: bytes, table_id: str, number: int, cuts: Sequence[str], moves: Iterable[Move], size: int
) -> Dealt:
    """Deal `number`, from 1. `cuts` is by seat, and `moves` are those of all earlier deals."""
    text = f"{table_id}|{number}|{','.join(cuts)}|{','.join(map(str, moves))}|"
    of_text = hmac.new(secret, text.encode(), hashlib.sha256)

    def digest(card: Card) -> bytes:
        of_card = of_text.copy()
        of_card.update(card.encode())
        return of_card.digest()

    return deal_out(sorted(deck(len(cuts)), key=digest), len(cuts), size)
