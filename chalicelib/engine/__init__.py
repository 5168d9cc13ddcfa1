"""The process that plays the open tables and carries their sockets."""
