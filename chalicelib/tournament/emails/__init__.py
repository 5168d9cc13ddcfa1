"""Every email, written at sending time from how things then stand."""
