"""`masters reconcile`: compares the game's own export with what a running system has counted."""
