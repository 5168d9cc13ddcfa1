"""The rules of the roster, from the invitations to the lock."""
