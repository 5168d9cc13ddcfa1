"""Turns the settings into the environment variables of the functions and the engine."""

import json
import re
from typing import Any

from pydantic_core import to_jsonable_python

from chalicelib.core.errors import BadInput

LAMBDA_LIMIT_BYTES = 4096
CDK_PLACEHOLDER = re.compile(r"\$\{Token\[[^]]+]}")
PLACEHOLDER_BYTES = 80
"""The room that we allow for each name or ARN that is known only during the deploy."""


def as_environment(settings: dict[str, Any]) -> dict[str, str]:
    """Refuses settings that are too large for Lambda, which would otherwise fail late in a deploy."""
    environment = {}
    for name, value in to_jsonable_python(settings).items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        environment[f"MASTERS_{name.upper()}"] = text
    size = _size_of(environment)
    if size > LAMBDA_LIMIT_BYTES:
        largest = max(environment, key=lambda name: len(environment[name]))
        raise BadInput(
            "bad_stage",
            f"The stage's settings take about {size:,} bytes, and Lambda allows {LAMBDA_LIMIT_BYTES:,}. "
            f"The largest is {largest}. To make public_keys smaller, remove old keys, "
            "use P-256 or Ed25519 keys in place of RSA, or publish the keys at a jwks_url.",
        )
    return environment


def _size_of(environment: dict[str, str]) -> int:
    """Lambda measures the variables as JSON."""
    text = json.dumps(environment, ensure_ascii=False, separators=(",", ":"))
    return len(CDK_PLACEHOLDER.sub("x" * PLACEHOLDER_BYTES, text).encode())
