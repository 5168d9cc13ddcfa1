"""The whole system on one machine, over emulators. Never imported by a deployed function."""
