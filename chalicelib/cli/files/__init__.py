"""Event files as people save them and databases export them."""
