"""All that is stored about one player, for an operator's look-up and the host's export."""
