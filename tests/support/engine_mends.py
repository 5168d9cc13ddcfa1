"""Ways to take out what keeps a slow engine harmless, to show that a test would notice."""

from datetime import timedelta

from chalicelib.engine import core
from chalicelib.engine.dealer import Dealer
from chalicelib.engine.doubt import Doubt
from chalicelib.engine.referee import Referee
from chalicelib.engine.stopwatch import Stopwatch
from chalicelib.tables.clocks import OUTAGE
from chalicelib.tables.entries import Called


def without_holding_back(patch):
    """An engine that has lost time calls the roll, whatever the log says."""
    play_until = Dealer.play_until

    def calling_the_roll(dealer, moment):
        now, number = dealer._system.now(), dealer.table.number
        if dealer._real_time and now - getattr(dealer, "served_at", now) > OUTAGE:
            dealer._append(
                lambda table: (
                    None
                    if table.number > number and table.last.kind == "interrupted"
                    else Called(kind="interrupted", at=dealer._now(table))
                )
            )
        dealer.served_at = now
        return play_until(dealer, moment)

    patch.setattr(Dealer, "play_until", calling_the_roll)


def without_the_stopwatch(patch):
    patch.setattr(Stopwatch, "lost", lambda stopwatch, since: timedelta())


def without_the_order_of_arrival(patch):
    patch.setattr(Dealer, "_horizon", lambda dealer, moment: moment)


def without_corrections(patch):
    patch.setattr(Referee, "corrected_clock", lambda referee, table: None)


def without_separate_chores(patch):
    patch.setattr(
        core, "each_regardless", lambda chores: min(filter(None, (c() for c in chores)), default=None)
    )


def without_doubt(patch):
    patch.setattr(Doubt, "weigh", lambda doubt, table: None)
