"""The weekend: its rounds, seating, cuts and classification."""
