"""All of HTTP: routing, every route, each screen's data, and the OpenAPI document."""

from chalicelib.core.moved_modules import released_names

__getattr__ = released_names(__name__)
