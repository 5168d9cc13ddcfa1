"""Drives a weekend: the state machine, its steps, the engine's tasks and an operator's changes."""
