"""Event files as people save them: CSV, JSON Lines or a JSON array."""
