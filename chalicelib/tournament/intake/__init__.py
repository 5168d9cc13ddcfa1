"""Takes the game's events, and hands each one to its feature exactly once.

batches.py checks a batch from the route, and queue.py one from the queue. recording.py decides what each
event changes, and receipts.py remembers that it has arrived. late_results.py counts late results after an
operator has corrected the standings.
"""

from chalicelib.tournament.intake.batches import MAX_BATCH, TOO_MANY_EVENTS, take, take_one
from chalicelib.tournament.intake.queue import from_queue
from chalicelib.tournament.intake.receipts import NOTED, Receipt, receipt_of, receipts_of
from chalicelib.tournament.intake.recording import TOO_LATE, EventResult

__all__ = [
    "MAX_BATCH",
    "NOTED",
    "TOO_LATE",
    "TOO_MANY_EVENTS",
    "EventResult",
    "Receipt",
    "from_queue",
    "receipt_of",
    "receipts_of",
    "take",
    "take_one",
]
