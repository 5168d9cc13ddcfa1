"""The bots. Each chooses a move from one seat's own view."""
