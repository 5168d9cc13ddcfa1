"""Long classic Romanian whist and its bots: no I/O, no clock, no tournament."""
