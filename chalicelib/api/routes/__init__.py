"""Every route. index.py lists them for app.py and for the OpenAPI document."""
