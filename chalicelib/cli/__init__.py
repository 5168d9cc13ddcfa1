"""The `masters` command."""
