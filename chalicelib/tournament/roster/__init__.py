"""Invitations, the vote, reserve offers and the lock."""
