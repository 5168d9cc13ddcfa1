"""Whist Masters: the tournament backend. docs/architecture.md is the map."""
