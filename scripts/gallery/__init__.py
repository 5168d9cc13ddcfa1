"""The gallery of every situation that a player can be in."""
