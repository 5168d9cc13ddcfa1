"""A table is a timestamped log: its entries, the state they give, what falls due, and its store."""
