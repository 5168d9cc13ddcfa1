"""Every route of the API, and the OpenAPI 3.1 document that is made from their own declarations."""

from chalicelib.openapi.routes import ALL_ROUTES as ALL_ROUTES
