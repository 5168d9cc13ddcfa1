"""Every route of the API, and the OpenAPI 3.1 document that is made from their own declarations."""
