"""Reads event files as people save them and databases export them. `reading.read_events` is the way in."""
