"""Runs the whole system on one machine, on emulators. No deployed function imports this package."""

import gc

# The emulators keep millions of objects, and by default the garbage collector would scan them too often.
gc.set_threshold(50_000)
