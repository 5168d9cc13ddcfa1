"""The whole system on one machine, over emulators. Never imported by a deployed function."""

import gc

# The emulators keep millions of objects, which the collector would otherwise walk again and again.
gc.set_threshold(50_000)
