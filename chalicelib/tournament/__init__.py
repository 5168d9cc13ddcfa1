"""The Masters itself. A feature's folder reads in one order: its rules, its store, its service."""
