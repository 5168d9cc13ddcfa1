"""The one account of where a player stands. Screens, mail, notices and look-ups are all views of it."""
