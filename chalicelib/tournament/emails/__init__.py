"""Writes each email at the moment when it is sent, from the player's situation at that moment."""
