"""A rehearsal is a short weekend that the real code plays at once. This package checks each part."""
