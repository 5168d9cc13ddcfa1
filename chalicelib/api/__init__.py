"""All of HTTP: routing, every route, each screen's data, and the OpenAPI document."""
