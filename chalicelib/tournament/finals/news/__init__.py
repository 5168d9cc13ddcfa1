"""What players are told about the finals. Start with the table in kinds.py."""
