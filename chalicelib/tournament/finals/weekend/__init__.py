"""The rules of the weekend: its rounds, seating, cuts and delays."""
